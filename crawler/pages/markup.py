"""A page as two flat lists, its elements and its pieces of text, read in one pass.

An element is a range in each list, so what it holds is found by bisection and never by walking a tree.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from lxml import etree

MAX_DEPTH = 1000  # browsers stop nesting at 512
MAX_ELEMENTS = 300_000
SET_APART = frozenset({"a", "span"})  # side by side, these are kept apart by their style, not by a space


class PageRefused(Exception):  # noqa: N818
    """The page is past a limit. The message is the reason to record."""


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: Mapping[str, str]
    parent: Element | None
    link: Element | None
    """The nearest `a` around it."""
    index: int
    start: int
    """Its text is `pieces[start:end]`."""
    end: int = 0
    after: int = 0
    """The index of the first element that follows it and is not inside it."""

    def get(self, name: str) -> str:
        return self.attributes.get(name, "").strip()

    def holds(self, other: Element) -> bool:
        return self.index <= other.index < self.after

    def ancestors(self) -> Iterator[Element]:
        element = self.parent
        while element:
            yield element
            element = element.parent


class Markup:
    """The target of lxml's parser, which calls `start`, `data`, `end` and `close`."""

    def __init__(self) -> None:
        self.root = Element("", {}, None, None, 0, 0)
        self.elements = [self.root]
        self.by_tag: defaultdict[str, list[Element]] = defaultdict(list)
        self.pieces: list[str] = []
        self.data = self.pieces.append
        self._open = self.root
        self._depth = 0
        self._last_end = -1

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        parent, index = self._open, len(self.elements)
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise PageRefused(f"page too complex: nested over {MAX_DEPTH:,} deep")
        if index > MAX_ELEMENTS:
            raise PageRefused(f"page too complex: over {MAX_ELEMENTS:,} elements")
        if tag in SET_APART and self._last_end == len(self.pieces):
            self.data(" ")
        link = parent if parent.tag == "a" else parent.link
        self._open = element = Element(tag, attributes or {}, parent, link, index, len(self.pieces))
        self.elements.append(element)
        self.by_tag[tag].append(element)

    def end(self, tag: str) -> None:
        element = self._open
        element.end = self._last_end = len(self.pieces)
        element.after = len(self.elements)
        self._open = element.parent or self.root
        self._depth -= 1

    def close(self) -> None:
        self.root.end, self.root.after = len(self.pieces), len(self.elements)

    def text(self, element: Element) -> str:
        return "".join(self.pieces[element.start : element.end])


def read_markup(html: str) -> Markup:
    markup = Markup()
    etree.fromstring(
        html.encode(errors="replace"), etree.HTMLParser(target=markup, encoding="utf-8", huge_tree=True)
    )
    return markup


def tidy(text: str) -> str:
    return " ".join(text.split())
