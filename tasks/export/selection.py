"""Which pictures an export asks for, and their classes. Each family is named by the copy that is shown."""

from collections import Counter, defaultdict
from functools import cached_property

import numpy as np

from picsense.storage import exporting, indexing
from picsense.storage.errors import UnknownError, UsageError
from picsense.storage.journal import Journal
from picsense.storage.snapshots import Snapshot
from picsense.tasks.choices import Classes
from picsense.tasks.curation.marks import read_marks
from picsense.tasks.export.settings import ExportSettings
from picsense.tasks.search.edits import edited_search, edited_topics
from picsense.tasks.search.matching import Index
from picsense.tasks.search.query import Query, wanted_words, with_mentions

OTHER = "other"
NO_CLASS = "images"

Classed = dict[str, list[str]]


class Selection:
    def __init__(self, snapshot: Snapshot, journal: Journal, settings: ExportSettings) -> None:
        self.snapshot, self.journal, self.settings = snapshot, journal, settings
        self.notes: list[str] = []

    @cached_property
    def _index(self) -> Index:
        return Index(self.snapshot)

    @cached_property
    def _query(self) -> Query:
        text = self.settings.query or ""
        return self._index.read(with_mentions(text) if self.settings.mentions else text)

    @cached_property
    def kind(self) -> Classes:
        """What the classes are. A query of filters alone has no senses, so it leaves the user's labels."""
        settings = self.settings
        if settings.classes == "labels" and not self._has_labels():
            raise UsageError(
                "No picture has a label; read a folder of class folders, or choose other classes."
            )
        if settings.classes:
            return settings.classes
        if settings.sets or settings.topics:
            return "sets" if settings.sets else "topics"
        if not (settings.query and wanted_words(self._query)) and self._has_labels():
            return "labels"
        return "senses" if settings.query else "topics"

    def pictures(self) -> Classed:
        """Each picture with its classes, but for the user's labels, which belong to its files."""
        settings, kind = self.settings, self.kind
        if (kind == "senses" or settings.senses) and not settings.query:
            raise UsageError("Senses belong to a query; give one.")
        found: dict[Classes, Classed] = {}
        if settings.sets or kind == "sets":
            found["sets"] = self._sets()
        if settings.query:
            found["senses"] = self._senses() if kind == "senses" or settings.senses else self._matches()
        required = list(found.values())
        if settings.topics or kind == "topics":
            found["topics"] = self._topics()
            required += [found["topics"]] if settings.topics else []
        first, *rest = required or [{image: [] for image in indexing.entry_images(self.snapshot.db)}]
        classes = found.get(kind, {})
        return {
            image: classes.get(image, [OTHER if classes else NO_CLASS])
            for image in first
            if all(image in one for one in rest)
        }

    def _has_labels(self) -> bool:
        return exporting.has_labels(self.snapshot.db) or bool(self.journal.facts("label"))

    def _sets(self) -> Classed:
        classes = defaultdict(list)
        for name in dict.fromkeys(self.settings.sets or self.journal.facts("set")):
            for image in read_marks(self.snapshot.db, self.journal, name).kept:
                classes[image].append(name)
        return classes

    def _topics(self) -> Classed:
        """A picture's class is its main topic, or else the wanted one that it is most like."""
        topics, wanted = edited_topics(self.snapshot.db, self.journal, None), self.settings.topics
        if unknown := set(wanted) - {topic.id for topic in topics}:
            raise UnknownError(f"There is no topic {min(unknown)}; `picsense topics` lists them.")
        uses = Counter([OTHER, *(topic.label for topic in topics)])
        main = exporting.main_topics(self.snapshot.db)
        members = [
            (
                main.get(member.id) in topic.parts,
                member.score,
                member.id,
                topic.label if uses[topic.label] == 1 else f"{topic.label} {topic.id}",
            )
            for topic in topics
            if topic.id in wanted or not wanted
            for member in topic.images
        ]
        return {image: [label] for *_, image, label in sorted(members)}

    def _matches(self) -> Classed:
        matches = self._index.match(self._query)
        found = matches.found
        self._note_mentions(int(matches.mentions.sum()))
        return {image: [] for image in indexing.entry_images(self.snapshot.db, np.flatnonzero(found))}

    def _senses(self) -> Classed:
        settings = self.settings
        retrieved, senses = edited_search(self._index, self.journal, self._query, settings.limit)
        if unknown := set(settings.senses) - {sense.label for sense in senses}:
            known = "; ".join(sense.label for sense in senses)
            raise UnknownError(f"{settings.query} has no sense {min(unknown)!r}; its senses are: {known}.")
        self._note_mentions(retrieved.total_mentions)
        if retrieved.total > len(retrieved.images):
            self.notes.append(
                f"Only the best {len(retrieved.images):,} of {retrieved.total:,} matches are sorted into senses; "
                "`--limit` or `--classes none` takes more."
            )
        wanted = [sense for sense in senses if sense.label in settings.senses or not settings.senses]
        classes = {image: [sense.label] for sense in wanted for image in sense.images}
        return classes if settings.senses else {image: [OTHER] for image in retrieved.images} | classes

    def _note_mentions(self, count: int) -> None:
        if count:
            self.notes.append(f"{count:,} more only lie near the query's words; `--mentions` takes them too.")
