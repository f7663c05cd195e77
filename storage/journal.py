"""The user's own data: sets, marks, names, banned phrases, labels and decisions on an audit's findings.

It is a small SQLite file beside the snapshots, so that no run replaces it and it can be written while one is
going. Everything in it is a fact, and every change records the facts that it replaced, which is all undo needs.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from picsense.storage.errors import PicsenseError, UnknownError

FILE = "marks.sqlite"
CHANGES_KEPT = 200
BUSY_SECONDS = 30
SCHEMA = """
    CREATE TABLE IF NOT EXISTS facts (kind, owner, key, value, change, PRIMARY KEY (kind, owner, key));
    CREATE TABLE IF NOT EXISTS changes (change INTEGER PRIMARY KEY AUTOINCREMENT, description, replaced);
"""

Kind = Literal["set", "mark", "name", "ban", "label", "finding", "split", "refusal"]
Address = tuple[Kind, str, str]  # kind, owner, key


@dataclass(frozen=True)
class Change:
    number: int
    description: str


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE

    def facts(self, kind: Kind, owner: str = "") -> dict[str, Any]:
        """By key, oldest first."""
        sql = "SELECT key, value FROM facts WHERE kind = ? AND owner = ? ORDER BY change, rowid"
        found = dict(self._read(sql, kind, owner))
        return dict(
            zip(found, json.loads(f"[{','.join(found.values())}]"), strict=True)
        )  # far faster at once

    def all_facts(self, kind: Kind) -> dict[Address, Any]:
        """Those of every owner, oldest first."""
        sql = "SELECT owner, key, value FROM facts WHERE kind = ? ORDER BY change, rowid"
        return {(kind, owner, key): json.loads(value) for owner, key, value in self._read(sql, kind)}

    def changes(self) -> list[Change]:
        """Those that can be undone, the latest first."""
        return [Change(*row) for row in self._read("SELECT change, description FROM changes ORDER BY 1 DESC")]

    def revisions(self) -> dict[Kind, str]:
        """For each kind, a token that differs whenever its facts do."""
        return dict(self._read("SELECT kind, count(*) || '-' || sum(change) FROM facts GROUP BY kind"))

    def change(self, description: str, facts: Mapping[Address, Any]) -> int:
        """All or nothing. A value of None removes a fact. Returns the change's number."""
        with writing(self.path, SCHEMA) as db:
            sql = "SELECT value, change FROM facts WHERE kind = ? AND owner = ? AND key = ?"
            replaced = [
                (*address, *(db.execute(sql, address).fetchone() or (None, None))) for address in facts
            ]
            sql = "INSERT INTO changes (description, replaced) VALUES (?, ?) RETURNING change"
            [(change,)] = db.execute(sql, (description, json.dumps(replaced)))
            db.execute("DELETE FROM changes WHERE change <= ? - ?", (change, CHANGES_KEPT))
            _write(
                db,
                [(*at, None if value is None else json.dumps(value), change) for at, value in facts.items()],
            )
            return change

    def undo(self, change: int | None = None) -> str | None:
        """Take back a change, or the latest, and return its description. What later changes decided stands."""
        with writing(self.path, SCHEMA) as db:
            sql = "SELECT * FROM changes WHERE change >= coalesce(?, (SELECT max(change) FROM changes)) ORDER BY 1"
            found = db.execute(sql, (change,)).fetchall()
            if change is not None and not (found and found[0][0] == change):
                raise UnknownError(f"There is no change {change} to undo; `picsense undo --list` has them.")
            if not found:
                return None
            (change, description, replaced), *later = found
            earlier = {tuple(row[:3]): row for row in json.loads(replaced)}
            # A fact that was changed again is left alone, and undoing that change will restore ours instead.
            for number, _, theirs in later:
                inherited = [earlier.pop(tuple(row[:3]), row) for row in json.loads(theirs)]
                db.execute(
                    "UPDATE changes SET replaced = ? WHERE change = ?", (json.dumps(inherited), number)
                )
            _write(db, list(earlier.values()))
            db.execute("DELETE FROM changes WHERE change = ?", (change,))
            return description

    def _read(self, sql: str, *parameters: object) -> list[Any]:
        return read(self.path, SCHEMA, sql, *parameters)


def read(path: Path, schema: str, sql: str, *parameters: object) -> list[Any]:
    if not path.exists():
        return []
    with _connected(path, schema) as db:
        return db.execute(sql, parameters).fetchall()


@contextmanager
def writing(path: Path, schema: str) -> Iterator[sqlite3.Connection]:
    with _connected(path, schema) as db, db:
        db.execute("BEGIN IMMEDIATE")
        yield db


@contextmanager
def _connected(path: Path, schema: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)) as db:
            db.executescript(schema)
            yield db
    except sqlite3.Error as error:
        raise PicsenseError(f"Cannot use {path} ({error}); check its disk and permissions.") from error


def _write(db: sqlite3.Connection, rows: list[Any]) -> None:
    db.executemany("DELETE FROM facts WHERE kind = ? AND owner = ? AND key = ?", (row[:3] for row in rows))
    db.executemany("INSERT INTO facts VALUES (?, ?, ?, ?, ?)", (row for row in rows if row[3] is not None))
