"""Any of Pillow's pixel layouts, turned into the opaque sRGB that a browser shows on a white page."""

import io
from functools import lru_cache
from typing import Any

import numpy as np
from PIL import Image, ImageCms, ImageFile

DISPLAY_GAMMA = 2.2
NEARLY_WHITE = 232
GREY = "#707070"  # on which any black in a white drawing shows too
MOST_DRAWN = 0.9  # above this share, it is a white sheet with rounded corners or a shadow
SRGB = ImageCms.createProfile("sRGB")
PROBE = np.mgrid[0:256:51, 0:256:51, 0:256:51].reshape(3, 1, -1).transpose(1, 2, 0).astype(np.uint8)
# Pillow rescales these PNG samples to 8 bits, but not the value that marks them as transparent.
KEY_SCALES = {"L;2": 85, "L;4": 17, "RGB;16B": 1 / 256}


def eight_bit(picture: ImageFile.ImageFile) -> Image.Image:
    """Load a picture as L, LA, RGB, RGBA or CMYK, the modes that resample well."""
    if picture.format == "PNG" and "transparency" in picture.info:
        _rescale_transparent_key(picture)
    if picture.mode.startswith(("I", "F")):
        return _from_deep_grey(picture)
    picture.load()
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    if picture.has_transparency_data:
        mode += "A"
    return picture if picture.mode in (mode, "CMYK") else picture.convert(mode)


def to_srgb(picture: Image.Image, info: dict[Any, Any]) -> Image.Image:
    """Apply the colour profile or gamma named in `info`, and fill in any transparency."""
    alpha = picture.getchannel("A") if picture.mode.endswith("A") else None
    if alpha:
        picture = picture.convert(picture.mode[:-1])
    if isinstance(profile := info.get("icc_profile"), bytes):
        if transform := _transform(profile, picture.mode):
            picture = transform.apply(picture)
    elif info.get("gamma") and "srgb" not in info:
        exponent = 1 / (info["gamma"] * DISPLAY_GAMMA)
        picture = picture.point(lambda level: round(255 * (level / 255) ** exponent))
    if picture.mode != "RGB":
        picture = picture.convert("RGB")
    if alpha and alpha.getextrema()[0] != 255:
        return Image.composite(picture, Image.new("RGB", picture.size, _backdrop(picture, alpha)), alpha)
    return picture


def _backdrop(picture: Image.Image, alpha: Image.Image) -> str:
    """White, unless that would hide both the drawing's outline and most of what lies within it."""
    opacity = np.asarray(alpha)
    drawn = opacity > opacity.max() // 2
    if not 0 < drawn.mean() < MOST_DRAWN:
        return "white"
    white = np.asarray(picture.convert("L")) >= NEARLY_WHITE
    around = np.pad(drawn, 1, constant_values=True)
    outline = drawn & ~(around[:-2, 1:-1] & around[2:, 1:-1] & around[1:-1, :-2] & around[1:-1, 2:])
    return GREY if white[drawn].mean() > 0.5 and white[outline].mean() > 0.5 else "white"


def _rescale_transparent_key(picture: ImageFile.ImageFile) -> None:
    if scale := KEY_SCALES.get(str(picture.tile[0].args)):
        key = (np.array(picture.info["transparency"]) * scale).astype(int)
        picture.info["transparency"] = tuple(key.tolist()) if key.ndim else int(key)


def _from_deep_grey(picture: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, where a browser scales."""
    samples = np.asarray(picture)
    levels = np.nan_to_num(samples).clip(0, 1) * 255 if picture.mode == "F" else samples.clip(0, 65535) >> 8
    grey = Image.fromarray(levels.astype(np.uint8))
    if "transparency" in picture.info:
        grey.putalpha(Image.fromarray(samples != picture.info["transparency"]))
    return grey


@lru_cache(maxsize=32)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that changes nothing, or that a browser would ignore as unusable."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        transform = ImageCms.buildTransform(source, SRGB, mode, "RGB", flags=ImageCms.Flags.NOCACHE)
    except OSError, ImageCms.PyCMSError:
        return None
    if mode == "RGB" and np.allclose(np.asarray(transform.apply(Image.fromarray(PROBE))), PROBE, atol=2):
        return None
    return transform
