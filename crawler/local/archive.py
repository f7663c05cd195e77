"""Web archives, in two passes: first their pictures and revisits, then their pages. Nothing is fetched."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from scrapy.http import HtmlResponse

from picsense.crawler.listed import listed_document
from picsense.crawler.local.files import UnreadableError, version_of
from picsense.crawler.local.reading import Reading
from picsense.crawler.local.replay import Replay, Shot, is_page, plain
from picsense.crawler.local.warc import WarcRecord, warc_records
from picsense.crawler.pages.addresses import url_words
from picsense.crawler.pages.furniture import is_ornament
from picsense.crawler.pages.markup import PageRefused
from picsense.crawler.pages.parse import PARSER_VERSION, parse_page
from picsense.crawler.scope import EXCLUDED, admits_page, admits_picture
from picsense.storage.records import Appearance, Capture, Document, Record, Skip, Unchanged

CAPTURE = "capture "  # starts the key of every document from an archive
ALL_READ = f"{CAPTURE}all"  # an empty document, whose version says which files were read to their end


def read_archives(paths: list[Path], root: Path, reading: Reading) -> Iterator[Record]:
    """Captures name their files from `root`."""
    scope = reading.scope
    version = version_of(*paths, scope.include, scope.exclude, PARSER_VERSION)
    reading.spare(CAPTURE)  # what was once captured stays true, so only `remove` takes it away
    if (stored := reading.known.documents.get(ALL_READ)) and stored.version == version:
        yield Unchanged(ALL_READ)
        return
    replay = Replay(reading.files, root)
    yield from (faults := replay.index(paths))
    archive = _Archive(replay, reading)
    if replay.unresolved():  # a crawl's later files refer to its earlier ones, which lie beside them
        siblings = sorted({one for path in paths for one in path.parent.glob("*.warc*")} - set(paths))
        replay.borrow(siblings)
        yield from archive.pages(siblings, root, only_revisited=True)
    replay.resolve_revisits()
    yield from archive.pages(paths, root)
    yield from archive.other_pictures()
    yield from (
        Skip(url, "missing: a revisit of a capture that no file here has") for url in replay.unresolved()
    )
    yield Document(ALL_READ, version=version if replay.pictures and not faults else None)


class _Archive:
    """Makes documents, in which each capture of a picture is cited by the first appearance of its bytes."""

    def __init__(self, replay: Replay, reading: Reading) -> None:
        self.replay, self.files, self.scope = replay, reading.files, reading.scope
        self.stored = reading.known.documents
        self.used: set[str] = set()
        self.cited: set[tuple[str, str]] = set()
        self.held: dict[str, Document] = {}
        self.changing: dict[str, tuple[Document, Appearance]] = {}
        """For an address that gave several pictures, the first page that shows it."""

    def pages(self, paths: list[Path], root: Path, only_revisited: bool = False) -> Iterator[Record]:
        for path in paths:
            for record in warc_records(path, root, lambda _: None):  # the first pass has reported faults
                try:
                    if is_page(record):
                        yield from self._visits(record, only_revisited)
                except (UnreadableError, PageRefused) as error:
                    yield Skip(record.url, str(error))

    def _visits(self, record: WarcRecord, only_revisited: bool) -> Iterator[Record]:
        for visit in [*([] if only_revisited else [record.capture()]), *self.replay.revisits_of(record)]:
            if admits_page(self.scope, visit.url):
                headers = {"Content-Type": record.content_type}
                yield from self._page(HtmlResponse(visit.url, headers=headers, body=record.content), visit)
            else:
                self.used.update(self.replay.asked_by[plain(visit.url)])
                yield Skip(visit.url, EXCLUDED)

    def _page(self, response: HtmlResponse, visit: Capture) -> Iterator[Record]:
        replay = self.replay
        parsed = parse_page(response, self.files, replay.sheet)
        document, named = parsed.document, set()
        document.key, document.date, document.links = f"{CAPTURE}{visit.time} {visit.url}", visit.time, []
        found: list[tuple[Appearance, str | None]] = []
        for appearance in document.appearances:
            choices = [replay.target(url) for url in parsed.choices_at_hand(appearance.url, replay.size)]
            named.update(choices)
            if (address := next(filter(replay.pictures.__contains__, choices), None)) or appearance.image:
                found.append((appearance, address))
            else:
                yield Skip(appearance.url, "missing: not in the archive")
        # Scripts ask for pictures that the markup does not name.
        for address in replay.asked_by[plain(visit.url)]:
            if address in replay.pictures and address not in named:
                label = {"label": [len(document.paragraphs)]}
                document.paragraphs.append(url_words(address))
                found.append((Appearance("", None, label, decoration=self._is_furniture(address)), address))
                named.add(address)
        self.used |= named
        document.appearances, is_whole = [], True
        for appearance, address in found:
            shot = replay.nearest(address, visit.time) if address else None
            if not admits_picture(self.scope, url := shot.capture.url if shot else appearance.url):
                is_whole = False
                yield Skip(url, EXCLUDED)
            elif address and shot:
                self._show(document, appearance, address, shot)
            else:
                document.appearances.append(replace(appearance, captures=[visit]))
        if not is_whole and document.key in self.stored:  # a narrower scope retires nothing
            self.held.pop(document.key, None)
        elif document.key not in self.held:
            yield document

    def _show(self, document: Document, appearance: Appearance, address: str, shot: Shot) -> None:
        shots, captures = self.replay.pictures[address], []
        if (address, shot.image) not in self.cited:
            self.cited.add((address, shot.image))
            captures = [capture for capture, image in shots if image == shot.image]
            if len(captures) < len(shots) and address not in self.changing:
                self.changing[address] = document, appearance
                self.held[document.key] = document
        shown = replace(appearance, url=shot.capture.url, image=shot.image, captures=captures)
        document.appearances.append(shown)

    def other_pictures(self) -> Iterator[Record]:
        """Those that changed between the captures of their pages, and those that no page shows."""
        for address, (document, appearance) in self.changing.items():
            for shot in self.replay.pictures[address]:
                if (address, shot.image) not in self.cited:
                    self._show(document, appearance, address, shot)
        yield from self.held.values()
        for address in sorted(self.replay.pictures.keys() - self.used):
            yield from (self._loose(address, shot) for shot in self.replay.pictures[address])

    def _loose(self, address: str, shot: Shot) -> Record:
        capture, url = shot.capture, shot.capture.url
        if self.used and self._is_furniture(address):
            return Skip(url, "stop image: an icon or a style that no page shows")
        if not admits_picture(self.scope, url):
            return Skip(url, EXCLUDED)
        appearance = Appearance(url, shot.image, captures=[capture])
        document = listed_document(f"{CAPTURE}{capture.time} {url}", appearance, [url_words(url)])
        document.date = capture.time
        return document

    def _is_furniture(self, address: str) -> bool:
        """For a picture that no page's markup or styles show."""
        return address in self.replay.styled or is_ornament(address)
