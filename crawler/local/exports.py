"""Reading one of our own exports back: its manifest tells our columns from the user's."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from picsense.crawler.local.columns import Cells
from picsense.crawler.local.files import File, UnreadableError
from picsense.storage.layout import EXPORT_MARKER

OUR_COLUMNS = ("id", "url", "page", "caption", "license", "author", "width", "height")
EXPORT_TABLE = "images.csv"
COMPANIONS = re.compile(rf"{re.escape(EXPORT_MARKER)}|ATTRIBUTION\.txt|embedding(?:s|_ids)\.npy|index\.html")
DEFUSED = re.compile(r"'(?= *[-=+@\t\r])")  # so that a spreadsheet does not run the text
MAX_MANIFEST_BYTES = 2_000_000_000


class Export(NamedTuple):
    format: str
    renamed: dict[str, str]
    """The names of those of our columns that gave way to the user's."""

    def parted(self, cells: Cells) -> tuple[Cells, Cells]:
        """A row's columns: ours, by their usual names, and the user's."""
        if self.format == "csv":
            cells = {_armed(name): _armed(cell) for name, cell in cells.items()}
        ours = {self.renamed.get(name, name): name for name in OUR_COLUMNS}
        theirs = {name: cell for name, cell in cells.items() if name not in ours}
        return {ours[name]: cell for name, cell in cells.items() if name in ours}, theirs


def _armed(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and DEFUSED.match(cell) else cell


def read_export(manifest: File) -> Export | None:
    about = _about(manifest)
    with suppress(LookupError, TypeError):
        return Export(about["settings"]["format"], about.get("renamed", {}))
    return None


def export_around(source: Path) -> Export | None:
    """A source may be one of an export's files, or a split's folder or table."""
    manifests = (folder / EXPORT_MARKER for folder in source.parents[:2])
    return next((read_export(File.on_disk(str(one), one.name)) for one in manifests if one.is_file()), None)


def manifest_of(files: list[File]) -> File | None:
    """That of the export which all these files belong to."""
    found = next((file for file in files if file.name == EXPORT_MARKER), None)
    return found if found and all(file.path.startswith(found.folder) for file in files) else None


def without_companions(files: list[File], manifest: File) -> list[File]:
    """A gallery's thumbnails are among them, but a class of that name is not."""
    names = {file.path.removeprefix(manifest.folder): file for file in files}
    thumbnails = "thumbnails/" if "index.html" in names else ()
    return [
        file
        for name, file in names.items()
        if not (COMPANIONS.fullmatch(name) or name.startswith(thumbnails))
    ]


def gallery_rows(manifest: File) -> Iterator[tuple[str, Cells]]:
    """A gallery has no table. Each row comes with its file's path, less the ending."""
    return (
        (f"{manifest.folder}images/{one['id']}", one["columns"]) for one in _about(manifest).get("images", ())
    )


def _about(manifest: File) -> Any:
    with suppress(UnreadableError, ValueError):
        return json.loads(manifest.read(MAX_MANIFEST_BYTES))
    return {}
