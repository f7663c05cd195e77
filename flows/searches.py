"""A batch of searches, stored with their intermediates."""

from pathlib import Path
from typing import Annotated

from prefect import flow
from pydantic import Field

from picsense.flows.artifacts import leave_artifact
from picsense.flows.organising import organise
from picsense.flows.steps import drafting, titled
from picsense.storage.layout import Layout
from picsense.storage.searches import save_queries
from picsense.tasks.search.query import parse


@flow(name="picsense-searches", flow_run_name=titled("queries", "Search for"))
def searches(
    collection: Path, queries: list[str], senses: Annotated[int, Field(ge=0)] | None = None
) -> dict[str, list[str]]:
    """Save queries and organise their results, with no crawl.

    Args:
        collection: The collection's folder.
        queries: What to search for; every later run refreshes these too.
        senses: How many senses to find for each; 0 lets the results decide. It is remembered.
    """
    Layout(collection).published()
    for query in queries:
        parse(query)
    with drafting(collection, "searches", {"queries": queries}) as draft:
        save_queries(draft, queries)
        if senses is not None:
            draft.set_setting("senses", senses)
        found = {query: labels for query, labels in organise(draft).items() if query in queries}
    leave_artifact("searches", {"Senses": found})
    return found
