"""The second half of a run: from stored pages and pictures to an index and topics."""

from picsense.flows.steps import progress, step
from picsense.storage import indexing, ingest, removal
from picsense.storage.draft import Draft
from picsense.tasks.index.build import embed_passages, index_text
from picsense.tasks.topics.steps import STEPS, TopicParameters
from picsense.tasks.visual.duplicates import find_duplicates


def organise(draft: Draft) -> None:
    """Bring everything derived up to date; nothing is redone unless its input changed."""
    ingest.settle(draft)
    removal.apply_removals(draft)
    if draft.setting("stale", True):
        draft.set_setting("topics_made_with", None)
        stop_images(draft)
        duplicates(draft)
        index(draft)
        draft.set_setting("stale", False)
    options = {
        "count": draft.setting("topics") or None,
        "seed": draft.setting("seed", 0),
        "least_support": draft.setting("min_support") or None,
    }
    if draft.setting("topics_made_with") != options:
        topics(draft, **options)
        draft.set_setting("topics_made_with", options)


@step("stop images")
def stop_images(draft: Draft) -> None:
    indexing.set_stop_images_aside(draft)


@step("duplicates")
def duplicates(draft: Draft) -> None:
    with progress("Duplicates"):
        find_duplicates(draft)


@step("index")
def index(draft: Draft) -> None:
    with progress("Index") as report:
        index_text(draft)
        if draft.setting("features") == "neural":
            embed_passages(draft, report)
        indexing.build_entries(draft)


@step("topics")
def topics(draft: Draft, count: int | None, seed: int, least_support: float | None) -> None:
    with progress("Topics"):
        for topic_step in STEPS:
            topic_step(draft, TopicParameters(count, seed, least_support))
