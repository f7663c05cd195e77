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
    """The signs of the 64 lowest frequencies."""
    return int(np.packbits(COSINES @ sketch @ COSINES.T > 0).view("<i8")[0])


def reoriented(fingerprints: NDArray[np.int64]) -> NDArray[np.int64]:
    """(8, fingerprints): what they would be with their pictures turned and mirrored in every way."""
    signs = np.unpackbits(fingerprints.view(np.uint8)).reshape(-1, FREQUENCIES, FREQUENCIES)
    swapped = np.packbits(signs.transpose(0, 2, 1)).view("<i8")
    odd = np.indices((FREQUENCIES, FREQUENCIES)) % 2  # mirroring negates the odd frequencies along it
    down, across = np.packbits(odd).view("<i8")
    return np.array(
        [bits ^ mask for bits in (fingerprints, swapped) for mask in (0, down, across, down ^ across)]
    )


def close_fingerprints(fingerprints: NDArray[np.int64], new: NDArray[np.intp]) -> NDArray[np.intp]:
    """(pairs, 2): each new index with those whose fingerprints differ from its own, in any orientation, by few bits.

    Sorted from any starting bit, close fingerprints are likely to lie side by side (Charikar, 2002).
    """
    bits, asked = fingerprints.view(np.uint64), reoriented(fingerprints[new]).view(np.uint64).ravel()
    pairs = []
    for start in range(0, 64, 8):
        rolled, sought = (values << start | values >> (64 - start) for values in (bits, asked))
        order, asking = np.argsort(rolled), np.argsort(sought)  # sorted values are found much sooner
        rolled, sought = rolled[order], sought[asking]
        places = np.searchsorted(rolled, sought)
        for gap in range(-WINDOW, WINDOW + 1):
            beside = (places + gap).clip(0, len(bits) - 1)
            close = np.flatnonzero(np.bitwise_count(rolled[beside] ^ sought) <= MOST_BITS)
            found = np.column_stack((new[asking[close] % len(new)], order[beside[close]]))
            pairs.append(found[found[:, 0] != found[:, 1]])
    return np.concatenate(pairs)
