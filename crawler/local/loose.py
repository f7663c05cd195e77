"""A picture that lies in a folder. Its text is its sidecar files, its embedded captions and its path."""

import io
import json
from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from PIL import Image
from pillow_heif import register_heif_opener

from picsense.crawler.addresses import RASTER_FORMATS
from picsense.crawler.embedded import FAULTY_METADATA, Fields, Said, embedded_fields, xmp_fields
from picsense.crawler.listed import listed_document
from picsense.crawler.local.columns import column_names
from picsense.crawler.local.files import UnreadableError, open_text, read_file, version_of
from picsense.crawler.local.reading import Reading
from picsense.crawler.local.table import cell_text
from picsense.crawler.pages.addresses import name_words
from picsense.storage.records import Appearance, Record, Skip

SIDECAR_SUFFIXES = (".txt", ".caption", ".json", ".xmp")
MAX_SIDECAR_BYTES = 1_000_000

register_heif_opener()


def read_loose_picture(path: Path, root: Path, other_files: Container[str], reading: Reading) -> Record:
    url, whole = path.as_uri(), str(path)
    names = [
        stem + suffix for stem in (whole, whole.removesuffix(path.suffix)) for suffix in SIDECAR_SUFFIXES
    ]
    sidecars = [Path(name) for name in names if name in other_files]
    version = version_of(path, *sidecars)
    if record := reading.settled(url, url, version):
        return record
    try:
        content = read_file(path)
    except UnreadableError as error:
        return Skip(url, str(error))
    said = Said.of(*map(_sidecar_fields, sidecars), *_own_fields(content))
    picture = Appearance(url, reading.files.store(content), license=said.license, author=said.author)
    picture.caption = said.texts[0] if said.texts else ""
    folders = ", ".join(filter(None, map(name_words, reversed(path.relative_to(root).parent.parts))))
    document = listed_document(url, picture, [*said.texts, name_words(path.name)], folders)
    document.version = version
    return document


def _own_fields(content: bytes) -> list[Fields]:
    """Whether it is a sound picture is found out later, when it is decoded."""
    with suppress(*FAULTY_METADATA, RuntimeError, Image.DecompressionBombError):
        return embedded_fields(Image.open(io.BytesIO(content), formats=RASTER_FORMATS))
    return []


def _sidecar_fields(path: Path) -> Fields:
    with suppress(*FAULTY_METADATA, UnreadableError, RecursionError):
        content = read_file(path, MAX_SIDECAR_BYTES)
        if path.suffix == ".xmp":
            return xmp_fields(content)
        if path.suffix != ".json":
            with open_text(path, errors="replace") as file:
                return {"caption": file.read()}
        if isinstance(fields := json.loads(content), dict):
            return dict(zip(column_names(tuple(fields)), map(cell_text, fields.values()), strict=True))
    return {}
