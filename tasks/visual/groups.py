"""Visual groups: Bregman bubbles whose number k and size s are read from the pictures."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array

from picsense.tasks.vectors import NOISE, Floats, Indices, averaging, membership, nearest, spread, unit
from picsense.tasks.visual.bubbles import BregmanBubble

ANCHORS = 3000  # the bubbles are fitted on at most this many pictures, and the rest then join them
ROWS_AT_ONCE = 4000
FEWEST_TO_SPLIT = 6
CENTRING = 0.95
MOST_REMOVED = 0.68  # of what pictures have in common, so that those which are all alike stay together
NEIGHBOURS = 20
FALL = 0.9
NEIGHBOUR_WEIGHT = 3.0
SMOOTHINGS = 2
GROUP_WIDTH = 0.6  # the mean cosine distance at which two groups stay apart
STRANGE = 3.8  # a stray lies this many median deviations below the median picture's fit
LEAST_SPREAD = 0.06
MOST_STRAYS = 0.09
LEAST_DEVIATION = 0.1  # keeps the importance of identical pictures finite


@dataclass(frozen=True)
class Group:
    importance: float
    members: Indices  # most typical first


@dataclass(frozen=True)
class Grouping:
    groups: list[Group]  # most important first
    outliers: Indices


def group_images(looks: NDArray[Any], count: int | None = None) -> Grouping:
    """Group vectors (n, d) of any length, into `count` groups if that is given. Linear in n past ANCHORS."""
    few = len(looks) < FEWEST_TO_SPLIT and not count
    labels = np.zeros(len(looks), np.intp) if few or len(looks) < 2 else _labels(looks, count)
    groups = [_group(looks, np.flatnonzero(labels == label)) for label in np.unique(labels[labels != NOISE])]
    return Grouping(sorted(groups, key=lambda group: -group.importance), np.flatnonzero(labels == NOISE))


def _labels(looks: NDArray[Any], count: int | None) -> Indices:
    anchors = spread(len(looks), ANCHORS)
    plain = unit(looks[anchors])
    middle = plain.mean(axis=0)
    middle *= min(CENTRING, MOST_REMOVED / max(float(np.linalg.norm(middle)), 1e-6))
    plain = unit(plain - middle)
    smooth = smoothed(plain)
    seeds = _cut(smooth, "average", GROUP_WIDTH, "distance")
    is_stray = _strays(plain, seeds)
    if count:
        is_stray &= (~is_stray).sum() >= count
        seeds[~is_stray] = _cut(smooth[~is_stray], "ward", count, "maxclust")
    starts = membership(np.unique(seeds[~is_stray], return_inverse=True)[1])
    centres = averaging(starts) @ smooth[~is_stray]
    points = np.where(is_stray[:, None], plain, smooth)  # smoothing would make a stray look like a member
    found = BregmanBubble(len(centres), n_kept=int((~is_stray).sum()), init=centres).fit(points).labels_
    return found if len(anchors) == len(looks) else _extended(looks, middle, plain, found)


def smoothed(vectors: Floats) -> Floats:
    """Each unit vector drawn towards its neighbours, which tightens groups and leaves the gaps between them."""
    for _ in range(SMOOTHINGS):
        vectors = unit(vectors + NEIGHBOUR_WEIGHT * (_graded(_neighbours(vectors)) @ vectors))
    return vectors


def _neighbours(vectors: Floats) -> csr_array:
    likeness = vectors @ vectors.T
    np.fill_diagonal(likeness, 0)
    return nearest(likeness, int(np.clip(len(vectors) // 8, 2, NEIGHBOURS)))


def _graded(neighbours: csr_array) -> csr_array:
    """Weights that fall away towards the farthest neighbour, so that a small group is not drawn into others."""
    likeness = neighbours.data.reshape(neighbours.shape[0], -1)
    likeness -= FALL * likeness.min(axis=1, keepdims=True)
    return averaging(neighbours)


def _cut(vectors: Floats, method: str, level: float, criterion: str) -> Indices:
    if len(vectors) < 2:
        return np.zeros(len(vectors), np.intp)
    distances = np.maximum(1 - vectors @ vectors.T, 0)[~np.tri(len(vectors), dtype=bool)]
    return fcluster(linkage(distances, method), level, criterion).astype(np.intp) - 1


def _strays(vectors: Floats, labels: Indices) -> NDArray[np.bool_]:
    """A picture fits its group if it is like the other members, and if its neighbours are members too."""
    members = membership(labels)
    sizes = members.sum(axis=1)[labels]
    likeness = (np.einsum("ij,ij->i", (members @ vectors)[labels], vectors) - 1) / (sizes + 3)
    company = (averaging(_neighbours(vectors)) @ members.T)[np.arange(len(labels)), labels]
    fit = likeness + company
    usual = np.median(fit)
    least = usual - STRANGE * max(float(np.median(np.abs(fit - usual))), LEAST_SPREAD)
    return (fit < min(least, np.quantile(fit, MOST_STRAYS))) | ((sizes == 1) & (sizes < sizes.max()))


def _extended(looks: NDArray[Any], middle: Floats, anchors: Floats, labels: Indices) -> Indices:
    """Every picture joins the nearest of the anchors' groups, and the same share of all is left out."""
    centres = unit(membership(labels) @ anchors)
    nearest_group, likeness = np.empty(len(looks), np.intp), np.empty(len(looks), np.float32)
    for start in range(0, len(looks), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        cosines = unit(unit(looks[rows]) - middle) @ centres.T
        nearest_group[rows], likeness[rows] = cosines.argmax(axis=1), cosines.max(axis=1)
    return np.where(likeness < np.quantile(likeness, (labels == NOISE).mean()), NOISE, nearest_group)


def _group(looks: NDArray[Any], members: Indices) -> Group:
    centre = unit(looks[members[spread(len(members), ANCHORS)]]).mean(axis=0)
    pieces = np.split(members, range(ROWS_AT_ONCE, len(members), ROWS_AT_ONCE))
    distances = np.concatenate([np.square(unit(looks[piece]) - centre).sum(axis=1) for piece in pieces])
    deviation = max(float(np.sqrt(distances.mean())), LEAST_DEVIATION)
    return Group(len(members) / deviation, members[np.argsort(distances, kind="stable")])
