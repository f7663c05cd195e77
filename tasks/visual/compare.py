"""The second check: do two pictures show the same thing, pixel by pixel?

A copy may be rescaled, recompressed, mirrored, bordered, grey, brighter or darker. A copy of a photo may also be
cropped, or carry a small mark near an edge. In a map, chart or screenshot, every detail counts.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from picsense.tasks.visual.align import Plane, Pose, align, align_sketches
from picsense.tasks.visual.palette import is_monochrome
from picsense.tasks.visual.sketch import content_box, draw_sketch

ALIGNING_SIDES = (32, 96)
LEAST_CORRELATION = 0.85
PLAIN_SHARE = 0.4  # a picture is drawn if three grey levels cover this much of it
LEAST_CROP = 0.5  # of the area
WHOLE = 0.9  # of the area: less is a crop
MOST_STRETCH = 1.08
MOST_GAIN = 1.45
NOISE = 14  # grey levels that compression may add
EDGE_NOISE = 0.3  # and this much of the local contrast
DRAWN_NOISE = 10
SPECKS = 0.0005  # the share of a photo's pixels that may differ anywhere
MOST_TINT = 5  # levels of colour, on average
ICON_SIDE = 64  # a smaller picture counts as drawn
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
MARK_AREA = 0.1  # the largest box around a watermark
MARK_MARGIN = 0.3  # a mark lies within this much of an edge


@dataclass(frozen=True)
class Content:
    """A picture without its border."""

    colours: Image.Image
    grey: Image.Image
    monochrome: bool
    drawn: bool

    @classmethod
    def of(cls, picture: Image.Image) -> Self:
        grey = picture.convert("L")
        box = content_box(np.asarray(grey))
        colours, grey = picture.crop(box), grey.crop(box)
        drawn = sum(sorted(grey.histogram())[-3:]) >= PLAIN_SHARE * grey.width * grey.height
        drawn |= max(picture.size) < ICON_SIDE
        return cls(colours, grey, is_monochrome(np.asarray(colours)), drawn)

    def plane(self, side: int) -> Plane:
        return np.asarray(self.grey.resize((side, side), Image.Resampling.BILINEAR), np.float32)


def same_picture(first: Content, second: Content) -> bool:
    drawn = first.drawn and second.drawn
    pose = _pose(first, second)
    if pose is None or (shared := _shared_parts(first, second, pose, WHOLE if drawn else LEAST_CROP)) is None:
        return False
    if first.monochrome or second.monochrome:
        shared = [part.convert("L").convert("RGB") for part in shared]
    darker, lighter = sorted((np.asarray(part, np.float32) for part in shared), key=np.mean)
    if (gain := _gain(darker, lighter)) > MOST_GAIN:
        return False
    one, other = (
        ndimage.uniform_filter(part, (3, 3, 1)) for part in (np.minimum(darker * gain, 255), lighter)
    )
    grey, other_grey = one @ LUMA, other @ LUMA
    tint = ndimage.uniform_filter(one - other - (grey - other_grey)[..., None], (15, 15, 1))[::4, ::4]
    if np.abs(tint).max(axis=2).mean() > MOST_TINT:
        return False
    contrast = np.minimum(*(ndimage.morphological_gradient(plane, size=5) for plane in (grey, other_grey)))
    noise = DRAWN_NOISE if drawn else NOISE
    changed = (np.abs(grey - other_grey) > noise + EDGE_NOISE * contrast)[2:-2, 2:-2]
    return not changed.any() if drawn else changed.mean() <= SPECKS or _is_mark(changed)


def _is_mark(changed: NDArray[np.bool_]) -> bool:
    """Whether the changes, a few specks aside, lie in a small box near an edge."""
    low, high = np.quantile(np.argwhere(changed) / changed.shape, [0.01, 0.99], axis=0)
    return bool(np.prod(high - low) <= MARK_AREA and min(*high, *(1 - low)) <= MARK_MARGIN)


def _pose(fixed: Content, moving: Content) -> Pose | None:
    sketches = np.stack((draw_sketch(fixed.grey), draw_sketch(moving.grey)))
    (pose,), (correlation,) = align_sketches(sketches, np.array([[0, 1]]))
    for side in ALIGNING_SIDES:
        if correlation < LEAST_CORRELATION:
            return None
        correlation = align(fixed.plane(side), moving.plane(side), pose, 6)
    return pose if correlation >= LEAST_CORRELATION else None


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
