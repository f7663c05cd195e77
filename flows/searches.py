"""A batch of searches, stored with their intermediates."""

from pathlib import Path

from prefect import flow

from picsense.flows.artifacts import leave_artifact
from picsense.flows.organising import organise
from picsense.flows.steps import drafting, titled
from picsense.storage.layout import Layout
from picsense.storage.searches import save_queries
from picsense.tasks.search.query import parse


@flow(name="picsense-searches", flow_run_name=titled("queries", "Search for"))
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
        senses = {query: labels for query, labels in organise(draft).items() if query in queries}
    leave_artifact("searches", {"Senses": senses})
    return senses
