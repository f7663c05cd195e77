"""Pictures that are unlike the rest of their class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtri

from picsense.tasks.audit.evidence import by_class, pieces
from picsense.tasks.vectors import Floats, Indices, spread, unit

UPPER = 0.9  # the quantile that gives the scale, for the distances are skewed


@dataclass(frozen=True)
class Outliers:
    neighbours: int = 3
    references: int = 1000
    """Of a class, among which the neighbours are sought."""
    least_class: int = 8
    deviations: float = 3
    """Where the score is one half."""

    def scores(self, embeddings: NDArray[Any], labels: Indices) -> Floats:
        """From 0 to 1, by how much further a picture lies from its class's nearest than is usual there."""
        excess = np.full(len(labels), np.nan)
        for members in by_class(labels):
            if len(members) >= self.least_class:
                distances = self._distances(embeddings, members)
                excess[members] = distances - np.median(distances)
        if not (judged := ~np.isnan(excess)).any():
            return np.zeros(len(labels))
        scale = max(np.quantile(excess[judged], UPPER) / ndtri(UPPER), 1e-3)
        return np.where(judged, expit(np.nan_to_num(excess) / scale - self.deviations), 0)

    def _distances(self, embeddings: NDArray[Any], members: Indices) -> Floats:
        references, found = members[spread(len(members), self.references)], []
        others = unit(embeddings[references])
        for rows in pieces(members):
            cosines = np.where(rows[:, None] == references, -1, unit(embeddings[rows]) @ others.T)
            found.append(1 - np.partition(cosines, -self.neighbours)[:, -self.neighbours :].mean(axis=1))
        return np.concatenate(found)
