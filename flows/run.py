"""The main job."""

from pathlib import Path

from prefect import flow

from picsense.crawler.job import Scope
from picsense.flows.organising import organise
from picsense.flows.reading import read_sources
from picsense.flows.searches import search_all
from picsense.flows.steps import drafting
from picsense.storage.searches import saved_queries
from picsense.tasks.index import plan
from picsense.tasks.index.plan import Features
from picsense.tasks.index.summary import RunSummary, summarise


@flow(name="picsense-run")
def run(
    collection: Path,
    sources: list[str] | None = None,
    queries: list[str] | None = None,
    features: Features | None = None,
    topics: int | None = None,
    seed: int | None = None,
    scope: Scope | None = None,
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
    """
    named, queries = plan.checked(sources or [], queries or [])
    scope = scope or Scope()
    options = {name: value for name, value in {"topics": topics, "seed": seed}.items() if value is not None}
    parameters = {"sources": named, "queries": queries, "features": features, **options}
    with drafting(collection, "run", parameters | scope.model_dump(exclude_unset=True)) as draft:
        plan.fix_features(draft, features)
        scopes = plan.remember(draft, named, queries, scope)
        for name, value in options.items():
            draft.set_setting(name, value)
        notes = read_sources(draft, scopes)
        organise(draft)
        return summarise(draft, search_all(draft, saved_queries(draft.db)), notes)
