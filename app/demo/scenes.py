"""Draws the demo's pictures from SVG templates, each with its own pose, layout and palette."""

import io
import random

import jinja2
import resvg_py
from PIL import Image

HEIGHT = 300  # of every scene, in SVG units
HUE_DRIFT = 16  # degrees by which a whole backdrop may differ from its template's

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
)


def draw_scene(scene: str, size: tuple[int, int], dice: random.Random) -> Image.Image:
    """Draw `scene`, which names a template and one of its macros, as in "cat.portrait"."""
    subject, look = scene.split(".")
    width = round(HEIGHT * size[0] / size[1])
    drift = dice.uniform(-HUE_DRIFT, HUE_DRIFT)
    macros = TEMPLATES.get_template(f"{subject}.svg.jinja").make_module(
        {
            "W": width,
            "r": lambda low, high: round(dice.uniform(low, high), 2),
            "pick": lambda *choices: dice.choice(choices),
            "hsl": _hsl,
            "tone": lambda hue, saturation, lightness: _hsl(hue + drift, saturation, lightness),
        }
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}" height="{size[1]}" '
        f'viewBox="0 0 {width} {HEIGHT}" preserveAspectRatio="none">{getattr(macros, look)()}</svg>'
    )
    return Image.open(io.BytesIO(resvg_py.svg_to_bytes(svg, skip_system_fonts=True)))


def _hsl(hue: float, saturation: float, lightness: float) -> str:
    return f"hsl({hue % 360:.0f},{saturation:.0f}%,{lightness:.0f}%)"
