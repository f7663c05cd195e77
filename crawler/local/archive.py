"""Web archives, in two passes: first their pictures and revisits, then their pages. Nothing is fetched."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urljoin

from scrapy.http import HtmlResponse
from w3lib.url import canonicalize_url

from picsense.crawler.addresses import PICTURE_SUFFIXES, is_web, suffix_of
from picsense.crawler.listed import listed_document
from picsense.crawler.local.files import PICTURE_START, UnreadableError, version_of
from picsense.crawler.local.reading import Reading
from picsense.crawler.local.warc import Capture, captures
from picsense.crawler.pages.addresses import url_words
from picsense.crawler.pages.markup import PageRefused
from picsense.crawler.pages.parse import parse_page
from picsense.crawler.scope import EXCLUDED, admits_page, admits_picture
from picsense.storage.records import Appearance, Document, Record, Skip, Unchanged

CAPTURE = "capture "  # starts the key of every document from an archive
ALL_READ = f"{CAPTURE}all"  # an empty document, whose version says which files were read to their end
MAX_REDIRECTS = 10
ICON = re.compile(r"(?<![a-z])(?:favicon|touch-icon|sprites?|logo)(?![a-z])[^/]*$|\.ico$", re.IGNORECASE)
UNTYPED = re.compile(r"$|.*octet-stream|text/plain")


def read_archives(paths: list[Path], root: Path, reading: Reading) -> Iterator[Record]:
    scope = reading.scope
    version = version_of(*paths, scope.include, scope.exclude)
    reading.spare(CAPTURE)  # what was once captured stays true, so only `remove` takes it away
    if (stored := reading.known.documents.get(ALL_READ)) and stored.version == version:
        yield Unchanged(ALL_READ)
        return
    archive = _Archive(reading)
    yield from (faults := list(archive.index(paths)))
    if archive.unresolved():  # a crawl's later files refer to its earlier ones, which lie beside them
        siblings = sorted({one for path in paths for one in path.parent.glob("*.warc*")} - set(paths))
        archive.borrow(siblings)
        yield from archive.pages(siblings, only_revisited=True)
    archive.resolve_revisits()
    yield from archive.pages(paths)
    yield from archive.loose_pictures()
    yield from (
        Skip(url, "missing: a revisit of a capture that no file here has") for url in archive.unresolved()
    )
    yield Document(ALL_READ, version=version if archive.pictures and not faults else None)


class _Archive:
    def __init__(self, reading: Reading) -> None:
        self.files, self.scope, self.stored = reading.files, reading.scope, reading.known.documents
        self.pictures: defaultdict[str, list[tuple[str, str, str]]] = defaultdict(list)
        """By plain address: each capture's date, image and address."""
        self.contents: dict[str, str | None] = {}
        """By digest and by address: the image, or None for other content."""
        self.revisits: list[tuple[str, str, str, str]] = []
        """Address, date, digest, and the address of the original."""
        self.revisits_of: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        self.redirects: dict[str, str] = {}
        self.asked_by: defaultdict[str, dict[str, None]] = defaultdict(dict)
        """By a page's address, what was requested with it as the Referer."""
        self.used: set[str] = set()

    def index(self, paths: list[Path]) -> Iterator[Skip]:
        for path in paths:
            try:
                for capture in captures(path):
                    try:
                        self._note(capture)
                    except UnreadableError as error:
                        yield Skip(capture.url, str(error))
            except UnreadableError as error:
                yield Skip(path.as_uri(), str(error))

    def _note(self, capture: Capture) -> None:
        if not is_web(capture.url):
            return
        address = _plain(capture.url)
        if capture.kind == "request":
            if referrer := capture.header("Referer"):
                self.asked_by[_plain(referrer)][address] = None
        elif capture.status.startswith("3") and (target := capture.header("Location")):
            with suppress(ValueError):
                self.redirects[address] = _plain(urljoin(capture.url, target))
        elif capture.kind == "revisit":
            self.revisits.append((capture.url, capture.date, capture.digest, _plain(capture.original)))
        elif _has_content(capture) and (image := self._keep(capture)):
            self.pictures[address].append((capture.date, image, capture.url))

    def _keep(self, capture: Capture) -> str | None:
        named = suffix_of(capture.url) in PICTURE_SUFFIXES and not _is_page(capture)
        declared = named or capture.content_type.startswith("image/")
        content = capture.content() if declared or UNTYPED.match(capture.content_type) else b""
        image = self.files.store(content) if content and (declared or PICTURE_START.match(content)) else None
        self.contents |= dict.fromkeys(filter(None, (capture.digest, _plain(capture.url))), image)
        return image

    def unresolved(self) -> list[str]:
        return [url for url, _, *names in self.revisits if self.contents.keys().isdisjoint(names)]

    def borrow(self, paths: list[Path]) -> None:
        wanted = {name for _, _, *names in self.revisits for name in names} - self.contents.keys()
        for path in paths:
            with suppress(UnreadableError):
                for capture in filter(_has_content, captures(path)):
                    if not wanted.isdisjoint((capture.digest or None, _plain(capture.url))):
                        self._keep(capture)
        self.resolve_revisits()

    def resolve_revisits(self) -> None:
        """Leaves in `revisits` those whose content is nowhere."""
        waiting, self.revisits = self.revisits, []
        for url, date, digest, original in waiting:
            name = digest if digest in self.contents else original
            if name not in self.contents:
                self.revisits.append((url, date, digest, original))
            elif image := self.contents[name]:
                self.pictures[_plain(url)].append((date, image, url))
            else:
                self.revisits_of[name].append((url, date))
        for found in self.pictures.values():
            found.sort()

    def pages(self, paths: list[Path], only_revisited: bool = False) -> Iterator[Record]:
        for path in paths:
            with suppress(UnreadableError):  # the first pass has reported it
                for capture in captures(path):
                    if _has_content(capture) and _is_page(capture):
                        yield from self._visits(capture, only_revisited)

    def _visits(self, capture: Capture, only_revisited: bool) -> Iterator[Record]:
        visits = [] if only_revisited else [(capture.url, capture.date)]
        visits += [*self.revisits_of.pop(capture.digest, ()), *self.revisits_of.pop(_plain(capture.url), ())]
        try:
            content = capture.content() if visits else b""
            for url, date in visits:
                if admits_page(self.scope, url):
                    headers = {"Content-Type": capture.content_type}
                    yield from self._page(HtmlResponse(url, headers=headers, body=content), date)
                else:
                    self.used.update(self.asked_by[_plain(url)])
                    yield Skip(url, EXCLUDED)
        except (UnreadableError, PageRefused) as error:
            yield Skip(capture.url, str(error))

    def _page(self, response: HtmlResponse, date: str) -> Iterator[Record]:
        parsed = parse_page(response, self.files)
        document, shown = parsed.document, set()
        document.key, document.date, document.links = f"{CAPTURE}{date} {response.url}", date, []
        appearances, document.appearances = document.appearances, []
        for appearance in appearances:
            choices = [self._target(url) for url in parsed.choices[appearance.url]]
            shown.update(choices)
            if found := next(filter(self.pictures.__contains__, choices), None):
                appearance.image, appearance.url = self._nearest(found, date)
            if not appearance.image:
                yield Skip(appearance.url, "missing: not in the archive")
            else:
                document.appearances.append(appearance)
        # Scripts and style sheets ask for pictures that the markup does not name.
        for address in self.asked_by[_plain(response.url)]:
            if address in self.pictures and address not in shown:
                image, url = self._nearest(address, date)
                label = {"label": [len(document.paragraphs)]}
                document.paragraphs.append(url_words(url))
                document.appearances.append(Appearance(url, image, label, decoration=bool(ICON.search(url))))
                shown.add(address)
        self.used |= shown
        excluded = {one.url for one in document.appearances if not admits_picture(self.scope, one.url)}
        yield from (Skip(url, EXCLUDED) for url in sorted(excluded))
        document.appearances = [one for one in document.appearances if one.url not in excluded]
        if not (excluded and document.key in self.stored):  # a narrower scope retires nothing
            yield document

    def _target(self, url: str) -> str:
        address = _plain(url)
        for _ in range(MAX_REDIRECTS):
            address = address if address in self.pictures else self.redirects.get(address, address)
        return address

    def _nearest(self, address: str, date: str) -> tuple[str, str]:
        """The first capture since the page's own, as a crawler takes a page before its pictures; else the last."""
        found = self.pictures[address]
        return found[min(bisect_left(found, (date,)), len(found) - 1)][1:]

    def loose_pictures(self) -> Iterator[Record]:
        for address in sorted(self.pictures.keys() - self.used):
            for date, image, url in self.pictures[address]:
                if ICON.search(url) and self.used:
                    yield Skip(url, "stop image: an icon that no page shows")
                elif not admits_picture(self.scope, url):
                    yield Skip(url, EXCLUDED)
                else:
                    document = listed_document(
                        f"{CAPTURE}{date} {url}", Appearance(url, image), [url_words(url)]
                    )
                    document.date = date
                    yield document


def _has_content(capture: Capture) -> bool:
    return capture.kind in ("response", "resource") and capture.status == "200" and is_web(capture.url)


def _is_page(capture: Capture) -> bool:
    return "html" in capture.content_type.lower()


def _plain(url: str) -> str:
    """One spelling for the addresses that a replay treats as the same."""
    with suppress(ValueError):
        return canonicalize_url(url).removeprefix("https:").removeprefix("http:")
    return url
