"""The routes for sets, names and bans."""

from fastapi import APIRouter
from pydantic import BaseModel

from picsense.tasks.choices import Verdict
from picsense.tasks.curation.likeness import Suggestion
from picsense.tasks.curation.marks import Marks
from picsense.tasks.search.hierarchy import DEFAULT_LIMIT
from picsense.web.context import Opened

router = APIRouter(prefix="/api", tags=["Curating"])


class Marking(BaseModel):
    set: str
    verdict: Verdict
    images: list[str]


class SenseNaming(BaseModel):
    query: str
    labels: list[str]
    name: str
    limit: int = DEFAULT_LIMIT


class TopicNaming(BaseModel):
    topics: list[int]
    name: str


class Ban(BaseModel):
    query: str
    phrase: str
    banned: bool = True


@router.get("/sets")
def sets(collection: Opened) -> list[Marks]:
    """Every set, with its kept and rejected images."""
    return [one.marks() for one in collection.sets]


@router.delete("/sets", status_code=204)
def delete_set(collection: Opened, name: str) -> None:
    """Delete a set; its images stay in the collection."""
    collection.sets[name].delete()


@router.post("/marks")
def mark(collection: Opened, marking: Marking) -> Marks:
    """Keep, reject or unmark images. The set is made if need be."""
    target = collection.sets[marking.set]
    getattr(target, marking.verdict)(marking.images)
    return target.marks()


@router.get("/suggestions")
def suggestions(collection: Opened, set: str) -> list[Suggestion]:
    """Unmarked images, by likeness to a set's kept ones."""
    return collection.sets[set].suggest()


@router.post("/names/senses", status_code=204)
def name_senses(collection: Opened, naming: SenseNaming) -> None:
    """Rename one sense, or merge several."""
    collection.edits.name_senses(naming.query, naming.labels, naming.name, naming.limit)


@router.post("/names/topics", status_code=204)
def name_topics(collection: Opened, naming: TopicNaming) -> None:
    """Rename one topic, or merge several."""
    collection.edits.name_topics(naming.topics, naming.name)


@router.get("/bans")
def bans(collection: Opened, q: str) -> list[str]:
    """The phrases that are banned from a query's senses."""
    return collection.edits.banned(q)


@router.post("/bans", status_code=204)
def ban(collection: Opened, ban: Ban) -> None:
    """Ban a phrase, or allow it again."""
    collection.edits.ban(ban.query, ban.phrase, ban.banned)


@router.post("/undo")
def undo(collection: Opened) -> str | None:
    """Take back the latest change, and return its description."""
    return collection.undo()
