"""The graph of stages, from what the sources gave to an index and topics. Each stage is a Prefect task."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import UUID

from prefect import State, get_run_logger
from prefect.states import Completed

from picsense.flows.queries import organise_queries
from picsense.flows.steps import progress, publish_after, run_step
from picsense.storage import ingest, removal
from picsense.storage.draft import Draft
from picsense.tasks.index.stages import CATALOGUE, INDEX, STOP_IMAGES
from picsense.tasks.intake.features import FEATURES
from picsense.tasks.models.embedding import EMBED_PICTURES, EMBED_TEXT, MODELS
from picsense.tasks.ocr.stage import OCR
from picsense.tasks.stage import Stage, Workers
from picsense.tasks.tags.stage import TAG_PICTURES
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
    TAG_PICTURES,
    CATALOGUE,
    INDEX,
    EMBED_TEXT,
    *TOPIC_STAGES,
)


def organise(
    draft: Draft, after: Sequence[State] = (), workers: Workers = map, quick: bool = False
) -> dict[str, list[str]]:
    """Bring every stage and saved query up to date, and return the labels of each query's senses.

    `after` are the tasks that took the sources in. With `quick`, the slow stages are left for a later run.
    """
    ingest.settle(draft)
    removal.apply_removals(draft)
    makers: dict[str, State] = {}
    followed: set[UUID] = set()
    for stage in (stage for stage in STAGES if not (quick and stage.slow)):
        upstream = {makers[one].id: makers[one] for one in (*stage.inputs, *stage.after) if one in makers}
        state = run_step(
            stage.name, "", partial(_run_stage, stage, draft, workers), [*upstream.values()] or after
        )
        state.result()
        followed |= upstream.keys()
        makers |= dict.fromkeys(stage.outputs, state)
    removal.purge(draft)
    publish_after(*{state.id: state for state in makers.values() if state.id not in followed}.values())
    return organise_queries(draft, makers)


def is_behind(draft: Draft) -> bool:
    """Whether a published collection has work due with no new picture, as after an upgrade or a change of model."""
    return bool(draft.layout.snapshots()) and any(stage.pending(draft) for stage in STAGES)


def _run_stage(stage: Stage[Any], draft: Draft, workers: Workers) -> State:
    if not (work := stage.pending(draft)):
        return Completed(name="Unchanged")
    with progress(stage.name[0].upper() + stage.name[1:]) as report:
        counts = stage.run(replace(work, report=report, map=workers))
    told = ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "Done"
    get_run_logger().info("%s. Changed: %s.", told, ", ".join(sorted(work.changed)))
    return Completed(message=told)
