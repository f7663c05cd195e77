"""The `srcset` attribute, after the HTML standard's "parse a srcset attribute"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

ENOUGH_WIDTH = 1280  # pixels: anything wider costs more to fetch and shows no more
USUAL_WIDTH = 640  # what a density is multiplied by, to compare it with widths
ADDRESS = re.compile(r"[\s,]*+(\S+)", re.ASCII)
DESCRIPTORS = re.compile(r"(?:[^,(]++|\([^)]*+\)?)*+")
SIZE = re.compile(r"(\d{1,9})w(?:\s+\d+h)?|(\d{0,9}\.?\d{1,9})x|", re.ASCII)


class Candidate(NamedTuple):
    reference: str
    width: float


def parse_srcset(srcset: str) -> Iterator[Candidate]:
    """An address runs to the next space, so it may hold commas. A wrong descriptor drops its candidate."""
    position = 0
    while found := ADDRESS.match(srcset, position):
        reference, position, descriptor = found[1], found.end(), ""
        if not reference.endswith(",") and (descriptors := DESCRIPTORS.match(srcset, position)):
            descriptor, position = descriptors[0].strip(), descriptors.end()
        if size := SIZE.fullmatch(descriptor):
            yield Candidate(reference.rstrip(","), float(size[1] or float(size[2] or 1) * USUAL_WIDTH))


def best_first(candidates: list[Candidate]) -> list[str]:
    """The narrowest that is wide enough, the wider ones, and then the rest from the widest down."""
    ranked = sorted(candidates, key=lambda one: (one.width < ENOUGH_WIDTH, abs(one.width - ENOUGH_WIDTH)))
    return [candidate.reference for candidate in ranked]
