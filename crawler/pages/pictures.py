"""The pictures that a page's elements show, each with every address at which it may be had."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from picsense.crawler.pages.addresses import names_picture
from picsense.crawler.pages.markup import Element, Markup
from picsense.crawler.pages.srcset import best_first, parse_srcset
from picsense.crawler.pages.styles import backgrounds_in, urls_in

IMAGE_TAGS = frozenset({"img", "amp-img"})
LAZY_SRCSETS = ("data-srcset", "data-lazy-srcset", "data-original-set")
LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-echo", "data-hi-res-src")
LAZY_BACKGROUNDS = ("data-bg", "data-background", "data-background-image")
SHOWING_ATTRIBUTES = frozenset({"style", "poster", "itemid", *LAZY_SOURCES, *LAZY_BACKGROUNDS})
STANDARD_ATTRIBUTES = frozenset({"src", "srcset", "alt", "title", "aria-label", "id", "name", "class"})
SOURCE_ATTRIBUTE = re.compile(r".*(?:src|image|img|original|lazy).*|data-url")
ADDRESS = re.compile(r"(?:https?:|\.{0,2}/)\S+")
UNREADABLE_TYPES = frozenset({"image/jp2", "image/vnd.ms-photo"})
NEARBY = 50  # elements inside a described figure among which its image is looked for
MAX_RIVALS = 3
HEAVIER = 1.5  # times the bytes of the file that a page shows, for another to be the real picture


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
    rivals: list[str] = field(default_factory=list)
    """What attributes of the site's own name. Only the files can tell a photo from its placeholder."""


def heaviest(addresses: list[str], size: Callable[[str], int]) -> str:
    """A placeholder, be it flat, blurred or tiny, takes far fewer bytes than its photo. The first wins a tie."""
    return max(addresses, key=lambda url: size(url) * (HEAVIER if url == addresses[0] else 1))


def shown_pictures(markup: Markup) -> list[Picture]:
    """In the order of the page."""
    sources = _picture_sources(markup)
    pictures: list[Picture] = []
    for element in markup.elements:
        if element.tag in IMAGE_TAGS:
            picture = _image(element, sources)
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
    _drop_stand_ins(pictures)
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


def _image(image: Element, sources: dict[Element | None, list[Element]]) -> Picture:
    offers = [image, *sources.pop(_picture_element(image), [])]
    lazy = [*_srcsets(offers, LAZY_SRCSETS), *(image.get(name) for name in LAZY_SOURCES)]
    offered = dict.fromkeys([*lazy, *_srcsets(offers, ("srcset",)), image.get("src")])
    linked = list(filter(_is_linked, offered))
    is_settled = len(linked) > 1 or any(map(_is_linked, lazy))
    references = linked if is_settled else list(dict.fromkeys([*linked, *_own_references(image)]))
    references = references or [one for one in offered if one.startswith("data:")][:1]
    if full_size := full_size_of(image):
        return _picture(image, [full_size, *references[:: 1 if is_settled else -1]])
    picture = _picture(image, references if is_settled else references[:1])
    picture.rivals = [] if is_settled else references[1 : 1 + MAX_RIVALS]
    return picture


def _srcsets(offers: list[Element], names: tuple[str, ...]) -> list[str]:
    srcsets = (offer.attributes[name] for offer in offers for name in names if name in offer.attributes)
    return best_first([candidate for srcset in srcsets for candidate in parse_srcset(srcset)])


def _own_references(image: Element) -> list[str]:
    """Each site's own script has its own attribute: an address, a `srcset`, or JSON with addresses."""
    found = []
    for name in image.attributes:
        if name in STANDARD_ATTRIBUTES or name.startswith("on"):
            continue
        value = image.get(name)
        if name.endswith("srcset"):
            found += _srcsets([image], (name,))[:1]
        elif value.startswith(("{", "[")):
            found += [one for one in value.replace("\\/", "/").split('"') if names_picture(one)][-1:]
        elif names_picture(value) or (SOURCE_ATTRIBUTE.fullmatch(name) and ADDRESS.fullmatch(value)):
            found.append(value)
    return list(filter(_is_linked, found))


def _is_linked(reference: str) -> bool:
    return bool(reference) and not reference.startswith(("data:", "about:", "blob:", "#", "{"))


def full_size_of(image: Element) -> str | None:
    target = image.link.get("href") if image.link else ""
    return target if names_picture(target) else None


def _drop_stand_ins(pictures: list[Picture]) -> None:
    """A file that is offered in the place of several different pictures is none of them."""
    offers = {(*picture.references, *picture.rivals) for picture in pictures}
    uses = Counter(reference for offer in offers if len(offer) > 1 for reference in set(offer))
    for picture in pictures:
        shown = picture.element.get("src")
        own, rivals = (
            [one for one in references if uses[one] < (2 if one == shown else 3)]
            for references in (picture.references, picture.rivals)
        )
        picture.references, picture.rivals = own or rivals[:1] or picture.references, rivals[not own :]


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
    references = [one for picture in pair for one in picture.references if one != scripted.element.get("src")]
    references = sorted(references or pair[0].references, key=_is_linked, reverse=True)
    return Picture(pair[0].element, references, [*scripted.labels, *plain.labels])


def is_lazy(image: Element) -> bool:
    return any(name in image.attributes for name in (*LAZY_SOURCES, *LAZY_SRCSETS))


def is_speck(image: Element) -> bool:
    """Whether an image is declared to be a spacer's or a tracking pixel's size."""
    sides = {image.get("width"), image.get("height")} - {""}
    return bool(sides) and sides <= {"0", "1"} and not (is_lazy(image) or _own_references(image))


def _other_references(element: Element, holds_image: bool) -> list[str]:
    lazy = [one for name in LAZY_SOURCES if names_picture(one := element.get(name))]
    backgrounds = [one for name in LAZY_BACKGROUNDS if (one := element.get(name))]
    lazy += [one for value in backgrounds for one in urls_in(value) or filter(names_picture, [value])]
    is_described = element.get("itemtype").endswith("ImageObject") and names_picture(element.get("itemid"))
    found = [
        element.get("itemid") if is_described and not holds_image else "",
        element.get("poster"),
        *(lazy[:1] or backgrounds_in(element.get("style"))),
    ]
    return [reference for reference in found if reference]
