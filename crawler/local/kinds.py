"""What a file is, by its name or, where that says nothing, by its first bytes."""

import gzip
from contextlib import suppress
from typing import Literal

from picsense.crawler.addresses import PICTURE_SUFFIXES
from picsense.crawler.local.files import GZIP_MAGIC, PICTURE_START, READ_FAULTS, File
from picsense.crawler.local.inner import RAW_SUFFIXES
from picsense.crawler.local.packs import TAR_SUFFIXES, ZIP_SUFFIXES
from picsense.crawler.local.sidecars import SIDECAR_SUFFIXES
from picsense.crawler.local.table import TABLE_SUFFIXES

Kind = Literal["picture", "page", "archive", "pack", "pdf", "sidecar", "table", "other"]

SUFFIXES: dict[Kind, tuple[str, ...]] = {
    "picture": (*(f".{ending}" for ending in PICTURE_SUFFIXES), ".ico", ".svgz", *RAW_SUFFIXES),
    "page": (".html", ".htm", ".xhtml"),
    "archive": (".warc", ".warc.gz", ".wacz"),
    "pack": (*ZIP_SUFFIXES, *TAR_SUFFIXES),
    "pdf": (".pdf",),
    "sidecar": SIDECAR_SUFFIXES,
    "table": TABLE_SUFFIXES,
}


def kind_of(file: File) -> Kind:
    name = file.name.lower()
    for kind, suffixes in SUFFIXES.items():
        if name.endswith(suffixes):
            return kind
    start = _first_bytes(file)
    return "picture" if PICTURE_START.match(start) else "archive" if start.startswith(b"WARC/") else "other"


def _first_bytes(file: File) -> bytes:
    with suppress(*READ_FAULTS), file.open() as stream:
        if not (start := stream.read(16)).startswith(GZIP_MAGIC):
            return start
        stream.seek(0)
        return gzip.open(stream).read(16)
    return b""
