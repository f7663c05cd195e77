"""What an element is for, going by its tag, its ARIA role and the names that its author gave it."""

import re
from enum import IntEnum
from functools import lru_cache

from picsense.crawler.pages.markup import Element


class Role(IntEnum):
    """Where roles are nested, the greater holds."""

    TEXT = 0
    FIGURE = 1
    CAPTION = 2
    CREDIT = 3
    SILENT = 4
    """Its text is not shown, or is a control's."""
    NAVIGATION = 5


BY_TAG = {
    "figure": Role.FIGURE,
    "figcaption": Role.CAPTION,
    "nav": Role.NAVIGATION,
    "footer": Role.NAVIGATION,
    **dict.fromkeys(
        ("script", "style", "title", "template", "noscript", "svg", "iframe", "video", "audio", "canvas"),
        Role.SILENT,
    ),
    **dict.fromkeys(("button", "select", "textarea", "rt", "annotation"), Role.SILENT),
}
BY_ARIA = {
    "figure": Role.FIGURE,
    **dict.fromkeys(("navigation", "banner", "contentinfo", "menu", "menubar", "search"), Role.NAVIGATION),
}
# Each must match one whole class name or id, in lower case. The first that matches decides.
BY_NAME = {
    Role.NAVIGATION: re.compile(
        r"(?:(?:site|main|top|bottom|page|global|primary|side)[-_]?)?"
        r"(?:nav(?:bar|box|igation|header|footer|links)?(?:[-_](?:top|bottom))?|footer|breadcrumbs?|pagination)"
        r"|site-?header|toc|catlinks|(?:share|social)[-_](?:buttons|links|icons|tools)|cookie-(?:banner|notice)"
        r"|(?:[a-z]+[-_])?(?:pager|paging|pagination|paginator|navigation|breadcrumbs?|prev-?next)|nav-(?:prev|next|links)\w*"
        r"|(?:site|main|top|primary|mobile|nav)[-_]?menu|(?:share|sharing|social)(?:[-_]?(?:bar|box|media))?"
        r"|ads?|advert(?:isement)?s?|ad[-_](?:banner|container|slot|unit|wrapper)|adsbygoogle|outbrain|taboola"
        r"|mw-indicators?|sistersitebox|ambox"
    ),
    Role.SILENT: re.compile(r"sr-only|visually-?hidden|screen-reader-text|mw-editsection|headerlink|magnify"),
    Role.CREDIT: re.compile(r"(?:.*[-_]|photo|image)?(?:credits?|copyright(?:holder)?|attribution)"),
    Role.CAPTION: re.compile(r"(?!has-|with-|no-|wp-caption$).*(?:caption|cutline|legende?).*|gallerytext"),
    Role.FIGURE: re.compile(r"(?:informal)?figure|wp-caption|thumbinner|gallerybox|mediaobject|imageblock"),
}
PAGER = re.compile(r"(?<!\S)(?:prev|previous|next)(?!\S)", re.IGNORECASE)
NAMING_ATTRIBUTES = frozenset({"class", "id", "role", "itemprop"})
MAX_NAME_LENGTH = 60


def role_of(element: Element) -> Role:
    if role := BY_TAG.get(element.tag):
        return role
    attributes = element.attributes
    if element.tag == "a" and PAGER.search(f"{attributes.get('rel')} {attributes.get('class')}"):
        return Role.SILENT  # not navigation, as a photo itself often leads to the next
    if NAMING_ATTRIBUTES.isdisjoint(attributes):
        return Role.TEXT
    return (
        BY_ARIA.get(attributes.get("role", ""))
        or _named(attributes.get("class") or attributes.get("itemprop", ""))
        or (_named(attributes.get("id", "")) if element.tag == "div" else Role.TEXT)
    )


@lru_cache(maxsize=4096)
def _named(names: str) -> Role:
    words = [name for name in names.lower().split() if len(name) <= MAX_NAME_LENGTH]
    return next((role for role, name in BY_NAME.items() if any(map(name.fullmatch, words))), Role.TEXT)
