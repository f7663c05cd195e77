"""Bregman Bubble Clustering with pressurization (Gupta and Ghosh, 2006)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from picsense.tasks.vectors import NOISE, Floats, sums


class BregmanBubble:
    """k-means that clusters only the `s` points nearest to their centres, in squared Euclidean distance.

    n_clusters: k, the number of bubbles.
    n_kept: s, as a count, or as a float for a share of the points. Keeping them all is k-means.
    rate: r. Round j keeps s + floor((n - s) r^(j-1)) points, so bubbles settle before they shrink.
    init: starting centres (k, d); by default, k-means++ draws them with `random_state`.

    `fit` sets `labels_` (n,), which is -1 for the points left out, and `cluster_centers_` (k, d).
    A round costs O(n k d).
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_kept: int | float = 0.9,
        rate: float = 0.5,
        init: ArrayLike | None = None,
        max_iter: int = 100,
        random_state: int | None = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_kept = n_kept
        self.rate = rate
        self.init = init
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        points = np.asarray(X)
        points = points.astype(np.result_type(points, np.float32), copy=False)
        kept = self._checked_size(points)
        centres = self._first_centres(points)
        labels = np.full(len(points), NOISE)
        for round_number in range(self.max_iter):
            slack = 0 if round_number == self.max_iter - 1 else (len(points) - kept) * self.rate**round_number
            previous, labels = labels, _assign(points, centres, kept + int(slack))
            if slack < 1 and np.array_equal(labels, previous):
                break
            sizes = np.bincount(labels - NOISE, minlength=len(centres) + 1)[1:, np.newaxis]
            np.divide(sums(points, labels, len(centres)), sizes, out=centres, where=sizes > 0)
        self.labels_, self.cluster_centers_, self.n_iter_ = labels, centres, round_number + 1
        return self

    def _checked_size(self, points: Floats) -> int:
        if points.ndim != 2 or not np.isfinite(points).all():
            raise ValueError("X must be a matrix of finite numbers, with a row for each point")
        kept = round(self.n_kept * len(points)) if isinstance(self.n_kept, float) else self.n_kept
        if not (1 <= self.n_clusters <= len(points) and 1 <= kept <= len(points)):
            raise ValueError(f"n_clusters and n_kept must come to between 1 and {len(points)} points")
        if not 0 <= self.rate < 1 or self.max_iter < 1:
            raise ValueError("rate must be at least 0 and under 1, and max_iter at least 1")
        return kept

    def _first_centres(self, points: Floats) -> Floats:
        if self.init is None:
            return _spread_seeds(points, self.n_clusters, np.random.default_rng(self.random_state))
        centres = np.array(self.init, points.dtype)
        if centres.shape != (self.n_clusters, points.shape[1]):
            raise ValueError("init must have a row for each cluster, and the columns of X")
        return centres


def _assign(points: Floats, centres: Floats, kept: int) -> NDArray[np.intp]:
    distances = np.vecdot(centres, centres) - 2 * (points @ centres.T)
    labels = distances.argmin(axis=1)
    if kept < len(points):
        nearest = distances[np.arange(len(points)), labels] + np.vecdot(points, points)
        labels[nearest.argsort(kind="stable")[kept:]] = NOISE
    return labels


def _spread_seeds(points: Floats, count: int, chance: np.random.Generator) -> Floats:
    chosen = [int(chance.integers(len(points)))]
    nearest = np.full(len(points), np.inf)
    while len(chosen) < count:
        nearest = np.minimum(nearest, np.square(points - points[chosen[-1]]).sum(axis=1))
        chosen.append(chance.choice(len(points), p=nearest / nearest.sum() if nearest.any() else None))
    return points[chosen]
