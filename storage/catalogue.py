"""Reading what a collection holds and what it left out."""

import json
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from picsense.storage.database import Database, Row, among, column, rows, value
from picsense.storage.embeddings import Embeddings, keys_of
from picsense.storage.pictures import ID_LENGTH

IMAGE_COLUMNS = "* EXCLUDE (entry, retired, run)"
CARD_COLUMNS = "id, urls[1] AS url, caption, width, height, bytes, sites[1] AS site, license, flags"


def all_images(db: Database) -> list[Row]:
    return rows(db, f"SELECT {IMAGE_COLUMNS} FROM catalogue WHERE NOT retired ORDER BY id")


def images(db: Database, ids: Sequence[str], columns: str = IMAGE_COLUMNS) -> list[Row]:
    """These images in the order given, retired ones too, less any that the collection does not have."""
    test, wanted = among(ids)
    found = {row["id"]: row for row in rows(db, f"SELECT {columns} FROM catalogue WHERE id {test}", wanted)}
    return [found[image] for image in ids if image in found]


def cards(db: Database, ids: Sequence[str]) -> list[Row]:
    return images(db, list(dict.fromkeys(ids)), CARD_COLUMNS)


def shown_copies(db: Database, ids: Sequence[str], retired: bool = False) -> dict[str, str]:
    """For each of these images, the copy of it that is shown. Retired ones count only if asked for."""
    test, wanted = among(ids)
    sql = f"SELECT id, coalesce(duplicate_of, id) FROM {'catalogue' if retired else 'images'} WHERE id {test}"
    return dict(db.execute(sql, [wanted]).fetchall())


def entry_numbers(db: Database, ids: Sequence[str]) -> dict[str, int]:
    test, wanted = among(ids)
    return dict(db.execute(f"SELECT id, entry FROM images WHERE id {test}", [wanted]).fetchall())


def other_copies(db: Database, image: str) -> list[str]:
    entry = entry_numbers(db, [image]).get(image)
    return column(db, "SELECT id FROM images WHERE entry = ? AND id != ? ORDER BY id", entry, image)


def look(db: Database, image: str) -> NDArray[np.int8] | None:
    """An image's picture vector, or None if it has none or is no image."""
    if not re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", image):
        return None
    found = Embeddings(db).get(keys_of([image]))[0]
    return found if found.any() else None


def addresses(db: Database) -> list[tuple[str, int, str]]:
    """(id, entry, url) for each address of each image."""
    return db.execute("SELECT id, entry, unnest(urls) FROM images").fetchall()


def paper_features(db: Database) -> NDArray[np.float32]:
    """(entries, 168)."""
    return np.array(
        column(db, "SELECT paper FROM entries JOIN pictures ON id = image ORDER BY entry"), np.float32
    )


def block_words(db: Database, entry: int) -> list[tuple[str, str, list[str]]]:
    """(field, text, words) of each paragraph in an entry's blocks."""
    return db.execute(
        """SELECT DISTINCT field, text, split(words, ' ') FROM entry_blocks JOIN block_paragraphs USING (block)
        JOIN indexed_paragraphs USING (paragraph) JOIN paragraphs USING (id) WHERE entry = ? ORDER BY ALL""",
        [entry],
    ).fetchall()


def skipped(db: Database, reason: str = "", limit: int | None = None) -> list[Row]:
    sql = "SELECT url, reason FROM skipped WHERE starts_with(reason, ?) ORDER BY reason, url LIMIT ?"
    return rows(db, sql, reason, limit)


def skip_counts(db: Database) -> dict[str, int]:
    """By kind of reason, which is what stands before its colon."""
    sql = "SELECT split_part(reason, ':', 1) AS kind, count(*) FROM skipped GROUP BY kind ORDER BY 2 DESC, 1"
    return dict(db.execute(sql).fetchall())


def counts(db: Database) -> dict[str, int]:
    return rows(
        db,
        """SELECT count(*) FILTER (NOT retired AND duplicate_of IS NULL) AS images,
                  count(duplicate_of) FILTER (NOT retired) AS duplicates, count(*) FILTER (retired) AS retired,
                  (SELECT count(*) FROM pages) AS pages, (SELECT count(*) FROM topics) AS topics
        FROM catalogue""",
    )[0]


def picture_bytes(db: Database) -> int:
    return value(db, "SELECT coalesce(sum(bytes), 0) FROM pictures")


def runs(db: Database, most: int) -> list[Row]:
    """The latest first."""
    found = rows(
        db,
        """SELECT run, flow, parameters, strftime(started, $1) AS started, strftime(finished, $1) AS finished, error
        FROM runs ORDER BY run DESC LIMIT $2""",
        "%Y-%m-%dT%H:%M:%SZ",
        most,
    )
    return [row | {"parameters": json.loads(row["parameters"])} for row in found]


def size(db: Database) -> int:
    """Every image, duplicates and retired ones included."""
    return value(db, "SELECT count(*) FROM catalogue")
