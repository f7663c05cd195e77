"""A collection's named sets and labels, and the user's edits to its senses and topics.

Each change returns its number, which `Collection.undo` takes.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from picsense.results import Listing
from picsense.storage.database import Database
from picsense.storage.errors import UnknownError, UsageError
from picsense.storage.journal import Address
from picsense.tasks.curation.labels import AUDITED, assigned_labels
from picsense.tasks.curation.marks import Marks, by_family, checked_name, families_of, overwriting, read_marks
from picsense.tasks.search import edits
from picsense.tasks.search.hierarchy import DEFAULT_LIMIT
from picsense.tasks.search.query import Query
from picsense.view import Viewer

if TYPE_CHECKING:
    from picsense.tasks.curation.likeness import Suggestion

Facts = dict[Address, bool | None]


class _Curating:
    def __init__(self, collection: Viewer) -> None:
        self._collection, self._journal = collection, collection.journal

    @property
    def _db(self) -> Database:
        return self._collection.view.snapshot.db

    def _counted(self, images: Sequence[str]) -> str:
        count = len(set(families_of(self._db, images).values()))
        return f"{count:,} {'image' if count == 1 else 'images'}"


class ImageSet(_Curating):
    """Keeping or rejecting its first images makes a set."""

    def __init__(self, collection: Viewer, name: str) -> None:
        super().__init__(collection)
        self.name = checked_name(name)

    def marks(self) -> Marks:
        return read_marks(self._db, self._journal, self.name)

    def rejections(self) -> set[str]:
        """A set that is yet to be made has none."""
        marks = by_family(self._db, self._journal.facts("mark", self.name))
        return {image for image, is_kept in marks.items() if not is_kept}

    def keep(self, images: Iterable[str], overrule: bool | None = None) -> int:
        """Rejections among the images stand, unless you `overrule` them or name nothing else."""
        families, rejected = families_of(self._db, ids := _listed(images)), self.rejections()
        others = [image for image in ids if families[image] not in rejected]
        if overrule is None:
            overrule = not others
        return self._mark(ids if overrule else others, True, "Kept")

    def reject(self, images: Iterable[str]) -> int:
        return self._mark(_listed(images), False, "Rejected")

    def unmark(self, images: Iterable[str]) -> int:
        return self._mark(_listed(images), None, "Unmarked")

    def move(self, images: Iterable[str], to: str) -> int:
        """Keep the images in another set, and no longer in this one."""
        ids, target = _listed(images), self._other(to)
        facts = self._marking(dict.fromkeys(ids)) | target._marking(dict.fromkeys(ids, True))
        return self._journal.change(f"Moved {self._counted(ids)} from {self.name} to {target.name}", facts)

    def rename(self, name: str) -> int:
        target = self._other(name)
        if target.name in self._journal.facts("set"):
            raise UsageError(f"Another set is named {target.name!r}; merge the two, or choose another name.")
        marks = self._journal.facts("mark", self.name)
        facts: Facts = {("mark", target.name, image): is_kept for image, is_kept in marks.items()}
        facts |= self._deleting() | {("set", "", target.name): True}
        return self._journal.change(f"Renamed {self.name} to {target.name}", facts)

    def merge(self, into: str) -> int:
        """The other set keeps what either kept, and rejects the rest of what either rejected. This one goes."""
        target, own = self._other(into), self.marks()
        rejected = set(own.rejected) - set(target.marks().kept)
        marks = dict.fromkeys(sorted(rejected), False) | dict.fromkeys(own.kept, True)
        facts = self._deleting() | target._marking(marks)
        return self._journal.change(f"Merged {self.name} into {target.name}", facts)

    def delete(self) -> int:
        self.marks()
        return self._journal.change(f"Deleted {self.name}", self._deleting())

    def suggest(self) -> Listing[Suggestion]:
        """Unmarked images, by likeness to the kept ones and unlikeness to the rejected."""
        from picsense.tasks.curation.likeness import suggest

        view = self._collection.view
        return Listing(suggest(view.snapshot.db, view.neighbours, self.marks())).pictured(
            self._collection.files
        )

    def _other(self, name: str) -> ImageSet:
        self.marks()  # refuses a set that does not exist
        if (other := ImageSet(self._collection, name)).name == self.name:
            raise UsageError(f"{self.name!r} is this very set; name another.")
        return other

    def _mark(self, ids: list[str], is_kept: bool | None, verb: str) -> int:
        facts = self._marking(dict.fromkeys(ids, is_kept))
        return self._journal.change(f"{verb} {self._counted(ids)} in {self.name}", facts)

    def _marking(self, marks: Mapping[str, bool | None]) -> Facts:
        return overwriting(self._db, self._journal, "mark", self.name, marks) | {("set", "", self.name): True}

    def _deleting(self) -> Facts:
        marks: Facts = {("mark", self.name, image): None for image in self._journal.facts("mark", self.name)}
        return marks | {("set", "", self.name): None}


class Sets(_Curating):
    def __getitem__(self, name: str) -> ImageSet:
        return ImageSet(self._collection, name)

    def __iter__(self) -> Iterator[ImageSet]:
        return (self[name] for name in sorted(self._journal.facts("set")))


class Labels(_Curating):
    """Labels that are given here come before those of the sources, whose files never change."""

    def assign(self, labels: Mapping[str, str | None]) -> int:
        """Label images, by id. None brings back the source's label."""
        if not all(label is None or (isinstance(label, str) and label.strip()) for label in labels.values()):
            raise UsageError("A label is a text that is not empty.")
        facts = overwriting(self._db, self._journal, "label", "", labels)
        facts |= overwriting(self._db, self._journal, "label", AUDITED, dict.fromkeys(labels))
        return self._journal.change(f"Labelled {self._counted(list(labels))}", facts)

    def assigned(self) -> dict[str, str]:
        return assigned_labels(self._db, self._journal)


class Edits(_Curating):
    """Naming several senses or topics at once merges them."""

    def name_senses(self, query: str, labels: Sequence[str], name: str, limit: int = DEFAULT_LIMIT) -> int:
        _, found = edits.edited_search(self._collection.view.index, self._journal, self._read(query), limit)
        senses = {sense.label: sense.images for sense in found}
        if not labels or set(labels) - senses.keys():
            raise UnknownError(f"Name senses by their labels, which are: {'; '.join(senses) or 'none'}.")
        name = _distinct(name, senses.keys() - labels)
        return edits.record_name(
            self._journal,
            edits.owner_of(self._read(query)),
            name,
            [senses[label] for label in labels],
        )

    def name_topics(self, ids: Sequence[int], name: str) -> int:
        topics = {topic.id: topic for topic in edits.edited_topics(self._db, self._journal, edits.WITNESSES)}
        if not ids or set(ids) - topics.keys():
            raise UnknownError("Name topics by their ids; `picsense topics` lists them.")
        name = _distinct(name, {topic.label for topic in topics.values() if topic.id not in ids})
        members = [[member.id for member in topics[topic].images] for topic in ids]
        return edits.record_name(self._journal, edits.TOPICS, name, members)

    def applied(self, query: str | None = None, limit: int = DEFAULT_LIMIT) -> list[edits.Edit]:
        """The names and merges of a query's senses, or else of the topics, oldest first."""
        if query is None:
            return edits.topics_and_edits(self._db, self._journal, 0)[1]
        return edits.sense_edits(self._collection.view.index, self._journal, self._read(query), limit)

    def take_back(self, edit: str) -> int:
        """Drop one name or merge, by its id, however long ago it was made."""
        for address, (name, parts) in self._journal.all_facts("name").items():
            if address[2] == edit:
                verb = "Unmerged" if len(parts) > 1 else "Reset the name"
                return self._journal.change(f"{verb} {name}", {address: None})
        raise UnknownError(f"There is no name or merge {edit}; `picsense edits` lists them.")

    def ban(self, query: str, phrase: str, banned: bool = True) -> int:
        """Find the query's senses without this phrase from now on, or with it again."""
        phrase = checked_name(phrase)
        facts: Facts = {address: None for address in self._bans(query) if address[2] == phrase}
        facts[("ban", edits.owner_of(self._read(query)), phrase)] = banned or None
        return self._journal.change(f"{'Banned' if banned else 'Allowed'} {phrase}", facts)

    def banned(self, query: str) -> list[str]:
        return list(dict.fromkeys(phrase for _, _, phrase in self._bans(query)))

    def _read(self, query: str) -> Query:
        return self._collection.view.index.read(query)

    def _bans(self, query: str) -> list[Address]:
        return list(edits.query_facts(self._collection.view.index, self._journal, "ban", self._read(query)))


def _listed(images: Iterable[str]) -> list[str]:
    return [images] if isinstance(images, str) else list(images)


def _distinct(name: str, others: set[str]) -> str:
    if (name := checked_name(name)) in others:
        raise UsageError(f"Another already has the name {name!r}; merge the two, or choose another.")
    return name
