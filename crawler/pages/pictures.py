"""The pictures that a page's elements and styles show, each with every address at which it may be had."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from picsense.crawler.addresses import file_name
from picsense.crawler.pages.addresses import names_picture
from picsense.crawler.pages.markup import Element, Markup
from picsense.crawler.pages.srcset import best_first, parse_srcset

IMAGE_TAGS = frozenset({"img", "amp-img"})
LAZY_SRCSETS = ("data-srcset", "data-lazy-srcset", "data-original-set")
LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-echo", "data-hi-res-src")
LAZY_BACKGROUNDS = ("data-bg", "data-background", "data-background-image")
SHOWING_ATTRIBUTES = frozenset({"style", "poster", "itemid", *LAZY_SOURCES, *LAZY_BACKGROUNDS})
UNREADABLE_TYPES = frozenset({"image/jxl", "image/jp2", "image/vnd.ms-photo"})
NEARBY = 50  # elements inside a described figure among which its image is looked for
PLACEHOLDER = re.compile(
    r"placeholder|lazy-?load|^(?:blank|spacer|pixel|clear|empty|trans(?:parent)?|1x1|load(?:ing|er)|spinner)\.",
    re.IGNORECASE,
)
CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
CSS_RULE = re.compile(r"(?<![^{}])([^{}]*+)\{([^{}]*+)\}")
CSS_BACKGROUND = re.compile(
    r"(?:background|content|--)[\w-]{0,40}\s*+:((?:[^;(]++|\([^)]*+\)?)*+)", re.IGNORECASE
)
CSS_URL = re.compile(r"""url\(\s*+(?:"([^"]*+)|'([^']*+)|([^)\s]*+))""", re.IGNORECASE)
CSS_NAME = re.compile(r"[.#][\w-]+")


@dataclass(slots=True, eq=False)
class Picture:
    element: Element
    references: list[str]
    """Best first."""
    labels: list[str] = field(default_factory=list)
    """What its attributes or the page's metadata say of it."""
    license: str | None = None
    author: str | None = None
    decoration: bool = False


def shown_pictures(markup: Markup) -> list[Picture]:
    """In the order of the page."""
    sources = _picture_sources(markup)
    pictures: list[Picture] = []
    for element in markup.elements:
        if element.tag in IMAGE_TAGS:
            picture = _picture(element, _image_references(element, sources))
            if pictures and _replaces(markup, element, pictures[-1].element):
                picture = _merged(pictures.pop(), picture)
            pictures.append(picture)
        elif not SHOWING_ATTRIBUTES.isdisjoint(element.attributes):
            holds_image = any(
                one.tag in IMAGE_TAGS
                for one in markup.elements[element.index : min(element.after, element.index + NEARBY)]
            )
            pictures += [
                _picture(element, [reference]) for reference in _other_references(element, holds_image)
            ]
    return [picture for picture in pictures if picture.references]


def _picture(element: Element, references: list[str]) -> Picture:
    return Picture(element, references, [element.get(name) for name in ("alt", "title", "aria-label")])


def _picture_sources(markup: Markup) -> dict[Element | None, list[Element]]:
    sources: dict[Element | None, list[Element]] = defaultdict(list)
    for source in markup.by_tag["source"]:
        if source.get("type") not in UNREADABLE_TYPES and (holder := _picture_element(source)):
            sources[holder].append(source)
    return dict(sources)


def _picture_element(element: Element) -> Element | None:
    """The `picture` around an element. The parser nests what follows a `source` inside it."""
    holder = next((one for one in element.ancestors() if one.tag != "source"), None)
    return holder if holder and holder.tag == "picture" else None


def _image_references(image: Element, sources: dict[Element | None, list[Element]]) -> list[str]:
    offers = [image, *sources.pop(_picture_element(image), [])]
    lazy = [*_srcsets(offers, LAZY_SRCSETS), *(image.get(name) for name in LAZY_SOURCES)]
    eager = [*_srcsets(offers, ("srcset",)), image.get("src")]
    real = [one for one in (*lazy, *eager) if one and not _is_placeholder(one)]
    if not real:  # each site's own script has its own attribute
        real = [
            one for name, one in image.attributes.items() if name.startswith("data-") and names_picture(one)
        ]
    real = real or [one for one in (*lazy, *eager) if one.startswith("data:")]
    return [*_full_size(image), *real]


def _srcsets(offers: list[Element], names: tuple[str, ...]) -> list[str]:
    srcsets = (offer.attributes[name] for offer in offers for name in names if name in offer.attributes)
    return best_first([candidate for srcset in srcsets for candidate in parse_srcset(srcset)])


def _is_placeholder(reference: str) -> bool:
    return reference.startswith(("data:", "about:", "#")) or bool(PLACEHOLDER.search(file_name(reference)))


def _full_size(image: Element) -> list[str]:
    target = image.link.get("href") if image.link else ""
    return [target] if names_picture(target) else []


def _replaces(markup: Markup, image: Element, previous: Element) -> bool:
    """Whether an image is what browsers without scripts show in place of the previous one."""
    holder = (_picture_element(image) or image).parent
    return bool(
        holder
        and holder.tag == "noscript"
        and previous.tag in IMAGE_TAGS
        and not is_speck(image)
        and holder.parent
        and holder.parent.holds(previous)
        and not (previous.parent and previous.parent.tag == "noscript")
        and not "".join(markup.pieces[previous.end : holder.start]).strip()
    )


def _merged(scripted: Picture, plain: Picture) -> Picture:
    pair = (scripted, plain) if is_lazy(scripted.element) and scripted.references else (plain, scripted)
    references = sorted((one for picture in pair for one in picture.references), key=_is_placeholder)
    return Picture(pair[0].element, references, [*scripted.labels, *plain.labels])


def is_lazy(image: Element) -> bool:
    return any(name in image.attributes for name in (*LAZY_SOURCES, *LAZY_SRCSETS))


def is_speck(image: Element) -> bool:
    """Whether an image is declared to be a spacer's or a tracking pixel's size."""
    sides = {image.get("width"), image.get("height")} - {""}
    return bool(sides) and sides <= {"0", "1"} and not is_lazy(image)


def _other_references(element: Element, holds_image: bool) -> list[str]:
    lazy = [one for name in LAZY_SOURCES if names_picture(one := element.get(name))]
    backgrounds = [one for name in LAZY_BACKGROUNDS if (one := element.get(name))]
    lazy += [one for value in backgrounds for one in _urls(value) or filter(names_picture, [value])]
    is_described = element.get("itemtype").endswith("ImageObject") and names_picture(element.get("itemid"))
    found = [
        element.get("itemid") if is_described and not holds_image else "",
        element.get("poster"),
        *(lazy[:1] or _backgrounds(element.get("style"))),
    ]
    return [reference for reference in found if reference]


def _urls(css: str) -> list[str]:
    return ["".join(groups) for groups in CSS_URL.findall(css)]


def _backgrounds(declarations: str) -> list[str]:
    return [url for value in CSS_BACKGROUND.findall(declarations) for url in _urls(value)]


def styled_pictures(markup: Markup) -> Iterator[Picture]:
    """The backgrounds in `style` elements, each at the first element of its rule's last class or id."""
    sheet = CSS_COMMENT.sub("", "".join(markup.text(style) for style in markup.by_tag["style"]))
    if "url(" not in sheet:
        return
    named = {}
    for element in reversed(markup.elements):
        named[f"#{element.get('id')}"] = element
        named.update({f".{name}": element for name in element.get("class").split()})
    for selector, declarations in CSS_RULE.findall(sheet):
        for reference in _backgrounds(declarations):
            names = CSS_NAME.findall(selector)
            if not reference.startswith("data:"):  # a style sheet's own are icons and textures
                yield Picture(named.get(names[-1], markup.root) if names else markup.root, [reference])
