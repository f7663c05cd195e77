"""The directives with which an owner keeps a page or a picture from crawlers."""

import re
from collections.abc import Set

OPT_OUTS = frozenset({"noai", "noimageai", "noml", "noindex", "noimageindex", "none"})
_COLON = re.compile(r"\s*:\s*")


def split_directives(text: str) -> list[str]:
    """A value stays with its name, so `max-image-preview: none` is not `none`."""
    return _COLON.sub(":", text.lower()).replace(",", " ").replace(";", " ").split()


def opt_outs(directives: Set[str]) -> str:
    """Those among the directives, as a reason lists them; empty if there are none."""
    return ", ".join(sorted(directives & OPT_OUTS))
