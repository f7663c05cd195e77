"""Rebuilding the tables that search reads, from the crawl's tables."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from typing import Any

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyRelation
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsense.storage.database import (
    NUMBERS,
    Database,
    arrays,
    insert,
    listed,
    named_columns,
    run_script,
    staged,
    value,
)
from picsense.storage.draft import Draft
from picsense.storage.embeddings import PICTURE, TEXT, Embeddings
from picsense.storage.segments import Vectors

PASSAGE_WORDS = 50  # paragraphs are added until a passage has this many words
PASSAGE_LIMIT = 100  # and it is cut at this many
PASSAGE_CHARACTERS = 700


def set_stop_images_aside(draft: Draft) -> None:
    run_script(draft.db, "stop_images", run=draft.run)


def build_blocks(draft: Draft, word_break: str) -> None:
    run_script(draft.db, "catalogue", run=draft.run)
    run_script(
        draft.db,
        "blocks",
        word_break=word_break,
        passage_words=PASSAGE_WORDS,
        passage_limit=PASSAGE_LIMIT,
        passage_characters=PASSAGE_CHARACTERS,
    )


def word_counts(draft: Draft) -> dict[str, int]:
    return dict(
        draft.db.execute(
            """SELECT word, count(*)
            FROM (SELECT unnest(words) AS word FROM paragraphs JOIN indexed_paragraphs USING (id))
            GROUP BY word ORDER BY count(*) DESC, word"""
        ).fetchall()
    )


def build_postings(
    draft: Draft, words: Sequence[str], stems: Sequence[str], topical: Sequence[bool], word_break: str
) -> None:
    """`words` come commonest first, so that a term's first word is its spelling."""
    vocabulary = {
        "word": pa.array(words, pa.string()),
        "stem": pa.array(stems, pa.string()),
        "topical": pa.array(topical, pa.bool_()),
        "place": np.arange(len(words)),
    }
    with staged(draft.db, vocabulary):
        run_script(draft.db, "postings", word_break=word_break)


def code_passages(draft: Draft, codes: Mapping[str, bytes]) -> None:
    """For `build_entries`."""
    draft.db.execute("CREATE OR REPLACE TEMP TABLE passage_codes (entry INTEGER, codes BLOB)")
    with closing(draft.db.cursor()) as reader:
        reader.execute("SELECT entry, words FROM passages")
        while rows := reader.fetchmany(20_000):
            coded = [(entry, b"".join(map(codes.__getitem__, words.split()))) for entry, words in rows]
            insert(draft.db, "passage_codes", named_columns(coded, "entry", "codes"))


def topical_postings(db: Database) -> tuple[NDArray[Any], ...]:
    """(paragraph, term) for each occurrence of a topical term."""
    return arrays(
        db, "SELECT paragraph, term FROM postings SEMI JOIN (FROM terms WHERE topical) USING (term)"
    )


def term_count(db: Database) -> int:
    return value(db, "SELECT count(*) FROM terms")


def term_names(db: Database) -> tuple[NDArray[Any], ...]:
    """Each term's stem, and its commonest spelling."""
    return arrays(db, "SELECT stem, spelling FROM terms ORDER BY term")


def store_term_vectors(draft: Draft, ttf: csr_array) -> None:
    offsets = ttf.indptr.astype(np.int32)
    columns = {
        "entry": np.arange(ttf.shape[0]),
        "terms": pa.ListArray.from_arrays(offsets, ttf.indices),
        "ttf": pa.ListArray.from_arrays(offsets, ttf.data),
    }
    draft.db.execute("DELETE FROM term_vectors")
    insert(draft.db, "term_vectors", columns, run=draft.run)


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


def build_entries(draft: Draft) -> None:
    run_script(draft.db, "entries")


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
