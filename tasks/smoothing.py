"""Drawing each vector towards its neighbours, which tightens clusters and leaves the gaps between them."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.vectors import Floats, Indices, shares, unit


@dataclass(frozen=True)
class Smoother:
    neighbours: int
    """At most; fewer among few vectors."""
    weight: float
    """Of all its neighbours together, beside a vector's own weight of 1."""
    floor: float = 0
    """The share of the nearest ones' likeness at which weights end, so a small cluster is not drawn into others."""

    def nearest(self, likeness: Floats) -> tuple[Indices, Floats]:
        """The columns and values of each row's neighbours, in a matrix with 0 for a vector and itself."""
        size = likeness.shape[1]
        count = min(max(size // 8, round(0.8 * math.sqrt(size))), self.neighbours)
        columns = np.argpartition(likeness, -count, axis=1)[:, -count:]
        return columns, np.maximum(np.take_along_axis(likeness, columns, axis=1), 0)

    def weights(self, likeness: Floats) -> csr_array:
        columns, near = self.nearest(likeness)
        second = np.sort(near)[:, -2:][:, :1]  # the nearest may be a second shot of the same scene
        weights = shares(np.maximum(near - self.floor * second, 0), self.weight)
        ends = np.arange(len(near) + 1) * near.shape[1]
        return csr_array((weights.ravel(), columns.ravel(), ends), likeness.shape)

    def __call__(self, vectors: Floats, anchors: Indices | None = None) -> Floats:
        """Unit vectors, each drawn towards its nearest among some of them, or among all."""
        anchors = np.arange(len(vectors)) if anchors is None else anchors
        if len(anchors) < 2:
            return vectors
        fixed = vectors[anchors]
        likeness = vectors @ fixed.T
        likeness[anchors, np.arange(len(anchors))] = 0
        around = self.weights(likeness) @ fixed
        around += vectors
        return unit(around, out=around)
