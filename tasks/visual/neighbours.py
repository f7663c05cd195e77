"""The nearest-neighbour index of a collection's looks: an HNSW graph, in one file."""

from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from usearch.index import Index

from picsense.storage.pictures import ID_LENGTH

FILE = "neighbours.usearch"
EXACT_UP_TO = 20_000  # pictures; a full scan of this many takes about a millisecond
LINKS = 16
BUILD_BREADTH = 64
SEARCH_BREADTH = 256
COPY_BREADTH = 16  # a copy is far nearer than anything else, so a narrow search finds it

Keys = NDArray[np.uint64]


def image_of(key: int | np.uint64) -> str:
    return f"{key:0{ID_LENGTH}x}"


class NeighbourIndex:
    """Cosine neighbours among int8 looks. A picture's key is its id, read as a number."""

    def __init__(self, folder: Path, index: Index | None) -> None:
        self._path, self._index = folder / FILE, index  # there is no index until there is a picture

    @classmethod
    def open(cls, folder: Path) -> Self:
        """For `nearest`: memory-mapped, so opening takes little time and memory."""
        path = folder / FILE
        options = {"view": True, "enable_key_lookups": False}
        return cls(folder, Index.restore(path, **options) if path.exists() else None)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """For changing: read into memory."""
        path = folder / FILE
        return cls(folder, Index.restore(path) if path.exists() else None)

    def nearest(self, look: NDArray[np.int8], count: int) -> tuple[list[str], NDArray[np.float32]]:
        """The ids and cosines of the `count` most similar pictures, best first."""
        if not self._index or count < 1:
            return [], np.zeros(0, np.float32)
        self._index.expansion_search = SEARCH_BREADTH  # type: ignore[misc]
        size = len(self._index)
        found = self._index.search(look, min(count, size), exact=size <= EXACT_UP_TO, threads=1)
        order = np.lexsort((found.keys, found.distances))
        return [image_of(key) for key in found.keys[order]], 1 - found.distances[order]

    def keys(self) -> Keys:
        return np.asarray(self._index.keys) if self._index else np.zeros(0, np.uint64)

    def add(self, keys: Keys, looks: NDArray[np.int8]) -> None:
        if self._index is None:
            self._index = Index(ndim=looks.shape[1], metric="cos", dtype="i8", connectivity=LINKS)
        self._index.expansion_add = BUILD_BREADTH  # type: ignore[misc]
        self._index.add(keys, looks, threads=1)  # more threads would build another graph each time

    def remove(self, keys: Keys) -> None:
        if self._index and len(keys):
            self._index.remove(keys)

    def close_pairs(self, keys: Keys, looks: NDArray[np.int8], count: int, least: float) -> Keys:
        """(pairs, 2): each indexed picture with those of its `count` neighbours whose cosine reaches `least`."""
        assert self._index is not None
        self._index.expansion_search = COPY_BREADTH  # type: ignore[misc]
        found = self._index.search(looks, min(count + 1, len(self._index)))
        neighbours, distances = np.atleast_2d(found.keys, found.distances)
        rows, places = np.nonzero(
            (distances <= 1 - least) & (neighbours != keys[: len(neighbours), np.newaxis])
        )
        return np.column_stack((keys[rows], neighbours[rows, places]))

    def save(self) -> None:
        if self._index is not None:
            partial = self._path.with_suffix(".partial")
            self._index.save(partial)
            partial.replace(self._path)
