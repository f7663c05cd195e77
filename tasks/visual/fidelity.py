"""Which copy of a picture is nearest to its original. A file's size does not tell: a poor copy may be large."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.fft import dctn

from picsense.storage.duplicates import Copy
from picsense.storage.pictures import PictureFiles
from picsense.tasks.visual.decode import decode

BLOCK = 8  # JPEG's
MOST_SIDE = 6144
MOST_BLOCKS = 64  # measured along each side
ROUNDING_NOISE = 1.5  # what a coefficient that JPEG dropped may come back as
SPECKS = 0.001  # the share of values that may lie above the peak
PLATEAU = 0.95  # of the peak
GRID_DIP = 0.03
HIDDEN_LOSS = 0.3  # of the detail, where compression has left its zeros in other blocks than those measured
OTHER_BLOCKS = ("webp", "avif")


class Pixels(NamedTuple):
    detail: float
    """The share of cosine coefficients that no compression has zeroed."""
    sharpness: float
    brightness: float
    peak: int
    plateau: float
    """The share of values at the peak, where brightening piles them up."""


@dataclass(frozen=True)
class Candidate:
    """A copy whose pixels are read only if its size does not decide."""

    copy: Copy
    files: PictureFiles

    @cached_property
    def pixels(self) -> Pixels:
        side = min(max(self.copy.width, self.copy.height), MOST_SIDE)
        picture = decode(self.files.read(self.copy.id), side).thumbnail
        below = np.reshape(picture.histogram(), (-1, 256)).sum(axis=0).cumsum() / np.prod([3, *picture.size])
        peak = int(np.searchsorted(below, 1 - SPECKS))
        grey = np.asarray(picture.convert("L"))
        grey = np.pad(grey, [(0, max(2 * BLOCK - n, 0)) for n in grey.shape], "edge")
        detail, sharpness = _spectrum(grey)
        if self.copy.format in OTHER_BLOCKS or _has_far_grid(grey) or _has_far_grid(grey.T):
            detail -= HIDDEN_LOSS
        return Pixels(detail, sharpness, grey.mean() + 1, peak, 1 - below[int(PLATEAU * peak)])


def _has_far_grid(grey: NDArray[np.uint8]) -> bool:
    """Whether blocks were once counted from the bottom edge, as in a turned or mirrored copy of a JPEG."""
    far = len(grey) % BLOCK
    neither = 2 if far in (3, 4, 5) else 4
    return far > 0 and _spectrum(grey[far:])[0] < _spectrum(grey[neither:])[0] - GRID_DIP


def _spectrum(grey: NDArray[np.uint8]) -> tuple[float, float]:
    rows, columns = (n // BLOCK for n in grey.shape)
    blocks = grey[: rows * BLOCK, : columns * BLOCK].reshape(rows, BLOCK, columns, BLOCK)
    down, across = (max(n // MOST_BLOCKS, 1) for n in (rows, columns))
    strengths = np.abs(dctn(blocks[::down, :, ::across].astype(np.float32), axes=(1, 3), norm="ortho"))
    strengths[:, 0, :, 0] = 0  # each block's mean
    return float((strengths > ROUNDING_NOISE).mean()), float(strengths.mean())


def best_copy(candidates: Sequence[Candidate], marked: Collection[str | None]) -> str:
    left = _best(candidates, lambda one: not one.copy.monochrome)
    left = _best(
        left, lambda one: np.log(one.copy.width * one.copy.height * (1 - one.copy.border) ** 2), 0.03
    )
    left = _best(left, lambda one: one.copy.id not in marked)
    left = _best(left, lambda one: one.pixels.detail, 0.12)  # brightening alone adds less than this
    exposed = _best(_best(left, lambda one: -np.sqrt(one.pixels.plateau), 0.04), lambda one: one.pixels.peak)[
        0
    ]
    left = _best(left, lambda one: -abs(np.log(one.pixels.brightness / exposed.pixels.brightness)), 0.03)
    left = _best(left, lambda one: one.copy.dated)
    left = _best(left, lambda one: np.log1p(one.pixels.sharpness), 0.1)
    left = _best(left, lambda one: one.pixels.detail, 0.02)
    left = _best(
        left, lambda one: -np.log(one.copy.bytes), 0.1
    )  # saving it again more finely adds only bytes
    return min((-one.pixels.detail, one.copy.bytes, one.copy.id) for one in left)[2]


def _best(
    candidates: Sequence[Candidate], merit: Callable[[Candidate], float], margin: float = 0
) -> Sequence[Candidate]:
    """Those that come within a margin of the greatest merit."""
    if len(candidates) == 1:
        return candidates
    least = max(map(merit, candidates)) - margin
    return [one for one in candidates if merit(one) >= least]
