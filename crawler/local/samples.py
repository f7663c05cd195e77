"""One of the user's pictures, from a file or a row, with its text, label, split and columns."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from unicodedata import normalize

from picsense.crawler.addresses import file_name, is_web, without_credentials
from picsense.crawler.embedded import Fields, Said, embedded_fields, moment_of
from picsense.crawler.formats import DAMAGE, TooManyPixelsError, open_picture
from picsense.crawler.listed import listed_document
from picsense.crawler.local.columns import Cells, column_names
from picsense.crawler.local.files import File, UnreadableError, printable
from picsense.crawler.local.inner import RAW_SUFFIXES, later_pages, raw_preview
from picsense.crawler.local.labels import Place
from picsense.crawler.local.reading import Reading
from picsense.crawler.local.sidecars import read_sidecars
from picsense.crawler.local.table import Row, as_row, json_text
from picsense.crawler.pages.addresses import name_words
from picsense.storage.records import Appearance, Document, Record, Skip, Unchanged

TEXT_COLUMNS = (
    "caption",
    "captions",
    "text",
    "txt",
    "prompt",
    "title",
    "alt",
    "description",
    "keywords",
    "tags",
)
LABEL_COLUMNS = ("label", "labels", "class")
CREDIT_COLUMNS = ("license", "author", "date")
JPEG_METADATA = re.compile(rb"\xff[\xe1\xed]")  # the markers of EXIF or XMP, and of IPTC


@dataclass
class Sample:
    url: str
    path: str
    place: Place = field(default_factory=Place)
    cells: Cells = field(default_factory=dict)
    """Its row, less the picture."""
    in_table: bool = False
    """Then its file's name counts as text only if it has no other."""


def read_picture(file: File, sample: Sample, sidecars: Sequence[File], reading: Reading) -> Iterator[Record]:
    """The document's links are its faulty sidecars, whose skips each pass must give again."""
    key = reading.key_for(file.url)
    version = reading.version(file.stamp, sample, [(one.name, one.stamp) for one in sidecars])
    if settled := reading.settled(key, file.url, version):
        faulty = reading.known.documents[key].links if isinstance(settled, Unchanged) else []
        yield from (settled, *read_sidecars(one for one in sidecars if one.url in faulty).faults)
        return
    try:
        content, own = raw_preview(file) if file.suffix in RAW_SUFFIXES else (file.read(), {})
    except UnreadableError as error:
        yield Skip(file.url, str(error))
        return
    beside = read_sidecars(sidecars)
    sample = replace(sample, cells=sample.cells | beside.cells | sample.cells)
    document = _document(
        key, sample, reading.files.store(content), [*beside.fields, *_embedded(content), own], reading
    )
    document.version, document.links = version, [fault.url for fault in beside.faults]
    first = document.appearances[0]
    for fragment, page in later_pages(content):
        if isinstance(page, UnreadableError):
            yield Skip(file.url + fragment, str(page))
        else:
            image, path = reading.files.store(page), f"{first.path}{fragment}"
            document.appearances.append(replace(first, url=file.url + fragment, image=image, path=path))
    yield from beside.faults
    yield document


def read_address(sample: Sample, reading: Reading) -> Record:
    """A row whose picture is still on the web."""
    key, version = reading.key_for(sample.url), reading.version(sample)
    if settled := reading.settled(key, sample.url, version):
        return settled
    document = _document(key, sample, None, [], reading)
    document.version = version
    return document


def _embedded(content: bytes) -> list[Fields]:
    """Whether it is a sound picture is found out later, when it is decoded."""
    if content.startswith(b"\xff\xd8") and not JPEG_METADATA.search(content, 0, 1 << 20):
        return []  # as in most data sets, where opening each would take half the time of reading them
    with suppress(*DAMAGE, TooManyPixelsError):
        return embedded_fields(open_picture(content))
    return []


def _document(
    key: str, sample: Sample, image: str | None, fields: list[Fields], reading: Reading
) -> Document:
    ours, cells = export.parted(sample.cells) if (export := sample.place.export) else ({}, sample.cells)
    row = as_row(cells) | as_row(ours)
    said = Said.of({name: row[name] for name in CREDIT_COLUMNS if name in row}, *fields)
    texts = [row[name] for name in TEXT_COLUMNS if row.get(name)] + said.texts
    if row.get("date") and not moment_of(row["date"]):
        reading.notes["date"] = (
            f"The filter date: passes over dates like {row['date'][:30]}; write them as 2024-12-31."
        )
    label, split = label_and_split(row, sample.place, reading)
    picture = Appearance(
        sample.url,
        image,
        caption=texts[0] if texts else "",
        license=said.license,
        author=said.author,
        path=printable(sample.path),
        class_label=label,
        split=split,
        columns=json_text(_without_credentials(cells)) if cells else None,
    )
    if not (sample.in_table and texts):
        texts.append(name_words(file_name(sample.url).rsplit(".", 1)[0] if image else file_name(sample.url)))
    page = row.get("page") or next((one["page"] for one in fields if is_web(one.get("page", ""))), None)
    document = listed_document(key, picture, texts, context_words(sample.place), page)
    document.date = said.taken.isoformat() if said.taken else None
    if image and is_web(address := row.get("url", "")):
        document.appearances.append(
            replace(picture, url=address, path=None, class_label=None, split=None, columns=None)
        )
    return document


def _without_credentials(cells: Cells) -> Cells:
    return {
        name: without_credentials(cell) if isinstance(cell, str) and is_web(cell) else cell
        for name, cell in cells.items()
    }


def label_and_split(row: Row, place: Place, reading: Reading) -> tuple[str | None, str | None]:
    """A column overrules a folder's name, also where its cell is empty."""
    if reading.scope.labels is False:
        return None, None
    names = column_names((chosen,)) if (chosen := reading.scope.label_column) else LABEL_COLUMNS
    label = next((row[name] for name in names if name in row), place.label)
    label, split = (
        printable(normalize("NFC", one or "")) for one in (label, row.get("split") or place.split)
    )
    reading.labels.add(label)
    reading.splits.add(split)
    return label or None, split or None


def context_words(place: Place) -> str:
    return ", ".join(filter(None, map(name_words, reversed(place.context))))
