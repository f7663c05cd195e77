"""The second check: do two pictures show the same thing, pixel by pixel?

In a map, chart or screenshot, every detail counts, so only a photo's copy may be cropped or marked.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from picsense.tasks.choices import Strictness
from picsense.tasks.visual.align import Plane, Pose, Sketches, align, align_sketches, turn_to_fit
from picsense.tasks.visual.palette import is_monochrome
from picsense.tasks.visual.sketch import content_box, draw_sketch

ALIGNING_SIDES = (32, 96)
LEAST_CORRELATION = 0.85
PLAIN_SHARE = 0.4  # a picture is drawn if three grey levels cover this much of it
WHOLE = 0.9  # of the area: less is a crop
MOST_STRETCH = 1.08
NOISE = 14  # grey levels that compression may add
EDGE_NOISE = 0.3  # and this much of the local contrast
DRAWN_NOISE = 10
SPECKS = 0.0005  # the share of a photo's pixels that may differ anywhere
MOST_TINT = 5  # levels of colour, on average
ICON_SIDE = 64  # a smaller picture counts as drawn; and turned, it means something else
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
MARK_AREA = 0.1  # the largest box around a watermark
MARK_MARGIN = 0.3  # a mark lies within this much of an edge


@dataclass(frozen=True)
class Tolerance:
    """How a copy may differ, besides in size, compression and a plain border."""

    least_crop: float = 0.5
    """The share of the area that must be left."""
    most_gain: float = 1.45
    """How many times as bright it may be."""
    edits: bool = True
    """Whether it may be turned, mirrored or grey, or carry a small mark near an edge."""
    enough_correlation: float = np.inf
    """Photos that line up so well are copies, whatever else differs."""


TOLERANCES: dict[Strictness, Tolerance] = {
    "strict": Tolerance(least_crop=WHOLE, most_gain=1.05, edits=False),
    "normal": Tolerance(),
    "loose": Tolerance(enough_correlation=0.9),
}


class Verdict(Enum):
    DIFFERENT = auto()
    SAME = auto()
    FIRST_MARKED = auto()
    """The same, but for a watermark or the like on the first."""
    SECOND_MARKED = auto()


@dataclass(frozen=True)
class Content:
    """A picture without its border."""

    colours: Image.Image
    grey: Image.Image
    monochrome: bool
    drawn: bool
    icon: bool

    @classmethod
    def of(cls, picture: Image.Image) -> Self:
        grey = picture.convert("L")
        box = content_box(np.asarray(grey))
        colours, grey = picture.crop(box), grey.crop(box)
        drawn = sum(sorted(grey.histogram())[-3:]) >= PLAIN_SHARE * grey.width * grey.height
        icon = max(picture.size) < ICON_SIDE
        return cls(colours, grey, is_monochrome(np.asarray(colours)), drawn or icon, icon)

    def turned(self, quarters: int) -> Self:
        colours, grey = (picture.rotate(90 * quarters, expand=True) for picture in (self.colours, self.grey))
        return replace(self, colours=colours, grey=grey)

    def sketches(self) -> Sketches:
        return draw_sketch(self.grey)[np.newaxis]

    def plane(self, side: int) -> Plane:
        return np.asarray(self.grey.resize((side, side), Image.Resampling.BILINEAR), np.float32)


def compare(first: Content, second: Content, tolerance: Tolerance) -> Verdict:
    verdict = _compare_unturned(first, second, tolerance)
    if verdict is Verdict.DIFFERENT and tolerance.edits and not (first.icon and second.icon):
        (quarters,), _ = turn_to_fit(first.sketches(), second.sketches())
        if quarters:
            return _compare_unturned(first, second.turned(int(quarters)), tolerance)
    return verdict


def _compare_unturned(first: Content, second: Content, tolerance: Tolerance) -> Verdict:
    drawn = first.drawn and second.drawn
    pose, correlation = line_up(first, second)
    edited = pose[0] < 0 or first.monochrome != second.monochrome
    if not correlation >= LEAST_CORRELATION or (edited and not tolerance.edits):
        return Verdict.DIFFERENT
    if not (shared := _shared_parts(first, second, pose, WHOLE if drawn else tolerance.least_crop)):
        return Verdict.DIFFERENT
    if first.monochrome or second.monochrome:
        shared = [part.convert("L").convert("RGB") for part in shared]
    verdict = _compare_pixels([np.asarray(part, np.float32) for part in shared], drawn, tolerance)
    alike = not drawn and correlation >= tolerance.enough_correlation
    return Verdict.SAME if alike and verdict is Verdict.DIFFERENT else verdict


def _compare_pixels(parts: list[Plane], drawn: bool, tolerance: Tolerance) -> Verdict:
    darker = int(parts[1].mean() < parts[0].mean())
    if (gain := _gain(parts[darker], parts[1 - darker])) > tolerance.most_gain:
        return Verdict.DIFFERENT
    parts[darker] = np.minimum(parts[darker] * gain, 255)
    one, other = (ndimage.uniform_filter(part, (3, 3, 1)) for part in parts)
    grey, other_grey = one @ LUMA, other @ LUMA
    tint = ndimage.uniform_filter(one - other - (grey - other_grey)[..., None], (15, 15, 1))[::4, ::4]
    if np.abs(tint).max(axis=2).mean() > MOST_TINT:
        return Verdict.DIFFERENT
    contrasts = np.array([ndimage.morphological_gradient(plane, size=5) for plane in (grey, other_grey)])
    noise = (DRAWN_NOISE if drawn else NOISE) + EDGE_NOISE * contrasts.min(axis=0)
    changed = (np.abs(grey - other_grey) > noise)[2:-2, 2:-2]
    if not changed.any() or (not drawn and changed.mean() <= SPECKS):
        return Verdict.SAME
    if drawn or not tolerance.edits or not _is_mark(changed):
        return Verdict.DIFFERENT
    first_edges, second_edges = contrasts[:, 2:-2, 2:-2][:, changed].mean(axis=1)
    return Verdict.FIRST_MARKED if first_edges > second_edges else Verdict.SECOND_MARKED


def _is_mark(changed: NDArray[np.bool_]) -> bool:
    """Whether the changes, a few specks aside, lie in a small box near an edge."""
    low, high = np.quantile(np.argwhere(changed) / changed.shape, [0.01, 0.99], axis=0)
    return bool(np.prod(high - low) <= MARK_AREA and min(*high, *(1 - low)) <= MARK_MARGIN)


def line_up(fixed: Content, moving: Content) -> tuple[Pose, float]:
    (pose,), (correlation,) = align_sketches(fixed.sketches(), moving.sketches())
    for side in ALIGNING_SIDES:
        if correlation >= LEAST_CORRELATION:
            correlation = align(fixed.plane(side), moving.plane(side), pose, 6)
    return pose, correlation


def _shared_parts(fixed: Content, moving: Content, pose: Pose, least: float) -> list[Image.Image] | None:
    """What both pictures show, at the coarser one's size; None if that is too little, or out of shape."""
    scales, shifts = pose[::2], pose[1::2]
    ends = np.array([[-0.5], [0.5]])
    in_fixed = np.sort((ends - shifts) / scales, axis=0).clip(-0.5, 0.5)
    in_moving = np.sort(in_fixed * scales + shifts, axis=0).clip(-0.5, 0.5)
    spans = np.ptp([in_fixed, in_moving], axis=1)
    sizes = spans * [fixed.grey.size, moving.grey.size]
    shares, aspects = spans.prod(axis=1), sizes[:, 0] / sizes[:, 1]
    if shares.min() < least or shares.max() < WHOLE or aspects.max() > MOST_STRETCH * aspects.min():
        return None
    size = np.ceil(sizes.min(axis=0)).astype(int).tolist()
    parts = [
        picture.resize(size, Image.Resampling.BICUBIC, tuple(((corners + 0.5) * picture.size).ravel()))
        for picture, corners in ((fixed.colours, in_fixed), (moving.colours, in_moving))
    ]
    return parts if scales[0] > 0 else [parts[0], parts[1].transpose(Image.Transpose.FLIP_LEFT_RIGHT)]


def _gain(darker: Plane, lighter: Plane) -> float:
    """By how much the lighter picture was brightened, going by where it has not turned white."""
    source, target = darker[::3, ::3].ravel(), lighter[::3, ::3].ravel()
    usable = target < 245
    return float(np.median((target[usable] + 1) / (source[usable] + 1))) if usable.any() else 1.0
