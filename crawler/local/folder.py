"""A folder's pictures, saved pages and archives."""

import gzip
import os
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from picsense.crawler.addresses import PICTURE_SUFFIXES
from picsense.crawler.local.files import GZIP_MAGIC, PICTURE_START, lies_under
from picsense.crawler.local.loose import SIDECAR_SUFFIXES, read_loose_picture
from picsense.crawler.local.reading import Reading
from picsense.storage.layout import EXPORT_MARKER, MARKER
from picsense.storage.records import Record, Skip

Kind = Literal["picture", "page", "archive"]

PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
ARCHIVE_SUFFIXES = (".warc", ".warc.gz", ".wacz")
SYSTEM_NAMES = (".", "__MACOSX", "@eaDir", "$RECYCLE.BIN")  # prefixes
RAW_SUFFIXES = (".arw", ".cr2", ".dng", ".nef", ".pef", ".srw")  # they start as a TIFF does


def kind_of(path: Path) -> Kind | None:
    """By its name or, where that says nothing, by its first bytes."""
    name = path.name.lower()
    if name.rpartition(".")[2] in PICTURE_SUFFIXES or name.endswith(".ico"):
        return "picture"
    if name.endswith(PAGE_SUFFIXES):
        return "page"
    if name.endswith(ARCHIVE_SUFFIXES):
        return "archive"
    start = b"" if name.endswith((*SIDECAR_SUFFIXES, *RAW_SUFFIXES)) else _first_bytes(path)
    return "picture" if PICTURE_START.match(start) else "archive" if start.startswith(b"WARC/") else None


def _first_bytes(path: Path) -> bytes:
    with suppress(OSError, EOFError, zlib.error):
        if path.is_file():
            with path.open("rb") as file:
                return (gzip.open(file) if file.peek(2).startswith(GZIP_MAGIC) else file).read(16)
    return b""


def walk(root: Path, reading: Reading) -> tuple[list[Path], list[Skip]]:
    """The files in order, without hidden ones, collections and exports. No link leads out of the root."""
    paths: list[Path] = []
    skips: list[Skip] = []

    def leave_out(path: Path, reason: str) -> None:
        reading.spare(path.as_uri())
        skips.append(Skip(path.as_uri(), reason))

    def note(error: OSError) -> None:
        leave_out(Path(error.filename), f"unreadable: {error.strerror}")

    for parent, folders, names in os.walk(root, onerror=note):
        if MARKER in names or (EXPORT_MARKER in names and parent != str(root)):
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith(SYSTEM_NAMES))
        files = sorted(name for name in names if not name.startswith(SYSTEM_NAMES))
        for place, path in enumerate(Path(parent, name) for name in (*files, *folders)):
            if path.is_symlink() and not lies_under(path, root):
                leave_out(path, "outside the folder: a link; give its target as a source of its own")
            elif place < len(files):
                paths.append(path)
    return paths, skips


def read_files(paths: list[Path], root: Path, reading: Reading) -> Iterator[Record]:
    """A picture that a saved page shows is that page's, so that its logos and buttons can be set aside."""
    by_kind: defaultdict[Kind | None, list[Path]] = defaultdict(list)
    for path in paths:
        by_kind[kind_of(path)].append(path)
    on_pages: set[str] = set()
    # These two load Scrapy, which takes longer than reading a small folder.
    if by_kind["page"]:
        from picsense.crawler.local.saved import read_saved_page

        for path in by_kind["page"]:
            yield from read_saved_page(path, root, reading, on_pages)
    if by_kind["archive"]:
        from picsense.crawler.local.archive import read_archives

        yield from read_archives(by_kind["archive"], root, reading)
    others = set(map(str, by_kind[None]))
    for path in by_kind["picture"]:
        if path.as_uri() not in on_pages:
            yield read_loose_picture(path, root, others, reading)
