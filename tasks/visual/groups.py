"""Visual groups: Bregman bubbles whose number and size are read from the pictures."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.visual.bubbles import NOISE, BregmanBubble, Floats

LEAST_DEVIATION = 0.1  # keeps the importance of identical pictures finite


@dataclass(frozen=True)
class Group:
    importance: float
    members: NDArray[np.intp]  # most typical first


@dataclass(frozen=True)
class Grouping:
    groups: list[Group]  # most important first
    outliers: NDArray[np.intp]


def group_images(looks: Floats, count: int | None = None, seed: int = 0) -> Grouping:
    """Group unit vectors (n, d), into `count` groups if that is given."""
    if not len(looks):
        return Grouping([], np.arange(0))
    count = min(len(looks), count or round((len(looks) / 2) ** 0.5))
    labels = BregmanBubble(count, random_state=seed).fit(looks).labels_
    groups = [_group(looks, np.flatnonzero(labels == label)) for label in np.unique(labels[labels != NOISE])]
    return Grouping(sorted(groups, key=lambda group: -group.importance), np.flatnonzero(labels == NOISE))


def _group(looks: Floats, members: NDArray[np.intp]) -> Group:
    distances = np.square(looks[members] - looks[members].mean(axis=0)).sum(axis=1)
    deviation = max(float(np.sqrt(distances.mean())), LEAST_DEVIATION)
    return Group(len(members) / deviation, members[np.argsort(distances, kind="stable")])
