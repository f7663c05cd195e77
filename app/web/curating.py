"""The routes for sets, names and bans."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import BaseModel

from picsense.tasks.choices import Verdict
from picsense.tasks.curation.likeness import Suggestion
from picsense.tasks.curation.marks import Marks
from picsense.tasks.search.edits import Edit
from picsense.tasks.search.hierarchy import DEFAULT_LIMIT
from picsense.web.context import Opened, Running
from picsense.web.jobs import Call, Jobs

router = APIRouter(prefix="/api", tags=["Curating"])


@dataclass(frozen=True)
class Changed:
    change: int
    """The number that /api/undo takes."""


class Marking(BaseModel):
    set: str
    verdict: Verdict
    images: list[str]


class SetPair(BaseModel):
    set: str
    to: str


class Move(SetPair):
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


@router.delete("/sets")
def delete_set(collection: Opened, name: str) -> Changed:
    """Delete a set; its images stay in the collection."""
    return Changed(collection.sets[name].delete())


@router.post("/sets/rename")
def rename_set(collection: Opened, pair: SetPair) -> Changed:
    """Give a set another name."""
    return Changed(collection.sets[pair.set].rename(pair.to))


@router.post("/sets/merge")
def merge_sets(collection: Opened, pair: SetPair) -> Changed:
    """Merge a set into another."""
    return Changed(collection.sets[pair.set].merge(pair.to))


@router.post("/sets/move")
def move_images(collection: Opened, move: Move) -> Changed:
    """Move images from one set to another."""
    return Changed(collection.sets[move.set].move(move.images, move.to))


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


@router.post("/names/senses")
def name_senses(collection: Opened, naming: SenseNaming) -> Changed:
    """Rename one sense, or merge several."""
    return Changed(collection.edits.name_senses(naming.query, naming.labels, naming.name, naming.limit))


@router.post("/names/topics")
def name_topics(collection: Opened, naming: TopicNaming) -> Changed:
    """Rename one topic, or merge several."""
    return Changed(collection.edits.name_topics(naming.topics, naming.name))


@router.get("/edits")
def edits(collection: Opened, q: str | None = None, limit: int = DEFAULT_LIMIT) -> list[Edit]:
    """The names and merges that apply to a query's senses, or else to the topics."""
    return collection.edits.applied(q, limit)


@router.delete("/edits")
def take_back(collection: Opened, id: str) -> Changed:
    """Reset one name, or undo one merge, however long ago it was made."""
    return Changed(collection.edits.take_back(id))


@router.get("/bans")
def bans(collection: Opened, q: str) -> list[str]:
    """The phrases that are banned from a query's senses."""
    return collection.edits.banned(q)


@router.post("/bans")
def ban(collection: Opened, ban: Ban) -> Changed:
    """Ban a phrase, or allow it again."""
    return Changed(collection.edits.ban(ban.query, ban.phrase, ban.banned))


@router.post("/undo")
def undo(collection: Opened, jobs: Running, change: int | None = None) -> str | None:
    """Take back a change, or else the latest, and return its description."""
    splits = collection.journal.revisions().get("split")
    undone = collection.undo(change)
    if collection.journal.revisions().get("split") != splits:
        apply_splits(jobs)
    return undone


def apply_splits(jobs: Jobs) -> None:
    """A job that is under way may have read the splits before the latest, so this one does not join it."""
    jobs.start(Call("find_duplicates", []), again=True)
