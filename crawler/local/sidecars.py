"""The files that tools write beside a picture: captions, XMP, Google Takeout's and gallery-dl's JSON, shards' parts."""

import html
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from unicodedata import normalize

from lxml import etree

from picsense.crawler.embedded import Fields, without_filler, xmp_fields
from picsense.crawler.local.columns import Cells
from picsense.crawler.local.files import File, UnreadableError, as_text
from picsense.crawler.local.table import cell_text, json_object
from picsense.storage.records import NOT_READ, Skip

SIDECAR_SUFFIXES = (".txt", ".caption", ".json", ".xmp", ".cls")
MAX_SIDECAR_BYTES = 1_000_000
TAKEOUT_NAME_LETTERS = 46  # Takeout cuts a name here, before it adds a copy's number and .json
TAKEOUT_PICTURE = re.compile(
    r"(.*?)(?:-edited|-bearbeitet|-modifié|-editado|-modificato)?(\(\d+\))?(\.\w+)?", re.DOTALL
)
# YOLO's and KITTI's boxes: a class and at least four numbers a line.
BOXES = re.compile(r"(?:\w+(?:[ \t,]+-?\d[\d.e-]*+){4,}+\s*)++")
TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
# gallery-dl keeps each site's own names.
GALLERY_FIELDS = {
    "description": ("content", "caption", "description", "text"),
    "title": ("title",),
    "keywords": ("tags", "tag_string", "hashtags"),
    "author": ("author", "artist", "user", "owner", "fullname", "username", "uploader", "blog_name"),
    "license": ("license_name",),
    "date": ("date",),
    "page": ("post_url", "page_url"),
}
GALLERY_NAMES = ("nick", "realname", "name", "username", "_content")


@dataclass
class Beside:
    """What a picture's sidecars say."""

    fields: list[Fields] = field(default_factory=list)
    cells: Cells = field(default_factory=dict)
    """The user's own columns. A known tool's are not: they hold such things as where a photo was taken."""
    faults: list[Skip] = field(default_factory=list)


class Sidecars:
    """Finds them by name, in any letter case."""

    def __init__(self, files: Iterable[File]) -> None:
        self._by_name: dict[str, list[File]] = {}
        for file in files:
            self._by_name.setdefault(_folded(file.path), []).append(file)
        self.used: set[str] = set()

    def of(self, picture: File) -> list[File]:
        if not self._by_name:
            return []
        folder, name = _folded(picture.folder), _folded(picture.name)
        stems = [name, name.rpartition(".")[0] or name]
        if ".tar/" in folder:  # a WebDataset sample's key ends at the first dot
            stems.append(name.partition(".")[0])
        names = [stem + suffix for stem in stems for suffix in SIDECAR_SUFFIXES] + _takeout_names(name)
        found = []
        for candidates in filter(None, (self._by_name.get(folder + one) for one in dict.fromkeys(names))):
            own = [one for one in candidates if one.path.startswith(picture.path.rpartition(".")[0])]
            found.append((own or candidates)[0])  # a.txt and A.txt may both be there
        self.used.update(file.url for file in found)
        return found


def _folded(name: str) -> str:
    return normalize("NFC", name).lower()


def _takeout_names(name: str) -> list[str]:
    stem, copy, suffix = TAKEOUT_PICTURE.fullmatch(name).groups("")  # type: ignore[union-attr]
    wholes = (stem + suffix, f"{stem}{suffix}.supplemental-metadata")
    return [f"{whole[:TAKEOUT_NAME_LETTERS]}{copy}.json" for whole in wholes]


def read_sidecars(files: Iterable[File]) -> Beside:
    beside = Beside()
    for file in files:
        try:
            fields, cells = _read(file)
        except UnreadableError as error:
            beside.faults.append(Skip(file.url, f"{NOT_READ}: {str(error).rpartition(': ')[2]}"))
        else:
            beside.fields.append(fields)
            beside.cells = beside.cells | cells | beside.cells
    return beside


def _read(file: File) -> tuple[Fields, Cells]:
    content = file.read(MAX_SIDECAR_BYTES)
    if file.suffix == ".xmp":
        try:
            return without_filler(xmp_fields(content, strict=True))[0], {}
        except etree.XMLSyntaxError as error:
            raise UnreadableError("it is not well-formed XMP") from error
    text = _text(content)
    if file.suffix == ".json":
        return _from_json(text, file.name)
    if file.suffix == ".cls":
        return {}, {"label": int(text) if re.fullmatch(r"0|[1-9]\d{0,17}", text) else text}
    if BOXES.fullmatch(text):
        raise UnreadableError("it holds boxes, and no caption")
    return {"caption": text}, {}


def _text(content: bytes) -> str:
    with suppress(UnicodeError):
        if "\0" not in (text := as_text(io.BytesIO(content)).read().strip().rstrip("\0")):
            return text
    raise UnreadableError("it is not UTF-8 text; save it in UTF-8")


def _from_json(text: str, name: str) -> tuple[Fields, Cells]:
    if (cells := json_object(text)) is None:
        raise UnreadableError("it is not a JSON object")
    if "photoTakenTime" in cells or "creationTime" in cells or ".supplemental-metadata" in name:
        return _takeout_fields(cells), {}
    if {"category", "subcategory", "extension"} <= cells.keys():
        return _gallery_fields(cells), {}
    return {}, cells


def _takeout_fields(cells: Cells) -> Fields:
    """Its `title` is the file's name, and its `creationTime` that of the upload."""
    fields = {"description": cell_text(cells.get("description")), "keywords": _name(cells.get("people"))}
    with suppress(LookupError, TypeError, ValueError, OverflowError, OSError):
        if seconds := int(cells["photoTakenTime"]["timestamp"]):
            fields["date"] = datetime.fromtimestamp(seconds, UTC).isoformat()
    return fields


def _gallery_fields(cells: Cells) -> Fields:
    texts = {name: (_name(cells.get(key)) for key in keys) for name, keys in GALLERY_FIELDS.items()}
    fields = {name: next(filter(None, found), "") for name, found in texts.items()}
    return fields | {"description": html.unescape(TAG.sub(" ", fields["description"]))}


def _name(value: Any) -> str:
    """A person or tag is a string, or an object that has its name. A number is only an id."""
    if isinstance(value, list):
        return ", ".join(filter(None, map(_name, value)))
    if isinstance(value, dict):
        value = next(filter(None, map(value.get, GALLERY_NAMES)), "")
    return cell_text(value) if isinstance(value, str) else ""
