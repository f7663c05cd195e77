"""The main job."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from prefect import flow
from pydantic import Field

from picsense.crawler.job import Scope
from picsense.flows.artifacts import leave_artifact
from picsense.flows.organising import organise
from picsense.flows.reading import read_sources
from picsense.flows.searches import search_all
from picsense.flows.steps import drafting
from picsense.storage.searches import saved_queries
from picsense.storage.sources import finish_pass
from picsense.tasks.choices import Features
from picsense.tasks.index import plan
from picsense.tasks.index.plan import MOST_TOPICS
from picsense.tasks.index.summary import RunSummary, summarise


@flow(name="picsense-run")
def run(
    collection: Path,
    sources: Sequence[str] = (),
    queries: Sequence[str] = (),
    features: Features | None = None,
    topics: Annotated[int, Field(ge=0, le=MOST_TOPICS)] | None = None,
    seed: int | None = None,
    scope: Scope | None = None,
    dask: str | None = None,
    min_support: Annotated[float, Field(ge=0, le=1)] | None = None,
) -> RunSummary:
    """Read sources into a collection, find its duplicates and topics, and organise its saved queries.

    Args:
        collection: The collection's folder; it is made if need be.
        sources: Sites, folders, archives, tables or SERVICE:QUERY. With none, all are refreshed.
        queries: Queries to save and organise into senses and visual groups.
        features: "neural" (the default) or "paper", which needs no model. Fixed when the collection is made.
        topics: How many topics to find; 0 lets the data decide. It is remembered.
        seed: The seed for finding topics. It is remembered.
        scope: How much of each source to take. It is remembered with the source.
        dask: The address of a Dask scheduler whose workers share the collection's folder.
        min_support: The share of images that must hold both terms of an edge; 0 scales it. It is remembered.
    """
    named, queries = plan.checked(sources, queries)
    scope = scope or Scope()
    options = {
        name: value
        for name, value in {"topics": topics, "seed": seed, "min_support": min_support}.items()
        if value is not None
    }
    parameters = {"sources": named, "queries": queries, "features": features, **options}
    with drafting(collection, "run", parameters | scope.model_dump(exclude_unset=True)) as draft:
        plan.fix_features(draft, features)
        scopes = plan.remember(draft, named, queries, scope)
        for name, value in options.items():
            draft.set_setting(name, value)
        notes = read_sources(draft, scopes, dask)
        organise(draft)
        summary = summarise(draft, search_all(draft, saved_queries(draft.db)), notes)
        finish_pass(draft, list(scopes))
    leave_artifact(
        "run",
        {
            "Counts": summary.counts,
            "Topics": summary.topics,
            "Senses": summary.senses,
            "Skipped": summary.skipped,
            "Notes": notes,
        },
    )
    return summary
