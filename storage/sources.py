"""The sources that a collection remembers."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from picsense.storage.database import Database, Row, rows, value
from picsense.storage.draft import Draft
from picsense.storage.layout import run_of
from picsense.storage.provenance import RECORDS, revise
from picsense.storage.records import MALFORMED, Outcome

CHECKED_SINCE_SETTLED = """
    SELECT key FROM (
        SELECT source, key, run FROM documents
        UNION ALL SELECT source, url, run FROM downloads
        UNION ALL SELECT source, key, run FROM unchanged
    ) WHERE source = $source AND run > $settled
"""
KNOWN = {
    "documents": f"""
        SELECT key, version, key IN ({CHECKED_SINCE_SETTLED}), links, coalesce(pictures, []), page
        FROM documents
        LEFT JOIN (
            SELECT document, list(url) AS pictures FROM appearances
            WHERE image IS NULL AND document IN (SELECT serial FROM documents WHERE source = $source)
            GROUP BY document
        ) ON document = serial
        WHERE source = $source
    """,
    "downloads": f"""
        SELECT url, version, url IN ({CHECKED_SINCE_SETTLED}) FROM downloads WHERE source = $source
    """,
}


def scopes(db: Database) -> dict[str, dict[str, Any]]:
    """Each remembered source with its options."""
    found = db.execute("SELECT source, scope FROM sources ORDER BY source").fetchall()
    return {source: json.loads(scope) for source, scope in found}


def list_sources(db: Database) -> list[Row]:
    return rows(db, "SELECT source, error, coalesce(notes, []) AS notes FROM sources ORDER BY source")


def remember(draft: Draft, source: str, scope: Mapping[str, Any]) -> None:
    min_size = scope.get("min_size", 0)
    if value(draft.db, "SELECT min_size FROM sources WHERE source = ?", source) != min_size:
        revise(draft, RECORDS)
    draft.db.execute(
        """INSERT INTO sources (source, scope, min_size, passes) VALUES (?, ?, ?, [])
        ON CONFLICT DO UPDATE SET scope = excluded.scope, min_size = excluded.min_size""",
        [source, json.dumps(scope), min_size],
    )
    draft.db.execute("DELETE FROM removals WHERE within(host_of(?), target)", [source])


def write_known(draft: Draft, source: str, folder: Path) -> Path | None:
    """Write what `Known.read` reads into a folder and return it; None if the source has nothing yet."""
    if not _has_documents(draft, source):
        return None
    folder.mkdir(parents=True, exist_ok=True)
    # A pass counts once it is published, so a run that is killed at its very end is resumed too.
    published = max(map(run_of, draft.layout.snapshots()), default=0)
    passes = value(draft.db, "SELECT passes FROM sources WHERE source = ?", source)
    settled = max((run for run in passes if run <= published), default=0)
    for name, sql in KNOWN.items():
        draft.db.sql(sql, params={"source": source, "settled": settled}).write_parquet(
            str(folder / f"{name}.parquet")
        )
    return folder


def record_outcome(draft: Draft, source: str, outcome: Outcome) -> None:
    """Note how the reading ended. A source that has never been readable, a typing slip say, is forgotten."""
    sql = "DELETE FROM skips WHERE source = ? AND run < ? AND starts_with(reason, ?)"
    draft.db.execute(sql, [source, draft.run, MALFORMED])
    if outcome.error and not (outcome.worth_retrying or _has_documents(draft, source)):
        draft.db.execute("DELETE FROM sources WHERE source = ?", [source])
    else:
        sql = "UPDATE sources SET error = ?, notes = ? WHERE source = ?"
        draft.db.execute(sql, [outcome.error, outcome.notes, source])


def finish_pass(draft: Draft, sources: list[str]) -> None:
    """From now on, reading these sources checks everything again, rather than resuming."""
    sql = "UPDATE sources SET passes = list_append(passes[-20:], ?) WHERE source IN (SELECT unnest(?::VARCHAR[]))"
    draft.db.execute(sql, [draft.run, sources])


def _has_documents(draft: Draft, source: str) -> bool:
    return value(draft.db, "SELECT EXISTS (FROM documents WHERE source = ?)", source)
