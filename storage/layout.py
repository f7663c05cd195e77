"""Where things lie in a collection's folder. No stored path is absolute, so the folder can be moved."""

import json
import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from picsense.storage.errors import PicsenseError, UsageError
from picsense.storage.pictures import write_whole

MARKER = "picsense.json"
EXPORT_MARKER = "picsense-export.json"
DATABASE = "collection.duckdb"
SEGMENTS = "segments"


def default_folder() -> Path:
    return Path(os.environ.get("PICSENSE_COLLECTION") or "picsense-collection")


def run_of(snapshot: Path) -> int:
    return int(snapshot.name.partition("-")[0])


@dataclass(frozen=True)
class Layout:
    folder: Path

    @property
    def inbox(self) -> Path:
        return self.folder / "inbox"

    @property
    def draft(self) -> Path:
        return self.folder / "draft"

    @property
    def standby(self) -> Path:
        return self.folder / "standby"

    @property
    def old_draft(self) -> Path:
        """One of an older format, while that is migrated."""
        return self.folder / "draft.old"

    @property
    def lock(self) -> Path:
        return self.folder / "writer.lock"

    @property
    def progress(self) -> Path:
        return self.folder / "progress.json"

    def new_snapshot(self, run: int) -> Path:
        """DuckDB serves old data for a path that a process still has open, so a remade folder reuses none."""
        return self.folder / "snapshots" / f"{run:08}-{secrets.token_hex(4)}"

    def snapshots(self) -> list[Path]:
        """Oldest first; the last is the published one."""
        return sorted((self.folder / "snapshots").glob("[0-9]" * 8 + "-*"))

    def published(self) -> Path:
        if snapshots := self.snapshots():
            return snapshots[-1]
        raise PicsenseError(
            f"There is no collection in {self.folder}; make one with `picsense run` or `picsense demo`."
        )

    def database_bytes(self) -> int:
        return sum(file.stat().st_size for file in self.published().rglob("*") if file.is_file())

    def format(self) -> int | None:
        marker = self.folder / MARKER
        return json.loads(marker.read_bytes())["format"] if marker.exists() else None

    def mark(self, version: int) -> None:
        write_whole(self.folder / MARKER, json.dumps({"format": version}).encode())

    def refuse_newer(self, version: int) -> None:
        if (found := self.format() or 0) > version:
            raise PicsenseError(
                f"{self.folder} has format {found} and this picsense reads up to {version}; upgrade picsense."
            )

    def claim(self, version: int) -> None:
        """Mark the folder as a collection, unless it holds other people's files."""
        self.refuse_newer(version)
        if self.format():
            return
        if self.folder.is_file() or any(self.folder.glob("[!.]*")):
            raise UsageError(
                f"{self.folder} is not a collection; name a new or empty folder with --collection."
            )
        self.mark(version)
