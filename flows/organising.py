"""The graph of stages, from what the sources gave to an index and topics. Each stage is a Prefect task."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from prefect import get_run_logger
from prefect.states import Completed, State
from prefect.utilities.annotations import quote

from picsense.flows.steps import progress, step
from picsense.storage import ingest, removal
from picsense.storage.draft import Draft
from picsense.storage.provenance import RECORDS, revise
from picsense.tasks.stage import Stage, Workers
from picsense.tasks.stages import DUPLICATES, INDEX, STOP_IMAGES, TOPICS

# Each comes after those whose outputs it reads.
STAGES: tuple[Stage[Any], ...] = (
    STOP_IMAGES,
    DUPLICATES,
    INDEX,
    TOPICS,
)


def organise(
    draft: Draft, after: Sequence[State] = (), workers: Workers = map, stages: Sequence[Stage[Any]] = STAGES
) -> dict[str, State]:
    """Bring every stage up to date, and return the task that stands for each output."""
    ingest.settle(draft)
    removal.apply_removals(draft)
    if draft.setting("stale"):
        revise(draft, RECORDS)
        draft.set_setting("stale", False)
    makers: dict[str, State] = {}
    for stage in stages:
        upstream = {makers[one].id: makers[one] for one in stage.inputs if one in makers}
        task = step(stage.name)(_run_stage)
        state = task(quote(stage), draft, workers, wait_for=[*upstream.values()] or after, return_state=True)
        state.result()
        makers |= dict.fromkeys(stage.outputs, state)
    return makers


def _run_stage(stage: Stage[Any], draft: Draft, workers: Workers) -> State:
    if not (work := stage.pending(draft)):
        return Completed(name="Unchanged")
    with progress(stage.name[0].upper() + stage.name[1:]) as report:
        counts = stage.run(replace(work, report=report, map=workers))
    told = ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "Done"
    get_run_logger().info("%s. Changed: %s.", told, ", ".join(sorted(work.changed)))
    return Completed(message=told)
