"""A batch of searches, stored with their intermediates."""

from collections.abc import Sequence
from pathlib import Path

from prefect import flow

from picsense.flows.artifacts import leave_artifact
from picsense.flows.organising import organise
from picsense.flows.steps import drafting, progress, step
from picsense.storage.draft import Draft
from picsense.storage.layout import Layout
from picsense.storage.searches import save_queries
from picsense.tasks.search.hierarchy import Sense
from picsense.tasks.search.matching import Index
from picsense.tasks.search.query import parse
from picsense.tasks.search.saved import SavedSearch


@flow(name="picsense-searches")
def searches(collection: Path, queries: list[str]) -> dict[str, list[str]]:
    """Save queries and organise their results, with no crawl.

    Args:
        collection: The collection's folder.
        queries: What to search for; every later run refreshes these too.
    """
    Layout(collection).published()
    for query in queries:
        parse(query)
    with drafting(collection, "searches", {"queries": queries}) as draft:
        save_queries(draft, queries)
        organise(draft)
        senses = search_all(draft, queries)
    leave_artifact("searches", {"Senses": senses})
    return senses


def search_all(draft: Draft, queries: Sequence[str]) -> dict[str, list[str]]:
    """The labels of each query's senses."""
    if not queries:
        return {}
    index, labels = Index(draft), {}
    with progress("Searches", len(queries)) as report:
        for done, query in enumerate(queries, 1):
            search = SavedSearch(draft, index, query)
            psrc(search)
            ngd(search)
            k_lines(search)
            labels[query] = [sense.label for sense in bbc(search)]
            report(done, len(queries))
    return labels


@step("PSRC")
def psrc(search: SavedSearch) -> None:
    search.find_phrases()


@step("NGD")
def ngd(search: SavedSearch) -> None:
    search.measure_distances()


@step("K-lines")
def k_lines(search: SavedSearch) -> None:
    search.find_senses()


@step("BBC")
def bbc(search: SavedSearch) -> list[Sense]:
    return search.find_groups()
