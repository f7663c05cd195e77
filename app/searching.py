"""The methods of `Collection` that answer queries."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from picsense.results import FacetValue, Listing, SearchResult
from picsense.storage import catalogue, filters
from picsense.storage.journal import Address
from picsense.tasks.curation.marks import families_of
from picsense.tasks.search import assistance
from picsense.tasks.search.edits import edited_search
from picsense.tasks.search.hierarchy import DEFAULT_LIMIT
from picsense.tasks.search.query import with_mentions
from picsense.view import Viewer

if TYPE_CHECKING:
    from picsense.tasks.classes.proposals import Proposal


class SearchMethods(Viewer):
    def search(
        self, query: str, limit: int = DEFAULT_LIMIT, senses: int | None = None, mentions: bool = False
    ) -> SearchResult:
        """The best `limit` results, organised into senses (at most `senses`), key phrases and visual groups.

        With `mentions`, the pictures that only lie near the query's words count as results too.
        """
        index = self.view.index
        parsed = index.read(with_mentions(query) if mentions else query)
        retrieved, found = edited_search(index, self.journal, parsed, limit, senses)
        suggestion = None if retrieved.total else assistance.did_you_mean(index, query, parsed)
        return SearchResult.of(query, retrieved, found, suggestion).pictured(self.files)

    def suggest(self, typed: str, count: int = 8) -> list[str]:
        """Queries that finish the last word typed."""
        return assistance.complete(self.view.index, typed, count)

    def facets(self, ids: Sequence[str] | None = None) -> dict[str, list[FacetValue]]:
        """The commonest values of each filter among these images, or all."""
        index = self.view.index
        db = index.store.db
        entries = None if ids is None else list(catalogue.entry_numbers(db, ids).values())
        found = filters.facets(db, index.assigned_labels(), entries)
        return {name: [FacetValue(**row) for row in rows] for name, rows in found.items()}

    def filtered(self, ids: Sequence[str], query: str) -> list[str]:
        """Those of the images that are results of a query, such as `colour:blue -flag:blurry`, in their order."""
        index = self.view.index
        entries = catalogue.entry_numbers(index.store.db, ids)
        found = index.match(index.read(query), index.mask(list(entries.values()))).found
        return [image for image in ids if image in entries and found[entries[image]]]

    def classify(self, names: Sequence[str] = (), query: str | None = None) -> Listing[Proposal]:
        """Propose a class, or none, for each unlabelled image, or for those that are results of a query.

        The classes are `names`, or else the collection's labels. Labelled images serve as examples, so accepting
        proposals with `labels.assign`, and `refuse`, both improve the next call.
        """
        from picsense.tasks.classes.proposals import propose

        index = self.view.index
        among = index.shown if query is None else index.match(index.read(query)).found
        return Listing(
            propose(index, self.journal, [names] if isinstance(names, str) else names, among)
        ).pictured(self.files)

    def refuse(self, labels: Mapping[str, str]) -> int:
        """Say of images, by id, that they are not of these classes. Returns the change's number, for `undo`."""
        families_of(self.view.snapshot.db, labels)
        facts: dict[Address, bool] = {("refusal", label, image): True for image, label in labels.items()}
        return self.journal.change(f"Refused {len(facts):,} proposed label{'s' * (len(facts) != 1)}", facts)
