"""Taking down sources, hosts or pictures, files included."""

from contextlib import closing
from pathlib import Path

from prefect import flow, get_run_logger

from picsense.flows.organising import organise
from picsense.flows.steps import drafting, titled
from picsense.storage.attempts import check_begun
from picsense.storage.layout import Layout
from picsense.tasks.export.write import rewrite_export
from picsense.tasks.intake.takedown import take_down
from picsense.tasks.upgrade import open_snapshot


@flow(name="picsense-remove", flow_run_name=titled(None, "Remove"))
def remove(collection: Path, targets: list[str]) -> int:
    """Delete for good, and return how many images went.

    Args:
        collection: The collection's folder.
        targets: Sources as `status` lists them, host names, image ids, files, or pictures' or pages' addresses.
    """
    check_begun(Layout(collection))
    with drafting(collection, "remove", {"targets": targets}) as draft:
        takedown = take_down(draft, targets)
        draft.set_setting("refits", draft.setting("refits", 0) + 1)  # a topic may be named in their words
        organise(draft, quick=True)
    for folder in takedown.exports:
        if folder in takedown.rewritten:
            with closing(open_snapshot(collection)) as snapshot:
                rewrite_export(snapshot, folder)
        else:
            get_run_logger().warning("The export in %s still holds a removed picture.", folder)
    return len(takedown.images)
