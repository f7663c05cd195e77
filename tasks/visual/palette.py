"""The plain name of a picture's main colour."""

import numpy as np
from numpy.typing import NDArray

from picsense.storage.fields import COLOURS
from picsense.tasks.visual.compiled import compiled
from picsense.tasks.visual.paper import hsv

BLACK, GREY, WHITE, BROWN, RED, ORANGE, YELLOW, GREEN, TEAL, BLUE, PURPLE, PINK = range(len(COLOURS))
HUE_ENDS = (15, 42, 68, 160, 190, 255, 300, 345)  # degrees; red to pink, and then red again
NEUTRAL_VOTE = 0.06  # people name a picture after its subject, not after a white or grey ground
MONOCHROME_SPREAD = 12  # levels between a pixel's channels


def main_colour(colours: NDArray[np.uint8]) -> str:
    return COLOURS[_votes(colours[::2, ::2]).argmax()]


@compiled
def is_monochrome(colours: NDArray[np.uint8]) -> bool:
    for row in colours:
        for pixel in row:
            if max(pixel[0], pixel[1], pixel[2]) - min(pixel[0], pixel[1], pixel[2]) > MONOCHROME_SPREAD:
                return False
    return True


@compiled
def _votes(colours: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Each pixel votes for its name; vivid and central pixels count for more."""
    votes = np.zeros(len(COLOURS))
    height, width = colours.shape[:2]
    for y in range(height):
        for x in range(width):
            hue, saturation, value = hsv(colours[y, x])
            name = _name(hue, saturation, value)
            centrality = 1.5 - abs(y / height - 0.5) - abs(x / width - 0.5)
            votes[name] += centrality * (NEUTRAL_VOTE if name <= WHITE else saturation * value)
    return votes


@compiled
def _name(hue: float, saturation: float, value: float) -> int:
    if saturation < 0.15 or saturation * value < 0.1:
        return BLACK if value < 0.22 else WHITE if value > 0.85 else GREY
    name = RED
    for end in HUE_ENDS:
        name += hue >= end
    if name in (RED, PINK + 1):
        return RED if saturation > 0.5 else PINK if value > 0.7 else BROWN
    if name == ORANGE and (value < 0.7 or saturation < 0.5):
        return BROWN
    if name == YELLOW and value < 0.6:
        return GREEN if hue > 55 else BROWN
    return name
