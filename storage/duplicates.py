"""What the search for copies reads and writes. Pictures come as keys: their ids as 64-bit numbers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picsense.storage.database import arrays, insert, rows, staged, transaction, vectors
from picsense.storage.draft import Draft
from picsense.storage.pictures import ID_LENGTH

Keys = NDArray[np.uint64]
Pair = tuple[str, str]  # the smaller id first


@dataclass(frozen=True)
class Copy:
    """What decides which picture of a family is shown."""

    id: str
    width: int
    height: int
    bytes: int
    border: float
    monochrome: bool


def forget_unkept(draft: Draft) -> None:
    """Drop what is known of pictures that have left. Their copies are compared again, to find each other."""
    with transaction(draft.db):
        draft.db.execute(
            """CREATE TEMP TABLE broken AS
                SELECT * FROM comparisons WHERE first NOT IN (FROM kept) OR second NOT IN (FROM kept);
            DELETE FROM compared WHERE image NOT IN (FROM kept)
                OR image IN (SELECT unnest([first, second]) FROM broken WHERE same);
            DELETE FROM comparisons WHERE (first, second) IN (SELECT (first, second) FROM broken);
            DROP TABLE broken"""
        )


def kept_pictures(draft: Draft) -> tuple[NDArray[Any], ...]:
    """Keys in ascending order, fingerprints, and which pictures are blank and which not yet compared."""
    return arrays(
        draft.db,
        """SELECT ('0x' || id)::UBIGINT AS key, fingerprint, blank, id NOT IN (SELECT image FROM compared)
        FROM pictures SEMI JOIN kept ON image = id ORDER BY key""",
    )


def sketches(draft: Draft, keys: Keys) -> NDArray[np.uint8]:
    return _blobs(draft, "sketch", keys).view(np.uint8)


def copies(draft: Draft, images: Iterable[str]) -> list[Copy]:
    sql = """SELECT id, width, height, bytes, border, monochrome FROM pictures
        WHERE id IN (SELECT unnest(?::VARCHAR[])) ORDER BY id"""
    return [Copy(**row) for row in rows(draft.db, sql, list(images))]


def comparisons(draft: Draft) -> dict[Pair, bool]:
    found = draft.db.execute("SELECT first, second, same FROM comparisons ORDER BY ALL").fetchall()
    return {(first, second): same for first, second, same in found}


def save_duplicates(draft: Draft, new_comparisons: Mapping[Pair, bool], best_of: Mapping[str, str]) -> None:
    """Replace the families, and mark every kept picture as compared."""
    verdicts = {
        "first": [first for first, _ in new_comparisons],
        "second": [second for _, second in new_comparisons],
        "same": list(new_comparisons.values()),
    }
    with transaction(draft.db):
        insert(draft.db, "comparisons", verdicts, run=draft.run)
        draft.db.execute(
            "INSERT INTO compared SELECT image, ? FROM kept ANTI JOIN compared USING (image)", [draft.run]
        )
        draft.db.execute("DELETE FROM duplicates")
        insert(
            draft.db, "duplicates", {"image": list(best_of), "best": list(best_of.values())}, run=draft.run
        )


def _blobs(draft: Draft, column: str, keys: Keys) -> NDArray[np.int8]:
    """One row for each key; the keys must be distinct and ascending."""
    with staged(draft.db, {"key": keys}):
        sql = f"""SELECT {column} FROM pictures
            WHERE id IN (SELECT printf('%0{ID_LENGTH}x', key) FROM staged) ORDER BY id"""
        return vectors(draft.db.sql(sql).to_arrow_table()[0].to_pylist())
