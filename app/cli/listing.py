"""The commands that list what a collection holds."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from picsense.cli.common import CollectionOption, JsonOption, answer, counted, open_collection, say, shortened

if TYPE_CHECKING:
    from picsense.results import Image, Skipped
    from picsense.status import Status

SHOWN_RUNS = 5
SOURCE_STATES = {
    "complete": "read in full",
    "partial": "partly read",
    "held": "a loss is held back",
    "failed": "failed",
    "unfinished": "unfinished; `picsense run` goes on with it, and `picsense remove` drops it",
}


def images(collection: CollectionOption = None, as_json: JsonOption = False) -> None:
    """List every image, near-duplicates included."""

    def show(found: list[Image]) -> None:
        for image in found:
            about = f"copy of {image.duplicate_of}" if image.duplicate_of else image.caption or image.urls[0]
            say(f"{image.id}  {image.width:>5}×{image.height:<5}  {shortened(about)}")

    answer(open_collection(collection).images(), as_json, show)


def skipped(
    reason: Annotated[str, Option(help="Only reasons that start with this.")] = "",
    collection: CollectionOption = None,
    as_json: JsonOption = False,
) -> None:
    """List what was left out, and why."""

    def show(found: list[Skipped]) -> None:
        if not found:
            say("Nothing was skipped.")
        for skip in found:
            say(f"{skip.reason}  {skip.url}")

    answer(open_collection(collection).skipped(reason), as_json, show)


def status(collection: CollectionOption = None, as_json: JsonOption = False) -> None:
    """Show counts, sources, runs and disk use."""
    answer(open_collection(collection).status(), as_json, _show_status)


def _show_status(status: Status) -> None:
    from rich.filesize import decimal

    say(f"{status.folder}: format {status.format}, {status.features or 'no'} features")
    say(", ".join(f"{count:,} {name}" for name, count in status.counts.items()))
    say("Disk: " + ", ".join(f"{decimal(size)} of {name}" for name, size in status.disk.items()))
    sections = {
        "Sources": [
            "\n    ".join(
                filter(
                    None,
                    [
                        f"{s.source}: {counted(s.images, 'image')}, {SOURCE_STATES[s.state]}",
                        s.error,
                        *s.notes,
                    ],
                )
            )
            for s in status.sources
        ],
        "Saved queries": status.queries,
        "Skipped": [f"{kind}: {counted(count, 'URL')}" for kind, count in status.skipped.items()],
        "Latest runs": [
            f"{run.run}  {run.flow}  {run.started}  {run.state}  {run.error or ''}".rstrip()
            for run in status.runs[:SHOWN_RUNS]
        ],
    }
    for title, lines in sections.items():
        if lines:
            say(f"\n{title}\n" + "\n".join(f"  {line}" for line in lines))
