"""The Python API, which the CLI and the web app call too."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

import numpy as np

from picsense.curation import Edits, Labels, Sets
from picsense.datasets import DatasetMethods
from picsense.duplicates import DuplicateMethods
from picsense.removing import RemovalMethods
from picsense.results import (
    Card,
    Edge,
    Groups,
    Image,
    ImageDetails,
    Listing,
    Membership,
    Neighbour,
    Skipped,
    Topics,
)
from picsense.searching import SearchMethods
from picsense.status import Status, read_status
from picsense.storage import catalogue, database, postings
from picsense.storage.attempts import check_begun
from picsense.storage.captures import captures_of
from picsense.storage.errors import UnknownError, UsageError
from picsense.storage.layout import Layout
from picsense.storage.samples import first_sample, samples_of
from picsense.storage.topics import Topic, topic_edges, topics_of
from picsense.tasks.choices import Features
from picsense.tasks.search import assistance
from picsense.tasks.search.edits import edited_topics
from picsense.tasks.search.hierarchy import visual_groups
from picsense.tasks.search.similar import embed_picture, similar_images
from picsense.tasks.upgrade import upgrade
from picsense.view import StrPath

if TYPE_CHECKING:
    from picsense.tasks.intake.summary import RunSummary


class Collection(DatasetMethods, DuplicateMethods, RemovalMethods, SearchMethods):
    """A collection's folder. It is safe to share between threads, and each call sees the latest snapshot."""

    def __init__(self, folder: StrPath | None = None) -> None:
        super().__init__(folder)
        self.sets, self.edits, self.labels = Sets(self), Edits(self), Labels(self)

    def __repr__(self) -> str:
        return f"Collection({str(self.folder)!r})"

    def run(
        self,
        *sources: StrPath,
        queries: Sequence[str] = (),
        features: Features | None = None,
        topics: int | None = None,
        seed: int | None = None,
        dask: str | None = None,
        min_support: float | None = None,
        accept_losses: bool = False,
        publish_early: bool = False,
        **scope: Any,
    ) -> RunSummary:
        """Read sources, or refresh all remembered ones. Further keywords are the fields of `Scope`."""
        from picsense.crawler.job import Scope
        from picsense.flows.server import prefect_api
        from picsense.tasks.intake.plan import MOST_TOPICS, checked

        named, saved = checked([os.fspath(source) for source in sources], queries)
        wanted = Scope.checked(**scope)
        if not (0 <= (topics or 0) <= MOST_TOPICS and 0 <= (min_support or 0) <= 1):
            raise UsageError(f"The number of topics is from 0 to {MOST_TOPICS}, and the support from 0 to 1.")
        with prefect_api():
            from picsense.flows.run import run

            return run(
                self.folder,
                named,
                saved,
                features,
                topics,
                seed,
                wanted,
                dask,
                min_support,
                accept_losses,
                publish_early,
            )

    def undo(self, change: int | None = None) -> str | None:
        """Take back a change to a set, name, ban or label, or else the latest, and return its description."""
        Layout(self.folder).published()
        return self.journal.undo(change)

    def topics(self, cap: int | None = None) -> Topics:
        """Largest first, each with its best `cap` images, or all."""
        return Topics(edited_topics(self.view.snapshot.db, self.journal, cap)).pictured(self.files)

    def topic_network(self, topic: Topic) -> list[Edge]:
        return [Edge(*edge) for part in topic.parts for edge in topic_edges(self.view.snapshot.db, part)]

    def groups(self, query: str | None = None, count: int | None = None) -> Groups:
        """Visual groups of all that match a query, or of the whole collection."""
        if count is not None and count < 1:
            raise UsageError("The count of groups is at least 1.")
        view = self.view
        db = view.snapshot.db
        index = view.index
        entries = (
            postings.shown_entries(db)
            if query is None
            else np.flatnonzero(index.match(index.read(query)).found)
        )
        return Groups(*visual_groups(db, entries, count)).pictured(self.files)

    def similar(self, picture: StrPath | bytes, count: int = 24) -> Listing[Neighbour]:
        """The images that look most like an image's id, a picture's file, or a picture's bytes."""
        view = self.view
        db = view.snapshot.db
        image = picture if isinstance(picture, str) and catalogue.look(db, picture) is not None else None
        look = catalogue.look(db, image) if image else embed_picture(db, picture)
        assert look is not None
        return Listing(
            Neighbour(*found) for found in similar_images(db, view.neighbours, look, count, image)
        ).pictured(self.files)

    def images(self, ids: Sequence[str] | None = None) -> Listing[Image]:
        """Every image, near-duplicates included; or those of these ids that the collection has."""
        db = self.view.snapshot.db
        found = catalogue.all_images(db) if ids is None else catalogue.images(db, ids)
        return Listing(self._images(db, found)).pictured(self.files)

    def cards(self, ids: Sequence[str]) -> Listing[Card]:
        found = catalogue.cards(self.view.snapshot.db, ids)
        return Listing(
            Card(name=unquote(urlsplit(row.pop("url")).path).rpartition("/")[2], **row) for row in found
        )

    def image(self, image: str, query: str | None = None) -> ImageDetails:
        view = self.view
        db = view.snapshot.db
        if not (found := catalogue.images(db, [image])):
            raise UnknownError(f"The collection has no image {image}; `picsense images` lists them.")
        entry = catalogue.entry_numbers(db, [image]).get(image)
        named = {part: topic for topic in self.topics(0) for part in topic.parts}
        scores = {
            named[part].id: score for part, score in topics_of(db, found[0]["duplicate_of"] or image)[::-1]
        }
        return ImageDetails(
            self._images(db, found)[0],
            catalogue.other_copies(db, image),
            [Membership(i, named[i].label, scores[i]) for i in sorted(scores, key=lambda i: -scores[i])],
            assistance.why_matched(view.index, entry, view.index.read(query))
            if query and entry is not None
            else [],
        )

    def vectors(self, ids: Sequence[str]) -> postings.Entries:
        """The stored words and vectors of those of these images that are not retired."""
        db = self.view.snapshot.db
        numbers = catalogue.entry_numbers(db, ids)
        return postings.entries(db, [numbers[image] for image in ids if image in numbers])

    def skipped(self, reason: str = "", limit: int | None = None) -> Listing[Skipped]:
        """What was left out, for reasons that start with `reason`."""
        return Listing(Skipped(**row) for row in catalogue.skipped(self.view.snapshot.db, reason, limit))

    def status(self) -> Status:
        upgrade(self.folder)
        check_begun(layout := Layout(self.folder))
        return read_status(layout, self.view.snapshot if layout.snapshots() else None)

    def _images(self, db: database.Database, rows: list[database.Row]) -> list[Image]:
        ids = [row["id"] for row in rows]
        captures, samples = captures_of(db, ids), samples_of(db, ids)
        return [
            Image(
                thumbnail=self.files.thumbnail(row["id"]),
                original=self.files.original(row["id"]),
                captures=captures[row["id"]],
                samples=samples[row["id"]],
                **first_sample(samples[row["id"]]),
                **row,
            )
            for row in rows
        ]
