"""Segments: folders of vectors that are written once and then only memory-mapped, so snapshots share them."""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]
Vectors = NDArray[np.int8]
"""Each row is scaled to fill its eight bits, so only its direction counts. Zeros stand for no vector."""

OPEN_SEGMENTS = 64


@dataclass(frozen=True, eq=False)
class Segment:
    name: str
    vectors: Vectors
    keys: Keys
    """Of each row."""
    sorted_keys: Keys
    sorted_rows: NDArray[np.int32]
    centres: Vectors
    """Of the cells into which the rows are sorted; none in a segment that is always scanned whole."""
    starts: NDArray[np.intp]
    """The first row of each cell, and then the number of rows."""

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Keys) -> tuple[NDArray[np.bool_], NDArray[np.int32]]:
        """Which of the keys are here, and the rows of those."""
        places = np.minimum(np.searchsorted(self.sorted_keys, keys), len(self) - 1)
        found = self.sorted_keys[places] == keys
        return found, self.sorted_rows[places[found]]


ARRAYS = ("vectors", "keys", "sorted_keys", "sorted_rows", "centres", "starts")


@lru_cache(OPEN_SEGMENTS)
def open_segment(folder: Path) -> Segment:
    mapped = {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in ARRAYS}
    return Segment(folder.name, **mapped)


def write_segment(
    parent: Path,
    keys: Keys,
    pieces: Iterable[Vectors],
    width: int,
    cells: tuple[Vectors, NDArray[np.intp]] | None = None,
) -> str:
    """Write the rows of `pieces`, in the order of `keys`, and return the segment's name."""
    folder = parent / secrets.token_hex(8)
    folder.mkdir(parents=True)
    with (folder / "vectors.npy").open("wb") as file:  # a mapped file would crash on a full disk, not raise
        header = {"descr": "|i1", "fortran_order": False, "shape": (len(keys), width)}
        np.lib.format.write_array_header_1_0(file, header)
        for piece in pieces:
            file.write(piece.tobytes())
    order = np.argsort(keys)
    centres, starts = cells or (np.zeros((0, width), np.int8), np.array([0, len(keys)]))
    rest: list[NDArray[Any]] = [keys, keys[order], order.astype(np.int32), centres, starts]
    for name, array in zip(ARRAYS[1:], rest, strict=True):
        np.save(folder / name, array)
    return folder.name


def quantised(rows: NDArray[Any]) -> Vectors:
    largest = np.abs(rows, dtype=np.float32).max(axis=-1, keepdims=True)
    return np.rint(rows * (127 / np.maximum(largest, 1e-12))).astype(np.int8)
