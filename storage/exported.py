"""What a collection has exported: each export with its images, and the split that each image was given."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from picsense.storage.journal import read, writing
from picsense.storage.layout import EXPORT_MARKER

FILE = "exports.sqlite"
SCHEMA = """
    CREATE TABLE IF NOT EXISTS exports (folder PRIMARY KEY, time, classes, settings, images);
    CREATE TABLE IF NOT EXISTS splits (scheme, image, split, PRIMARY KEY (scheme, image)) WITHOUT ROWID;
"""


@dataclass(frozen=True)
class Export:
    folder: Path
    time: str
    """In UTC."""
    images: int
    classes: dict[str, int]
    settings: dict[str, Any]
    present: bool
    """It still lies where it was written."""


class ExportLog:
    def __init__(self, collection: Path) -> None:
        self._collection = collection.resolve()
        self._path = collection / FILE

    def record(
        self, folder: Path, images: Iterable[str], classes: Mapping[str, int], settings: Mapping[str, Any]
    ) -> None:
        """An export inside the collection's folder moves with it."""
        if folder.is_relative_to(self._collection):
            folder = folder.relative_to(self._collection)
        time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        row = (str(folder), time, *map(json.dumps, (classes, settings, sorted(set(images)))))
        with writing(self._path, SCHEMA) as db:
            db.execute("INSERT OR REPLACE INTO exports VALUES (?, ?, ?, ?, ?)", row)

    def exports(self) -> list[Export]:
        """The latest first."""
        sql = "SELECT folder, time, json_array_length(images), classes, settings FROM exports ORDER BY rowid DESC"
        return [
            Export(
                folder := self._collection / name,
                time,
                images,
                json.loads(classes),
                json.loads(settings),
                (folder / EXPORT_MARKER).exists(),
            )
            for name, time, images, classes, settings in read(self._path, SCHEMA, sql)
        ]

    def holding(self, images: Iterable[str]) -> list[Path]:
        """The folders to which any of these images was exported."""
        wanted = set(images)
        found = read(self._path, SCHEMA, "SELECT folder, images FROM exports ORDER BY folder")
        return [self._collection / name for name, held in found if not wanted.isdisjoint(json.loads(held))]

    def splits(self, scheme: str) -> dict[str, str]:
        """Where earlier exports with the same shares and seed put each image."""
        return dict(read(self._path, SCHEMA, "SELECT image, split FROM splits WHERE scheme = ?", scheme))

    def record_splits(self, scheme: str, splits: Mapping[str, str]) -> None:
        with writing(self._path, SCHEMA) as db:
            rows = ((scheme, *pair) for pair in splits.items())
            db.executemany("INSERT OR REPLACE INTO splits VALUES (?, ?, ?)", rows)
