"""What speaks for each class, for each picture, as if that picture's own label were unknown.

Both learners leave one picture out in closed form, so nothing is fitted more than once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.vectors import NOISE, Floats, Indices, membership, spread, unit, without

ROWS_AT_ONCE = 2048
SIZES = 2  # the place of the classes' sizes among the kinds of evidence
JITTER = 1e-3  # the least eigenvalue that counts, for landmarks may be alike


@dataclass(frozen=True)
class EvidenceParameters:
    landmarks: int = 1024
    """Pictures that span the kernel's space (Nyström's method); with no more pictures than this, it is exact."""
    kernel_width: float = 1.0
    """In cosine distance."""
    ridge: float = 1.0
    knee: float = 0.1
    """The ridge's estimates count linearly below this, and by their logarithm above it."""


class Evidence:
    """It costs pictures × landmarks × (landmarks + width + classes), and holds no table of all pictures."""

    def __init__(
        self,
        embeddings: NDArray[Any],
        labels: Indices,
        classes: int,
        names: Floats | None,
        parameters: EvidenceParameters,
    ) -> None:
        """
        Args:
            embeddings: (pictures, width).
            labels: Each picture's class, or NOISE for one that is not learnt from.
            names: (classes, width): the embeddings of the classes' names, in the pictures' space.
        """
        self._embeddings, self._labels, self._classes, self._names = embeddings, labels, classes, names
        self._parameters = parameters
        known = np.flatnonzero(labels != NOISE)
        landmarks = unit(embeddings[known[spread(len(known), parameters.landmarks)]])
        self._mean = landmarks.mean(axis=0)
        self._landmarks = without(landmarks, self._mean)
        size = len(landmarks)
        gram, targets = np.zeros((size, size)), np.zeros((classes, size))
        self._sums = np.zeros((classes, embeddings.shape[1]), np.float32)
        values, vectors = np.linalg.eigh(self._kernel(self._landmarks))
        whitening = (vectors / np.sqrt(np.maximum(values, JITTER))).astype(np.float32)
        for rows in pieces(known):
            centred, members = self.centred(rows), membership(labels[rows], classes)
            features = self._kernel(centred) @ whitening
            gram += features.T @ features
            targets += members @ features
            self._sums += members @ centred
        root = np.linalg.inv(np.linalg.cholesky(gram + parameters.ridge * np.eye(size))).T
        self._projection = (whitening @ root).astype(np.float32)
        self._weights = (whitening @ root @ (targets @ root).T).astype(np.float32)
        self._log_sizes = np.log(np.bincount(labels[known], minlength=classes), dtype=np.float32)

    def centred(self, rows: Indices) -> Floats:
        """Less what all the pictures have in common."""
        return without(unit(self._embeddings[rows]), self._mean)

    def of(self, rows: Indices) -> Floats:
        """(kinds, rows, classes): kernel ridge regression, the classes' centroids, their sizes and their names."""
        centred, own = self.centred(rows), self._labels[rows, None] == np.arange(self._classes)
        kernel, learnt = self._kernel(centred), own.any(axis=1)
        leverage = np.zeros((len(rows), 1), np.float32)
        leverage[learnt, 0] = np.square(kernel[learnt] @ self._projection).sum(axis=1)
        estimates = (kernel @ self._weights - leverage * own) / (1 - leverage)
        products = centred @ self._sums.T - own
        squares = np.vecdot(self._sums, self._sums) - own * (2 * products + 1)
        kinds = [
            np.arcsinh(estimates / self._parameters.knee),
            products / np.sqrt(np.maximum(squares, JITTER)),
            np.broadcast_to(self._log_sizes, own.shape),
        ]
        if self._names is not None:
            kinds.append((unit(self._embeddings[rows]) - self._mean) @ self._names.T)
        return np.array(kinds, np.float32)

    def _kernel(self, centred: Floats) -> Floats:
        return np.exp((centred @ self._landmarks.T - 1) / self._parameters.kernel_width)


def by_class(labels: Indices) -> list[Indices]:
    """Each class's places."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1)


def pieces(rows: Indices) -> Iterator[Indices]:
    return (rows[start : start + ROWS_AT_ONCE] for start in range(0, len(rows), ROWS_AT_ONCE))
