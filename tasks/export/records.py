"""Each row's columns: ours, and the user's own under their names and with their types."""

import json
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass
from types import NoneType
from typing import Any

from picsense.crawler.addresses import file_name, is_web
from picsense.storage import catalogue, exporting, sources
from picsense.storage.captures import captures_of
from picsense.storage.samples import Sample
from picsense.tasks.export.plan import Plan, Row
from picsense.tasks.export.privacy import Redactor
from picsense.tasks.export.selection import Selection

OURS, THEIRS = "picsense_", "original_"  # what the column that gives way in a clash starts with
# The names under which each format's loaders look for the picture.
RESERVED = {"folders": r"image|(?:.*_)?file_names?", "parquet": "image", "csv": "file"}
SIZES = ("width", "height")

Columns = dict[str, list[Any]]


@dataclass(frozen=True)
class Record:
    id: str
    class_name: str
    split: str
    """Empty where there are no splits."""
    columns: dict[str, Any]


@dataclass(frozen=True)
class Table:
    records: list[Record]
    classes: list[str]
    """In order. A repeated export keeps those that have lost all their pictures, so that their numbers hold."""
    renamed: dict[str, str]
    """The names of those of our columns that gave way to the user's."""
    labelled: bool
    """The classes are the user's labels."""

    def name(self, column: str) -> str:
        return self.renamed.get(column, column)

    def facts(self, record: Record, *columns: str) -> dict[str, Any]:
        """Some of our own columns, by their usual names."""
        return {column: record.columns.get(self.name(column), "") for column in columns}


def tabulate(selection: Selection, plan: Plan) -> Table:
    settings, rows = selection.settings, plan.rows
    redactor = None if settings.keep_metadata else Redactor(sources.scopes(selection.snapshot.db))
    ours, theirs = _our_columns(selection, rows, redactor), _their_columns(rows)
    if redactor:
        _redact(theirs, redactor, plan.notes)
    _add_labels(rows, ours, theirs, selection.kind == "labels")
    if rows[0].split:
        given = [row.sample.split if row.sample else None for row in rows]
        _correct(theirs, "split", [row.split for row in rows], given)
        if settings.resplit and any(given):
            ours["original_split"] = [split or "" for split in given]
    reserved = RESERVED.get(settings.format, "(?!)") + ("|embedding" if settings.embeddings else "")
    for name in [name for name in theirs if re.fullmatch(reserved, name)]:
        other = _free(name.replace("file_name", "filename"), THEIRS, lambda name: name in theirs)
        theirs[other] = theirs.pop(name)
        plan.notes.append(f"Your column {name} is {other}, because loaders give its name another meaning.")
    renamed = _give_way(ours, theirs, bool(settings.size), plan.notes)
    columns: Columns = {name: theirs.pop(name) for name in ("label", "split") if name in theirs}
    columns = (
        {renamed.get("id", "id"): ours["id"]} | columns | {renamed.get(n, n): v for n, v in ours.items()}
    )
    columns |= {name: values for name, values in theirs.items() if name not in columns}
    _make_loadable(columns, rows, settings.format, plan.notes)
    records = [
        Record(row.image, row.class_name, row.split or "", dict(zip(columns, values, strict=True)))
        for row, *values in zip(rows, *columns.values(), strict=True)
    ]
    return Table(records, sorted({row.class_name for row in rows}), renamed, selection.kind == "labels")


def _our_columns(selection: Selection, rows: list[Row], redactor: Redactor | None) -> Columns:
    db = selection.snapshot.db
    address, text = (redactor.address, redactor.text) if redactor else (str, str)
    images = {image["id"]: image for image in catalogue.images(db, list({row.image for row in rows}))}
    columns: Columns = defaultdict(list)
    for row in rows:
        image, sample = images[row.image], row.sample
        url = image["urls"][-1]  # they are sorted, so a web address comes after a file's
        if sample and not is_web(url):
            url = sample.path if redactor else sample.url
        facts = {
            "id": row.image,
            "url": address(url),
            "page": address(image["pages"][0]) if image["pages"] else "",
            "caption": text(image["caption"]),
            "license": text(image["license"]),
            "author": text(image["author"] or ""),
            "width": image["width"],
            "height": image["height"],
            "original_name": _original_name(sample, url, address),
        }
        for name, value in facts.items():
            columns[name].append(value)
    if any(captures := _captures(selection, rows, address)):
        columns["captures"] = captures
    return dict(columns)


def _original_name(sample: Sample | None, url: str, address: Callable[[str], str]) -> str:
    """A picture that came from an earlier export keeps the name that it had before that."""
    if sample and isinstance(earlier := sample.columns.get("original_name"), str):
        return earlier
    place = sample.path if sample else url
    return file_name(address(place)) if "://" in place else place.replace("\\", "/").rpartition("/")[2]


def _captures(selection: Selection, rows: list[Row], address: Callable[[str], str]) -> list[Any]:
    """Those of each row's whole family, oldest first."""
    db = selection.snapshot.db
    copies = exporting.copies(db, list({row.family for row in rows}))
    captures = captures_of(db, [copy.id for copy in copies])
    families: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for copy in copies:
        families[copy.family] += [asdict(one) | {"url": address(one.url)} for one in captures[copy.id]]
    return [sorted(families[row.family], key=lambda capture: capture["time"]) for row in rows]


def _their_columns(rows: list[Row]) -> Columns:
    own = [row.sample.columns if row.sample else {} for row in rows]
    names = dict.fromkeys(name for columns in own for name in columns)
    return {name: [columns.get(name) for columns in own] for name in names}


def _redact(theirs: Columns, redactor: Redactor, notes: list[str]) -> None:
    public = {name: list(map(redactor.value, values)) for name, values in theirs.items()}
    if changed := [name for name in theirs if json.dumps(public[name]) != json.dumps(theirs[name])]:
        notes.append(
            f"Local paths, tokens or positions were taken out of: {', '.join(changed)}; `--keep-metadata` leaves them."
        )
    theirs |= public


def _add_labels(rows: list[Row], ours: Columns, theirs: Columns, are_classes: bool) -> None:
    """`label` is the user's, where they have any. Other classes are then in `class`."""
    labels, given = [row.label for row in rows], [row.sample.label if row.sample else None for row in rows]
    if any(labels) or are_classes:
        _correct(theirs, "label", labels, given)
    classes = [row.class_name for row in rows]
    if "label" not in theirs:
        theirs["label"] = classes
    elif not are_classes:
        ours["class"] = classes


def _correct(theirs: Columns, name: str, texts: list[str | None], given: list[str | None]) -> None:
    """Write the labels or splits under their usual name, and in any other column that they were read from."""
    others = [other for other, values in theirs.items() if other != name and _repeats(values, given)]
    for column in (*others, name):
        _overlay(theirs, column, texts, given)


def _repeats(values: list[Any], texts: list[str | None]) -> bool:
    """Whether this is the column that these texts were read from."""
    pairs = [(value, text) for value, text in zip(values, texts, strict=True) if text and value is not None]
    return bool(pairs) and all(text in (value, json.dumps(value)) for value, text in pairs)


def _overlay(theirs: Columns, name: str, texts: list[str | None], given: list[str | None]) -> None:
    """Give a column these labels or splits, as the user's table wrote them: the label "3" may be the number 3."""
    values = theirs.get(name, [None] * len(texts))
    written = {text: value for text, value in zip(given, values, strict=True) if text and value is not None}
    if len(set(map(json.dumps, written.values()))) < len(written) or any(
        value is not None and text and written[text] != value
        for text, value in zip(given, values, strict=True)
    ):  # the column says something else
        theirs[_free(name, THEIRS, lambda name: name in theirs)], written = values, {}
    empty = "" if all(isinstance(value, str) for value in written.values()) else None
    theirs[name] = [written.get(text, text) if text else empty for text in texts]


def _give_way(ours: Columns, theirs: Columns, resized: bool, notes: list[str]) -> dict[str, str]:
    """One column serves for both where ours only repeats the user's."""
    renamed = {}
    for name in filter(theirs.__contains__, ours):
        same = all(their is None or their == our for their, our in zip(theirs[name], ours[name], strict=True))
        if not same or (resized and name in SIZES):
            renamed[name] = _free(name, OURS, lambda name: name in theirs)
    if renamed:
        notes.append(f"Your columns keep their names, so ours are: {', '.join(renamed.values())}.")
    return renamed


def _free(name: str, prefix: str, is_taken: Callable[[str], bool]) -> str:
    while is_taken(name := prefix + name):
        pass
    return name


def _make_loadable(columns: Columns, rows: list[Row], format: str, notes: list[str]) -> None:
    """Arrow wants one type for a column, and Hugging Face's imagefolder guesses it anew in each split."""
    splits = {row.split for row in rows}
    for name, values in columns.items():
        if format in ("folders", "parquet") and not _has_one_type(values):
            values[:] = [one if one is None or isinstance(one, str) else json.dumps(one) for one in values]
            notes.append(f"The column {name} has values of several types, so all are written as text.")
        filled = {row.split for row, value in zip(rows, values, strict=True) if value not in (None, [])}
        if format == "folders" and filled and filled != splits and set(map(type, values)) <= {str, NoneType}:
            values[:] = [value or "" for value in values]


def _has_one_type(values: list[Any]) -> bool:
    if set(map(type, values)) - {NoneType} in ({str}, {int}, {float}, {bool}):
        return all(value is None or type(value) is not int or abs(value) < 2**63 for value in values)
    import pyarrow as pa  # which imports pandas, and takes longer than a small export

    try:
        pa.array(values)
    except pa.ArrowException, OverflowError:
        return False
    return True
