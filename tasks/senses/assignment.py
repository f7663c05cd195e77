"""From groups of key phrases to the results of each sense."""

import numpy as np

from picsense.tasks.vectors import NOISE, Floats, Indices, best_columns, membership, renumbered, unit

SAME_SENSE = 0.33
# Large groups are more often facets of one sense, such as a film's reviews and its cast, than small ones are.
SMALLER_BONUS, LARGER_BONUS = 0.2, 0.1
LEAST_LIKENESS = 0.6
MOST_UNASSIGNED = 0.06


def assign(vectors: Floats, centres: Floats) -> Indices:
    """Each result goes to its nearest centre, which then moves to its results. Unlike any, it is NOISE."""
    centres = unit(membership((vectors @ centres.T).argmax(axis=1)) @ vectors)
    likeness = vectors @ centres.T
    best = likeness.max(axis=1)
    is_stray = (best <= 0) | (best < min(LEAST_LIKENESS, np.quantile(best, MOST_UNASSIGNED)))
    return renumbered(np.where(is_stray, NOISE, likeness.argmax(axis=1)))


def merge(vectors: Floats, labels: Indices, count: int | None = None) -> Indices:
    """Join the groups whose results are alike on average, or until `count` are left."""
    totals, sizes = membership(labels) @ vectors, np.bincount(labels[labels != NOISE]).astype(float)
    products = totals @ totals.T
    while len(sizes) > (count or 1):
        shares = sizes / len(labels)
        merits = (
            products / np.outer(sizes, sizes)
            + SMALLER_BONUS * np.minimum.outer(shares, shares)
            + LARGER_BONUS * np.maximum.outer(shares, shares)
        )
        merits[np.tril_indices(len(sizes))] = -np.inf
        kept, joined = divmod(int(merits.argmax()), len(sizes))
        if not count and merits[kept, joined] < SAME_SENSE:
            break
        joining = np.delete(np.eye(len(sizes)), joined, axis=0)
        joining[kept, joined] = 1
        products, sizes = joining @ products @ joining.T, joining @ sizes
        labels = np.append(joining.argmax(axis=0), NOISE)[labels]
    return _reassign(vectors, renumbered(labels))


def _reassign(vectors: Floats, labels: Indices) -> Indices:
    """A result that lay between two groups may be nearer to another sense, once the groups are merged."""
    nearest = best_columns(vectors @ unit(membership(labels) @ vectors).T)
    return renumbered(np.where(labels == NOISE, NOISE, nearest))
