"""SVG, drawn as a browser draws an `<img>`: with nothing loaded from outside the file."""

import gzip
import io
import re
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

from lxml import etree
from PIL import Image

NAMESPACE = "http://www.w3.org/2000/svg"
MAX_SVG_BYTES = 10_000_000
MAX_SECONDS = 10
DEFAULT_SIZE = (300.0, 150.0)  # of a replaced element, in CSS
PIXELS_PER_UNIT = {
    "": 1,
    "px": 1,
    "pt": 96 / 72,
    "pc": 16,
    "in": 96,
    "cm": 96 / 2.54,
    "mm": 96 / 25.4,
    "em": 16,
}
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
LARGEST_SIDE = 1_000_000

# A small file can ask for hours of drawing, and only a process can be stopped halfway.
RENDERER = """
import sys, resvg_py
svg = sys.stdin.buffer.read().decode()
families = dict.fromkeys(["sans_serif_family", "cursive_family", "fantasy_family"], "DejaVu Sans")
families |= dict.fromkeys(["font_family", "serif_family"], "DejaVu Serif") | {"monospace_family": "DejaVu Sans Mono"}
fonts = {"font_dirs": sys.argv[1:], **families} if "text" in svg else {"skip_system_fonts": True}
png = resvg_py.svg_to_bytes(svg, dpi=96, **fonts)
sys.stdout.buffer.write(png)
"""


def parse_svg(content: bytes) -> etree._Element | None:
    """The root element, or None if this is not SVG."""
    if content.startswith(b"\x1f\x8b"):
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_SVG_BYTES + 1)
    if len(content) > MAX_SVG_BYTES:
        return None
    try:
        root = etree.fromstring(content.lstrip(), etree.XMLParser(resolve_entities="internal"))
    except etree.XMLSyntaxError:
        return None
    return root if root.tag == f"{{{NAMESPACE}}}svg" else None


def svg_size(root: etree._Element) -> tuple[int, int]:
    width, height = _natural_size(root)
    if not (0 < width <= LARGEST_SIDE and 0 < height <= LARGEST_SIDE):
        raise ValueError("the drawing's size is out of range")
    return max(1, round(width)), max(1, round(height))


def draw_svg(root: etree._Element, size: tuple[int, int]) -> Image.Image:
    _drop_outside_references(root)
    if not _view_box(root):
        root.set("viewBox", "0 0 {} {}".format(*_natural_size(root)))
    root.set("width", str(size[0]))
    root.set("height", str(size[1]))
    command = [sys.executable, "-P", "-c", RENDERER, str(_fallback_fonts())]
    svg = etree.tostring(root, encoding="utf-8")
    try:
        png = subprocess.run(command, input=svg, capture_output=True, timeout=MAX_SECONDS, check=True).stdout
    except subprocess.TimeoutExpired:
        raise ValueError(f"drawing it takes over {MAX_SECONDS} seconds") from None
    except subprocess.CalledProcessError:
        raise ValueError("the SVG cannot be drawn") from None
    return Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGBA")


def _fallback_fonts() -> Path:
    """resvg leaves out text whose font a machine lacks. Matplotlib brings DejaVu to every machine."""
    return Path(str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")))


def _drop_outside_references(root: etree._Element) -> None:
    """resvg reads an image's `href` as a path unless it is a well-formed data: URL."""
    for element in root.iter(etree.Element):
        for name, target in element.items():
            if etree.QName(name).localname == "href" and not _is_inside(element, target):
                del element.attrib[name]


def _is_inside(element: etree._Element, target: str) -> bool:
    return target.startswith("data:") or (
        target.startswith("#") and etree.QName(element).localname != "image"
    )


def _natural_size(root: etree._Element) -> tuple[float, float]:
    width, height = _length(root.get("width", "")), _length(root.get("height", ""))
    box = _view_box(root)
    if box is None or (width and height):
        return width or DEFAULT_SIZE[0], height or DEFAULT_SIZE[1]
    scale = width / box[0] or height / box[1] or 1
    return box[0] * scale, box[1] * scale


def _view_box(root: etree._Element) -> tuple[float, float] | None:
    sides = [float(number) for number in re.findall(NUMBER, root.get("viewBox", ""))[2:]]
    return (sides[0], sides[1]) if len(sides) == 2 and min(sides) > 0 else None


def _length(text: str) -> float:
    """In pixels; 0 for a length that is absent or relative to the page."""
    match = re.fullmatch(rf"({NUMBER})([a-z]*)", text.strip())
    return float(match[1]) * PIXELS_PER_UNIT.get(match[2], 0) if match else 0
