"""Writing a dataset or a gallery."""

from pathlib import Path

from prefect import flow

from picsense.flows.artifacts import leave_artifact
from picsense.flows.steps import check_lasting, progress, step
from picsense.storage.journal import Journal
from picsense.storage.snapshots import open_snapshot
from picsense.tasks.export.destination import check_replaceable
from picsense.tasks.export.selection import Selection
from picsense.tasks.export.settings import ExportSettings
from picsense.tasks.export.write import ExportSummary, write_export


@flow(name="picsense-export")
def export(collection: Path, out: Path, settings: ExportSettings | None = None) -> ExportSummary:
    """Export images with their sources, captions and licences.

    Args:
        collection: The collection's folder.
        out: A new or empty folder, or an earlier export to replace.
        settings: What to take, and in which format.
    """
    check_lasting(out)
    out, settings = out.resolve(), settings or ExportSettings()
    check_replaceable(out)
    selection = Selection(open_snapshot(collection), Journal(collection), settings)
    select(selection)
    summary = write(selection, out)
    leave_artifact("export", {"Folder": [str(out)], "Classes": summary.classes, "Splits": summary.splits})
    return summary


@step("select")
def select(selection: Selection) -> int:
    return len(selection.chosen)


@step("write")
def write(selection: Selection, out: Path) -> ExportSummary:
    with progress("Export", len(selection.chosen)) as report:
        return write_export(selection, out, report)
