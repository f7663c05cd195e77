"""Deleting sources, hosts or images, files included."""

from pathlib import Path

from prefect import flow

from picsense.flows.organising import organise
from picsense.flows.steps import drafting, titled
from picsense.storage import catalogue, removal
from picsense.storage.attempts import check_begun
from picsense.storage.layout import Layout
from picsense.storage.sources import discard_unfinished
from picsense.tasks.index.targets import resolve_targets


@flow(name="picsense-remove", flow_run_name=titled(None, "Remove"))
def remove(collection: Path, targets: list[str]) -> int:
    """Delete for good, and return how many images went.

    Args:
        collection: The collection's folder.
        targets: Sources as `status` lists them, host names, or image ids.
    """
    check_begun(Layout(collection))
    with drafting(collection, "remove", {"targets": targets}) as draft:
        sources, others = resolve_targets(draft, targets)
        before = catalogue.size(draft.db)
        for source in sources:
            discard_unfinished(draft, source)
            removal.remove_source(draft, source)
        for target in others:
            removal.ban(draft, target)
        organise(draft)
        return before - catalogue.size(draft.db)
