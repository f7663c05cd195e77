"""Writing a dataset or a gallery."""

from pathlib import Path

from prefect import flow

from picsense.flows.artifacts import leave_artifact
from picsense.flows.steps import check_lasting, progress, step
from picsense.tasks.export.destination import check_replaceable
from picsense.tasks.export.settings import ExportSettings
from picsense.tasks.export.write import Contents, ExportSummary, write_export
from picsense.tasks.upgrade import open_snapshot


@flow(name="picsense-export")
def export(
    collection: Path, out: Path, settings: ExportSettings | None = None, manifest: Path | None = None
) -> ExportSummary:
    """Export images with their sources, captions and licences.

    Args:
        collection: The collection's folder.
        out: A new or empty folder, or an earlier export to replace.
        settings: What to take, and in which format.
        manifest: That of an earlier export, to write it again in place of any settings.
    """
    check_lasting(out)
    out = out.resolve()
    check_replaceable(out)
    summary = write(select(collection, settings or ExportSettings(), manifest), out)
    left_out = {why: len(images) for why, images in summary.left_out.items()}
    sections = {"Classes": summary.classes, "Splits": summary.splits, "Left out": left_out}
    leave_artifact("export", {"Folder": [str(out)], **sections, "Notes": summary.notes})
    return summary


@step("select")
def select(collection: Path, settings: ExportSettings, manifest: Path | None) -> Contents:
    snapshot = open_snapshot(collection)
    return Contents.repeated(snapshot, manifest) if manifest else Contents.selected(snapshot, settings)


@step("write")
def write(contents: Contents, out: Path) -> ExportSummary:
    with progress("Export", len(contents.table.records)) as report:
        return write_export(contents, out, report)
