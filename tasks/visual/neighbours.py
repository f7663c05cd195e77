"""Nearest neighbours by cosine: an inverted file over each large segment, and a plain scan of the small ones.

A segment's rows are sorted into the cells of a k-means clustering, and a search reads the cells whose centres
are nearest until its effort is spent (Sivic and Zisserman, 2003).
"""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any

import numkong
import numpy as np
from numpy.typing import NDArray

from picsense.storage import embeddings, postings
from picsense.storage.database import Database
from picsense.storage.draft import Draft
from picsense.storage.embeddings import PICTURE, Embeddings
from picsense.storage.segments import Keys, Segment, Vectors, quantised
from picsense.tasks.threads import in_threads
from picsense.tasks.vectors import Indices, Mask, membership, spread, unit

Cosines = NDArray[np.float32]

# Rows read. A query from the text tower is far from every picture, and its neighbours lie in many cells.
TEXT_EFFORT = 400_000
PICTURE_EFFORT = 30_000
COPY_CELLS = 8  # of a segment, in which a picture's copies are sought
LEAST_FOR_CELLS = 5000
ROWS_A_CENTRE, ROUNDS = 24, 5  # of k-means
ROWS_AT_ONCE = 1024  # so that they stay in the processor's cache
ABSENT = -1


class Neighbours:
    """Searches among the shown images of one snapshot, which it knows by their entries."""

    def __init__(self, db: Database, kind: str = PICTURE) -> None:
        self.embeddings = Embeddings(db, kind)
        self._shown, self._keys = postings.entry_keys(db)
        self.size = postings.entry_count(db)

    @cached_property
    def _entries(self) -> list[NDArray[np.int32]]:
        """For each segment, the entry of each row."""
        order, all_entries = np.argsort(self._keys), []
        for segment in self.embeddings.segments:
            entries = np.full(len(segment), ABSENT, np.int32)
            found, rows = segment.find(self._keys[order])
            entries[rows] = self._shown[order[found]]
            all_entries.append(entries)
        return all_entries

    def keys(self, entries: Indices) -> Keys:
        # Given another type, NumPy would convert all that are shown.
        return self._keys[np.searchsorted(self._shown, np.asarray(entries, self._shown.dtype))]

    def images(self, entries: Indices) -> list[str]:
        return list(map(embeddings.image_of, self.keys(entries)))

    def vectors(self, entries: Indices) -> Vectors:
        """Of shown entries in any order; zeros where there is none."""
        return self.embeddings.get(self.keys(entries))

    def sample(self, count: int) -> Vectors:
        vectors = self.embeddings.get(self._keys[spread(len(self._keys), count)])
        return vectors[vectors.any(axis=1)]

    def scan(self, query: NDArray[Any]) -> Cosines:
        """The cosine of every entry, or NaN where there is no vector."""
        found = np.full(self.size + 1, np.nan, np.float32)
        for segment, entries in zip(self.embeddings.segments, self._entries, strict=True):
            found[entries] = _cosines(segment.vectors, quantised(query))
        return found[:ABSENT]

    def nearest(
        self, query: NDArray[Any], count: int, allowed: Mask | None = None, effort: int = TEXT_EFFORT
    ) -> tuple[Indices, Cosines]:
        """The `count` nearest entries, best first. It is exact while no more than `effort` are allowed."""
        query, segments = quantised(query), self.embeddings.segments
        if not segments or not query.any():
            return np.zeros(0, np.intp), np.zeros(0, np.float32)
        total = len(self._shown) if allowed is None else np.count_nonzero(allowed)
        # Where most are allowed, it is quicker to read whole cells, and to leave rows out afterwards.
        few = allowed if total < len(self._shown) / 2 else None
        candidates = [None if few is None else np.flatnonzero(few[own]) for own in self._entries]
        share = max(effort, 4 * count) / max(total, 1)
        found, scores = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
        for segment, own, rows in zip(segments, self._entries, candidates, strict=True):
            parts = _promising(segment, query, rows, share)
            found += (own[part] for part in parts)
            scores += in_threads(partial(_part_cosines, segment, query), parts)
        entries, cosines = np.concatenate(found), np.concatenate(scores)
        wanted = (entries != ABSENT) & (allowed is None or allowed[entries])
        entries, cosines = entries[wanted], cosines[wanted]
        if len(entries) > count > 0:
            contenders = cosines >= np.partition(cosines, -count)[-count]
            entries, cosines = entries[contenders], cosines[contenders]
        best = np.lexsort((entries, -cosines))[:count]
        return entries[best].astype(np.intp), cosines[best]


def _part_cosines(segment: Segment, query: Vectors, part: slice | Indices) -> Cosines:
    return _cosines(segment.vectors[part], query)


def _promising(segment: Segment, query: Vectors, rows: Indices | None, share: float) -> list[slice | Indices]:
    """About this share of the rows, or of all: those in the cells nearest to the query."""
    bounds = segment.starts if rows is None else np.searchsorted(rows, segment.starts)
    spans = [slice(0, bounds[-1])]
    if share < 1 and len(segment.centres):
        cells = np.argsort(-_cosines(segment.centres, query))
        enough = np.searchsorted(np.diff(bounds)[cells].cumsum(), share * bounds[-1]) + 1
        spans = [slice(bounds[cell], bounds[cell + 1]) for cell in cells[:enough]]
    if rows is None:
        return [span for span in spans if span.stop > span.start]
    return list(_pieces(np.concatenate([rows[span] for span in spans])))


def close_pairs(stored: Embeddings, keys: Keys, among: Keys, count: int, least: float) -> Keys:
    """(pairs, 2): each key with those of its `count` nearest in `among` whose cosine reaches `least`."""
    keys = keys[stored.has(keys)]
    vectors, among = stored.get(keys), np.sort(among)
    found = [(np.zeros(0, np.intp), np.zeros(0, np.uint64), np.zeros(0, np.float32))]
    for segment in stored.segments if len(keys) else []:
        eligible = np.zeros(len(segment), bool)
        eligible[segment.find(among)[1]] = True
        for cell, asking in _askers_by_cell(segment, vectors):
            start, stop = segment.starts[cell : cell + 2]
            if len(rows := start + np.flatnonzero(eligible[start:stop])):
                places, cosines = _nearest_rows(vectors[asking], segment.vectors[rows], count + 1)
                others = segment.keys[rows[places]]
                close = (cosines >= least) & (others != keys[asking, None])
                found.append((asking[close.nonzero()[0]], others[close], cosines[close]))
    asker, other, cosine = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((other, -cosine, asker))
    asker, other = asker[order], other[order]
    best = np.arange(len(asker)) - np.searchsorted(asker, asker) < count
    return np.column_stack((keys[asker[best]], other[best]))


def _askers_by_cell(segment: Segment, vectors: Vectors) -> Iterator[tuple[int, Indices]]:
    if not len(segment.centres):
        yield 0, np.arange(len(vectors))
        return
    cells = _nearest_rows(vectors, segment.centres, COPY_CELLS)[0]
    order = np.argsort(cells, axis=None, kind="stable")
    used, starts = np.unique(cells.ravel()[order], return_index=True)
    yield from zip(used, np.split(order // cells.shape[1], starts[1:]), strict=True)


def index_neighbours(draft: Draft, kind: str = PICTURE) -> None:
    """Merge the small segments, and give cells to the large. Searches are right without this, but slow."""
    embeddings.sweep(draft)
    stored = Embeddings(draft.db, kind)
    small = embeddings.mergeable(stored.segments)
    for group in [small, *([segment] for segment in stored.segments if segment not in small)]:
        large = sum(map(len, group)) >= LEAST_FOR_CELLS
        if len(group) > 1 or (large and not len(group[0].centres)):
            keys = np.sort(np.concatenate([segment.keys for segment in group]))
            if large:
                centres = _centres(stored, keys)
                cell = np.concatenate([_nearest_rows(part, centres)[0][:, 0] for part in stored.pieces(keys)])
                starts = np.append(0, np.bincount(cell, minlength=len(centres)).cumsum())
                embeddings.rewrite(draft, kind, group, keys[cell.argsort(kind="stable")], (centres, starts))
            else:
                embeddings.rewrite(draft, kind, group, keys)


def _centres(stored: Embeddings, keys: Keys) -> Vectors:
    """Spherical k-means. Keys are hashes, so evenly spaced ones are a random sample."""
    count = round(2 * len(keys) ** 0.5)
    sample = stored.get(keys[spread(len(keys), ROWS_A_CENTRE * count)])
    centres, directions = sample[spread(len(sample), count)], unit(sample)
    for _ in range(ROUNDS):
        sums = membership(_nearest_rows(sample, centres)[0][:, 0]) @ directions
        centres = quantised(sums[sums.any(axis=1)] if sums.any() else sums)
    return centres


def _nearest_rows(queries: Vectors, rows: Vectors, count: int = 1) -> tuple[Indices, Cosines]:
    """(queries, count): each query's nearest rows, and their cosines."""
    packed, count = numkong.dots_pack(rows), min(count, len(rows))
    places, cosines = np.empty((len(queries), count), np.intp), np.empty((len(queries), count), np.float32)
    for part in _pieces(np.arange(len(queries))):
        distances = np.asarray(numkong.angulars_packed(queries[part], packed))
        for rank in range(count):  # for so few, quicker than a partition
            best = np.arange(len(part)), distances.argmin(axis=1)
            places[part, rank], cosines[part, rank] = best[1], 1 - distances[best]
            distances[best] = np.inf
    return places, cosines


def _cosines(rows: Vectors, query: Vectors) -> Cosines:
    return 1 - np.asarray(numkong.cdist(query[None], rows, metric="angular"), np.float32)[0]


def _pieces(rows: Indices) -> Iterator[Indices]:
    return (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))
