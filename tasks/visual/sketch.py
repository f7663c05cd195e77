"""What is kept of each picture to recognise its copies: a tiny grey sketch, and a hash of that."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picsense.tasks.visual.compiled import compiled

SKETCH_SIDE = 16
BORDER_NOISE, BORDER_RIPPLE = 8, 48  # grey levels, on average and at most: JPEG ripples run into a border
WINDOW, MOST_BITS = 3, 10
FREQUENCIES = 8
COSINES = np.cos(np.outer(np.arange(FREQUENCIES), np.arange(SKETCH_SIDE) + 0.5) * np.pi / SKETCH_SIDE)

Box = tuple[int, int, int, int]  # left, top, right, bottom


@compiled
def content_box(grey: NDArray[np.uint8]) -> Box:
    """The picture without its border: bars of one plain shade on opposite sides."""
    height, width = grey.shape
    top, bottom = _inside_bars(grey)
    left, right = _inside_bars(grey.T)
    return (
        (left, top, right, bottom)
        if min(right - left, bottom - top) >= SKETCH_SIDE
        else (0, 0, width, height)
    )


@compiled
def _inside_bars(grey: NDArray[np.uint8]) -> tuple[int, int]:
    shade = float(grey[0, 0])
    before, after = _plain_rows(grey, shade), _plain_rows(grey[::-1], shade)
    thickness = min(before, after)
    return thickness, len(grey) - thickness


@compiled
def _plain_rows(grey: NDArray[np.uint8], shade: float) -> int:
    for y in range(len(grey)):
        noise = 0.0
        for level in grey[y]:
            noise += abs(level - shade)
            if abs(level - shade) > BORDER_RIPPLE or noise > BORDER_NOISE * grey.shape[1]:
                return y
    return len(grey)


def draw_sketch(grey: Image.Image, box: Box | None = None) -> NDArray[np.uint8]:
    return np.asarray(grey.resize((SKETCH_SIDE, SKETCH_SIDE), Image.Resampling.BILINEAR, box, reducing_gap=2))


def fingerprint(sketch: NDArray[np.uint8]) -> int:
    """The signs of the 64 lowest frequencies, the same for a picture and its mirror image."""
    spectrum = COSINES @ sketch @ COSINES.T
    odd = spectrum[:, 1::2]  # mirroring negates these, so the strongest of them is made positive
    odd *= np.sign(odd.flat[np.abs(odd).argmax()])
    return int(np.packbits(spectrum > 0).view("<i8")[0])


def close_fingerprints(fingerprints: NDArray[np.int64], new: NDArray[np.bool_]) -> NDArray[np.intp]:
    """(pairs, 2): indices of fingerprints that differ in few bits, at least one of the two being new.

    Sorted from any starting bit, close fingerprints are likely to lie side by side (Charikar, 2002).
    """
    bits, pairs = fingerprints.view(np.uint64), []
    for turn in range(0, 64, 8):
        order = np.argsort(bits << turn | bits >> (64 - turn), kind="stable")
        ordered, wanted = bits[order], new[order]
        for gap in range(1, WINDOW + 1):
            close = np.bitwise_count(ordered[gap:] ^ ordered[:-gap]) <= MOST_BITS
            places = np.flatnonzero(close & (wanted[gap:] | wanted[:-gap]))
            pairs.append(np.column_stack((order[places], order[places + gap])))
    return np.concatenate(pairs)
