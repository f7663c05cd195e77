"""JPEG XL for Pillow, through libjxl in imagecodecs, which is loaded on first need."""

import struct
from typing import Any

from PIL import Image, ImageFile

SIGNATURES = (b"\xff\x0a", b"\0\0\0\x0cJXL \r\n\x87\n")
MODES = {1: "L", 2: "LA", 3: "RGB", 4: "RGBA"}


class JpegXlFile(ImageFile.ImageFile):
    format = "JXL"

    def _open(self) -> None:
        from imagecodecs import JPEGXL, jpegxl_info

        assert self.fp
        self._content = self.fp.read()
        about = jpegxl_info(self._content, planar=False)
        height, width = about["shape"][about["frames"] > 1 :][:2]
        colours = 1 if about["colorspace"] == JPEGXL.COLOR_SPACE.GRAY else 3
        self._bands = colours + (about["extrachannels"][:1] == (JPEGXL.CHANNEL.ALPHA,))
        self._size, self._mode = (width, height), MODES[self._bands]
        self.info = {"icc_profile": about["iccprofile"]}
        self.info.update(_metadata(self._content).items())

    def getexif(self) -> Image.Exif:
        """The decoder turns the picture upright itself."""
        (exif := super().getexif()).pop(0x0112, None)
        return exif

    def load(self) -> Any:
        if self._content:
            import numpy as np
            from imagecodecs import jpegxl_decode

            samples = np.atleast_3d(jpegxl_decode(self._content, 0, planar=False))[..., : self._bands]
            if samples.dtype.kind == "f":
                samples = np.nan_to_num(samples).clip(0, 1) * 255
            elif samples.dtype == np.uint16:
                samples = samples >> 8
            self.im = Image.frombytes(
                self.mode, self.size, samples.astype(np.uint8, order="C", copy=False)
            ).im
            self._content = b""
        return Image.Image.load(self)


def _metadata(content: bytes) -> dict[str, bytes]:
    """EXIF and XMP, from the container's boxes."""
    boxes, start = {}, 0
    while content.startswith(SIGNATURES[1]) and start + 12 <= len(content):
        size, kind = struct.unpack_from(">I4s", content, start)
        if size < 8:
            break
        if kind in (b"Exif", b"xml "):
            boxes[kind] = content[start + 8 : start + size]
        start += size
    found = {"exif": boxes.get(b"Exif", b"")[4:], "xmp": boxes.get(b"xml ", b"")}
    return {name: packet for name, packet in found.items() if packet}


def register() -> None:
    Image.register_open(JpegXlFile.format, JpegXlFile, lambda start: start.startswith(SIGNATURES))
