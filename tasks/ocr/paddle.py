"""Reads the text in a picture with PaddleOCR's two networks, which RapidOCR's package holds in ONNX form.

One marks the core of each line (Liao et al., 2020), and the other spells a line out (Du et al., 2022).
"""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from picsense.tasks.models.devices import open_session

DETECTOR, RECOGNISER = "PP-OCRv6_det_small.onnx", "PP-OCRv6_rec_small.onnx"
# The next five are the networks' own.
STRIDE = 32
LINE_HEIGHT = 48
CORE_LEVEL, LEAST_CORE_SCORE = 0.3, 0.5
UNSHRINK = 1.6
LEAST_CORE = 3  # pixels thick
UPRIGHT = 3  # a core that is this many times as long as thick has a direction of its own
LEAST_LENGTH = 1.15  # heights; anything shorter is one character, or a shape that resembles one
LEAST_CONFIDENCE = 0.8
MOST_LENGTH = 2000  # of a picture's lines together, in their heights: about 4,000 letters
LONGEST_LINE = 80  # heights; a longer one is squeezed

_loading = Lock()


@dataclass(frozen=True)
class Line:
    """A turned rectangle, in pixels."""

    centre: NDArray[np.float64]
    direction: NDArray[np.float64]
    length: float
    height: float


def read_text(picture: Image.Image, side: int, most_length: int = MOST_LENGTH) -> str:
    """One line of text a line, from the top. They are sought in the picture scaled to `side` at most."""
    lines = sorted(_find_lines(picture, side), key=lambda line: -line.height)
    within = np.cumsum([line.length / line.height for line in lines]) <= most_length
    lines = sorted(lines[: max(int(within.sum()), 1)], key=lambda line: (line.centre[1], line.centre[0]))
    return "\n".join(filter(None, (_read_line(picture, line) for line in lines)))


def _find_lines(picture: Image.Image, side: int) -> list[Line]:
    scale = min(side / max(picture.size), 1)
    scaled = picture.resize([max(round(n * scale), 1) for n in picture.size], Image.Resampling.BILINEAR)
    pixels = _network_input(scaled, *(-n % STRIDE for n in scaled.size))
    scores = _network(DETECTOR).run(None, {"x": pixels})[0][0, 0]
    cores, _ = ndimage.label(ndimage.maximum_filter(scores, 2) > CORE_LEVEL)
    lines = (
        _line_around(np.column_stack((columns, rows)), scale)
        for rows, columns in ndimage.value_indices(cores, ignore_value=0).values()
        if scores[rows, columns].mean() >= LEAST_CORE_SCORE
    )
    return list(filter(None, lines))


def _line_around(core: NDArray[np.intp], scale: float) -> Line | None:
    """The detector marks a line shrunk by an amount that follows from its area and its outline."""
    offsets = core - core.mean(axis=0)
    (across, along), axes = np.linalg.eigh(offsets.T @ offsets)
    direction = axes[:, 1] if along >= UPRIGHT**2 * across else np.array([1.0, 0.0])
    direction = direction * np.sign(direction[np.abs(direction).argmax()])  # rightwards, or downwards
    frame = np.array([direction, [-direction[1], direction[0]]])
    places = core @ frame.T
    length, height = np.ptp(places, axis=0)
    if min(length, height) < LEAST_CORE:
        return None
    margin = UNSHRINK * length * height / (length + height)
    centre = (places.min(axis=0) + places.max(axis=0)) / 2 @ frame
    line = Line(centre / scale, direction, (length + margin) / scale, (height + margin) / scale)
    return line if line.length >= LEAST_LENGTH * line.height else None


def _read_line(picture: Image.Image, line: Line) -> str:
    strip = _strip(picture, line)
    text, confidence = _spell(strip)
    if confidence < LEAST_CONFIDENCE and abs(line.direction[1]) > abs(line.direction[0]):
        text, confidence = _spell(strip.transpose(Image.Transpose.ROTATE_180))  # as on a chart's axis
    return text if confidence >= LEAST_CONFIDENCE and sum(map(str.isalnum, text)) > 1 else ""


def _strip(picture: Image.Image, line: Line) -> Image.Image:
    """The line alone, level, and as high as the recogniser wants it."""
    (x, y), size = line.direction, np.ceil([line.length, line.height])
    turn = np.array([[x, -y], [y, x]])
    affine = np.column_stack((turn, line.centre - turn @ size / 2)).ravel().tolist()
    level = picture.transform(
        size.astype(int).tolist(), Image.Transform.AFFINE, affine, Image.Resampling.BICUBIC
    )
    width = round(LINE_HEIGHT * min(line.length / line.height, LONGEST_LINE))
    return level.resize((width, LINE_HEIGHT), Image.Resampling.BILINEAR)


def _spell(strip: Image.Image) -> tuple[str, float]:
    """The likeliest character at each step, less blanks and repeats; and their mean probability."""
    chances = _network(RECOGNISER).run(None, {"x": _network_input(strip)})[0][0]
    best = chances.argmax(axis=1)
    steps = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    text = "".join(_alphabet()[character] for character in best[steps])
    return text.strip(), float(chances[steps, best[steps]].mean()) if text else 0


def _network_input(picture: Image.Image, right: int = 0, below: int = 0) -> NDArray[np.float32]:
    """Planes of blue, green and red, from -1 to 1."""
    planes = np.pad(
        np.asarray(picture)[..., ::-1].transpose(2, 0, 1), ((0, 0), (0, below), (0, right)), "edge"
    )
    return planes[np.newaxis] / np.float32(127.5) - 1


@cache
def _alphabet() -> list[str]:
    characters = _network(RECOGNISER).get_modelmeta().custom_metadata_map["character"]
    return ["", *characters.splitlines(), " "]


def _network(name: str) -> Any:
    with _loading:
        return _load(name)


@cache
def _load(name: str) -> Any:
    return open_session(Path(str(files("rapidocr")), "models", name))
