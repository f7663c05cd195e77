"""K-lines (Fischer and Poland, 2005): clusters that are lines through the origin."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Matrix = NDArray[np.float64]


class KLines:
    """Assign each row to its nearest line, turn each line to fit its rows, and repeat.

    `fit` takes X (n, d) and sets `labels_` (n,) and `lines_` (n_clusters, d), which are unit
    directions. A round costs O(n·d·n_clusters), and one eigenvector for each line whose rows changed.
    """

    def __init__(self, n_clusters: int = 8, *, max_iter: int = 100, random_state: int | None = 0) -> None:
        self.n_clusters = n_clusters
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        rows = np.asarray(X, np.float64)
        if rows.ndim != 2 or not 1 <= self.n_clusters <= len(rows) or not np.isfinite(rows).all():
            raise ValueError(f"X must be a finite matrix with at least n_clusters={self.n_clusters} rows")
        self.lines_ = _spread_lines(rows, self.n_clusters, np.random.default_rng(self.random_state))
        self.labels_ = _nearest(rows, self.lines_)
        changed, self.n_iter_ = self.labels_.tolist(), 0
        while changed and self.n_iter_ < self.max_iter:
            self.n_iter_ += 1
            for line in set(changed).intersection(self.labels_.tolist()):
                self.lines_[line] = _main_direction(rows[self.labels_ == line])
            before, self.labels_ = self.labels_, _nearest(rows, self.lines_)
            moved = before != self.labels_
            changed = [*before[moved], *self.labels_[moved]]
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.intp]:
        return _nearest(np.asarray(X), self.lines_)


def _nearest(rows: Matrix, lines: Matrix) -> NDArray[np.intp]:
    """The nearest line is the one on which a row's projection is longest."""
    return np.abs(rows @ lines.T).argmax(axis=1)


def _spread_lines(rows: Matrix, count: int, chance: np.random.Generator) -> Matrix:
    """Start through a random row, and then each time through the row farthest from all lines so far."""
    squares = (rows**2).sum(axis=1)
    distances = squares
    lines = np.empty((count, rows.shape[1]))
    chosen = (squares * chance.random(len(rows))).argmax()
    for line in lines:
        line[:] = rows[chosen] / (np.sqrt(squares[chosen]) or 1)
        distances = np.minimum(distances, squares - (rows @ line) ** 2)
        chosen = distances.argmax()
    return lines


def _main_direction(rows: Matrix) -> Matrix:
    """The top eigenvector of the uncentred Σyyᵀ."""
    return np.linalg.svd(rows, full_matrices=False).Vh[0]
