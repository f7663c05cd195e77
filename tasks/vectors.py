"""The few operations on rows of vectors that all the clustering shares."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

NOISE = -1  # the label of a row in no cluster
TINY = 1e-12  # a squared length that counts as none


def unit(rows: NDArray[Any], out: Floats | None = None) -> Floats:
    """Rows of length one, in single precision; rows of zeros stay so."""
    if rows.dtype != np.float32:
        rows = out = rows.astype(np.float32)
    return np.multiply(rows, _inverse_lengths(rows)[..., None], out=out)


def without(rows: Floats, common: Floats) -> Floats:
    """Unit rows with what they have in common taken away; rows of zeros stay so."""
    rest = np.subtract(rows, common, dtype=np.float32)
    rest *= (_inverse_lengths(rest) * (np.vecdot(rows, rows) > 0))[:, None]
    return rest


def joined(parts: Sequence[Floats], weights: Sequence[float | Floats]) -> Floats:
    """Unit rows of the parts side by side. Where a part is not zeros, it counts by its weight in a cosine."""
    squares = np.array([np.vecdot(part, part) for part in parts])
    counted = shares(np.column_stack([w * (own > TINY) for w, own in zip(weights, squares, strict=True)]))
    scales = np.sqrt(counted.T / np.maximum(squares, TINY), dtype=np.float32)
    ends = np.cumsum([part.shape[1] for part in parts])
    rows = np.empty((len(parts[0]), ends[-1]), np.float32)
    for part, scale, place in zip(parts, scales, np.split(rows, ends[:-1], axis=1), strict=True):
        np.multiply(part, scale[:, None], out=place)
    return rows


def _inverse_lengths(rows: Floats) -> Floats:
    return np.maximum(np.vecdot(rows, rows), TINY) ** -0.5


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


def best_columns(scores: Floats) -> Indices:
    """Each row's greatest column, or NOISE if it has no positive score."""
    return np.pad(scores, ((0, 0), (1, 0))).argmax(axis=1) + NOISE


def spread(count: int, most: int) -> Indices:
    """At most `most` of `count` rows, evenly spaced."""
    return np.arange(count) if count <= most else np.linspace(0, count - 1, most).astype(np.intp)


def sums(rows: Floats, labels: Indices, count: int | None = None) -> Floats:
    """Each cluster's sum of rows. For a thousand long rows, `membership(labels) @ rows` is quicker."""
    clusters = np.arange(labels.max(initial=NOISE) + 1 if count is None else count)
    return (clusters[:, None] == labels).astype(rows.dtype) @ rows


def mutual_likeness(rows: Floats) -> Floats:
    """The cosines of unit rows, but 0 for each with itself."""
    likeness = rows @ rows.T
    np.fill_diagonal(likeness, 0)
    return likeness


def nearest(likeness: Floats, count: int) -> Floats:
    """Zero but for each row's `count` greatest values, with their ties, where they are positive."""
    place = max(likeness.shape[1] - count, 0)
    return likeness * (likeness >= np.maximum(np.partition(likeness, place, axis=1)[:, place, None], 0))


def shares(weights: Floats, whole: float = 1) -> Floats:
    """Rows that sum to `whole`."""
    return weights * (whole / np.maximum(weights.sum(axis=1, keepdims=True), 1e-9))


def unit_rows(matrix: csr_array) -> csr_array:
    """As `unit`, for a sparse matrix."""
    return csr_array(matrix.multiply(np.maximum(matrix.power(2).sum(axis=1), TINY)[:, None] ** -0.5))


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
