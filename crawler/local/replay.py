"""What each address gave in a set of web archives, and when."""

import re
from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urljoin

from w3lib.url import canonicalize_url

from picsense.crawler.addresses import PICTURE_SUFFIXES, is_web, suffix_of
from picsense.crawler.local.files import PICTURE_START, UnreadableError
from picsense.crawler.local.warc import WarcRecord, warc_records
from picsense.crawler.pages.addresses import Resolver
from picsense.crawler.pages.styles import Sheet, parse_sheet, urls_in
from picsense.crawler.sniffing import is_html, other_than_picture
from picsense.storage.pictures import PictureFiles
from picsense.storage.records import Capture, Skip

MAX_REDIRECTS = 10
UNTYPED = re.compile(r"$|.*octet-stream|text/plain", re.IGNORECASE)


class Shot(NamedTuple):
    capture: Capture
    image: str


class Revisit(NamedTuple):
    capture: Capture
    digest: str
    original: str
    """The plain address of the capture whose content it repeats."""


class Replay:
    """Addresses are in their `plain` spelling."""

    def __init__(self, files: PictureFiles, root: Path) -> None:
        self._files, self._root = files, root
        self.pictures: defaultdict[str, list[Shot]] = defaultdict(list)
        self.asked_by: defaultdict[str, dict[str, None]] = defaultdict(dict)
        """By a page's address, what was requested with it as the Referer."""
        self.styled: set[str] = set()
        """What any style sheet names."""
        self._sheets: dict[str, Sheet] = {}
        self._contents: dict[str, str | None] = {}
        """By digest and by address: the image, or None for other content."""
        self._revisits: list[Revisit] = []
        self._revisited: defaultdict[str, list[Capture]] = defaultdict(list)
        self._redirects: dict[str, str] = {}

    def index(self, paths: list[Path]) -> list[Skip]:
        faults = []
        for path in paths:
            reasons: list[str] = []
            for record in warc_records(path, self._root, reasons.append):
                try:
                    self._note(record)
                except UnreadableError as error:
                    faults.append(Skip(record.url, str(error)))
            faults += [Skip(path.as_uri(), "; ".join(reasons))] if reasons else []
        return faults

    def unresolved(self) -> list[str]:
        return [capture.url for capture, *names in self._revisits if self._contents.keys().isdisjoint(names)]

    def borrow(self, paths: list[Path]) -> None:
        """Take from other files the content that revisits lack."""
        wanted = {name for _, *names in self._revisits for name in names} - self._contents.keys()
        for path in paths:
            for record in warc_records(path, self._root, lambda _: None):
                if record.is_whole and not wanted.isdisjoint((record.digest or None, plain(record.url))):
                    with suppress(UnreadableError):
                        self._keep(record)
        self.resolve_revisits()

    def resolve_revisits(self) -> None:
        waiting, self._revisits = self._revisits, []
        for revisit in waiting:
            name = revisit.digest if revisit.digest in self._contents else revisit.original
            if name not in self._contents:
                self._revisits.append(revisit)
            elif image := self._contents[name]:
                # With no digest, it repeats what its address gave last.
                shots = [] if name == revisit.digest else self.pictures.get(name, [])
                earlier = max((shot for shot in shots if shot.capture < revisit.capture), default=None)
                shot = Shot(revisit.capture, earlier.image if earlier else image)
                self.pictures[plain(revisit.capture.url)].append(shot)
            else:
                self._revisited[name].append(revisit.capture)
        for shots in self.pictures.values():
            shots.sort()

    def revisits_of(self, page: WarcRecord) -> list[Capture]:
        """Each is given once."""
        return [*self._revisited.pop(page.digest, ()), *self._revisited.pop(plain(page.url), ())]

    def target(self, url: str) -> str:
        address = plain(url)
        for _ in range(MAX_REDIRECTS):
            address = address if address in self.pictures else self._redirects.get(address, address)
        return address

    def sheet(self, url: str) -> Sheet | None:
        return self._sheets.get(self.target(url))

    def size(self, url: str) -> int:
        shots = self.pictures.get(self.target(url))
        return self._files.original(shots[0].image).stat().st_size if shots else 0

    def nearest(self, address: str, time: str) -> Shot:
        """The first capture since then, as a crawler takes a page before its pictures; else the last."""
        shots = self.pictures[address]
        return shots[min(bisect_left(shots, time, key=lambda shot: shot.capture.time), len(shots) - 1)]

    def _note(self, record: WarcRecord) -> None:
        if not is_web(record.url):
            return
        address = plain(record.url)
        if record.kind == "request":
            if referrer := record.header("Referer"):
                self.asked_by[plain(referrer)][address] = None
        elif record.status.startswith("3") and (target := record.header("Location")):
            with suppress(ValueError):
                self._redirects[address] = plain(urljoin(record.url, target))
        elif record.kind == "revisit":
            self._revisits.append(Revisit(record.capture(), record.digest, plain(record.original)))
        elif record.status == "304":
            self._revisits.append(Revisit(record.capture(), "", address))
        elif record.is_whole and record.content_type.lower().startswith("text/css"):
            css, resolve = record.content.decode(errors="replace"), Resolver(record.url)
            self._sheets[address] = parse_sheet(css, resolve)
            self.styled.update(map(plain, filter(None, map(resolve, urls_in(css)))))
            self._contents |= dict.fromkeys(filter(None, (record.digest, address)))
        elif record.is_whole and (image := self._keep(record)):
            self.pictures[address].append(Shot(record.capture(), image))

    def _keep(self, record: WarcRecord) -> str | None:
        kind = record.content_type.lower()
        declared = kind.startswith("image/") or (
            suffix_of(record.url) in PICTURE_SUFFIXES and "html" not in kind
        )
        content = record.content if declared or "html" in kind or UNTYPED.match(kind) else b""
        is_picture = PICTURE_START.match(content) or (declared and not other_than_picture(content))
        image = self._files.store(content) if is_picture else None
        self._contents |= dict.fromkeys(filter(None, (record.digest, plain(record.url))), image)
        return image


def is_page(record: WarcRecord) -> bool:
    if not (record.is_whole and is_web(record.url)):
        return False
    if "html" in record.content_type.lower():
        return not PICTURE_START.match(record.content)
    return not record.content_type and is_html(record.content)


def plain(url: str) -> str:
    """One spelling for the addresses that a replay treats as the same."""
    with suppress(ValueError):
        return canonicalize_url(url).removeprefix("https:").removeprefix("http:")
    return url
