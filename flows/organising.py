"""The graph of stages, from what the sources gave to an index and topics. Each stage is a Prefect task."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, cast
from uuid import UUID

from prefect import get_run_logger
from prefect.states import Completed, State
from prefect.utilities.annotations import quote

from picsense.flows.steps import progress, publish_after, step
from picsense.storage import ingest, removal
from picsense.storage.draft import Draft
from picsense.storage.journal import Journal
from picsense.storage.searches import saved_queries
from picsense.tasks.curation.edits import edited_hierarchy
from picsense.tasks.index.stages import CATALOGUE, INDEX, STOP_IMAGES
from picsense.tasks.intake.features import FEATURES
from picsense.tasks.models.embedding import EMBED_PICTURES, EMBED_TEXT, MODELS
from picsense.tasks.ocr.stage import OCR
from picsense.tasks.search.hierarchy import STEPS, Steps
from picsense.tasks.search.matching import Index
from picsense.tasks.search.query import parse
from picsense.tasks.search.saved import save_hierarchy
from picsense.tasks.stage import Stage, Workers
from picsense.tasks.topics.stages import TOPIC_STAGES
from picsense.tasks.visual.duplicates import DUPLICATES

# Each comes after those whose outputs it reads.
STAGES: tuple[Stage[Any], ...] = (
    FEATURES,
    MODELS,
    STOP_IMAGES,
    EMBED_PICTURES,
    DUPLICATES,
    OCR,
    CATALOGUE,
    INDEX,
    EMBED_TEXT,
    *TOPIC_STAGES,
)


def organise(
    draft: Draft, after: Sequence[State] = (), workers: Workers = map, with_models: bool = True
) -> dict[str, list[str]]:
    """Bring every stage and saved query up to date, and return the labels of each query's senses."""
    ingest.settle(draft)
    removal.apply_removals(draft)
    makers: dict[str, State] = {}
    followed: set[UUID] = set()
    for stage in (stage for stage in STAGES if with_models or not stage.needs_model):
        upstream = {makers[one].id: makers[one] for one in (*stage.inputs, *stage.after) if one in makers}
        task = step(stage.name)(_run_stage)
        state = task(quote(stage), draft, workers, wait_for=[*upstream.values()] or after, return_state=True)
        state.result()
        followed |= upstream.keys()
        makers |= dict.fromkeys(stage.outputs, state)
    removal.purge(draft)
    publish_after(*{state.id: state for state in makers.values() if state.id not in followed}.values())
    return _search_all(draft, makers["index"])


def _run_stage(stage: Stage[Any], draft: Draft, workers: Workers) -> State:
    if not (work := stage.pending(draft)):
        return Completed(name="Unchanged")
    with progress(stage.name[0].upper() + stage.name[1:]) as report:
        counts = stage.run(replace(work, report=report, map=workers))
    told = ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "Done"
    get_run_logger().info("%s. Changed: %s.", told, ", ".join(sorted(work.changed)))
    return Completed(message=told)


def _search_all(draft: Draft, index_task: State) -> dict[str, list[str]]:
    if not (queries := saved_queries(draft.db)):
        return {}
    index, journal, labels = Index(draft), Journal(draft.layout.folder), {}
    with progress("Searches", len(queries)) as report:
        for done, query in enumerate(queries, 1):
            _, hierarchy = edited_hierarchy(index, journal, parse(query), steps=_as_tasks(query, index_task))
            save_hierarchy(draft, query, hierarchy)
            labels[query] = [sense.label for sense in hierarchy.senses]
            get_run_logger().info("%s: %s", query, "; ".join(labels[query]) or "no senses")
            report(done, len(queries))
    return labels


def _as_tasks(query: str, after: State) -> Steps:
    """The steps of a search, each a task that follows the one before."""

    def as_task[**P, R](name: str, function: Callable[P, R]) -> Callable[P, R]:
        def call(*arguments: P.args, **keywords: P.kwargs) -> R:
            nonlocal after
            task = step(name, query)(lambda: quote(function(*arguments, **keywords)))
            after = task(wait_for=[after], return_state=True)
            if function is STEPS.bbc:
                publish_after(after)
            return cast(quote[R], after.result()).unquote()

        return call

    return Steps(
        as_task("PSRC", STEPS.psrc),
        as_task("NGD", STEPS.ngd),
        as_task("K-lines", STEPS.k_lines),
        as_task("BBC", STEPS.bbc),
    )
