"""A map of thumbnails: an island for each sense, with like pictures side by side and none overlapping."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.vectors import Floats, unit

Cells = NDArray[np.intp]

DIMENSIONS = 16  # of look, kept for sorting
SAMPLE = 2000  # pictures from which those are found
WIDE = np.array([1.0, 1.7])  # what a step sideways and a step down cost: screens are wide
BEARINGS = np.exp(2j * np.pi * np.arange(24) / 24).view(float).reshape(-1, 2)
SHRINK = 0.9  # of the sorting radius, each round
SWAPS_A_ROUND = 10


def lay_out(islands: Sequence[Floats], seed: int = 0) -> list[Cells]:
    """A distinct (column, row) for each picture of each island, given as unit vectors (n > 0, d).

    The cost is O(n log n) in the pictures, and cubic in the number of islands.
    """
    if not islands:
        return []
    random = np.random.default_rng(seed)
    sizes = [len(island) for island in islands]
    shores = _place([_disc(size) for size in sizes], np.stack([island.mean(axis=0) for island in islands]))
    looks = _reduced(np.concatenate([island - island.mean(axis=0) for island in islands]), random)
    cells = _sort(np.concatenate(shores), looks, np.repeat(np.arange(len(sizes)), sizes), random)
    return np.split(cells, np.cumsum(sizes)[:-1])


def _disc(size: int) -> Cells:
    """The cells nearest the origin, or nearly: starting off centre makes the smallest discs square."""
    reach = int(size**0.5 * 0.6) + 2
    cells = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1).T
    return cells[np.argsort(np.square(cells - (0.5, 0.4)).sum(axis=1), kind="stable")[:size]]


def _place(discs: list[Cells], centres: Floats) -> list[Cells]:
    """Largest first, each disc docks near the middle and near the placed one that it is most like."""
    gap = max(1.0, sum(map(len, discs)) ** 0.5 / 25)  # room for the labels
    radii = np.array([np.linalg.norm(disc - 0.5, axis=1).max() + 0.75 + gap / 2 for disc in discs])
    order = np.argsort([-len(disc) for disc in discs], kind="stable")
    places = np.zeros((len(discs), 2), np.intp)
    for count, new in enumerate(order[1:], start=1):
        placed = order[:count]
        reaches = radii[placed] + radii[new]
        docks = np.rint(places[placed, None] + (reaches[:, None, None] + 0.75) * BEARINGS).reshape(-1, 2)
        distances = np.linalg.norm(docks[:, None] - places[placed], axis=2)
        likest = (centres[placed] @ centres[new]).argmax()
        middle = np.average(places[placed], axis=0, weights=radii[placed] ** 2)
        costs = np.linalg.norm((docks - middle) * WIDE, axis=1) + 0.3 * distances[:, likest]
        places[new] = docks[np.where((distances >= reaches).all(axis=1), costs, np.inf).argmin()]
    shores = [disc + place for disc, place in zip(discs, places, strict=True)]
    corner = np.concatenate(shores).min(axis=0)
    return [shore - corner for shore in shores]


def _reduced(looks: Floats, random: np.random.Generator) -> Floats:
    """The leading principal components, by subspace iteration on a sample."""
    sample = looks[:: len(looks) // SAMPLE + 1]
    basis: Floats = random.standard_normal((looks.shape[1], DIMENSIONS), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(sample.T @ (sample @ basis)).Q
    return looks @ basis


def _sort(cells: Cells, looks: Floats, island: NDArray[np.intp], random: np.random.Generator) -> Cells:
    """A self-sorting map: two pictures swap cells if that suits a blur of the map, which grows sharper."""
    radius = np.bincount(island).max() ** 0.5 / 2 + 1
    margin = int(radius) + 1
    numbers = np.full(cells.max(axis=0) + 2 * margin + 1, -1)  # of the cell at each place
    x, y = (cells + margin).T
    numbers[x, y] = pictures = np.arange(len(cells))  # the picture in each cell
    while radius >= 1:
        wanted = _neighbourhoods(x, y, looks[pictures], int(radius), numbers.shape)
        for right, down in random.integers(-int(radius) - 1, int(radius) + 2, (SWAPS_A_ROUND, 2)):
            # Taking every other stripe keeps the pairs apart.
            stripes = (x // right if right else y // (down or 1)) + random.integers(2)
            partners = numbers[x + right, y + down]
            a = np.flatnonzero((stripes % 2 == 0) & (partners >= 0) & (island[partners] == island))
            b = partners[a]
            gains = np.einsum("ij,ij->i", looks[pictures[a]] - looks[pictures[b]], wanted[b] - wanted[a])
            a, b = a[gains > 0], b[gains > 0]
            pictures[a], pictures[b] = pictures[b], pictures[a]
        radius -= max(0.08, radius * (1 - SHRINK))
    return cells[np.argsort(pictures)]


def _neighbourhoods(x: Cells, y: Cells, looks: Floats, radius: int, shape: tuple[int, ...]) -> Floats:
    """The direction of the looks in the square around each cell, from a summed-area table."""
    sums = np.zeros((*shape, looks.shape[1]), np.float32)
    sums[x, y] = looks
    sums = sums.cumsum(axis=0).cumsum(axis=1)
    left, right, top, bottom = x - radius - 1, x + radius, y - radius - 1, y + radius
    around = sums[right, bottom] - sums[left, bottom] - sums[right, top] + sums[left, top] - looks / 2
    return unit(around)
