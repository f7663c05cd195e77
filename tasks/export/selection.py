"""Which images an export takes, and each one's class and split."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from picsense.storage import catalogue, filters, indexing
from picsense.storage.errors import UnknownError, UsageError
from picsense.storage.journal import Journal
from picsense.storage.snapshots import Snapshot
from picsense.tasks.curation.edits import edited_search, edited_topics
from picsense.tasks.curation.marks import read_marks
from picsense.tasks.export.settings import ExportSettings
from picsense.tasks.search.matching import Index
from picsense.tasks.search.query import parse
from picsense.tasks.vectors import Floats
from picsense.tasks.visual.groups import group_images

SPLITS = ("train", "validation", "test")
OTHER = "other"
NO_CLASS = "images"


@dataclass(frozen=True)
class Chosen:
    id: str
    label: str
    split: str | None


class Selection:
    """Only the shown copy of a duplicate family is ever taken, so no family can straddle two splits."""

    def __init__(self, snapshot: Snapshot, journal: Journal, settings: ExportSettings) -> None:
        self.snapshot, self.journal, self.settings = snapshot, journal, settings
        self.notes: list[str] = []

    @cached_property
    def chosen(self) -> list[Chosen]:
        settings, db = self.settings, self.snapshot.db
        by_class = defaultdict(list)
        labels = self.labels()
        for image in filters.fit_for_export(db, list(labels), settings.licenses, settings.without):
            by_class[labels[image]].append(image)
        if not by_class:
            raise UsageError("No image is left to export; loosen the query or the filters.")
        if settings.sample:
            places = {
                i: place for images in by_class.values() for place, i in enumerate(self._varied(images))
            }
            taken = set(sorted(places, key=places.__getitem__)[: settings.sample])
            by_class = defaultdict(
                list, {name: [i for i in ids if i in taken] for name, ids in by_class.items()}
            )
            if len(taken) < settings.sample:
                self.notes.append(
                    f"Only {len(taken):,} images qualify for the sample of {settings.sample:,}."
                )
        return [one for label, images in sorted(by_class.items()) for one in self._split(label, images)]

    def labels(self) -> dict[str, str]:
        """Each selected image's class, before licences, flags and the sample are considered."""
        settings = self.settings
        classes = settings.classes or (
            "sets" if settings.sets else "senses" if settings.query and not settings.topics else "topics"
        )
        if (classes == "senses" or settings.senses) and not settings.query:
            raise UsageError("Senses belong to a query; give --query.")
        found = {"none": dict[str, str]()}
        if settings.sets or classes == "sets":
            found["sets"] = self._sets()
        if settings.query:
            found["senses"] = (
                self._senses(settings.query)
                if classes == "senses" or settings.senses
                else self._matches(settings.query)
            )
        required = [labels for name, labels in found.items() if name != "none"]
        if settings.topics or classes == "topics":
            found["topics"] = self._topics()
            required += [found["topics"]] if settings.topics else []
        first, *rest = required or [dict.fromkeys(indexing.entry_images(self.snapshot.db), "")]
        unlabelled = OTHER if found[classes] else NO_CLASS
        return {
            image: found[classes].get(image, unlabelled)
            for image in first
            if all(image in one for one in rest)
        }

    def _sets(self) -> dict[str, str]:
        names = self.settings.sets or list(self.journal.facts("set"))
        return {
            image: name
            for name in names[::-1]
            for image in read_marks(self.snapshot.db, self.journal, name).kept
        }

    def _topics(self) -> dict[str, str]:
        topics, wanted = edited_topics(self.snapshot.db, self.journal, None), self.settings.topics
        if unknown := set(wanted) - {topic.id for topic in topics}:
            raise UnknownError(f"There is no topic {min(unknown)}; `picsense topics` lists them.")
        members = [
            (m.score, m.id, topic.label)
            for topic in topics
            if topic.id in wanted or not wanted
            for m in topic.images
        ]
        return {image: label for _, image, label in sorted(members)}

    def _matches(self, query: str) -> dict[str, str]:
        found = Index(self.snapshot).match(parse(query)).found
        return dict.fromkeys(indexing.entry_images(self.snapshot.db, np.flatnonzero(found)), "")

    def _senses(self, query: str) -> dict[str, str]:
        retrieved, senses = edited_search(
            Index(self.snapshot), self.journal, parse(query), self.settings.limit
        )
        if unknown := set(self.settings.senses) - {sense.label for sense in senses}:
            known = "; ".join(sense.label for sense in senses)
            raise UnknownError(f"{query} has no sense {min(unknown)!r}; its senses are: {known}.")
        if retrieved.total > len(retrieved.images):
            self.notes.append(
                f"{retrieved.total:,} images match; to take them all, raise --limit or give --classes none."
            )
        wanted = [
            sense for sense in senses if sense.label in self.settings.senses or not self.settings.senses
        ]
        labels = {image: sense.label for sense in wanted for image in sense.images}
        return labels if self.settings.senses else dict.fromkeys(retrieved.images, OTHER) | labels

    def _varied(self, images: list[str]) -> list[str]:
        """In an order of which any first part draws on all visual groups, the large ones less than their share."""
        entries = catalogue.entry_numbers(self.snapshot.db, images)
        ids = sorted(entries, key=entries.__getitem__)
        grouping = group_images(
            indexing.entry_vectors(self.snapshot.db, "look", np.array(list(entries.values()), np.intp))
        )
        chance = np.random.default_rng(self.settings.seed)
        turns: Floats = np.full(len(ids), np.inf)
        for group in grouping.groups:
            turns[group.members] = chance.permutation(len(group.members)) / len(group.members) ** 0.5
        return [
            *(ids[place] for place in np.argsort(turns, kind="stable")),
            *(i for i in images if i not in entries),
        ]

    def _split(self, label: str, images: list[str]) -> list[Chosen]:
        shares = np.array(self.settings.splits)
        if not len(shares):
            return [Chosen(image, label, None) for image in images]
        if not shares.any():
            raise UsageError("The splits are all 0; give shares such as 80,10,10.")
        shuffled = sorted(
            images, key=lambda image: hashlib.sha256(f"{self.settings.seed} {image}".encode()).digest()
        )
        parts = np.searchsorted(shares.cumsum() / shares.sum() * len(images), np.arange(len(images)) + 0.5)
        return [Chosen(image, label, SPLITS[part]) for image, part in zip(shuffled, parts, strict=True)]
