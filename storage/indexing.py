"""Reading the index by entry: images, passages, term vectors and embeddings."""

from typing import Any

import numpy as np
from duckdb import DuckDBPyRelation
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsense.storage.database import NUMBERS, Database, arrays, listed, value
from picsense.storage.embeddings import PICTURE, TEXT, Embeddings
from picsense.storage.segments import Vectors


def term_count(db: Database) -> int:
    """The length of an array that is indexed by term."""
    return value(db, "SELECT coalesce(max(term) + 1, 0) FROM terms")


def term_names(db: Database) -> tuple[NDArray[Any], ...]:
    """Each term's stem, and its commonest spelling. Both are empty for a term that has left."""
    terms, *columns = arrays(db, "SELECT term, stem, spelling FROM terms")
    names = np.full((2, term_count(db)), "", object)
    names[:, terms] = columns
    return tuple(names)


def term_vectors(db: Database, entries: NDArray[np.intp] | None = None) -> csr_array:
    """The matrix of ttf, with a row for each of these entries or of all, in order."""
    sql = "SELECT terms, ttf FROM term_vectors WHERE {} ORDER BY entry"
    table = _among(db, sql, entries).to_arrow_table()
    terms, ttf = (table[name].combine_chunks() for name in ("terms", "ttf"))
    shape = (len(table), term_count(db))
    parts = (ttf.flatten(), terms.flatten(), terms.offsets)
    return csr_array(tuple(np.array(part) for part in parts), shape=shape)


def page_incidence(db: Database, entries: NDArray[np.intp] | None = None) -> tuple[NDArray[Any], ...]:
    """(row, page number) for each page that shows one of these entries, or any. Rows are in order of entry."""
    sql = """WITH shown AS (SELECT entry, pages, dense_rank() OVER (ORDER BY entry) - 1 AS place FROM images WHERE {})
        SELECT DISTINCT place, dense_rank() OVER (ORDER BY page) - 1
        FROM (SELECT place, unnest(pages) AS page FROM shown) ORDER BY ALL"""
    return tuple(map(np.asarray, _among(db, sql, entries).fetchnumpy().values()))


def entry_images(db: Database, entries: NDArray[np.intp] | None = None) -> list[str]:
    return [image for (image,) in _entry_column(db, "image", entries).fetchall()]


def entry_passages(db: Database, entries: NDArray[np.intp]) -> list[list[str]]:
    return [words.split() for (words,) in _entry_column(db, "words", entries).fetchall()]


def entry_vectors(db: Database, name: str, entries: NDArray[np.intp] | None = None) -> Vectors:
    """The picture's (`look`) or the passage's (`meaning`) embedding; 0 wide if the collection has none."""
    kind, key = {"look": (PICTURE, "key_of(image)"), "meaning": (TEXT, "digest")}[name]
    (keys,) = _entry_column(db, key, entries).fetchnumpy().values()
    return Embeddings(db, kind).get(np.asarray(keys))


def _entry_column(db: Database, name: str, entries: NDArray[np.intp] | None) -> DuckDBPyRelation:
    return _among(db, f"SELECT {name} FROM entries WHERE {{}} ORDER BY entry", entries)


def _among(db: Database, sql: str, entries: NDArray[np.intp] | None) -> DuckDBPyRelation:
    if entries is None:
        return db.sql(sql.format("true"))
    return db.sql(sql.format(f"entry IN ({NUMBERS})"), params=[listed(entries)])
