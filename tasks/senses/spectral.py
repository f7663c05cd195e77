"""HiCluster's figure 3: key phrases grouped by K-lines on the eigenvectors of their affinities."""

import numpy as np

from picsense.tasks.senses.klines import KLines
from picsense.tasks.vectors import Floats, Indices

MIN_EIGENVALUE = 0.03
MAX_LINES = 20


def group_phrases(distances: Floats) -> Indices:
    """Each phrase's group. There is a group for each eigenvalue that stands out."""
    width = max(float(distances.mean()) / 2, 1e-3)
    affinity = np.exp(-(distances**2) / (2 * width**2))
    scale = affinity.sum(axis=1) ** -0.5
    values, vectors = np.linalg.eigh(affinity * np.outer(scale, scale))
    count = int(np.clip((values > MIN_EIGENVALUE).sum(), 1, MAX_LINES))
    return KLines(count).fit(vectors[:, -count:]).labels_
