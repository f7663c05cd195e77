"""From format 1 to format 2. What was crawled, compared and found is copied; the index is made again."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from json import loads
from pathlib import Path

from picsense.storage import embeddings
from picsense.storage.batches import BatchWriter, read_batch, waiting_batches
from picsense.storage.database import Database, column, rows, run_script, setting, transaction, value, vectors
from picsense.storage.draft import Draft
from picsense.storage.inbox import Inbox
from picsense.storage.layout import DATABASE, run_of
from picsense.storage.records import OWN_BLOCKS, Appearance, Document, Download, Record, Skip

COPIED = (
    *("runs", "settings", "sources", "queries", "deletions", "holdings", "duplicates", "catalogue"),
    *("documents", "appearances", "downloads", "skips", "pictures", "undecodable"),
    *("term_network", "term_clusters", "topics", "topic_terms", "topic_edges", "topic_images"),
    *("query_phrases", "query_distances", "query_senses", "query_groups"),
)
SETTINGS = [
    "features",
    "topics",
    "seed",
    "min_support",
    "block_weights",
    "salience_weights",
    "records",
    "settled_records",
]


def migrate(draft: Draft) -> None:
    """Fill an empty draft from the published snapshot, and turn an unfinished run into unfinished sources."""
    layout, db = draft.layout, draft.db
    if layout.snapshots():
        with _attached(db, layout.published()), transaction(db):
            for table in COPIED:
                _copy(db, table)
            run_script(db, "from_format_1")
        _keep_vectors(draft)
    if layout.old_draft.exists():
        with _attached(db, layout.old_draft):
            _unfinished_sources(draft)
    db.execute("DELETE FROM settings WHERE name NOT IN ?", [SETTINGS])

    def tidy() -> None:
        shutil.rmtree(layout.old_draft, ignore_errors=True)
        for path in waiting_batches(layout.inbox, abandoned=True):
            path.unlink()

    draft.when_published(tidy)


def link_topics(draft: Draft) -> None:
    """Once the images have their numbers."""
    draft.db.execute(
        """UPDATE topic_images SET entry = images.entry, main = topic = best
        FROM images, (SELECT image AS id, arg_max(topic, score) AS best FROM topic_images GROUP BY image) own
        WHERE image = images.id AND image = own.id;
        DELETE FROM topic_images WHERE entry IS NULL"""
    )


@contextmanager
def _attached(db: Database, folder: Path) -> Iterator[None]:
    path = str(folder / DATABASE).replace("'", "''")
    db.execute(f"ATTACH '{path}' AS old (READ_ONLY)")
    try:
        yield
    finally:
        db.execute("DETACH old")


def _copy(db: Database, table: str) -> None:
    old, new = (
        dict(db.execute(f"SELECT #1, #2 FROM (DESCRIBE {name})").fetchall())
        for name in (f"old.{table}", table)
    )
    assert all(new.get(name, kind) == kind for name, kind in old.items()), f"{table} needs a cast of its own"
    shared = ", ".join(f'"{name}"' for name in old.keys() & new.keys())
    db.execute(f"INSERT INTO {table} BY NAME SELECT {shared} FROM old.{table}")


def _keep_vectors(draft: Draft) -> None:
    """Visual groups and `similar` use the old model's until the next run."""
    db, step = draft.db, embeddings.ROWS_AT_ONCE
    db.execute("INSERT INTO embedding_models VALUES (?, ?)", [embeddings.PICTURE, setting(db, "look_model")])
    for start in range(0, value(db, "SELECT count(*) FROM pictures"), step):
        sql = "SELECT id, look FROM pictures WHERE rowid >= ? AND rowid < ?"
        images, looks = zip(*db.execute(sql, [start, start + step]).fetchall(), strict=True)
        embeddings.add(draft, embeddings.PICTURE, embeddings.keys_of(images), vectors(looks))


def _unfinished_sources(draft: Draft) -> None:
    db, layout = draft.db, draft.layout
    published = max(map(run_of, layout.snapshots()), default=0)
    db.execute("INSERT OR IGNORE INTO queries FROM old.queries")
    db.execute("INSERT OR IGNORE INTO settings FROM old.settings WHERE name NOT LIKE '%records'")
    left: defaultdict[str, list[Path]] = defaultdict(list)
    for path in waiting_batches(layout.inbox, abandoned=True):
        left[read_batch(path).source].append(path)
    known = column(db, "SELECT source FROM sources")
    for source, scope in db.execute("SELECT source, scope FROM old.sources").fetchall():
        records = list(_records_since(db, source, published))
        if records or left[source] or source not in known:
            (inbox := Inbox.open(layout, source, loads(scope))).empty()
            with BatchWriter(inbox.folder, source) as writer:
                for record in [*records, *(one for path in left[source] for one in read_batch(path).records)]:
                    writer.write(record)


def _records_since(db: Database, source: str, run: int) -> Iterator[Record]:
    """What the old draft had taken in of a source, as records again, in their order."""
    since = "WHERE source = $1 AND run > $2"
    found: dict[int, Record] = {}
    for table, kind in (("downloads", Download), ("skips", Skip)):
        for row in rows(db, f"SELECT * EXCLUDE (source, run) FROM old.{table} {since}", source, run):
            serial = row.pop("serial")
            found[serial] = kind(**row)
    sql = f"""SELECT d.* EXCLUDE (source, run), list(a ORDER BY a.rowid) FILTER (a.url IS NOT NULL) AS appearances
        FROM old.documents d LEFT JOIN old.appearances a ON document = serial {since} GROUP BY ALL"""
    for row in (documents := rows(db, sql, source, run)):
        row["appearances"] = row["appearances"] or []
    texts = dict(db.execute("SELECT id, text FROM old.paragraphs").fetchall()) if documents else {}
    for row in documents:
        serial, places = row.pop("serial"), defaultdict[int, int]()
        places.default_factory = places.__len__  # each paragraph gets the next place when it is first met
        for shown in row["appearances"]:
            shown["blocks"] = {block: [places[one] for one in shown.pop(block)] for block in OWN_BLOCKS}
            del shown["document"]
        row |= {block: [places[one] for one in row[block]] for block in ("title", "body")}
        row["appearances"] = [Appearance(**shown) for shown in row["appearances"]]
        found[serial] = Document(**row, paragraphs=[texts[one] for one in places])
    return (found[serial] for serial in sorted(found))
