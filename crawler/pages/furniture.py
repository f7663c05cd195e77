"""Which of a page's pictures its markup calls logos, buttons or navigation."""

import re

from picsense.crawler.addresses import file_name
from picsense.crawler.pages.layout import Layout
from picsense.crawler.pages.pictures import Picture, is_speck
from picsense.crawler.pages.roles import Role

FURNITURE_CLASS = re.compile(
    r"(?:^|[\s_-])(?:logo|avatar|gravatar|emoji|smiley|sprite)(?:$|[\s_-])", re.IGNORECASE
)
LOGO_NAME = re.compile(r"logo(?![a-z])", re.IGNORECASE)
HOME = re.compile(r"(?:https?://[^/]+)?[./]*(?:index\.\w+)?")


class Furniture:
    def __init__(self, layout: Layout) -> None:
        boxes = layout.outermost(Role.NAVIGATION)
        self._in_navigation = {layout.pictures[number] for box in boxes for number in layout.held(box)}

    def holds(self, picture: Picture) -> bool:
        element, link = picture.element, picture.element.link
        names = " ".join(one.get(name) for one in (element, link) if one for name in ("class", "id"))
        return (
            picture in self._in_navigation
            or is_speck(element)
            or bool(FURNITURE_CLASS.search(names))
            or _is_site_logo(picture)
        )


def _is_site_logo(picture: Picture) -> bool:
    """An article may show a logo as its subject. The site's own leads home, or is in a header."""
    element = picture.element
    if not LOGO_NAME.search(f"{file_name(picture.references[-1][:500])} {element.get('alt')}"):
        return False
    leads_home = element.link and HOME.fullmatch(element.link.get("href"))
    return bool(leads_home) or any(one.tag == "header" for one in element.ancestors())
