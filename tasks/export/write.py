"""Writing an export: its pictures, their credits, and what made it."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from picsense.storage.layout import run_of
from picsense.tasks.export.destination import destination
from picsense.tasks.export.formats import WRITERS
from picsense.tasks.export.items import Item, items
from picsense.tasks.export.selection import Selection

CREDITS = ("caption", "author", "license", "page", "url")


@dataclass(frozen=True)
class ExportSummary:
    folder: Path
    images: int
    classes: dict[str, int]
    splits: dict[str, int]
    notes: list[str]


def write_export(selection: Selection, out: Path, progress: Callable[[int, int], object]) -> ExportSummary:
    snapshot, chosen, settings = selection.snapshot, selection.chosen, selection.settings
    classes = dict(Counter(one.label for one in chosen))
    splits = dict(Counter(one.split for one in chosen if one.split))
    about = {
        "settings": settings.model_dump(),
        "run": run_of(snapshot.folder),
        "classes": classes,
        "splits": splits,
    }

    def credited(attribution: TextIO) -> Iterator[Item]:
        for done, item in enumerate(
            items(snapshot, sorted(chosen, key=lambda one: one.split or ""), settings), 1
        ):
            lines = (
                f"  {name}: {' '.join(item.facts[name].split())}\n" for name in CREDITS if item.facts[name]
            )
            print(item.name, "".join(lines), sep="\n", file=attribution)
            progress(done, len(chosen))
            yield item

    with (
        destination(out, about) as folder,
        (folder / "ATTRIBUTION.txt").open("w", encoding="utf-8") as attribution,
    ):
        WRITERS[settings.format](credited(attribution), folder, list(classes))
    return ExportSummary(out, len(chosen), classes, splits, selection.notes)
