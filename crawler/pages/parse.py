"""A page, read into a document."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from scrapy.http import TextResponse
from w3lib.url import parse_data_uri

from picsense.crawler.licenses import open_license
from picsense.crawler.pages.addresses import WEB, Resolver, url_words
from picsense.crawler.pages.blocks import Blocks
from picsense.crawler.pages.captions import Captions
from picsense.crawler.pages.furniture import Furniture, is_ornament
from picsense.crawler.pages.layout import Layout
from picsense.crawler.pages.license_links import LicenseLinks
from picsense.crawler.pages.markup import Markup, PageRefused, read_markup, tidy
from picsense.crawler.pages.metadata import read_metadata
from picsense.crawler.pages.pictures import Picture, heaviest, shown_pictures
from picsense.crawler.pages.roles import Role
from picsense.crawler.pages.styles import Sheets, drawn_backgrounds
from picsense.crawler.pages.wording import plain_label
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Appearance, Document

PARSER_VERSION = 2  # a page that an earlier one read is read again, although it has not changed
MAX_PAGE_BYTES = 20_000_000
MAX_PICTURES = 20_000
MAX_LABEL_LETTERS = 1000
MAX_NEAR_LINKS = 2
SHELL_LETTERS = 500  # a page that waits for its scripts has less text than this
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
    rivals: dict[str, list[str]] = field(default_factory=dict)
    """For an appearance's address, those that the file there may be a mere placeholder for."""
    needs_scripts: bool = False

    def choices_at_hand(self, url: str, size: Callable[[str], int]) -> list[str]:
        """An appearance's addresses, best first, where the size of each one's file is known."""
        if url not in self.rivals:
            return self.choices[url]
        contest = [url, *self.rivals[url]]
        return list(dict.fromkeys([heaviest(contest, size), *self.choices[url], *contest]))


def parse_page(response: TextResponse, files: PictureFiles, sheets: Sheets = lambda _: None) -> ParsedPage:
    """Raises PageRefused for a page that is past a limit. Pictures given as `data:` go to `files`."""
    if len(response.body) > MAX_PAGE_BYTES:
        raise PageRefused(f"too large: a page of over {MAX_PAGE_BYTES // 10**6} MB")
    return _Reading(response, read_markup(response.text), files, sheets).page()


class _Reading:
    def __init__(self, response: TextResponse, markup: Markup, files: PictureFiles, sheets: Sheets) -> None:
        base = next((one.get("href") for one in markup.by_tag["base"] if one.get("href")), "")
        self.resolve = Resolver(response.url, base, response.encoding)
        self.markup, self.files, self.metadata = markup, files, read_metadata(markup)
        pictures = shown_pictures(markup) + [
            Picture(element, [url], decoration=is_repeated or is_ornament(url))
            for element, url, is_repeated in dict.fromkeys(drawn_backgrounds(markup, self.resolve, sheets))
        ]
        if len(pictures) + len(self.metadata.pictures) > MAX_PICTURES:
            raise PageRefused(f"page too complex: over {MAX_PICTURES:,} pictures")
        unplaced = {one: None for one in pictures if one.element is markup.root or one.decoration}
        self.layout = Layout(markup, [picture for picture in pictures if picture not in unplaced])
        self.unplaced = [*self.metadata.pictures, *unplaced]
        self.texts = [paragraph.text for paragraph in self.layout.paragraphs]
        self.document = Document(response.url, response.url, True, self.texts, date=self.metadata.date)
        self.choices: dict[str, list[str]] = {}
        self.rivals: dict[str, list[str]] = {}
        self.by_address: dict[str, Appearance] = {}

    def page(self) -> ParsedPage:
        document, layout = self.document, self.layout
        captions, furniture, licenses = Captions(layout), Furniture(layout), LicenseLinks(layout)
        blocks = Blocks(layout, captions.taken)
        document.body = blocks.body
        document.title = self._add_texts([self.metadata.title, self.metadata.description])
        for number, picture in enumerate(layout.pictures):
            picture.decoration = furniture.holds(picture, is_figure=bool(captions.marked[number]))
            own = captions.marked[number] + captions.implied[number]
            said = " ".join(self.texts[at] for at in own)
            picture.license = licenses.of_picture.get(number) or open_license(said)
            around = {} if picture.decoration else blocks.around(picture.element)
            credits = [at for at in own if layout.paragraphs[at].role is Role.CREDIT]
            around["near"] = captions.linked[number][:MAX_NEAR_LINKS] + around.get("near", [])
            around["far"] = around.get("far", []) + credits  # to be found, but not to name a topic
            self._add_picture(picture, [at for at in own if at not in credits], around)
        for picture in self.unplaced:
            self._add_picture(picture, [], {})
        for appearance in document.appearances:
            appearance.license = appearance.license or self.metadata.license or licenses.of_page
        document.links = self._links()
        robots, address = self.metadata.robots, self.metadata.address
        return ParsedPage(document, robots, address, self.choices, self.rivals, self._needs_scripts())

    def _needs_scripts(self) -> bool:
        is_bare = all(picture.decoration for picture in self.layout.pictures)
        letters = sum(len(self.texts[at]) for at in self.document.body)
        return is_bare and letters < SHELL_LETTERS and bool(self.markup.by_tag["script"])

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
            if rivals := [url for url in map(self.resolve, picture.rivals) if url and url not in addresses]:
                self.rivals[addresses[0]] = rivals
            self.by_address |= dict.fromkeys(addresses, appearance)
        label = appearance.blocks["label"]
        if not appearance.caption:
            told = {self.texts[at] for at in own}
            name = "" if image or label else url_words(self.rivals.get(addresses[0], addresses)[0])
            labels = list(map(plain_label, picture.labels))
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
