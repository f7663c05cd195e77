"""Forming a collection's families of near-duplicates again, with no crawl."""

from pathlib import Path

from prefect import flow

from picsense.flows.organising import organise
from picsense.flows.steps import drafting, titled
from picsense.storage.layout import Layout
from picsense.tasks.choices import Strictness


@flow(name="picsense-duplicates", flow_run_name=titled(None, "Find duplicates"))
def duplicates(collection: Path, strictness: Strictness | None = None) -> None:
    """Form the families, less the joins that people have split, and bring all that follows up to date.

    Args:
        collection: The collection's folder.
        strictness: How much a copy may differ. It is remembered.
    """
    Layout(collection).published()
    with drafting(collection, "duplicates", {"strictness": strictness}) as draft:
        if strictness:
            draft.set_setting("strictness", strictness)
        organise(draft)
