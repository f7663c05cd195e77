"""The user's own data: sets, marks, names and banned phrases.

It is a small SQLite file beside the snapshots, so that no run replaces it and it can be written while one is
going. Everything in it is a fact, and every change records the facts that it replaced, which is all undo needs.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Literal

from picsense.storage.errors import PicsenseError

FILE = "marks.sqlite"
CHANGES_KEPT = 200
BUSY_SECONDS = 30
SCHEMA = """
    CREATE TABLE IF NOT EXISTS facts (kind, owner, key, value, change, PRIMARY KEY (kind, owner, key));
    CREATE TABLE IF NOT EXISTS changes (change INTEGER PRIMARY KEY AUTOINCREMENT, description, replaced);
"""

Kind = Literal["set", "mark", "name", "ban"]
Address = tuple[Kind, str, str]  # kind, owner, key


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE

    def facts(self, kind: Kind, owner: str = "") -> dict[str, Any]:
        """By key, oldest first."""
        if not self.path.exists():
            return {}
        with self._connected() as db:
            sql = "SELECT key, value FROM facts WHERE kind = ? AND owner = ? ORDER BY change, rowid"
            return {key: json.loads(value) for key, value in db.execute(sql, (kind, owner))}

    def change(self, description: str, facts: Mapping[Address, Any]) -> None:
        """All or nothing. A value of None removes a fact."""
        with self._writing() as db:
            sql = "SELECT value, change FROM facts WHERE kind = ? AND owner = ? AND key = ?"
            replaced = [
                (*address, *(db.execute(sql, address).fetchone() or (None, None))) for address in facts
            ]
            sql = "INSERT INTO changes (description, replaced) VALUES (?, ?)"
            change = db.execute(sql, (description, json.dumps(replaced))).lastrowid
            db.execute("DELETE FROM changes WHERE change <= ? - ?", (change, CHANGES_KEPT))
            _write(
                db,
                [(*at, None if value is None else json.dumps(value), change) for at, value in facts.items()],
            )

    def undo(self) -> str | None:
        """Take back the latest change, and return its description."""
        with self._writing() as db:
            if latest := db.execute("SELECT * FROM changes ORDER BY change DESC LIMIT 1").fetchone():
                _write(db, json.loads(latest[2]))
                db.execute("DELETE FROM changes WHERE change = ?", latest[:1])
            return latest and latest[1]

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        with self._connected() as db, db:
            db.execute("BEGIN IMMEDIATE")
            yield db

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)) as db:
                db.executescript(SCHEMA)
                yield db
        except sqlite3.Error as error:
            raise PicsenseError(
                f"Cannot use {self.path} ({error}); check its disk and permissions."
            ) from error


def _write(db: sqlite3.Connection, rows: list[Any]) -> None:
    db.executemany("DELETE FROM facts WHERE kind = ? AND owner = ? AND key = ?", (row[:3] for row in rows))
    db.executemany("INSERT INTO facts VALUES (?, ?, ?, ?, ?)", (row for row in rows if row[3] is not None))
