"""Finding out what one of a site's addresses is, with no request where the collection already knows."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import NamedTuple

from scrapy.http import HtmlResponse, Response, TextResponse
from scrapy.linkextractors import IGNORED_EXTENSIONS

from picsense.crawler.addresses import PICTURE_SUFFIXES, suffix_of
from picsense.crawler.http.fetcher import ACCEPT_PAGES, Fetcher, redirect_target, referring
from picsense.crawler.http.headers import header, robots_directives, version_of
from picsense.crawler.http.refusal import Refusal
from picsense.crawler.listed import listed_document
from picsense.crawler.opt_outs import opt_outs
from picsense.crawler.output import Output
from picsense.crawler.pages.addresses import names_picture, url_words
from picsense.crawler.pages.markup import PageRefused
from picsense.crawler.pages.parse import PARSER_VERSION, ParsedPage
from picsense.crawler.site.frontier import Visit
from picsense.crawler.site.live_parser import LiveParser
from picsense.crawler.site.sitemaps import ListedPicture
from picsense.crawler.sniffing import is_html
from picsense.storage.known import Known
from picsense.storage.records import OPTED_OUT, Appearance, Document, Record, Skip, Unchanged

NOT_PAGES = frozenset(IGNORED_EXTENSIONS) - PICTURE_SUFFIXES
NO_FOLLOWING = frozenset({"nofollow", "none"})
PARSED_BY = f"{PARSER_VERSION} "  # starts a page's version
PICTURE_SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8")  # for servers that name no type


@dataclass
class Page:
    record: Record | None
    links: list[str]
    pictures: list[str]
    embedded: int = 0
    """How many more pictures it holds as `data:` addresses."""
    fallbacks: dict[str, str] = field(default_factory=dict)
    """For a full size or a candidate of a `srcset`, the address that the page shows in any case."""
    rivals: dict[str, list[str]] = field(default_factory=dict)
    opted_out: list[Skip] = field(default_factory=list)
    """The pictures that it shows, if it opts out."""
    needs_scripts: bool = False
    fetched: dict[str, Response] = field(default_factory=dict)
    """The pictures that its scripts have downloaded already."""


@dataclass
class Moved:
    target: str


@dataclass
class Picture:
    response: Response | None = None


@dataclass
class OtherFile:
    content: bytes


class Drawn(NamedTuple):
    page: TextResponse
    pictures: dict[str, Response]
    """Those that its scripts downloaded."""
    failed: bool
    """Whether it lacks something that it may get another time."""


Finding = Page | Moved | Picture | OtherFile | Refusal
Draw = Callable[[TextResponse], Awaitable[Drawn]]


class Reader:
    def __init__(self, fetcher: Fetcher, known: Known, output: Output, draw: Draw | None) -> None:
        self._fetcher, self._known, self._draw = fetcher, known, draw
        self._parser = LiveParser(fetcher, output)

    async def read(self, visit: Visit, listed: Sequence[ListedPicture] = ()) -> Finding:
        """`listed` are the pictures that a sitemap gives for this page."""
        url, stored = visit.url, self._known.documents.get(visit.url)
        if names_picture(url) or (stored and stored.pictures == [url]):
            return Picture()
        if visit.referrer and suffix_of(url) in NOT_PAGES:
            return Refusal(f"not a page: .{suffix_of(url)}")
        if stored and any(picture.url not in stored.pictures for picture in listed):
            stored = None
        if stored and stored.fresh:
            return Page(None, stored.links, stored.pictures)
        try:
            headers = ACCEPT_PAGES | referring(visit.referrer)
            # Scripts may draw other pictures on a page that has not changed.
            version = _validators(stored.version) if stored and not self._draw else None
            response = await self._fetcher.page(url, headers, version)
            if stored and response.status == HTTPStatus.NOT_MODIFIED:
                return _obeying(
                    robots_directives(response), url, Page(Unchanged(url), stored.links, stored.pictures)
                )
            return await self._classify(url, response, listed)
        except Refusal as refusal:
            return refusal

    async def _classify(self, url: str, response: Response, listed: Sequence[ListedPicture]) -> Finding:
        if target := redirect_target(response):
            return Moved(target)
        if response.body.startswith(PICTURE_SIGNATURES) or header(response, "Content-Type").startswith(
            "image/"
        ):
            return Picture(response)
        if not (isinstance(response, HtmlResponse) or is_html(response.body)):
            return OtherFile(response.body)
        page = response if isinstance(response, TextResponse) else response.replace(cls=HtmlResponse)
        drawn = await self._draw(page) if self._draw else Drawn(page, {}, failed=False)
        if drawn.failed and url in self._known.documents:
            return Refusal("broke off: the page was drawn only in part")
        try:
            parsed, is_whole = await self._parser.parse(drawn.page)
        except PageRefused as refused:
            return Refusal(str(refused))
        document = parsed.document
        version = version_of(response) if is_whole and not self._draw else None
        document.key, document.version = url, version and PARSED_BY + version
        _add_listed(document, listed)
        directives = robots_directives(response) | parsed.robots
        if directives & NO_FOLLOWING:
            document.links = []
        pictures = [appearance.url for appearance in document.appearances if not appearance.image]
        embedded = len(document.appearances) - len(pictures)
        fallbacks = {best: choices[-1] for best, choices in parsed.choices.items() if len(choices) > 1}
        found = Page(document, document.links, pictures, embedded, fallbacks, parsed.rivals)
        found.needs_scripts, found.fetched = parsed.needs_scripts, drawn.pictures
        return _obeying(directives, url, found, parsed)


def _validators(version: str | None) -> str | None:
    return version.removeprefix(PARSED_BY) if version and version.startswith(PARSED_BY) else None


def _obeying(directives: set[str], url: str, page: Page, parsed: ParsedPage | None = None) -> Page:
    """A page that opts out gives no text and no pictures, but its links still lead on.

    Only the pictures that it shows count as refused by their owner: a captcha says `noindex` too.
    """
    if not (found := opt_outs(directives)):
        return page
    shown = page.pictures
    if parsed:
        shown = [one.url for one in parsed.document.appearances if not one.decoration]
        shown += [
            other
            for one in shown
            for other in (*parsed.rivals.get(one, ()), *parsed.choices.get(one, ())[-1:])
        ]
    refused = [Skip(picture, f"{OPTED_OUT}: its page says {found}", gone=True) for picture in shown]
    return Page(Skip(url, f"page {OPTED_OUT}: {found}", gone=True), page.links, [], opted_out=refused)


def _add_listed(document: Document, listed: Sequence[ListedPicture]) -> None:
    shown = {appearance.url for appearance in document.appearances}
    for url, caption, licence in listed:
        if url not in shown:
            shown.add(url)
            label = {"label": [len(document.paragraphs)]}
            document.paragraphs.append(caption or url_words(url))
            document.appearances.append(Appearance(url, blocks=label, caption=caption, license=licence))


def picture_document(url: str, page: str | None) -> Document:
    """For a picture that is only linked to, so that its name is all its text."""
    return listed_document(url, Appearance(url), [url_words(url)], page=page)
