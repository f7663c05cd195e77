"""Visual groups: Bregman bubbles whose number k and size s are read from the pictures."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform

from picsense.tasks.smoothing import Smoother
from picsense.tasks.vectors import (
    NOISE,
    Floats,
    Indices,
    Mask,
    mutual_likeness,
    shares,
    spread,
    sums,
    unit,
)
from picsense.tasks.visual.bubbles import BregmanBubble

ANCHORS = 3000  # the bubbles are fitted on at most this many pictures, and the rest then join them
ROWS_AT_ONCE = 4000
FEWEST_TO_SPLIT = 6
MOST_REMOVED = 0.68  # of what pictures have in common, so that those which are all alike stay together
SMOOTHER = Smoother(neighbours=20, weight=3.0, floor=0.52)
GROUP_WIDTH = 0.4  # the mean cosine distance at which two groups stay apart
STRANGE = 4.5  # a stray lies this many median deviations below the median picture's fit
LEAST_SPREAD = 0.06
PRESSURE_RATE = 0.3  # the bubbles start well placed, and a slower rate only costs rounds
ROUNDING = (
    3e-4  # more than the errors in a row of cosines add up to, so that copies leave it positive definite
)
LEAST_DEVIATION = 0.1  # keeps the importance of identical pictures finite


@dataclass(frozen=True)
class Group:
    importance: float
    members: Indices  # most typical first


@dataclass(frozen=True)
class Grouping:
    groups: list[Group]  # most important first
    outliers: Indices

    def among(self, numbers: Indices) -> Grouping:
        """With each row's number in place of the row."""
        groups = [Group(group.importance, numbers[group.members]) for group in self.groups]
        return Grouping(groups, numbers[self.outliers])


def group_images(looks: NDArray[Any], count: int | None = None) -> Grouping:
    """Group vectors (n, d) of any length, into `count` groups if that is given. Linear in n past ANCHORS.

    A row of zeros, which is no picture, is an outlier.
    """
    if not (pictured := looks.any(axis=1)).all():
        found = group_images(looks[pictured], count).among(np.flatnonzero(pictured))
        return Grouping(found.groups, np.append(found.outliers, np.flatnonzero(~pictured)))
    looks = _fewest_dimensions(looks)
    few = len(looks) < FEWEST_TO_SPLIT and not count
    labels = np.zeros(len(looks), np.intp) if few or len(looks) < 2 else _labels(looks, count)
    groups = _ranked(looks, labels) if len(looks) else []
    return Grouping(sorted(groups, key=lambda group: -group.importance), np.flatnonzero(labels == NOISE))


def _fewest_dimensions(looks: NDArray[Any]) -> NDArray[Any]:
    """n vectors need only n dimensions. Turned into those, they keep their cosines and cost less to compare."""
    if 2 * len(looks) > looks.shape[1]:
        return looks
    rows = unit(looks)
    cosines = rows @ rows.T
    np.fill_diagonal(cosines, 1 + ROUNDING)
    return np.linalg.cholesky(cosines)


def _labels(looks: NDArray[Any], count: int | None) -> Indices:
    anchors = spread(len(looks), ANCHORS)
    plain = unit(looks[anchors])
    middle = plain.sum(axis=0) / len(plain)
    middle *= min(1, MOST_REMOVED / max(math.sqrt(middle @ middle), 1e-6))
    plain = unit(plain - middle)
    smooth = smoothed(plain)
    seeds = _cut(smooth, "average", GROUP_WIDTH)
    is_stray = _strays(plain, seeds)
    if count:
        is_stray &= (~is_stray).sum() >= count
        seeds[~is_stray] = _cut(smooth[~is_stray], "ward", count=count)
    starts = _without_gaps(seeds[~is_stray])
    centres = sums(smooth[~is_stray], starts) / np.bincount(starts)[:, None]
    points = np.where(is_stray[:, None], plain, smooth)  # smoothing would make a stray look like a member
    found = (
        BregmanBubble(len(centres), n_kept=int((~is_stray).sum()), init=centres, rate=PRESSURE_RATE)
        .fit(points)
        .labels_
    )
    return found if len(anchors) == len(looks) else _extended(looks, middle, plain, found)


def smoothed(vectors: Floats) -> Floats:
    return SMOOTHER(SMOOTHER(vectors))


def _cut(vectors: Floats, method: str, width: float = np.inf, count: int = 1) -> Indices:
    """Merge until the groups are `width` apart, or `count` are left."""
    size, groups = len(vectors), np.arange(2 * len(vectors))
    if size > 1:
        merges = linkage(np.maximum(1 - squareform(vectors @ vectors.T, checks=False), 0), method)
        made = merges[: min(int((merges[:, 2] <= width).sum()), max(size - count, 0)), :2].astype(np.intp)
        groups[made] = size + np.arange(len(made))[:, None]
        while (groups != (above := groups[groups])).any():
            groups = above
    return _without_gaps(groups[:size])


def _without_gaps(labels: Indices) -> Indices:
    return (np.bincount(labels) > 0).cumsum()[labels] - 1


def _strays(vectors: Floats, labels: Indices) -> Mask:
    """A picture fits its group if it is like the other members, and if its neighbours are members too."""
    sizes = np.bincount(labels)[labels]
    likeness = (np.vecdot(sums(vectors, labels)[labels], vectors) - 1) / (sizes + 3)
    neighbours, near = SMOOTHER.nearest(mutual_likeness(vectors))
    fit = likeness + (shares(near) * (labels[:, None] == labels[neighbours])).sum(axis=1)
    middle = len(fit) // 2
    usual = np.sort(fit)[middle]
    least = usual - STRANGE * max(np.sort(np.abs(fit - usual))[middle], LEAST_SPREAD)
    return (fit < least) | ((sizes == 1) & (sizes < sizes.max()))


def _extended(looks: NDArray[Any], middle: Floats, anchors: Floats, labels: Indices) -> Indices:
    """Every picture joins the nearest of the anchors' groups, and the same share of all is left out."""
    centres = unit(sums(anchors, labels))
    nearest_group, likeness = np.empty(len(looks), np.intp), np.empty(len(looks), np.float32)
    for start in range(0, len(looks), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        cosines = unit(unit(looks[rows]) - middle) @ centres.T
        nearest_group[rows], likeness[rows] = cosines.argmax(axis=1), cosines.max(axis=1)
    return np.where(likeness < np.quantile(likeness, (labels == NOISE).mean()), NOISE, nearest_group)


def _ranked(looks: NDArray[Any], labels: Indices) -> list[Group]:
    pieces = [slice(start, start + ROWS_AT_ONCE) for start in range(0, len(looks), ROWS_AT_ONCE)]
    sizes = np.bincount(labels[labels != NOISE])
    totals = sum(sums(unit(looks[rows]), labels[rows], len(sizes)) for rows in pieces)
    centres = np.divide(totals, np.maximum(sizes, 1)[:, None], dtype=np.float32)
    offsets = (unit(looks[rows]) - centres[labels[rows]] for rows in pieces)
    distances = np.concatenate([np.vecdot(offset, offset) for offset in offsets])
    order = np.lexsort((distances, labels))[len(labels) - sizes.sum() :]
    deviations = np.sqrt(np.bincount(labels[order], distances[order]) / np.maximum(sizes, 1))
    importances = sizes / np.maximum(deviations, LEAST_DEVIATION)
    return [
        Group(importance, order[end - size : end])
        for importance, size, end in zip(importances.tolist(), sizes, sizes.cumsum(), strict=True)
        if size
    ]
