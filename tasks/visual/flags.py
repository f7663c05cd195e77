"""Signs that a picture is of little use, read from its grey thumbnail."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.visual.compiled import compiled

BLANK_RANGE = 12  # grey levels that hold all but BLANK_SPECKS of a blank picture
BLANK_SPECKS = 0.001
DARK_LEVEL = 60  # the grey level that all but DARK_HIGHLIGHTS of a dark picture stay under
DARK_HIGHLIGHTS = 0.02
EDGE_REACH = 3  # pixels on each side of an edge over which its height is measured
EDGE_HEIGHT = 24  # grey levels
SHARP_STEP = 0.5  # of its height, that a sharp edge climbs between two neighbouring pixels
SHARP_EDGES = 0.02  # the share of a blurry picture's edges that may be sharp


class Flags(NamedTuple):
    blurry: bool
    dark: bool
    blank: bool


def quality_flags(grey: NDArray[np.uint8]) -> Flags:
    darkest, brightest, highlights = _levels(grey, (BLANK_SPECKS, 1 - BLANK_SPECKS, 1 - DARK_HIGHLIGHTS))
    if brightest - darkest <= BLANK_RANGE:
        return Flags(blurry=False, dark=False, blank=True)
    blurry = max(sharp_share(grey), sharp_share(grey.T)) < SHARP_EDGES
    return Flags(blurry, dark=bool(highlights < DARK_LEVEL), blank=False)


@compiled
def _levels(grey: NDArray[np.uint8], shares: tuple[float, ...]) -> NDArray[np.intp]:
    """Quantiles, by counting rather than sorting."""
    counts = np.zeros(256, np.int64)
    for row in grey[::2]:
        for level in row:
            counts[level] += 1
    return np.searchsorted(counts.cumsum(), np.array(shares) * counts.sum())


@compiled
def sharp_share(grey: NDArray[np.uint8]) -> float:
    """The share of sharp edges among those that every fourth row crosses."""
    edges = sharp = 0
    for y in range(0, len(grey), 4):
        row = grey[y].astype(np.int16)  # side by side and indexed from 0, so that the loop vectorises
        for x in range(len(row) - 2 * EDGE_REACH):
            height = abs(row[x + 2 * EDGE_REACH] - row[x])
            step = abs(row[x + EDGE_REACH + 1] - row[x + EDGE_REACH])
            edges += height >= EDGE_HEIGHT
            sharp += (height >= EDGE_HEIGHT) & (step >= SHARP_STEP * height)
    return sharp / max(edges, 1)
