"""Taking down sources, places and pictures, keeping them out, and letting them back in."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from picsense.storage import embeddings
from picsense.storage.database import Database, column, insert, rows, run_script, transaction, value
from picsense.storage.draft import SCRUB, Draft
from picsense.storage.provenance import RECORDS, revise

TEXTS = "SELECT unnest(from_json(?, '[\"VARCHAR\"]'))"  # DuckDB takes one string far faster than a list


@dataclass(frozen=True)
class Ban:
    target: str
    exact: bool
    """An image or its address, as against a host, folder or page with all that lies in it."""
    removal: str


@dataclass(frozen=True)
class Removal:
    target: str
    """As it was named: an image, an address or a host."""
    time: str | None
    """In UTC."""
    refused: int
    """The addresses at which later runs met it."""


def images_at(db: Database, target: str) -> list[str]:
    """The images that have this id or address, or had it when they were retired."""
    sql = """SELECT id FROM pictures WHERE id = lower($1) UNION SELECT image FROM sightings WHERE url = $1
        UNION SELECT id FROM catalogue WHERE list_contains(urls, $1)"""
    return column(db, sql, target)


def files_named(db: Database, path: str) -> list[str]:
    """The addresses of the files that have this path within their sources."""
    return column(db, "SELECT DISTINCT url FROM sightings WHERE path = ? ORDER BY url", path)


def sources_at(db: Database, url: str) -> list[str]:
    return column(db, "SELECT DISTINCT source FROM sightings WHERE url = ?", url)


def with_families(db: Database, images: Collection[str]) -> set[str]:
    sql = f"""SELECT id FROM catalogue WHERE coalesce(duplicate_of, id) IN (
        SELECT coalesce(duplicate_of, id) FROM catalogue WHERE id IN ({TEXTS}))"""
    return {*images, *column(db, sql, json.dumps(list(images)))}


def held_only_by(db: Database, sources: Sequence[str]) -> set[str]:
    """Retired images too."""
    sql = "SELECT image FROM holdings GROUP BY image HAVING bool_and(list_contains(?::VARCHAR[], source))"
    return set(column(db, sql, sources)) if sources else set()


def catalogued(db: Database, images: Collection[str]) -> list[str]:
    return column(db, f"SELECT id FROM catalogue WHERE id IN ({TEXTS}) ORDER BY id", json.dumps(list(images)))


def doomed_by(db: Database, bans: Sequence[Ban]) -> set[str]:
    """The images that these bans would take."""
    _find_refused(db, {ban.target: ban.exact for ban in bans})
    return set(column(db, "FROM doomed"))


def has_place(db: Database, place: str, sources: Sequence[str]) -> bool:
    """Whether the collection has anything of a host, folder or page, or one of these sources lies there."""
    sql = (
        "SELECT EXISTS (FROM documents WHERE lies_in(page, $1) OR lies_in(key, $1)) OR EXISTS (FROM refused)"
    )
    return bool(
        doomed_by(db, [Ban(place, False, place)]) or value(db, sql, place) or lying_in(db, place, sources)
    )


def lying_in(db: Database, place: str, urls: Sequence[str]) -> list[str]:
    return column(db, "FROM unnest($2::VARCHAR[]) named(url) WHERE lies_in(url, $1)", place, urls)


def take_down(draft: Draft, sources: Sequence[str], bans: Sequence[Ban], images: Collection[str]) -> None:
    """Forget the sources, ban the targets, and delete the images."""
    with transaction(draft.db):
        for ban in bans:
            sql = "INSERT OR REPLACE INTO removals VALUES (?, ?, ?, ?)"
            draft.db.execute(sql, [ban.target, ban.exact, ban.removal, draft.run])
        _find_refused(draft.db, {ban.target: ban.exact for ban in bans})
        insert(draft.db, "doomed", {"image": list(images)})
        _delete_refused(draft)
        run_script(draft.db, "takedown", sources=list(sources))


def apply_removals(draft: Draft) -> None:
    """Delete what a refresh has brought back."""
    if value(draft.db, "SELECT count(*) FROM refusals"):
        _update_refusals(draft)
    if not (bans := dict(draft.db.execute("SELECT target, exact FROM removals").fetchall())):
        return
    with transaction(draft.db):
        _find_refused(draft.db, bans)
        if value(draft.db, "SELECT EXISTS (FROM refused) OR EXISTS (FROM doomed)"):
            _delete_refused(draft)


def purge(draft: Draft) -> None:
    """After the stages have dropped what was removed, clear whatever else is left of it."""
    if not draft.setting(SCRUB):
        return
    sql = """SELECT table_name FROM duckdb_columns() SEMI JOIN duckdb_tables() USING (table_oid)
        WHERE column_name = 'image' AND database_name = current_database() AND table_name != 'deletions'"""
    gone = "FROM deletions EXCEPT SELECT id FROM pictures EXCEPT SELECT id FROM undecodable"
    for table in column(draft.db, sql):
        draft.db.execute(f"DELETE FROM {table} WHERE image IN ({gone})")
    draft.db.execute(
        """DELETE FROM paragraphs WHERE id NOT IN (
            SELECT unnest(title || body) FROM documents
            UNION ALL SELECT unnest(label || heading || near || middle || far) FROM appearances
            UNION ALL SELECT unnest(paragraphs) FROM picture_words
        )"""
    )
    embeddings.purge(draft)


def removals(db: Database) -> list[Removal]:
    """The latest first."""
    sql = """SELECT coalesce(removal, target) AS target, strftime(max(started), '%Y-%m-%dT%H:%M:%SZ') AS time,
            count(DISTINCT url) AS refused
        FROM removals LEFT JOIN runs USING (run) LEFT JOIN refusals USING (target) GROUP BY 1 ORDER BY 2 DESC, 1"""
    return [Removal(**row) for row in rows(db, sql)]


def removals_of(db: Database, spellings: Collection[str]) -> list[str]:
    """Those that ban one of these targets, or that refused one of these addresses."""
    sql = """SELECT DISTINCT coalesce(removal, target) FROM removals LEFT JOIN refusals USING (target)
        WHERE list_has_any($1, [target, removal, url])"""
    return column(db, sql, list(spellings))


def lift(draft: Draft, named: Sequence[str]) -> None:
    with transaction(draft.db):
        sql = "DELETE FROM removals WHERE coalesce(removal, target) IN ? RETURNING run"
        if None in column(draft.db, sql, list(named)):  # format 1 did not note where it refused something
            draft.db.execute("UPDATE documents SET version = NULL")
        _update_refusals(draft)


def _update_refusals(draft: Draft) -> None:
    """The documents in which something that is now allowed was refused will be read again."""
    lifted = "target NOT IN (SELECT target FROM removals)"
    draft.db.execute(
        f"""UPDATE documents SET version = NULL WHERE serial IN (SELECT document FROM refusals WHERE {lifted});
        DELETE FROM refusals WHERE {lifted} OR document NOT IN (SELECT serial FROM documents)"""
    )


def _find_refused(db: Database, exact_by_target: Mapping[str, bool | None]) -> None:
    sql = "CREATE OR REPLACE TEMP TABLE banned (target, exact) AS SELECT unnest(?::VARCHAR[]), unnest(?::BOOLEAN[])"
    db.execute(sql, [list(exact_by_target), list(exact_by_target.values())])
    run_script(db, "refused")


def _delete_refused(draft: Draft) -> None:
    run_script(draft.db, "removals")
    draft.set_setting(SCRUB, True)
    revise(draft, RECORDS)
