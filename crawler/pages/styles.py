"""Backgrounds in style sheets, and the elements of a page that they are drawn on."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from picsense.crawler.pages.addresses import Resolver
from picsense.crawler.pages.markup import Element, Markup

MAX_SHEETS = 50  # of one page, with those that they import
MAX_ELEMENTS = 3  # a background on more is a bullet or a frame
COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
IMPORT = re.compile(r"""@import\s*+(?:url\(\s*+)?["']?([^"')\s;]++)[^;]*+;?""", re.IGNORECASE)
RULE = re.compile(r"(?<![^{}])([^{}]*+)\{([^{}]*+)\}")
BACKGROUND = re.compile(
    r"(?:background|content|--)[\w-]{0,40}\s*+:((?:[^;(]++|\([^)]*+\)?)*+)", re.IGNORECASE
)
URL = re.compile(r"""url\(\s*+(?:"([^"]*+)|'([^']*+)|([^)\s]*+))""", re.IGNORECASE)
TILED = re.compile(r"(?<![\w/.-])repeat(?:-[xy])?(?![\w.:-])", re.IGNORECASE)
PSEUDO = re.compile(r"::?[\w-]++(?:\([^()]*+\))?")
CONDITIONAL = re.compile(r"\[|:(?:hover|focus|active|visited|checked|target)", re.IGNORECASE)
NAME = re.compile(r"[.#]?[\w-]+")
COMBINATOR = re.compile(r"[\s>+~]+")


class Background(NamedTuple):
    url: str
    subject: frozenset[str]
    """The tag, `.classes` and `#id` of the elements that it is drawn on."""
    context: frozenset[str]
    """Those of the elements around them."""
    tiled: bool


@dataclass
class Sheet:
    backgrounds: list[Background] = field(default_factory=list)
    imports: list[str] = field(default_factory=list)


Sheets = Callable[[str], Sheet | None]
"""Gives the style sheet at an address, if it is at hand."""


def urls_in(css: str) -> list[str]:
    return ["".join(groups) for groups in URL.findall(css)]


def backgrounds_in(declarations: str) -> list[str]:
    return [url for value in BACKGROUND.findall(declarations) for url in urls_in(value)]


def parse_sheet(css: str, resolve: Resolver) -> Sheet:
    """Leaves out `data:` backgrounds, which are icons and textures, and those that only an action shows."""
    css = COMMENT.sub("", css)
    sheet = Sheet(imports=list(filter(None, map(resolve, IMPORT.findall(css)))))
    for selectors, declarations in RULE.findall(css):
        references = (one for one in backgrounds_in(declarations) if not one.startswith("data:"))
        for url in filter(None, map(resolve, references)):
            for selector in selectors.rpartition(";")[2].split(","):
                if not CONDITIONAL.search(selector):
                    *context, subject = COMBINATOR.split(PSEUDO.sub("", selector).strip())
                    names = frozenset(NAME.findall(subject)), frozenset(NAME.findall(" ".join(context)))
                    sheet.backgrounds.append(Background(url, *names, bool(TILED.search(declarations))))
    return sheet


def drawn_backgrounds(
    markup: Markup, resolve: Resolver, sheets: Sheets
) -> Iterator[tuple[Element, str, bool]]:
    """Each background's first element, its address, and whether it is repeated.

    A linked sheet serves many pages, so a rule of its that fits no element here is another page's. One of the
    page's own may wait for a script, and is given the root.
    """
    own = parse_sheet("".join(map(markup.text, markup.by_tag["style"])), resolve)
    links = [link.get("href") for link in markup.by_tag["link"] if _links_sheet(link)]
    linked = list(_linked_backgrounds([*filter(None, map(resolve, links)), *own.imports], sheets))
    if not (own.backgrounds or linked):
        return
    named = _by_name(markup)
    for place, (url, subject, context, tiled) in enumerate([*own.backgrounds, *linked]):
        is_here = subject and all(name in named for name in (*subject, *context))
        if is_here and (elements := set.intersection(*(named[name] for name in subject))):
            is_repeated = tiled or (not context and len(elements) > MAX_ELEMENTS)
            yield markup.elements[min(elements)], url, is_repeated
        elif place < len(own.backgrounds):
            yield markup.root, url, tiled


def _links_sheet(link: Element) -> bool:
    return link.get("rel").lower().split() == ["stylesheet"] and link.get("media").lower() != "print"


def _linked_backgrounds(urls: list[str], sheets: Sheets) -> Iterator[Background]:
    seen: set[str] = set()
    for url in urls:
        if url not in seen and len(seen) < MAX_SHEETS:
            seen.add(url)
            if sheet := sheets(url):
                urls += sheet.imports
                yield from sheet.backgrounds


def _by_name(markup: Markup) -> dict[str, set[int]]:
    named: defaultdict[str, set[int]] = defaultdict(set)
    for element in markup.elements:
        named[element.tag].add(element.index)
        if element.attributes:
            named[f"#{element.get('id')}"].add(element.index)
            for name in element.get("class").split():
                named[f".{name}"].add(element.index)
    return named
