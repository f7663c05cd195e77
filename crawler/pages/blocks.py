"""Semantic blocks: the headings above a picture, and the text around it from near to far.

Walking up from the picture, each ancestor adds a ring of text. A ring too long for its block runs on into
the next, so a flat page, where one parent holds everything, is cut by distance.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, zip_longest

from picsense.crawler.pages.layout import HEADINGS, Layout
from picsense.crawler.pages.markup import Element
from picsense.crawler.pages.roles import Role

# About 60, 120 and 200 words. Letters, because not every language has spaces.
BLOCK_LETTERS = {"near": 360, "middle": 720, "far": 1200}
MAX_BLOCK_PARAGRAPHS = 20
SECTION_TAGS = frozenset({"section", "article", "aside", "li", "td"})
MAX_TITLE_PARAGRAPHS = 3  # a wrapper of a heading may also hold a subtitle and a byline


@dataclass(slots=True)
class Section:
    level: int
    start: int
    """The heading's paragraph."""
    stop: int
    outer: Section | None = None


class Blocks:
    def __init__(self, layout: Layout, captions: set[int]) -> None:
        self.layout = layout
        self._sections = self._outline(captions)
        self._starts = [section.start for section in self._sections]
        headings = set(self._starts)
        self.body = [
            at
            for at, paragraph in enumerate(layout.paragraphs)
            if at in headings or not (at in captions or paragraph.links or paragraph.role is Role.CREDIT)
        ]
        self._wider: dict[Element, Element | None] = {}

    def around(self, element: Element) -> dict[str, list[int]]:
        place = self.layout.span(element).start
        sections = self._sections_at(place)
        blocks = {"heading": [section.start for section in sections]}
        rings = self._rings(element, place, sections[0] if sections else None)
        ring: Iterator[int] = iter(())
        for name, room in BLOCK_LETTERS.items():
            block = blocks[name] = self._take(ring, room, blocks["heading"])
            while not block and (wider := next(rings, None)):
                ring = wider
                block += self._take(ring, room, blocks["heading"])
        return blocks

    def _take(self, ring: Iterator[int], room: int, headings: list[int]) -> list[int]:
        block = []
        for at in ring:
            if at not in headings:
                block.append(at)
                room -= len(self.layout.paragraphs[at].text)
                if room <= 0 or len(block) == MAX_BLOCK_PARAGRAPHS:
                    break
        return block

    def _rings(self, element: Element, place: int, section: Section | None) -> Iterator[Iterator[int]]:
        """Each ring's paragraphs, nearest first. A heading's section counts as an ancestor."""
        low = high = bisect_left(self.body, place)
        holder: Element | None = element
        while holder:
            whole = self.layout.span(holder)
            part = range(max(whole.start, section.start), min(whole.stop, section.stop)) if section else whole
            for span in (part, whole):
                start, stop = bisect_left(self.body, span.start), bisect_left(self.body, span.stop)
                if start < low or stop > high:
                    pairs = zip_longest(range(low - 1, start - 1, -1), range(high, stop))
                    yield (self.body[at] for pair in pairs for at in pair if at is not None)
                    low, high = min(low, start), max(high, stop)
            holder = self._widen(holder)

    def _widen(self, element: Element) -> Element | None:
        """The nearest ancestor that holds more text."""
        if element not in self._wider:
            letters = self.layout.letters(element)
            wider = (one for one in element.ancestors() if self.layout.letters(one) > letters)
            self._wider[element] = next(wider, None)
        return self._wider[element]

    def _sections_at(self, place: int) -> list[Section]:
        """Innermost first."""
        above = bisect_right(self._starts, place - 1)
        section = self._sections[above - 1] if above else None
        sections = []
        while section:
            if place <= section.stop:
                sections.append(section)
            section = section.outer
        return sections

    def _outline(self, captions: set[int]) -> list[Section]:
        """A heading governs until the next of its level or above, or the end of the box that it heads."""
        found = {
            span.start: Section(level, span.start, self._reach(heading))
            for level, tag in enumerate(HEADINGS)
            for heading in self.layout.markup.by_tag[tag]
            if (span := self.layout.span(heading)) and span.start not in captions
        }
        sections = [found[start] for start in sorted(found)]
        for previous, section in pairwise(sections):
            outer: Section | None = previous
            while outer and (outer.level >= section.level or outer.stop <= section.start):
                outer.stop = min(outer.stop, section.start)
                outer = outer.outer
            section.outer = outer
        return sections

    def _reach(self, heading: Element) -> int:
        layout = self.layout
        if heading.tag != "h1" or len(layout.markup.by_tag["h1"]) > 1:
            for box in heading.ancestors():
                holds_more = layout.held(box) or len(layout.span(box)) > MAX_TITLE_PARAGRAPHS
                if box.tag in SECTION_TAGS or (holds_more and box.tag != "header"):
                    return layout.span(box).stop
        return len(layout.paragraphs)
