"""A batch of searches, stored with their intermediates."""

from collections.abc import Sequence
from pathlib import Path

from prefect import flow

from picsense.flows.artifacts import leave_artifact
from picsense.flows.organising import organise
from picsense.flows.steps import drafting, progress, step
from picsense.storage.draft import Draft
from picsense.storage.journal import Journal
from picsense.storage.layout import Layout
from picsense.storage.searches import save_queries
from picsense.tasks.curation.edits import edited_hierarchy
from picsense.tasks.search.hierarchy import STEPS, Steps
from picsense.tasks.search.matching import Index
from picsense.tasks.search.query import parse
from picsense.tasks.search.saved import save_hierarchy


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
    index, journal, labels = Index(draft), Journal(draft.layout.folder), {}
    with progress("Searches", len(queries)) as report:
        for done, query in enumerate(queries, 1):
            _, hierarchy = edited_hierarchy(index, journal, parse(query), steps=_tasks(query))
            save_hierarchy(draft, query, hierarchy)
            labels[query] = [sense.label for sense in hierarchy.senses]
            report(done, len(queries))
    return labels


def _tasks(query: str) -> Steps:
    return Steps(
        step(f"PSRC: {query}")(STEPS.psrc),
        step(f"NGD: {query}")(STEPS.ngd),
        step(f"K-lines: {query}")(STEPS.k_lines),
        step(f"BBC: {query}")(STEPS.bbc),
    )
