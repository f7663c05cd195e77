"""Deleting sources, hosts or images, files included."""

from pathlib import Path

from prefect import flow

from picsense.flows.organising import organise
from picsense.flows.reading import recover
from picsense.flows.searches import search_all
from picsense.flows.steps import drafting
from picsense.storage import catalogue, removal
from picsense.storage.layout import Layout
from picsense.storage.searches import saved_queries
from picsense.tasks.index.ingest import Intake
from picsense.tasks.index.targets import resolve_targets


@flow(name="picsense-remove")
def remove(collection: Path, targets: list[str]) -> int:
    """Delete for good, and return how many images went.

    Args:
        collection: The collection's folder.
        targets: Sources as `status` lists them, host names, or image ids.
    """
    Layout(collection).published()
    with drafting(collection, "remove", {"targets": targets}) as draft:
        recover(Intake(draft))
        sources, others = resolve_targets(draft, targets)
        before = catalogue.size(draft.db)
        for source in sources:
            removal.remove_source(draft, source)
        for target in others:
            removal.ban(draft, target)
        organise(draft)
        search_all(draft, saved_queries(draft.db))
        return before - catalogue.size(draft.db)
