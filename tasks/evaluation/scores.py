"""What an experiment reports, and the measures that several share."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from picsense.tasks.vectors import NOISE, Indices

FOLDS = 5


@dataclass(frozen=True)
class Figure:
    method: str
    measure: str
    value: float
    recall: float | None = None
    """Set for a point of a precision-recall curve."""


@dataclass(frozen=True)
class Findings:
    figures: list[Figure]
    fitted: dict[str, Any] = field(default_factory=dict)
    """Numbers that a collection can take up, by the name of their setting."""


def ari(gold: Indices, found: Indices) -> float:
    """Over the labelled items; each one that is in no cluster is a cluster of its own."""
    alone = np.where(found == NOISE, found.max(initial=0) + 1 + np.arange(len(found)), found)
    return float(adjusted_rand_score(gold[gold != NOISE], alone[gold != NOISE]))


def nmi(gold: Indices, found: Indices) -> float:
    return float(normalized_mutual_info_score(gold[gold != NOISE], found[gold != NOISE]))


def coverage(gold: Indices, found: Indices) -> float:
    return float((found[gold != NOISE] != NOISE).mean())


def numbered(labels: list[str]) -> Indices:
    """An empty label is NOISE."""
    return np.unique(["", *labels], return_inverse=True)[1][1:] + NOISE


def precisions(is_relevant: NDArray[np.bool_]) -> NDArray[np.float64]:
    """In a ranking, the precision at each relevant item."""
    places = np.flatnonzero(is_relevant)
    return np.arange(1, len(places) + 1) / (places + 1)
