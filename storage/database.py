"""DuckDB connections, the schema, and moving rows in and out."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import duckdb
import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pyarrow as pa

Database = duckdb.DuckDBPyConnection
Row = dict[str, Any]

NUMBERS = "SELECT unnest(?::INTEGER[])"
MOST_LISTED = 5000
SCHEMA = files("picsense.storage") / "schema"
FORMAT = 2  # a change to schema/ after a release needs the next, and a step in migration.py
CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "memory_limit": "1500MB",  # larger sorts and joins spill to disk
    "storage_compatibility_version": "v1.0.0",  # so that any DuckDB 1.x opens a snapshot
}


def connect(path: Path, *, read_only: bool = False) -> Database:
    return duckdb.connect(path, read_only=read_only, config=CONFIG)


def create(db: Database) -> None:
    for script in sorted(SCHEMA.iterdir(), key=lambda script: script.name):
        db.execute(script.read_text(encoding="utf-8"))
    db.execute("INSERT INTO format VALUES (?)", [FORMAT])


def empty() -> Database:
    """A collection with nothing in it, in memory."""
    create(db := duckdb.connect(config=CONFIG))
    return db


def stored_version(db: Database) -> int:
    return value(db, "SELECT version FROM format")


@contextmanager
def transaction(db: Database) -> Iterator[None]:
    db.begin()
    try:
        yield
    except BaseException:
        db.rollback()
        raise
    db.commit()


def run_script(db: Database, name: str, **variables: object) -> None:
    """Run a file of storage/scripts, which reads its variables with getvariable()."""
    for variable, content in variables.items():
        db.execute(f"SET VARIABLE {variable} = ?", [content])
    db.execute((files("picsense.storage") / "scripts" / f"{name}.sql").read_text(encoding="utf-8"))


def value(db: Database, sql: str, *parameters: object) -> Any:
    """The first column of the first row, or None."""
    found = column(db, sql, *parameters)
    return found[0] if found else None


def column(db: Database, sql: str, *parameters: object) -> list[Any]:
    return [row[0] for row in db.execute(sql, parameters).fetchall()]


def rows(db: Database, sql: str, *parameters: object) -> list[Row]:
    result = db.execute(sql, parameters)
    names = [description[0] for description in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def arrays(db: Database, sql: str, *parameters: object) -> tuple[NDArray[Any], ...]:
    """Each column as a NumPy array."""
    return tuple(np.asarray(values) for values in db.execute(sql, parameters).fetchnumpy().values())


def listed(numbers: Sequence[int] | NDArray[np.intp]) -> str:
    """A parameter for `NUMBERS`. DuckDB takes one string far faster than a list."""
    return json.dumps(np.asarray(numbers).tolist())


def among(ids: Sequence[str]) -> tuple[str, object]:
    """The SQL that follows a column of ids, and its parameter. A list uses the index, but is slow to hand over."""
    if len(ids) <= MOST_LISTED:
        return "IN ?", list(ids)
    return "IN (SELECT unnest(string_split(?, ' ')))", " ".join(ids)


def vectors(blobs: Sequence[bytes]) -> NDArray[np.int8]:
    """Stack blobs of one length as rows."""
    return np.frombuffer(b"".join(blobs), np.int8).reshape(len(blobs), len(blobs[0]) if len(blobs) else 0)


@contextmanager
def staged(db: Database, columns: Mapping[str, Any] | pa.Table) -> Iterator[None]:
    """Offer columns to SQL as the table `staged`, through Arrow, which is far faster than parameters."""
    import pyarrow as pa  # only writers pay for this import

    db.register("staged", pa.table(columns))
    try:
        yield
    finally:
        db.unregister("staged")


def insert(db: Database, table: str, columns: Mapping[str, Any], **constants: object) -> None:
    """Append columns by name; each constant fills a column of its own."""
    if columns and len(next(iter(columns.values()))):
        filled = "".join(f", ? AS {name}" for name in constants)
        with staged(db, columns):
            db.execute(f"INSERT INTO {table} BY NAME SELECT *{filled} FROM staged", list(constants.values()))


def columns_of(records: Sequence[Any], *names: str) -> dict[str, list[Any]]:
    """Dataclass records as columns: the named fields, or all."""
    fields = names or (records[0].__dataclass_fields__ if records else ())
    return {name: [getattr(record, name) for record in records] for name in fields}


def named_columns(records: Sequence[Sequence[Any]], *names: str) -> dict[str, list[Any]]:
    """Tuples as columns."""
    return {name: [record[place] for record in records] for place, name in enumerate(names)}


def setting(db: Database, name: str, default: Any = None) -> Any:
    stored = value(db, "SELECT value FROM settings WHERE name = ?", name)
    return default if stored is None else json.loads(stored)


def set_setting(db: Database, name: str, content: object) -> None:
    db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(content)])
