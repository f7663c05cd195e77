"""Saved queries, and what each stage made of them."""

from collections.abc import Mapping, Sequence
from typing import Any

from picsense.storage.database import NUMBERS, Database, column, insert, listed, transaction
from picsense.storage.draft import Draft


def saved_queries(db: Database) -> list[str]:
    return column(db, "SELECT query FROM queries ORDER BY query")


def save_queries(draft: Draft, queries: Sequence[str]) -> None:
    draft.db.execute("INSERT OR IGNORE INTO queries SELECT DISTINCT unnest(?::VARCHAR[])", [list(queries)])


def store_search(draft: Draft, query: str, tables: Mapping[str, Mapping[str, Any]]) -> None:
    """Replace one query's rows in some of the `query_` tables with these columns."""
    with transaction(draft.db):
        for table, columns in tables.items():
            draft.db.execute(f"DELETE FROM {table} WHERE query = ?", [query])
            insert(draft.db, table, columns, query=query, run=draft.run)


def sense_labels(db: Database, query: str) -> list[str]:
    return column(db, "SELECT label FROM query_senses WHERE query = ? ORDER BY sense", query)


def passage_texts(db: Database, entries: Sequence[int]) -> list[str]:
    """As they were written, in the order given."""
    sql = f"SELECT entry, text FROM passages WHERE entry IN ({NUMBERS})"
    found = dict(db.execute(sql, [listed(entries)]).fetchall())
    return [found.get(entry, "") for entry in entries]
