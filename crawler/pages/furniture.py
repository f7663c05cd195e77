"""Which of a page's pictures its markup calls logos, icons, buttons or navigation."""

import re

from picsense.crawler.addresses import file_name, suffix_of
from picsense.crawler.pages.layout import Layout
from picsense.crawler.pages.markup import Element
from picsense.crawler.pages.pictures import IMAGE_TAGS, Picture, full_size_of, is_lazy, is_speck
from picsense.crawler.pages.roles import Role
from picsense.crawler.pages.wording import is_control

ICON_SIDE = 48  # pixels, as shown
FURNITURE_CLASS = re.compile(
    r"(?:^|[\s_-])(?:logo|avatar|gravatar|emoji|smiley|sprite|spinner)(?:$|[\s_-])|(?:^|[\s_-])icon(?:$|\s)",
    re.IGNORECASE,
)
FURNITURE_NAME = re.compile(
    r"(?<![a-z])(?:(?:fav|file)?icons?|sprites?|logo|button|btn|bullet|spinner|loader)(?![a-z])",
    re.IGNORECASE,
)
LOGO_NAME = re.compile(r"logo(?![a-z])", re.IGNORECASE)
HOME = re.compile(r"(?:https?://[^/]+)?[./]*(?:index\.\w+)?")
DRAWING_SUFFIXES = ("svg", "ico", "cur")
PHOTO_SUFFIXES = ("jpg", "jpeg", "webp", "avif")
CONTROL_TAGS = frozenset({"a", "button", "i", "input", "label", "li", "select", "span"})
PIXELS = re.compile(r"(\d{1,6})(?:px)?")


class Furniture:
    def __init__(self, layout: Layout) -> None:
        boxes = layout.outermost(Role.NAVIGATION)
        self._in_navigation = {layout.pictures[number] for box in boxes for number in layout.held(box)}

    def holds(self, picture: Picture, is_figure: bool) -> bool:
        """An article may have an icon or a logo as its subject, and then it gives it a caption."""
        element, link = picture.element, picture.element.link
        names = " ".join(one.get(name) for one in (element, link) if one for name in ("class", "id"))
        if picture in self._in_navigation or is_speck(element) or FURNITURE_CLASS.search(names):
            return True
        return _is_site_logo(picture) or (not (is_figure or full_size_of(element)) and _is_icon(picture))


def is_ornament(address: str) -> bool:
    """For a file that only a style or a script asks for. Those draw photos too, but as photos' files."""
    suffix = suffix_of(address)
    is_named = FURNITURE_NAME.search(file_name(address)) and suffix not in PHOTO_SUFFIXES
    return bool(is_named) or suffix in DRAWING_SUFFIXES


def _is_icon(picture: Picture) -> bool:
    element, address = picture.element, picture.references[0][:500]
    suffix = suffix_of(address)
    if element.tag not in IMAGE_TAGS:
        return is_ornament(address) or (element.tag in CONTROL_TAGS and suffix in ("png", "gif"))
    is_button = element.link and suffix not in PHOTO_SUFFIXES and is_control(element.get("alt"))
    is_drawn_icon = suffix in DRAWING_SUFFIXES and FURNITURE_NAME.search(
        address.partition("://")[2] or address
    )
    return bool(is_button or is_drawn_icon) or (_is_shown_small(element) and not picture.rivals)


def _is_shown_small(image: Element) -> bool:
    """A lazy image may declare its placeholder's size, or only its proportions."""
    sides = [PIXELS.fullmatch(side) for name in ("width", "height") if (side := image.get(name))]
    return bool(sides) and not is_lazy(image) and all(side and int(side[1]) <= ICON_SIDE for side in sides)


def _is_site_logo(picture: Picture) -> bool:
    """The site's own logo leads home, or is in a header."""
    element = picture.element
    if not LOGO_NAME.search(f"{file_name(picture.references[-1][:500])} {element.get('alt')}"):
        return False
    leads_home = element.link and HOME.fullmatch(element.link.get("href"))
    return bool(leads_home) or any(one.tag == "header" for one in element.ancestors())
