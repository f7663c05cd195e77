"""A page, read into a document."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from scrapy.http import TextResponse
from w3lib.url import parse_data_uri

from picsense.crawler.licenses import open_license
from picsense.crawler.pages.addresses import WEB, Resolver, url_words
from picsense.crawler.pages.blocks import Blocks
from picsense.crawler.pages.captions import Captions
from picsense.crawler.pages.furniture import Furniture
from picsense.crawler.pages.layout import Layout
from picsense.crawler.pages.license_links import LicenseLinks
from picsense.crawler.pages.markup import Markup, PageRefused, read_markup, tidy
from picsense.crawler.pages.metadata import read_metadata
from picsense.crawler.pages.pictures import Picture, shown_pictures, styled_pictures
from picsense.crawler.pages.roles import Role
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Appearance, Document

PARSER_VERSION = 2  # a page that an earlier one read is read again, although it has not changed
MAX_PAGE_BYTES = 20_000_000
MAX_PICTURES = 20_000
MAX_LABEL_LETTERS = 1000
PICTURE_SCHEMES = (*WEB, "file:", "ftp:")  # the last two so that they are refused with a reason
LINK_ATTRIBUTES = {"a": "href", "area": "href", "frame": "src", "iframe": "src"}


@dataclass
class ParsedPage:
    document: Document
    robots: frozenset[str]
    canonical: str
    """Where the page says that it is on the web; may be empty."""
    choices: dict[str, list[str]] = field(default_factory=dict)
    """For each appearance's address, all those at which its picture may be had, best first."""


def parse_page(response: TextResponse, files: PictureFiles) -> ParsedPage:
    """Raises PageRefused for a page that is past a limit. Pictures given as `data:` go to `files`."""
    if len(response.body) > MAX_PAGE_BYTES:
        raise PageRefused(f"too large: a page of over {MAX_PAGE_BYTES // 10**6} MB")
    return _Reading(response, read_markup(response.text), files).page()


class _Reading:
    def __init__(self, response: TextResponse, markup: Markup, files: PictureFiles) -> None:
        base = next((one.get("href") for one in markup.by_tag["base"] if one.get("href")), "")
        self.resolve = Resolver(response.url, base, response.encoding)
        self.markup, self.files, self.metadata = markup, files, read_metadata(markup)
        pictures = [*shown_pictures(markup), *styled_pictures(markup)]
        if len(pictures) + len(self.metadata.pictures) > MAX_PICTURES:
            raise PageRefused(f"page too complex: over {MAX_PICTURES:,} pictures")
        self.layout = Layout(markup, [picture for picture in pictures if picture.element is not markup.root])
        self.unplaced = [*self.metadata.pictures, *(one for one in pictures if one.element is markup.root)]
        self.texts = [paragraph.text for paragraph in self.layout.paragraphs]
        self.document = Document(response.url, response.url, True, self.texts, date=self.metadata.date)
        self.choices: dict[str, list[str]] = {}
        self.by_address: dict[str, Appearance] = {}

    def page(self) -> ParsedPage:
        document, layout = self.document, self.layout
        captions, furniture, licenses = Captions(layout), Furniture(layout), LicenseLinks(layout)
        blocks = Blocks(layout, captions.taken)
        document.body = blocks.body
        document.title = self._add_texts([self.metadata.title, self.metadata.description])
        for number, picture in enumerate(layout.pictures):
            picture.decoration = furniture.holds(picture)
            own = captions.marked[number] + captions.implied[number]
            said = " ".join(self.texts[at] for at in own)
            picture.license = licenses.of_picture.get(number) or open_license(said)
            around = {} if picture.decoration else blocks.around(picture.element)
            credits = [at for at in own if layout.paragraphs[at].role is Role.CREDIT]
            around["far"] = around.get("far", []) + credits  # to be found, but not to name a topic
            self._add_picture(picture, [at for at in own if at not in credits], around)
        for picture in self.unplaced:
            self._add_picture(picture, [], {})
        for appearance in document.appearances:
            appearance.license = appearance.license or self.metadata.license or licenses.of_page
        document.links = self._links()
        return ParsedPage(document, self.metadata.robots, self.metadata.address, self.choices)

    def _add_picture(self, picture: Picture, own: list[int], around: dict[str, list[int]]) -> None:
        """A picture that the page has already shown only fills in what that appearance lacks."""
        addresses, image = self._addresses(picture)
        if not addresses:
            return
        appearance = next(filter(None, map(self.by_address.get, addresses)), None)
        if appearance is None:
            appearance = Appearance(addresses[0], image, {"label": []}, decoration=picture.decoration)
            self.document.appearances.append(appearance)
            self.choices[addresses[0]] = addresses
            self.by_address |= dict.fromkeys(addresses, appearance)
        label = appearance.blocks["label"]
        if not appearance.caption:
            told = {self.texts[at] for at in own}
            name = "" if image or label else url_words(addresses[0])
            labels = [tidy(text) for text in picture.labels]
            label[:0] = own + self._add_texts(text for text in [*labels, name] if text not in told)
            caption = _sentences([self.texts[at] for at in own]) or next(filter(None, labels), "")
            appearance.caption = caption[:MAX_LABEL_LETTERS]
        appearance.blocks = around | appearance.blocks
        appearance.license = appearance.license or picture.license
        appearance.author = appearance.author or picture.author
        if picture.element is not self.markup.root:  # a logo is often the page's preview too
            appearance.decoration &= picture.decoration

    def _addresses(self, picture: Picture) -> tuple[list[str], str | None]:
        """Its addresses and, for a `data:` picture, the id of its bytes."""
        linked = (self.resolve(one) for one in picture.references if not one.startswith("data:"))
        if addresses := [url for url in dict.fromkeys(linked) if url and url.startswith(PICTURE_SCHEMES)]:
            return addresses, None
        with suppress(ValueError):
            if content := parse_data_uri(picture.references[0]).data:
                image = self.files.store(content)
                return [f"{self.document.page}#{image}"], image
        return [], None

    def _add_texts(self, texts: Iterable[str]) -> list[int]:
        start = len(self.texts)
        self.texts += dict.fromkeys(filter(None, (tidy(text)[:MAX_LABEL_LETTERS] for text in texts)))
        return list(range(start, len(self.texts)))

    def _links(self) -> list[str]:
        references = [
            one.get(name) for tag, name in LINK_ATTRIBUTES.items() for one in self.markup.by_tag[tag]
        ]
        links = dict.fromkeys(map(self.resolve, dict.fromkeys([*references, self.metadata.refresh])))
        return [link for link in links if link and link.startswith(WEB) and link not in self.by_address]


def _sentences(texts: list[str]) -> str:
    """A figure's title has no full stop to part it from what follows."""
    return " ".join([*(f"{text}." if text[-1].isalnum() else text for text in texts[:-1]), *texts[-1:]])
