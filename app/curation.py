"""A collection's named sets, and the user's edits to its senses and topics."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from picsense.results import Listing
from picsense.storage import catalogue
from picsense.storage.errors import UnknownError, UsageError
from picsense.storage.journal import Address
from picsense.tasks.curation import edits
from picsense.tasks.curation.marks import Marks, checked_name, read_marks
from picsense.tasks.search.hierarchy import DEFAULT_LIMIT
from picsense.tasks.search.query import parse

if TYPE_CHECKING:
    from picsense.collection import Collection
    from picsense.tasks.curation.likeness import Suggestion


class ImageSet:
    """Keeping or rejecting its first images makes a set."""

    def __init__(self, collection: Collection, name: str) -> None:
        self._collection, self._journal, self.name = collection, collection.journal, checked_name(name)

    def marks(self) -> Marks:
        return read_marks(self._collection.view.snapshot.db, self._journal, self.name)

    def keep(self, images: Iterable[str]) -> None:
        self._mark(images, True, "Kept")

    def reject(self, images: Iterable[str]) -> None:
        self._mark(images, False, "Rejected")

    def unmark(self, images: Iterable[str]) -> None:
        self._mark(images, None, "Unmarked")

    def suggest(self) -> Listing[Suggestion]:
        """Unmarked images, by likeness to the kept ones and unlikeness to the rejected."""
        from picsense.tasks.curation.likeness import suggest

        view = self._collection.view
        return Listing(suggest(view.snapshot.db, view.neighbours, self.marks())).pictured(
            self._collection.files
        )

    def delete(self) -> None:
        self.marks()
        marks: dict[Address, None] = {
            ("mark", self.name, image): None for image in self._journal.facts("mark", self.name)
        }
        self._journal.change(f"Deleted {self.name}", {("set", "", self.name): None, **marks})

    def _mark(self, images: Iterable[str], is_kept: bool | None, verb: str) -> None:
        db, ids = self._collection.view.snapshot.db, [images] if isinstance(images, str) else list(images)
        shown = catalogue.shown_copies(db, ids, retired=True)
        if unknown := set(ids) - shown.keys():
            raise UnknownError(f"The collection has no image {min(unknown)}; `picsense images` lists them.")
        families = set(shown.values())
        earlier = catalogue.shown_copies(db, list(self._journal.facts("mark", self.name)), retired=True)
        facts: dict[Address, bool | None] = {
            ("mark", self.name, i): None for i in earlier if earlier[i] in families
        }
        facts |= {("mark", self.name, image): is_kept for image in ids}
        noun = "image" if len(families) == 1 else "images"
        self._journal.change(
            f"{verb} {len(families):,} {noun} in {self.name}", facts | {("set", "", self.name): True}
        )


class Sets:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection

    def __getitem__(self, name: str) -> ImageSet:
        return ImageSet(self._collection, name)

    def __iter__(self) -> Iterator[ImageSet]:
        return (self[name] for name in sorted(self._collection.journal.facts("set")))


class Edits:
    """Naming several senses or topics at once merges them."""

    def __init__(self, collection: Collection) -> None:
        self._collection, self._journal = collection, collection.journal

    def name_senses(self, query: str, labels: Sequence[str], name: str, limit: int = DEFAULT_LIMIT) -> None:
        senses = {sense.label: sense.images for sense in self._collection.search(query, limit).senses}
        if not labels or set(labels) - senses.keys():
            raise UnknownError(f"Name senses by their labels, which are: {'; '.join(senses) or 'none'}.")
        name = _distinct(name, senses.keys() - labels)
        edits.record_name(
            self._journal, edits.owner_of(parse(query)), name, [senses[label] for label in labels]
        )

    def name_topics(self, ids: Sequence[int], name: str) -> None:
        topics = {topic.id: topic for topic in self._collection.topics(edits.WITNESSES)}
        if not ids or set(ids) - topics.keys():
            raise UnknownError("Name topics by their ids; `picsense topics` lists them.")
        name = _distinct(name, {topic.label for topic in topics.values() if topic.id not in ids})
        edits.record_name(self._journal, edits.TOPICS, name, [[m.id for m in topics[i].images] for i in ids])

    def ban(self, query: str, phrase: str, banned: bool = True) -> None:
        """Find the query's senses without this phrase from now on, or with it again."""
        address: Address = ("ban", edits.owner_of(parse(query)), checked_name(phrase))
        self._journal.change(f"{'Banned' if banned else 'Allowed'} {address[2]}", {address: banned or None})

    def banned(self, query: str) -> list[str]:
        return list(self._journal.facts("ban", edits.owner_of(parse(query))))


def _distinct(name: str, others: set[str]) -> str:
    if (name := checked_name(name)) in others:
        raise UsageError(f"Another already has the name {name!r}; merge the two, or choose another.")
    return name
