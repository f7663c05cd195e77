"""Embeddings by kind and key. A picture's key is its id as a number, and a passage's is its digest.

They lie in segments, which the table `segments` names. A segment counts once that row is committed.
"""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from picsense.storage.database import Database, arrays, column, staged, transaction, value
from picsense.storage.draft import Draft
from picsense.storage.layout import SEGMENTS
from picsense.storage.pictures import ID_LENGTH
from picsense.storage.segments import Keys, Segment, Vectors, open_segment, quantised, write_segment

PICTURE, TEXT = "picture", "text"
MOST_SEGMENTS = 12  # of one kind, before small ones merge
ROWS_AT_ONCE = 50_000

_folders: WeakKeyDictionary[Database, Path] = WeakKeyDictionary()


def keys_of(images: Sequence[str]) -> Keys:
    return np.frombuffer(bytes.fromhex("".join(images)), ">u8").astype(np.uint64)


def image_of(key: int | np.uint64) -> str:
    return f"{key:0{ID_LENGTH}x}"


def _folder(db: Database) -> Path:
    """Asking takes a millisecond, and a search would ask five times."""
    if db not in _folders:
        path = value(db, "SELECT path FROM duckdb_databases() WHERE database_name = current_database()")
        _folders[db] = Path(path).with_name(SEGMENTS)
    return _folders[db]


class Embeddings:
    """The vectors of one kind, as they are now."""

    def __init__(self, db: Database, kind: str = PICTURE) -> None:
        named = column(db, "SELECT name FROM segments WHERE kind = ? ORDER BY rowid", kind)
        self.segments = [open_segment(_folder(db) / name) for name in named]
        self.width: int = self.segments[0].vectors.shape[1] if named else 0

    def __len__(self) -> int:
        return sum(map(len, self.segments))

    def has(self, keys: Keys) -> NDArray[np.bool_]:
        order, held = np.argsort(keys), np.zeros(len(keys), bool)  # sorted keys are found much sooner
        for segment in self.segments:
            held[order] |= segment.find(keys[order])[0]
        return held

    def get(self, keys: Keys) -> Vectors:
        """(keys, width), with zeros for a key that has no vector."""
        vectors = np.zeros((len(keys), self.width), np.int8)
        for segment in self.segments:
            for start in range(0, len(keys), ROWS_AT_ONCE):
                found, rows = segment.find(keys[start : start + ROWS_AT_ONCE])
                if found.all():  # spares a copy
                    segment.vectors.take(rows, 0, vectors[start : start + len(rows)], "clip")
                else:
                    vectors[start + np.flatnonzero(found)] = segment.vectors[rows]
        return vectors

    def pieces(self, keys: Keys) -> Iterator[Vectors]:
        """As `get`, in bounded memory."""
        return (self.get(keys[start : start + ROWS_AT_ONCE]) for start in range(0, len(keys), ROWS_AT_ONCE))


def model(db: Database, kind: str = PICTURE) -> str | None:
    return value(db, "SELECT model FROM embedding_models WHERE kind = ?", kind)


def use_model(draft: Draft, kind: str, name: str | None) -> None:
    """Two models' vectors must never be compared, so another model's are forgotten."""
    if name == model(draft.db, kind):
        return
    with transaction(draft.db):
        draft.db.execute("DELETE FROM segments WHERE kind = ?", [kind])
        draft.db.execute("INSERT OR REPLACE INTO embedding_models VALUES (?, ?)", [kind, name])
        if kind == PICTURE:
            draft.db.execute("UPDATE pictures SET look = NULL WHERE look IS NOT NULL")
    sweep(draft)


def pictures_lacking(db: Database, kind: str = PICTURE) -> list[str]:
    """The kept pictures that have no vector, in the order in which they came."""
    sql = "SELECT key_of(id) FROM pictures SEMI JOIN kept ON image = id ORDER BY pictures.rowid"
    (keys,) = arrays(db, sql)
    return list(map(image_of, keys[~Embeddings(db, kind).has(keys)]))


def passages_lacking(db: Database, kind: str = TEXT) -> list[tuple[int, str]]:
    """The (digest, text) of each passage that has no vector."""
    (digests,) = arrays(db, "SELECT digest FROM passages")
    with staged(db, {"digest": digests[~Embeddings(db, kind).has(digests)]}):
        sql = "SELECT DISTINCT digest, text FROM passages SEMI JOIN staged USING (digest) ORDER BY digest"
        return db.execute(sql).fetchall()


def add(draft: Draft, kind: str, keys: Keys | Sequence[int], vectors: NDArray[Any]) -> None:
    """Store a row for each key that has none yet. They outlast a kill once this returns."""
    distinct, rows = np.unique(np.asarray(keys, np.uint64), return_index=True)
    stored = Embeddings(draft.db, kind)
    if not (new := ~stored.has(distinct)).any():
        return
    if stored.width not in (0, vectors.shape[1]):
        raise ValueError(f"The {kind} vectors are {stored.width} wide, not {vectors.shape[1]}.")
    distinct, vectors = distinct[new], vectors[rows[new]]
    stored_rows = vectors if vectors.dtype == np.int8 else quantised(vectors)
    name = write_segment(draft.folder / SEGMENTS, distinct, [stored_rows], vectors.shape[1])
    with transaction(draft.db):
        draft.db.execute("INSERT INTO segments VALUES (?, ?)", [kind, name])
        if kind == PICTURE:
            _copy_to_pictures(draft, distinct, vectors)
    if len(stored.segments) >= MOST_SEGMENTS:
        small = mergeable(Embeddings(draft.db, kind).segments)
        if len(small) > 1:
            rewrite(draft, kind, small, np.concatenate([segment.keys for segment in small]))


def mergeable(segments: Sequence[Segment]) -> list[Segment]:
    """The smallest segments: each of the rest is larger than all below it together.

    So there are at most log n of them, and a vector is written anew at most log n times.
    """
    by_size = sorted(segments, key=len)
    sizes = np.array([len(segment) for segment in by_size], np.intp)
    outweighed = np.flatnonzero(2 * sizes <= sizes.cumsum())
    return by_size[: outweighed.max(initial=0) + 1]


def rewrite(
    draft: Draft,
    kind: str,
    old: Sequence[Segment],
    keys: Keys,
    cells: tuple[Vectors, NDArray[np.intp]] | None = None,
) -> None:
    """Put one segment with these keys, in this order, in the place of some others."""
    stored = Embeddings(draft.db, kind)
    with transaction(draft.db):
        draft.db.execute("DELETE FROM segments WHERE name IN ?", [[segment.name for segment in old]])
        if len(keys):
            name = write_segment(draft.folder / SEGMENTS, keys, stored.pieces(keys), stored.width, cells)
            draft.db.execute("INSERT INTO segments VALUES (?, ?)", [kind, name])
    sweep(draft)


def purge(draft: Draft, tolerance: float = 0) -> None:
    """Rewrite each segment in which more than this share of the rows is of no picture or passage any more."""
    (used,) = arrays(draft.db, "SELECT key_of(id) FROM pictures UNION ALL SELECT digest FROM passages")
    used.sort()
    for kind in column(draft.db, "SELECT DISTINCT kind FROM segments"):
        for segment in Embeddings(draft.db, kind).segments:
            live = np.sort(segment.find(used)[1])
            live = live[np.diff(live, prepend=-1) > 0]
            if len(live) < (1 - tolerance) * len(segment):
                cells = (segment.centres, np.searchsorted(live, segment.starts))
                rewrite(draft, kind, [segment], segment.keys[live], cells)


def sweep(draft: Draft) -> None:
    """Delete the segments that were replaced, or that a killed run never named."""
    named = set(column(draft.db, "SELECT name FROM segments"))
    for folder in (draft.folder / SEGMENTS).glob("*"):
        if folder.name not in named:
            shutil.rmtree(folder)


def _copy_to_pictures(draft: Draft, keys: Keys, vectors: NDArray[Any]) -> None:
    """For other programs, which read a snapshot with SQL alone."""
    lengths = np.linalg.norm(vectors.astype(np.float32), axis=1, keepdims=True)
    looks = np.rint(vectors * (127 / np.maximum(lengths, 1e-12))).astype(np.int8)
    with staged(draft.db, {"id": list(map(image_of, keys)), "look": [look.tobytes() for look in looks]}):
        draft.db.execute("UPDATE pictures SET look = staged.look FROM staged WHERE pictures.id = staged.id")
