"""What a page says of itself: in `meta` and `link` elements, and in schema.org's JSON-LD."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from html import unescape
from typing import Any

from picsense.crawler.licenses import license_name
from picsense.crawler.opt_outs import split_directives
from picsense.crawler.pages.markup import Element, Markup
from picsense.crawler.pages.pictures import Picture

ROBOT_NAMES = ("robots", "picsense")
PICTURE_NAMES = ("og:image", "og:image:url", "twitter:image", "twitter:image:src", "image", "image_src")
TITLE_NAMES = ("og:title", "twitter:title")
DESCRIPTION_NAMES = ("description", "og:description", "twitter:description")
DATE_NAMES = ("article:published_time", "datepublished", "date", "dc.date", "dcterms.date", "pubdate")
PICTURE_KEYS = frozenset({"image", "thumbnail", "thumbnailUrl", "photo", "primaryImageOfPage", "logo"})
FURNITURE_KEYS = frozenset({"logo", "author", "publisher", "creator"})


@dataclass
class Metadata:
    title: str = ""
    description: str = ""
    date: str | None = None
    license: str | None = None
    robots: frozenset[str] = frozenset()
    address: str = ""
    refresh: str = ""
    """Where a `meta` refresh leads."""
    pictures: list[Picture] = field(default_factory=list)


def read_metadata(markup: Markup) -> Metadata:
    stated = list(_statements(markup))
    things = [thing for script in markup.by_tag["script"] for thing in _things(markup, script)]
    values = dict(reversed(stated))
    titles = [
        markup.text(one) for one in markup.by_tag["title"][:1] if one.parent and one.parent.tag != "svg"
    ]
    works = [thing for _, thing in things if isinstance(thing, dict) and not _is_picture(thing)]
    dates = [*map(values.get, DATE_NAMES), *(_text(work.get("datePublished")) for work in works)]
    dates += [time.get("datetime") for time in markup.by_tag["time"][:1]]
    directives = ",".join(value for name, value in stated if name in ROBOT_NAMES)
    return Metadata(
        title=_first(*titles, *map(values.get, TITLE_NAMES)),
        description=_first(*map(values.get, DESCRIPTION_NAMES)),
        date=_first(*map(iso_date, dates)) or None,
        license=license_name(_first(values.get("license"), *(_license(work) for work in works))),
        robots=frozenset(split_directives(directives)),
        address=_first(values.get("canonical"), values.get("og:url")),
        refresh=_first(*map(_refresh_target, markup.by_tag["meta"])),
        pictures=[*_previews(markup.root, stated), *_described(markup.root, things)],
    )


def iso_date(text: str | None) -> str | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text).isoformat() if text else None
    return None


def _refresh_target(meta: Element) -> str:
    return (
        meta.get("content").partition("=")[2].strip("'\" ")
        if meta.get("http-equiv").lower() == "refresh"
        else ""
    )


def _first(*texts: str | None) -> str:
    return next((text.strip() for text in texts if text and text.strip()), "")


def _statements(markup: Markup) -> Iterator[tuple[str, str]]:
    for meta in markup.by_tag["meta"]:
        for name in (meta.get("property") or meta.get("name") or meta.get("itemprop")).lower().split():
            yield name, meta.get("content")
    for link in markup.by_tag["link"]:
        for name in (link.get("rel") or link.get("itemprop")).lower().split():
            yield name, link.get("href")


def _previews(root: Element, stated: list[tuple[str, str]]) -> list[Picture]:
    """Open Graph's pictures and their like. A property such as `og:image:alt` is of the one before it."""
    pictures: list[Picture] = []
    for name, value in stated:
        if name in PICTURE_NAMES or (name == "og:image:secure_url" and not pictures):
            pictures.append(Picture(root, [value]))
        elif name == "og:image:secure_url":
            pictures[-1].references.insert(0, value)
        elif name.endswith(":image:alt") and pictures:
            pictures[-1].labels.append(value)
    return pictures


def _things(markup: Markup, script: Element) -> Iterator[tuple[set[str], Any]]:
    """Each object and picture address in a JSON-LD script, with those of its keys that say what it is."""
    if script.get("type").lower() != "application/ld+json":
        return
    try:
        pending: list[tuple[set[str], Any]] = [(set(), json.loads(markup.text(script), strict=False))]
    except ValueError, RecursionError:
        return
    for keys, value in pending:
        if isinstance(value, list):
            pending += [(keys, item) for item in value]
        elif isinstance(value, dict):
            yield keys, value
            pending += [({key} | _inherited(keys), item) for key, item in value.items()]
        elif isinstance(value, str) and keys & PICTURE_KEYS:
            yield keys, {"@type": "ImageObject", "url": value}


def _inherited(keys: set[str]) -> set[str]:
    """All that lies under an author or a logo is furniture, but not all of it is a picture."""
    return {"publisher"} if keys & FURNITURE_KEYS else set()


def _is_picture(thing: dict[str, Any]) -> bool:
    return _text(thing.get("@type")).endswith("ImageObject")


def _described(root: Element, things: list[tuple[set[str], Any]]) -> Iterator[Picture]:
    for keys, thing in things:
        address = _text(thing.get("contentUrl") or thing.get("url"))
        if address and (_is_picture(thing) or keys & PICTURE_KEYS):
            yield Picture(
                root,
                [address],
                [unescape(_text(thing.get(key))) for key in ("caption", "name", "description")],
                license=license_name(_license(thing)),
                author=_first(*(_text(thing.get(key)) for key in ("creator", "author", "creditText")))
                or None,
                decoration=bool(keys & FURNITURE_KEYS),
            )


def _license(thing: dict[str, Any]) -> str:
    return _text(thing.get("license"))


def _text(value: Any) -> str:
    """A JSON-LD value may be a string, a thing with a name or an address, or a list of either."""
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get("name") or value.get("url") or value.get("@value")
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""
