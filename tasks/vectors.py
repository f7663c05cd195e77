"""The few operations on rows of vectors that all the clustering shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

NOISE = -1  # the label of a row in no cluster


def unit(rows: NDArray[Any]) -> Floats:
    """Rows of length one, in single precision; rows of zeros stay so."""
    rows = np.asarray(rows, np.float32)
    return rows * np.maximum(np.vecdot(rows, rows), 1e-12)[..., None] ** -0.5


def centred(rows: Floats, share: float = 1.0) -> Floats:
    """Unit rows with a share of their mean taken away; rows of zeros stay so."""
    known = rows.any(axis=1, keepdims=True)
    return unit((rows - share * rows.sum(axis=0) / max(int(known.sum()), 1)) * known)


def membership(labels: Indices, count: int | None = None) -> csr_array:
    """(clusters, rows): 1 where the row is in the cluster."""
    members = np.flatnonzero(labels != NOISE)
    shape = (labels.max(initial=NOISE) + 1 if count is None else count, len(labels))
    return csr_array((np.ones(len(members), np.float32), (labels[members], members)), shape=shape)


def renumbered(labels: Indices) -> Indices:
    """The clusters numbered from 0, largest first."""
    sizes = np.bincount(labels[labels != NOISE])
    numbers = np.append(np.argsort(np.argsort(-sizes, kind="stable")), NOISE)
    return numbers[labels]


def spread(count: int, most: int) -> Indices:
    """At most `most` of `count` rows, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).astype(np.intp)


def sums(rows: Floats, labels: Indices, count: int | None = None) -> Floats:
    """Each cluster's sum of rows. For the few clusters that there are, a dense product is the quickest way."""
    return (np.arange(labels.max() + 1 if count is None else count)[:, None] == labels).astype(
        rows.dtype
    ) @ rows


def nearest(likeness: Floats, count: int) -> Floats:
    """Zero but for each row's `count` greatest values, with their ties, where they are positive."""
    place = max(likeness.shape[1] - count, 0)
    return likeness * (likeness >= np.maximum(np.partition(likeness, place, axis=1)[:, place, None], 0))


def shares(weights: Floats) -> Floats:
    """Rows that sum to one."""
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)


def unit_rows(matrix: csr_array) -> csr_array:
    """As `unit`, for a sparse matrix."""
    return csr_array(matrix.multiply(np.maximum(matrix.power(2).sum(axis=1), 1e-12)[:, None] ** -0.5))


def greatest(matrix: csr_array, count: int) -> csr_array:
    """A sparse matrix with only the `count` greatest values of each row; the first columns win ties."""
    kept = matrix.sorted_indices()
    lengths = np.diff(kept.indptr)
    for length in np.unique(lengths[lengths > count]):  # rows of one length are sorted together
        places = kept.indptr[:-1][lengths == length, None] + np.arange(length, dtype=kept.indptr.dtype)
        order = np.argsort(-kept.data[places], axis=1, kind="stable")
        kept.data[np.take_along_axis(places, order[:, count:], axis=1)] = 0
    kept.eliminate_zeros()
    return kept
