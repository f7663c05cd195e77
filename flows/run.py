"""The main job."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, cast

from prefect import Flow, State, flow, get_client
from prefect.client.schemas.objects import FlowRun
from prefect.states import Failed
from pydantic import Field

from picsense.crawler.job import Scope
from picsense.flows.artifacts import leave_artifact
from picsense.flows.organising import is_behind, organise
from picsense.flows.reading import read_sources
from picsense.flows.steps import drafting, titled
from picsense.flows.workers import workers_at
from picsense.storage.searches import save_queries
from picsense.tasks.choices import Features
from picsense.tasks.intake import plan
from picsense.tasks.intake.plan import MOST_TOPICS
from picsense.tasks.intake.summary import RunSummary, summarise
from picsense.tasks.models.registry import choose_models, chosen_models


def _show_failed_sources(flow: Flow[..., Any], flow_run: FlowRun, state: State) -> None:
    """The caller still gets the summary of what was read, while Prefect shows a failure and can alert on it."""
    summary = cast(RunSummary, state.result())
    if bad := [f"{source}: {how}" for source, how in summary.sources.items() if how in ("failed", "held")]:
        with get_client(sync_client=True) as client:
            client.set_flow_run_state(
                flow_run.id, Failed(name="Incomplete", message="; ".join(bad)), force=True
            )


@flow(
    name="picsense-run",
    flow_run_name=titled("sources", "Add", "Refresh"),
    on_completion=[_show_failed_sources],
)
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
    accept_losses: bool = False,
    publish_early: bool = False,
) -> RunSummary:
    """Read sources into a collection, find its duplicates and topics, and organise its saved queries.

    Args:
        collection: The collection's folder; it is made if need be.
        sources: Sites, folders, archives, tables or SERVICE:QUERY. With none, all are refreshed.
        queries: Queries to save and organise into senses and visual groups.
        features: "neural" (the default) or "paper", which needs no model. A change embeds the stored pictures anew.
        topics: How many topics to find; 0 lets the data decide. It is remembered.
        seed: The seed for finding topics. It is remembered.
        scope: How much of each source to take. It is remembered with the source.
        dask: The address of a Dask scheduler whose workers share the collection's folder.
        min_support: The share of images that must hold both terms of an edge; 0 scales it. It is remembered.
        accept_losses: Retire what the sources no longer give, even if that is most of a source or folder.
        publish_early: Publish once before the models have run, so that the pictures can be searched by words sooner.
    """
    named, queries = plan.checked(sources, queries)
    scope = scope or Scope()
    options = {
        name: value
        for name, value in {"topics": topics, "seed": seed, "min_support": min_support}.items()
        if value is not None
    }
    parameters = {"sources": named, "queries": queries, "features": features, **options}
    parameters |= {"accept_losses": True} if accept_losses else {}
    parameters |= scope.model_dump(exclude_unset=True)
    with workers_at(dask) as workers:
        with drafting(collection, "run", parameters) as draft:
            choose_models(draft, features)
            save_queries(draft, queries)
            for name, value in options.items():
                draft.set_setting(name, value)
            inboxes = plan.open_inboxes(draft, named, scope)
            must_read = bool(named) or not is_behind(draft)  # stored pictures outlast their sources
            readings, read = read_sources(draft, inboxes, workers, accept_losses, must_read)
            in_two = publish_early and chosen_models(draft.db).queries is not None
            summary = summarise(draft, organise(draft, read, workers, quick=in_two), readings)
        if in_two:
            with drafting(collection, "run", parameters) as draft:
                summary = summarise(draft, organise(draft, read, workers), readings)
    leave_artifact(
        "run",
        {
            "Counts": summary.counts,
            "Topics": summary.topics,
            "Senses": summary.senses,
            "Skipped": summary.skipped,
            "Notes": summary.notes,
        },
    )
    return summary
