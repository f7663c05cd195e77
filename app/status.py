"""A collection's state: what is published, and what has been tried since."""

from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal

from picsense.storage import catalogue, database, embeddings, sources
from picsense.storage.attempts import read_attempts
from picsense.storage.inbox import unfinished
from picsense.storage.layout import Layout
from picsense.storage.progress import read_progress
from picsense.storage.searches import saved_queries
from picsense.storage.snapshots import Snapshot

RUNS_SHOWN = 20


@dataclass(frozen=True)
class Source:
    source: str
    error: str | None
    notes: list[str]
    state: sources.State
    """`partial`: some addresses failed. `held`: a large loss waits to be accepted. `unfinished`: it was stopped."""
    scope: dict[str, Any]
    images: int = 0
    held: int = 0


@dataclass(frozen=True)
class Run:
    run: int
    flow: str
    parameters: dict[str, Any]
    started: str
    finished: str | None
    error: str | None
    state: Literal["finished", "failed", "stopped", "running"]


@dataclass(frozen=True)
class Status:
    folder: Path
    format: int
    features: str | None
    languages: list[str]
    counts: dict[str, int]
    """Images, duplicates, retired images, pages and topics."""
    skipped: dict[str, int]
    """Addresses that were left out, by kind of reason."""
    disk: dict[str, int]
    """Bytes of originals and of databases."""
    sources: list[Source]
    queries: list[str]
    runs: list[Run]
    """The latest first."""
    unembedded: int
    """Pictures that have no embedding yet, and that only their words can find."""


def read_status(layout: Layout, snapshot: Snapshot | None) -> Status:
    """With no snapshot, the collection's first run has not been published."""
    with nullcontext(snapshot.db) if snapshot else database.empty() as db:
        return Status(
            folder=layout.folder,
            format=database.stored_version(db),
            features=database.setting(db, "features"),
            languages=database.setting(db, "languages", []),
            counts=catalogue.counts(db),
            skipped=catalogue.skip_counts(db),
            disk={
                "originals": catalogue.picture_bytes(db),
                "databases": layout.database_bytes() if snapshot else 0,
            },
            sources=_sources(layout, db),
            queries=saved_queries(db),
            runs=_runs(layout, db),
            unembedded=len(embeddings.pictures_lacking(db)),
        )


def _sources(layout: Layout, db: database.Database) -> list[Source]:
    scopes, images = sources.scopes(db), sources.image_counts(db)
    found = {
        source: Source(
            source, last.error, last.notes, last.state, scopes[source], images.get(source, 0), last.held
        )
        for source, last in sources.readings(db).items()
    }
    for source, inbox in unfinished(layout).items():
        state: sources.State = "failed" if inbox.error else "unfinished"
        found[source] = Source(source, inbox.error, [], state, dict(inbox.scope), images.get(source, 0))
    return [found[source] for source in sorted(found)]


def _runs(layout: Layout, db: database.Database) -> list[Run]:
    attempts: list[database.Row] = [
        asdict(attempt) | {"finished": None} for attempt in reversed(read_attempts(layout))
    ]
    runs = [
        Run(**row, state="finished" if row["finished"] else "failed" if row["error"] else "stopped")
        for row in attempts + catalogue.runs(db, RUNS_SHOWN)
    ]
    if attempts and read_progress(layout):
        runs[0] = replace(runs[0], state="running")
    return runs[:RUNS_SHOWN]
