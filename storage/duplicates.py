"""What the search for copies reads and writes. Pictures come as keys: their ids as 64-bit numbers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from picsense.storage import embeddings
from picsense.storage.database import (
    Database,
    arrays,
    insert,
    named_columns,
    rows,
    staged,
    transaction,
    vectors,
)
from picsense.storage.draft import Draft
from picsense.storage.families import Pair
from picsense.storage.pictures import ID_LENGTH
from picsense.storage.segments import Keys


class Comparison(NamedTuple):
    same: bool
    marked: str | None


@dataclass(frozen=True)
class Copy:
    """What decides which picture of a family is shown."""

    id: str
    width: int
    height: int
    bytes: int
    format: str
    border: float
    monochrome: bool
    dated: bool
    """Whether it still has its camera's date, which most editing drops."""


def forget_comparisons(draft: Draft) -> None:
    draft.db.execute("DELETE FROM compared; DELETE FROM comparisons")


def forget_unkept(draft: Draft) -> None:
    """Drop what is known of pictures that have left. Their copies are compared again, to find each other."""
    with transaction(draft.db):
        draft.db.execute(
            """CREATE TEMP TABLE broken AS
                SELECT * FROM comparisons WHERE first NOT IN (FROM kept) OR second NOT IN (FROM kept);
            DELETE FROM compared WHERE image NOT IN (FROM kept)
                OR image IN (SELECT unnest([first, second]) FROM broken WHERE same)
                OR image IN (SELECT image FROM duplicates WHERE best NOT IN (FROM kept));
            DELETE FROM comparisons WHERE (first, second) IN (SELECT (first, second) FROM broken);
            DELETE FROM duplicates WHERE image NOT IN (FROM kept);
            DROP TABLE broken"""
        )


def kept_pictures(draft: Draft) -> tuple[NDArray[Any], ...]:
    """Keys and fingerprints; and which are blank, were compared, and were so without today's model."""
    sql = """SELECT key_of(id), fingerprint, blank, compared.image NOT NULL, model IS DISTINCT FROM ?
        FROM pictures SEMI JOIN kept ON kept.image = id LEFT JOIN compared ON compared.image = id ORDER BY 1"""
    return arrays(draft.db, sql, embeddings.model(draft.db))


def mark_compared(draft: Draft, images: Sequence[str], embedded: NDArray[np.bool_]) -> None:
    model = embeddings.model(draft.db)
    with transaction(draft.db), staged(draft.db, {"image": _strings(images), "embedded": embedded}):
        draft.db.execute("DELETE FROM compared WHERE image IN (SELECT image FROM staged)")
        sql = "INSERT INTO compared SELECT image, if(embedded, ?, NULL), ? FROM staged"
        draft.db.execute(sql, [model, draft.run])


def sketches(db: Database, keys: Keys) -> NDArray[np.uint8]:
    """One row for each key; the keys must be distinct and ascending."""
    with staged(db, {"key": keys}):
        sql = f"""SELECT sketch FROM pictures
            WHERE id IN (SELECT printf('%0{ID_LENGTH}x', key) FROM staged) ORDER BY id"""
        return vectors(db.sql(sql).to_arrow_table()[0].to_pylist()).view(np.uint8)


def copies(draft: Draft, images: Collection[str]) -> list[Copy]:
    sql = """SELECT id, width, height, bytes, format, border, monochrome, taken NOT NULL AS dated
        FROM pictures SEMI JOIN staged USING (id)"""
    with staged(draft.db, {"id": _strings(images)}):
        return [Copy(**row) for row in rows(draft.db, sql)]


def comparisons(draft: Draft, pairs: Sequence[Pair]) -> dict[Pair, Comparison]:
    """Those of the pairs that have been compared."""
    with staged(draft.db, _pair_columns(pairs)):
        return _read(draft, "FROM comparisons SEMI JOIN staged USING (first, second)")


def add_comparisons(draft: Draft, found: Mapping[Pair, Comparison]) -> None:
    columns = _pair_columns(list(found)) | named_columns(list(found.values()), *Comparison._fields)
    insert(draft.db, "comparisons", columns, run=draft.run)


def linked(draft: Draft, images: Collection[str]) -> dict[Pair, Comparison]:
    """The matching pairs that can be reached from these images, through one match after another."""
    sql = """WITH RECURSIVE
        links AS MATERIALIZED (
            SELECT unnest([first, second]) AS image, unnest([second, first]) AS other FROM comparisons WHERE same
        ),
        reached AS (FROM staged UNION SELECT other FROM reached JOIN links USING (image))
        FROM comparisons WHERE same AND first IN (FROM reached)"""
    with staged(draft.db, {"image": _strings(images)}):
        return _read(draft, sql)


def save_families(
    draft: Draft, images: Collection[str], best_of: Mapping[str, str], splits: Sequence[Pair]
) -> None:
    """Give each of these images its best copy, or none. Only the rows that differ are written."""
    columns = {"image": _strings(images), "best": _strings([best_of.get(image) for image in images])}
    with transaction(draft.db):
        with staged(draft.db, columns):
            draft.db.execute(
                """DELETE FROM duplicates USING staged
                WHERE duplicates.image = staged.image AND duplicates.best IS DISTINCT FROM staged.best"""
            )
            draft.db.execute(
                """INSERT INTO duplicates
                SELECT image, best, ? FROM staged ANTI JOIN duplicates USING (image) WHERE best NOT NULL""",
                [draft.run],
            )
        draft.db.execute("DELETE FROM applied_splits")
        insert(draft.db, "applied_splits", _pair_columns(splits))


def _read(draft: Draft, query: str) -> dict[Pair, Comparison]:
    found = draft.db.execute(f"SELECT first, second, same, marked FROM ({query}) ORDER BY ALL").fetchall()
    return {(first, second): Comparison(same, marked) for first, second, same, marked in found}


def _pair_columns(pairs: Sequence[Pair]) -> dict[str, Any]:
    return {name: _strings(values) for name, values in named_columns(pairs, "first", "second").items()}


def _strings(values: Collection[str | None]) -> Any:
    return pa.array(list(values), pa.string())
