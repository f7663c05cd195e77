"""Deleting a source, a host or an image for good."""

from picsense.storage.database import run_script, transaction, value
from picsense.storage.draft import Draft
from picsense.storage.provenance import RECORDS, revise

SOURCE_TABLES = ("sources", "documents", "downloads", "unchanged", "skips")


def remove_source(draft: Draft, source: str) -> None:
    """Forget a source, and doom the images that only it has, retired ones too."""
    with transaction(draft.db):
        draft.db.execute(
            """INSERT INTO deletions SELECT image FROM holdings GROUP BY image HAVING bool_and(source = ?)""",
            [source],
        )
        for table in (*SOURCE_TABLES, "holdings"):
            draft.db.execute(f"DELETE FROM {table} WHERE source = ?", [source])
        _drop_deleted(draft)


def holds(draft: Draft, target: str) -> bool:
    """Whether the collection has this image, or anything from this host."""
    return value(
        draft.db,
        """SELECT EXISTS (FROM catalogue WHERE id = $1)
        OR EXISTS (FROM (SELECT unnest(urls || pages) AS url FROM catalogue) WHERE within(host_of(url), $1))
        OR EXISTS (FROM documents WHERE within(host_of(page), $1))""",
        target,
    )


def ban(draft: Draft, target: str) -> None:
    draft.db.execute("INSERT OR IGNORE INTO removals VALUES (?)", [target])


def apply_removals(draft: Draft) -> None:
    """Delete whatever belongs to a removed host or image, also if a refresh has brought it back."""
    if value(draft.db, "SELECT count(*) FROM removals"):
        with transaction(draft.db):
            run_script(draft.db, "removals")
            _drop_deleted(draft)


def _drop_deleted(draft: Draft) -> None:
    run_script(draft.db, "deletions")
    revise(draft, RECORDS)
