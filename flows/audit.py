"""Finding the faults of a labelled dataset."""

from pathlib import Path

from prefect import flow

from picsense.flows.artifacts import leave_artifact
from picsense.flows.steps import check_lasting, step, titled
from picsense.storage.journal import Journal
from picsense.tasks.audit.report import KINDS, Audit
from picsense.tasks.audit.review import Review
from picsense.tasks.upgrade import open_snapshot


@flow(name="picsense-audit", flow_run_name=titled(None, "Audit"))
def audit(collection: Path, accept_above: float | None = None) -> Audit:
    """Look for wrong labels, copies across splits, outliers and poor pictures.

    Args:
        collection: The collection's folder.
        accept_above: Accept the findings that reach this score, from 0 to 1.
    """
    check_lasting(collection)
    review = examine(collection)
    if accept_above is not None and (keys := review.above(accept_above)):
        review.decide(keys, True)
    report = review.report()
    wrong = (f"{one.file}: {one.label}, but looks like {one.suggested}" for one in report.mislabelled)
    counts = {kind: len(getattr(report, kind)) for kind in KINDS}
    leave_artifact("audit", {"Open findings": counts, "Likely wrong labels": wrong, "Notes": report.notes})
    return report


@step("examine")
def examine(collection: Path) -> Review:
    return Review(open_snapshot(collection), Journal(collection))
