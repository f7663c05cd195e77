"""HiCluster's 168 features: a colour autocorrelogram and the texture of a wavelet pyramid."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picsense.tasks.vectors import unit
from picsense.tasks.visual.compiled import compiled

SIDE = 64  # of the square on which the features are measured
HUES, SHADES, GREYS = 8, 4, 4
COLOURS = HUES * SHADES + GREYS
DISTANCES = (1, 3, 5, 7)
LEVELS, BANDS = 3, 4
CORRELOGRAM_SIZE = COLOURS * len(DISTANCES)
FEATURES = CORRELOGRAM_SIZE + LEVELS * BANDS * 2
# Of the features' square roots, over photos, drawings and screenshots: see benchmarks/paper_scaling.py.
MEAN, DEVIATION = np.array(json.loads(Path(__file__).with_name("paper_scaling.json").read_text()), np.float32)


def square_of(picture: Image.Image) -> Image.Image:
    return picture.resize((SIDE, SIDE), Image.Resampling.BOX)


def paper_features(square: Image.Image) -> NDArray[np.float32]:
    colours, grey = np.asarray(square), np.asarray(square.convert("L"))
    return np.concatenate((autocorrelogram(quantise(colours)).ravel(), wavelet_texture(grey).ravel()))


def standardised(features: NDArray[np.float32]) -> NDArray[np.float32]:
    """Unit vectors. The constants are fixed, so a picture's does not depend on its collection."""
    return unit((np.sqrt(features) - MEAN) / DEVIATION)


@compiled
def hsv(pixel: NDArray[np.uint8]) -> tuple[float, float, float]:
    """Hue in degrees; saturation and value from 0 to 1."""
    red, green, blue = float(pixel[0]), float(pixel[1]), float(pixel[2])
    top = max(red, green, blue)
    spread = top - min(red, green, blue)
    if spread == 0:
        return 0.0, 0.0, top / 255
    if top == red:
        sixths = (green - blue) / spread + (6 if green < blue else 0)
    elif top == green:
        sixths = (blue - red) / spread + 2
    else:
        sixths = (red - green) / spread + 4
    return sixths * 60, spread / top, top / 255


@compiled
def quantise(colours: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Each pixel as one of 36 HSV colours: 4 greys, and 8 hues that are pale or vivid, dark or bright."""
    labels = np.empty(colours.shape[:2], np.uint8)
    for y in range(colours.shape[0]):
        for x in range(colours.shape[1]):
            hue, saturation, value = hsv(colours[y, x])
            if saturation < 0.15 or value < 0.15:
                labels[y, x] = min(int(value * GREYS), GREYS - 1)
            else:
                sector = int(hue * (HUES / 360) + 0.5) % HUES
                labels[y, x] = GREYS + sector * SHADES + 2 * (saturation > 0.5) + (value > 0.6)
    return labels


@compiled
def autocorrelogram(labels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(distance, colour): the chance that a pixel at that chessboard distance from the colour shares it."""
    height, width = labels.shape
    reach = DISTANCES[-1]
    stride = width + 2 * reach
    # With a margin of no colour, each offset is one comparison of two long rows, which vectorises.
    padded = np.full((height + 2 * reach + 1, stride), COLOURS, np.uint8)
    padded[reach : reach + height, reach : reach + width] = labels
    flat = padded.ravel()
    start, length = reach * stride + reach, height * stride
    centres = flat[start : start + length]
    chances = np.zeros((len(DISTANCES), COLOURS), np.float32)
    for row, distance in enumerate(DISTANCES):
        matches = np.zeros(length, np.uint8)
        # Half of the ring is enough, as each matching pair counts for both of its pixels.
        for step in range(-distance, distance):
            for offset in (distance * stride + step, (step + 1) * stride + distance):
                others = flat[start + offset : start + offset + length]
                for place in range(length):
                    matches[place] += centres[place] == others[place]
        chances[row] = _match_rates(labels, matches.reshape(height, stride), distance)
    return chances


@compiled
def _match_rates(labels: NDArray[np.uint8], matches: NDArray[np.uint8], distance: int) -> NDArray[np.float64]:
    height, width = labels.shape
    same, pairs = np.zeros(COLOURS, np.int64), np.zeros(COLOURS, np.int64)
    for y in range(height):
        rows, inner_rows = _span(y, distance, height), _span(y, distance - 1, height)
        for x in range(width):
            same[labels[y, x]] += 2 * matches[y, x]
            pairs[labels[y, x]] += rows * _span(x, distance, width) - inner_rows * _span(
                x, distance - 1, width
            )
    return same / np.maximum(pairs, 1)


@compiled
def _span(place: int, distance: int, length: int) -> int:
    """How many of the places within `distance` lie inside the picture."""
    return min(place + distance, length - 1) - max(place - distance, 0) + 1


@compiled
def wavelet_texture(grey: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(level, band, 2): the mean and deviation of the magnitudes in a Haar pyramid."""
    texture = np.empty((LEVELS, BANDS, 2), np.float32)
    plane = grey / 255
    for level in range(LEVELS):
        bands = np.empty((BANDS, plane.shape[0] // 2, plane.shape[1] // 2))
        for y in range(bands.shape[1]):
            for x in range(bands.shape[2]):
                a, b = plane[2 * y, 2 * x], plane[2 * y, 2 * x + 1]
                c, d = plane[2 * y + 1, 2 * x], plane[2 * y + 1, 2 * x + 1]
                bands[0, y, x] = (a + b + c + d) / 4
                bands[1, y, x] = abs(a - b + c - d) / 4
                bands[2, y, x] = abs(a + b - c - d) / 4
                bands[3, y, x] = abs(a - b - c + d) / 4
        for band in range(BANDS):
            texture[level, band, 0] = bands[band].mean()
            texture[level, band, 1] = bands[band].std()
        plane = bands[0]
    return texture
