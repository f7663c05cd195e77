"""Sitemaps: XML with its index and image extensions, gzipped or not, and plain lists of addresses."""

from dataclasses import dataclass, field
from io import BytesIO
from typing import NamedTuple

from lxml import etree

from picsense.crawler.addresses import is_web
from picsense.crawler.http.codings import decoded
from picsense.crawler.http.refusal import Refusal
from picsense.crawler.local.files import GZIP_MAGIC


class ListedPicture(NamedTuple):
    url: str
    caption: str = ""
    license: str | None = None


@dataclass
class Sitemap:
    pages: dict[str, list[ListedPicture]] = field(default_factory=dict)
    sitemaps: list[str] = field(default_factory=list)


def parse_sitemap(content: bytes) -> Sitemap:
    content = decoded(content, "gzip" if content.startswith(GZIP_MAGIC) else "")
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    if is_web(content[:8].decode(errors="replace")):
        return Sitemap({line: [] for line in content.decode(errors="replace").split() if is_web(line)})
    sitemap = Sitemap()
    entries = etree.iterparse(
        BytesIO(content), tag=("{*}url", "{*}sitemap"), recover=True, resolve_entities=False
    )
    try:
        for _, entry in entries:
            _add(sitemap, entry)
            entry.clear()
    except etree.XMLSyntaxError:
        pass  # the entries before the fault still count
    if not (sitemap.pages or sitemap.sitemaps):
        raise Refusal("not a page: neither HTML, a picture nor a sitemap with entries")
    return sitemap


def _add(sitemap: Sitemap, entry: etree._Element) -> None:
    if not (address := _text(entry, "loc")):
        return
    if entry.tag.endswith("sitemap"):
        sitemap.sitemaps.append(address)
        return
    sitemap.pages.setdefault(address, []).extend(
        ListedPicture(url, _text(image, "caption") or _text(image, "title"), _text(image, "license") or None)
        for image in entry.iterfind("{*}image")
        if (url := _text(image, "loc"))
    )


def _text(element: etree._Element, name: str) -> str:
    return (element.findtext(f"{{*}}{name}") or "").strip()
