"""Bringing the catalogue and the index up to date, by the rows that changed.

What changed is found by comparing hashes of each image's evidence, so no writer has to announce it.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsense.storage.database import Database, arrays, insert, run_script, staged, transaction, value
from picsense.storage.draft import Draft
from picsense.storage.paragraphs import add_paragraphs
from picsense.storage.postings import FIELDS

LOT = 100_000  # entries or paragraphs in memory at once
PASSAGE = {
    "passage_words": 50,  # paragraphs are added until a passage has this many words
    "passage_limit": 100,  # and it is cut at this many
    "passage_characters": 700,
    "few_words": 12,
}
SORTED_RUN = 1_000_000  # postings; shorter runs merge when there are this many
BY_TERM = ("terms", "postings", "term_vectors", "entries")
BY_BLOCK = ("indexed_entries", "indexed_paragraphs", "indexed_blocks", "block_paragraphs", "entry_blocks")


def set_stop_images_aside(draft: Draft) -> None:
    with transaction(draft.db):
        run_script(draft.db, "stop_images", run=draft.run)


def update_catalogue(draft: Draft) -> int:
    """Returns how many images were listed anew."""
    with transaction(draft.db):
        run_script(draft.db, "numbers")
        for first in _lots(draft.db):
            run_script(draft.db, "catalogue", run=draft.run, first_document=first)
    return value(draft.db, "SELECT count(*) FROM pending")


def forget_catalogue(draft: Draft) -> None:
    """Every kept image will be listed anew, under the number that it has."""
    draft.db.execute("UPDATE numbers SET evidence = 0 WHERE evidence IS NOT NULL")


def forget_index(draft: Draft) -> None:
    with transaction(draft.db):
        for table in ("furniture", "passages", *BY_BLOCK):
            draft.db.execute(f"DELETE FROM {table}")
        draft.set_setting("languages_read", None)
        forget_terms(draft)


def forget_terms(draft: Draft) -> None:
    for table in BY_TERM:
        draft.db.execute(f"DELETE FROM {table}")
    draft.set_setting("paragraphs_sorted", 0)


def update_blocks(draft: Draft, split_words: Callable[[str], list[str]], word_break: str) -> range:
    """Returns the numbers of the paragraphs that are new to the index."""
    db, first_new = draft.db, paragraph_count(draft.db)
    run_script(db, "furniture")
    run_script(db, "unindex")
    for first in _lots(db):
        lines = """SELECT unnest(paragraphs), unnest(string_split(text, e'\\n'))
            FROM picture_words SEMI JOIN lot USING (image) WHERE text != ''"""
        add_paragraphs(db, dict(db.execute(lines).fetchall()), split_words)
        run_script(db, "blocks", run=draft.run, first_document=first, word_break=word_break, **PASSAGE)
    if value(db, "SELECT count(*) FROM loosened"):
        run_script(db, "orphans")
    return range(first_new, paragraph_count(db))


def _lots(db: Database) -> Iterator[int]:
    """Put whole families of `pending` into the table `lot`, in turn, and yield the first document of each."""
    (entries,) = arrays(db, "SELECT DISTINCT entry FROM pending ORDER BY entry")
    for start in range(0, len(entries), LOT):
        bounds = entries[start : start + LOT][[0, -1]].tolist()
        db.execute("CREATE OR REPLACE TEMP TABLE lot AS FROM pending WHERE entry BETWEEN ? AND ?", bounds)
        yield value(db, "SELECT min(first_document) FROM lot")


def paragraph_count(db: Database) -> int:
    return value(db, "SELECT coalesce(max(paragraph) + 1, 0) FROM indexed_paragraphs")


def indexed_paragraphs(db: Database) -> int:
    return value(db, "SELECT count(*) FROM indexed_paragraphs")


def sampled_words(db: Database) -> dict[str, int]:
    """The counts of the words in a lot's worth of paragraphs."""
    sql = """SELECT word, count(*) FROM (
            SELECT unnest(split(words, ' ')) AS word
            FROM paragraphs SEMI JOIN (FROM indexed_paragraphs ORDER BY id LIMIT ?) USING (id)
        ) GROUP BY word ORDER BY count(*) DESC, word"""
    return dict(db.execute(sql, [LOT]).fetchall())


def add_postings(
    draft: Draft, paragraphs: range, read: Callable[[list[str]], Sequence[Any]], word_break: str
) -> None:
    """`read` gives each word's `term` and whether it is `topical`."""
    db = draft.db
    for start in paragraphs[:: 4 * LOT]:
        db.execute(
            """CREATE OR REPLACE TEMP TABLE tokens AS
            SELECT paragraph, unnest(words) AS word, generate_subscripts(words, 1)::INTEGER AS position FROM (
                SELECT paragraph, list_filter(split(words, ' '), lambda word: word != ?) AS words
                FROM paragraphs JOIN indexed_paragraphs USING (id) WHERE paragraph >= ? AND paragraph < ?
            )""",
            [word_break, start, start + 4 * LOT],
        )
        words = arrays(db, "SELECT word FROM tokens GROUP BY word ORDER BY count(*) DESC, word")[0].tolist()
        entries = read(words)
        vocabulary = {
            "word": pa.array(words, pa.string()),
            "stem": pa.array([entry.term for entry in entries], pa.string()),
            "topical": pa.array([entry.topical for entry in entries], pa.bool_()),
            "place": np.arange(len(words)),
        }
        with staged(db, vocabulary):
            run_script(db, "postings")
    _merge_runs(draft, paragraphs)


def _merge_runs(draft: Draft, added: range) -> None:
    db, first = draft.db, min(draft.setting("paragraphs_sorted", 0), added.start)
    if value(db, "SELECT count(*) FROM postings WHERE paragraph >= ?", first) < SORTED_RUN:
        return
    if first < added.start:
        short = f"postings WHERE paragraph >= {first} AND paragraph < {added.start}"
        db.execute(f"""CREATE TEMP TABLE runs_to_merge AS FROM {short}; DELETE FROM {short};
            INSERT INTO postings FROM runs_to_merge ORDER BY ALL; DROP TABLE runs_to_merge""")
    draft.set_setting("paragraphs_sorted", added.stop)


def unfinished_entries(db: Database) -> Iterator[NDArray[np.int32]]:
    """In lots, the entries that have blocks but no term vector yet. Each lot is put in the table `lot`."""
    db.execute("""CREATE OR REPLACE TEMP TABLE pending AS
        FROM numbers ANTI JOIN entries USING (entry) WHERE image = best""")
    for _ in _lots(db):
        yield arrays(db, "SELECT entry FROM lot ORDER BY entry")[0]


def lot_links(db: Database) -> tuple[tuple[NDArray[Any], ...], ...]:
    """The lot's (entry, block, share, place in FIELDS), (block, paragraph) and topical (paragraph, term, count)."""
    db.execute("""CREATE OR REPLACE TEMP TABLE lot_paragraphs AS
        FROM block_paragraphs WHERE block IN (SELECT block FROM entry_blocks SEMI JOIN lot USING (entry))""")
    blocks = "SELECT entry, block, share, list_position(?, field) - 1 FROM entry_blocks SEMI JOIN lot USING (entry)"
    counts = """SELECT paragraph, term, count(*)::FLOAT FROM postings SEMI JOIN lot_paragraphs USING (paragraph)
        SEMI JOIN (FROM terms WHERE topical) USING (term) GROUP BY ALL"""
    return arrays(db, blocks, list(FIELDS)), arrays(db, "FROM lot_paragraphs"), arrays(db, counts)


def term_holders(db: Database) -> tuple[NDArray[Any], ...]:
    return arrays(db, "SELECT term, holders FROM terms")


def add_entries(draft: Draft, ttf: csr_array, codes: Callable[[list[str]], bytes]) -> None:
    """Finish the lot. `ttf` has a row for each of its entries, and `codes` reads a passage's words."""
    sql = """SELECT entry, image, coalesce(digest, 0) AS digest, coalesce(words, '') AS words
        FROM lot LEFT JOIN (FROM passages SEMI JOIN lot USING (entry)) USING (entry) ORDER BY entry"""
    table = draft.db.sql(sql).to_arrow_table()
    coded = pa.array([codes(words.split()) for words in table["words"].to_pylist()], pa.binary())
    insert(draft.db, "entries", dict(zip(table.column_names, table.columns, strict=True)) | {"codes": coded})
    offsets = ttf.indptr.astype(np.int32)
    vectors = {
        "entry": table["entry"],
        "terms": pa.ListArray.from_arrays(offsets, ttf.indices),
        "ttf": pa.ListArray.from_arrays(offsets, ttf.data),
    }
    insert(draft.db, "term_vectors", vectors, run=draft.run)
