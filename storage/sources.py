"""The sources that a collection remembers, and how their latest readings went."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from picsense.storage.database import Database, column, rows, value
from picsense.storage.draft import Draft
from picsense.storage.inbox import unfinished
from picsense.storage.provenance import RECORDS, revise
from picsense.storage.records import MALFORMED, NOT_READ

KNOWN = {
    "documents": """
        SELECT key, version, false, links, coalesce(pictures, []), page
        FROM documents
        LEFT JOIN (
            SELECT document, list(url) AS pictures FROM appearances
            WHERE image IS NULL AND document IN (SELECT serial FROM documents WHERE source = $source)
            GROUP BY document
        ) ON document = serial
        WHERE source = $source
    """,
    "downloads": "SELECT url, version, false FROM downloads WHERE source = $source",
}

State = Literal["complete", "partial", "held", "failed", "unfinished"]


@dataclass(frozen=True)
class Reading:
    """How a reading of a source went."""

    error: str | None = None
    notes: list[str] = field(default_factory=list)
    read: int = 0
    """Pages, files and downloads."""
    unread: int = 0
    """Addresses that failed, and are tried again by the next run."""
    held: int = 0
    """Pictures that it no longer gave, and that are kept until the user accepts their loss."""
    retired: int = 0

    @property
    def state(self) -> State:
        if self.error or self.unread >= max(self.read, 1):
            return "failed"
        return "held" if self.held else "partial" if self.unread else "complete"


def scopes(db: Database) -> dict[str, dict[str, Any]]:
    """Each remembered source with its options."""
    found = db.execute("SELECT source, scope FROM sources ORDER BY source").fetchall()
    return {source: json.loads(scope) for source, scope in found}


def readings(db: Database) -> dict[str, Reading]:
    found = rows(db, "SELECT source, error, notes, read, unread, held, retired FROM sources")
    return {row.pop("source"): Reading(**row) for row in found}


def image_counts(db: Database) -> dict[str, int]:
    sql = "SELECT source, count(DISTINCT image) FROM sightings SEMI JOIN images ON id = image GROUP BY source"
    return dict(db.execute(sql).fetchall())


def shown_sightings(db: Database, source: str) -> list[tuple[str, str | None, str, str]]:
    """(key, page, url, image) of each appearance of a picture that the collection shows."""
    if not has_documents(db, source):
        return []
    sql = "SELECT key, page, url, image FROM sightings SEMI JOIN images ON id = image WHERE source = ?"
    return db.execute(sql, [source]).fetchall()


def undecodable(db: Database) -> set[str]:
    return set(column(db, "SELECT id FROM undecodable"))


def write_known(draft: Draft, source: str, folder: Path) -> Path | None:
    """Write what `Known.read` reads into a folder and return it; None if the source has nothing yet."""
    if not has_documents(draft.db, source):
        return None
    folder.mkdir(parents=True, exist_ok=True)
    for name, sql in KNOWN.items():
        draft.db.sql(sql, params={"source": source}).write_parquet(str(folder / f"{name}.parquet"))
    return folder


def remember(draft: Draft, source: str, scope: Mapping[str, Any], reading: Reading) -> None:
    min_size = scope.get("min_size", 0)
    if value(draft.db, "SELECT min_size FROM sources WHERE source = ?", source) != min_size:
        revise(draft, RECORDS)
    row = {"source": source, "scope": json.dumps(scope), "min_size": min_size, **asdict(reading)}
    draft.db.execute(
        f"INSERT OR REPLACE INTO sources ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})",
        [*row.values()],
    )
    draft.db.execute("DELETE FROM removals WHERE within(host_of(?), target)", [source])
    sql = "DELETE FROM skips WHERE source = ? AND run < ? AND split_part(reason, ':', 1) IN ?"
    draft.db.execute(sql, [source, draft.run, [MALFORMED, NOT_READ]])


def discard_unfinished(draft: Draft, source: str) -> None:
    """Once the draft is published, drop what has been read of a source since it was last finished."""
    others = unfinished(draft.layout)
    if inbox := others.pop(source, None):
        own = inbox.images().difference(*(other.images() for other in others.values()))
        sql = "INSERT INTO deletions SELECT unnest(?::VARCHAR[]) EXCEPT SELECT image FROM holdings"
        draft.db.execute(sql, [list(own)])
        draft.when_published(inbox.close)


def has_documents(db: Database, source: str) -> bool:
    return value(db, "SELECT EXISTS (FROM documents WHERE source = ?)", source)
