"""A page as it reads: its paragraphs and pictures in order, and which of them each element holds."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from picsense.crawler.pages.markup import Element, Markup, tidy
from picsense.crawler.pages.pictures import Picture
from picsense.crawler.pages.roles import Role, role_of
from picsense.crawler.pages.wording import CREDIT_LINE, FOOTNOTE_MARK, is_control, without_number

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    """address article aside blockquote body br caption center dd details div dl dt fieldset figcaption figure
    footer form header hr legend li main nav ol p pre section summary table td th tr ul""".split()  # noqa: SIM905
).union(HEADINGS)
MAX_FIGURE_LETTERS = 1500  # more text than this is a section, whatever its class says
MOSTLY_LINKS = 0.8
# A longer paragraph is cut, at a sentence's end if it has one, so that no block can be long.
STRETCH = re.compile(r".{1,1000}$|.{200,1000}(?:[.!?] |[。！？])|.{200,1000} |.{1000}")


@dataclass(slots=True)
class Paragraph:
    text: str
    start: int
    """Its first piece of the markup's text."""
    role: Role
    links: list[Element]
    """Its links, if it is little else."""


class Layout:
    def __init__(self, markup: Markup, pictures: list[Picture]) -> None:
        self.markup = markup
        self.pictures = sorted(pictures, key=lambda picture: picture.element.index)
        self._indices = [picture.element.index for picture in self.pictures]
        self._letters = [0, *accumulate(map(len, map(str.strip, markup.pieces)))]
        self._content = sorted(one.index for tag in ("main", "article") for one in markup.by_tag[tag])
        self.roles = {
            one: role for one in markup.elements if (role := role_of(one)) and self._fits(one, role)
        }
        self.paragraphs = list(self._paragraphs())
        self._starts = [paragraph.start for paragraph in self.paragraphs]

    def span(self, element: Element) -> range:
        """The paragraphs in an element. For an image that is an empty range, which starts at its place."""
        return range(bisect_left(self._starts, element.start), bisect_left(self._starts, element.end))

    def held(self, element: Element) -> range:
        """The pictures in an element."""
        return _within(self._indices, element)

    def letters(self, element: Element) -> int:
        return self._letters[element.end] - self._letters[element.start]

    def outermost(self, *roles: Role) -> Iterator[Element]:
        return _outermost(element for element, role in self.roles.items() if role in roles)

    def _fits(self, element: Element, role: Role) -> bool:
        """Class names mislead, and tags are left open: an element that holds the content has no role."""
        if role is Role.NAVIGATION:
            is_own = element.tag == "footer" and any(one.tag == "figure" for one in element.ancestors())
            return not (is_own or element.tag == "body" or _within(self._content, element))
        if role is Role.SILENT:
            return True
        return self.letters(element) <= MAX_FIGURE_LETTERS and (
            role is not Role.FIGURE or bool(self.held(element))
        )

    def _paragraphs(self) -> Iterator[Paragraph]:
        pieces = self.markup.pieces
        roles = bytearray(len(pieces))
        for role in sorted(set(self.roles.values())):
            for element in self.outermost(role):
                roles[element.start : element.end] = bytes([role]) * (element.end - element.start)
        links = list(_outermost(link for link in self.markup.by_tag["a"] if "href" in link.attributes))
        link_starts, linked = [link.start for link in links], [0, *accumulate(map(self.letters, links))]
        for start, end in pairwise(self._breaks()):
            letters = self._letters[end] - self._letters[start]
            if letters and roles[start] < Role.SILENT:
                first, last = bisect_left(link_starts, start), bisect_left(link_starts, end)
                is_link = linked[last] - linked[first] >= MOSTLY_LINKS * letters
                whole, role = tidy(FOOTNOTE_MARK.sub("", "".join(pieces[start:end]))), Role(roles[start])
                if linked[last] > linked[first] and is_control(whole):
                    continue
                for text in STRETCH.findall(without_number(whole) if role else whole):
                    own_role = Role.CREDIT if role and CREDIT_LINE.match(text) else role
                    yield Paragraph(text.strip(), start, own_role, links[first:last] if is_link else [])

    def _breaks(self) -> list[int]:
        """Text is cut at blocks, at pictures, and around whatever holds a picture."""
        edges = {self.markup.root, *self.roles}
        for picture in self.pictures:
            element: Element | None = picture.element
            while element and (element is picture.element or element not in edges):
                edges.add(element)
                element = element.parent
        for tag in BLOCK_TAGS.intersection(self.markup.by_tag):
            edges.update(self.markup.by_tag[tag])
        return sorted({element.start for element in edges} | {element.end for element in edges})


def _within(indices: list[int], element: Element) -> range:
    return range(bisect_left(indices, element.index), bisect_left(indices, element.after))


def _outermost(elements: Iterable[Element]) -> Iterator[Element]:
    after = 0
    for element in elements:
        if element.index >= after:
            after = element.after
            yield element
