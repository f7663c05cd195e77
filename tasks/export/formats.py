"""One writer for each format. Each takes items in order of split, and an empty folder."""

import csv
import io
import json
import re
import tarfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import batched, count, groupby
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from picsense.crawler.addresses import is_web
from picsense.storage.pictures import PictureFiles
from picsense.tasks.choices import Format
from picsense.tasks.export.folder_names import class_folders, split_folders
from picsense.tasks.export.items import Item
from picsense.tasks.export.metadata import without_private_metadata
from picsense.tasks.export.records import Table
from picsense.tasks.export.settings import ExportSettings

ROWS_A_GROUP = 100
IMAGES_A_SHARD = 1000
JSON_BLOCK_BYTES = 1 << 24  # longer than any row
FORMULA_STARTS = tuple("=+-@\t\r")
SIGNED_NUMBER = re.compile(r"[+-]\d*\.?\d+(?:[eE][+-]?\d+)?")


@dataclass(frozen=True)
class Dataset:
    """What a writer knows beside the items."""

    table: Table
    settings: ExportSettings
    files: PictureFiles
    embeddings: NDArray[np.float32] | None
    """A row for each record."""
    notes: list[str]

    def by_split(self, items: Iterable[Item]) -> Iterator[tuple[str, Iterator[Item]]]:
        """Each split's name for files and folders, which is empty where there are none, with its items."""
        names = split_folders({record.split for record in self.table.records}) | {"": ""}
        return groupby(items, lambda item: names[item.record.split])


Writer = Callable[[Iterable[Item], Path, Dataset], None]


def write_folders(items: Iterable[Item], folder: Path, dataset: Dataset) -> None:
    names = class_folders(dataset.table.classes, exact=dataset.table.labelled)
    tables = []
    for split, own in dataset.by_split(items):
        (folder / split).mkdir(exist_ok=True)
        tables.append(folder / split / "metadata.jsonl")
        with tables[-1].open("w", encoding="utf-8") as metadata:
            for item in own:
                row = {"file_name": _save(item, folder / split, names[item.record.class_name])}
                print(json.dumps(row | item.record.columns, ensure_ascii=False), file=metadata)
    if len(tables) > 1 and (column := _column_that_varies(tables)):
        _as_parquet(tables)
        dataset.notes.append(
            f"The rows are in metadata.parquet: in JSON, Hugging Face would refuse the column {column}, "
            "whose type it guesses anew in each split."
        )


def _column_that_varies(tables: list[Path]) -> str | None:
    """Such as one that is empty in a split, or has only whole numbers or dates there."""
    from pyarrow import json as arrow_json

    options = arrow_json.ReadOptions(block_size=JSON_BLOCK_BYTES)
    first, *rest = (arrow_json.read_json(table, options).schema for table in tables)
    return next((field.name for field in first if any(field != one.field(field.name) for one in rest)), None)


def _as_parquet(tables: list[Path]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    splits = {table: list(map(json.loads, table.read_bytes().splitlines())) for table in tables}
    whole, start = pa.Table.from_pylist([row for rows in splits.values() for row in rows]), 0
    for table, rows in splits.items():
        pq.write_table(whole.slice(start, len(rows)), table.with_suffix(".parquet"))
        start += len(rows)
        table.unlink()


def write_csv(items: Iterable[Item], folder: Path, dataset: Dataset) -> None:
    with (folder / "images.csv").open("w", encoding="utf-8-sig", newline="") as table:  # Excel needs the mark
        writer = csv.writer(table)
        writer.writerow(["file", *map(_cell, dataset.table.records[0].columns)])
        for item in items:
            writer.writerow([_save(item, folder, "images"), *map(_cell, item.record.columns.values())])


def write_parquet(items: Iterable[Item], folder: Path, dataset: Dataset) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    records, embeddings, done = dataset.table.records, dataset.embeddings, 0
    fields = [("image", pa.struct({"bytes": pa.binary(), "path": pa.string()}))]
    fields += [(name, pa.array([one.columns[name] for one in records]).type) for name in records[0].columns]
    fields += [] if embeddings is None else [("embedding", pa.list_(pa.float32(), embeddings.shape[1]))]
    features = {"huggingface": json.dumps({"info": {"features": {"image": {"_type": "Image"}}}})}
    schema = pa.schema(fields, metadata=features)
    for split, own in dataset.by_split(items):
        with pq.ParquetWriter(folder / f"{split or 'images'}.parquet", schema) as writer:
            for group in batched(own, ROWS_A_GROUP, strict=False):
                rows = [
                    {"image": {"bytes": one.content, "path": one.name}} | one.record.columns for one in group
                ]
                if embeddings is not None:
                    rows = [row | {"embedding": embeddings[done + at]} for at, row in enumerate(rows)]
                writer.write_table(pa.Table.from_pylist(rows, schema))
                done += len(rows)


def write_webdataset(items: Iterable[Item], folder: Path, dataset: Dataset) -> None:
    numbers = {name: number for number, name in enumerate(filter(None, dataset.table.classes))} | {"": -1}
    uses: Counter[str] = Counter()
    for split, own in dataset.by_split(items):
        for shard, numbered in groupby(zip(count(), own), lambda pair: pair[0] // IMAGES_A_SHARD):
            with tarfile.open(folder / f"{split or 'images'}-{shard:06}.tar", "w") as tar:
                for _, item in numbered:
                    record = item.record
                    uses[record.id] += 1
                    key = record.id if uses[record.id] == 1 else f"{record.id}-{uses[record.id]}"
                    parts = {
                        item.suffix: item.content,
                        "txt": record.columns[dataset.table.name("caption")].encode(),
                        "cls": str(numbers[record.class_name]).encode(),
                        "json": json.dumps(record.columns).encode(),
                    }
                    for suffix, content in parts.items():
                        member = tarfile.TarInfo(f"{key}.{suffix}")
                        member.size = len(content)
                        tar.addfile(member, io.BytesIO(content))


def write_html(items: Iterable[Item], folder: Path, dataset: Dataset) -> None:
    from jinja2 import Environment, PackageLoader

    (folder / "thumbnails").mkdir()
    classes: dict[str, dict[str, object]] = {name: {} for name in dataset.table.classes}
    days = set()
    for item in items:
        record = item.record
        thumbnail = without_private_metadata(dataset.files.thumbnail(record.id).read_bytes(), "jpg")
        (folder / "thumbnails" / f"{record.id}.jpg").write_bytes(thumbnail)
        facts = dataset.table.facts(record, "url", "page", "caption", "author", "license", "captures")
        link = next(filter(is_web, (facts["page"], facts["url"])), None)
        classes[record.class_name][record.id] = facts | {"file": _save(item, folder, "images"), "link": link}
        days |= {capture["time"][:10] for capture in facts["captures"] or ()}
    templates = Environment(loader=PackageLoader("picsense.tasks.export"), autoescape=True, trim_blocks=True)
    page = templates.get_template("gallery.html.jinja")
    page.stream(classes=classes, settings=dataset.settings, days=sorted(days)).dump(
        str(folder / "index.html"), "utf-8"
    )


WRITERS: dict[Format, Writer] = {
    "folders": write_folders,
    "csv": write_csv,
    "parquet": write_parquet,
    "webdataset": write_webdataset,
    "html": write_html,
}


def _save(item: Item, folder: Path, subfolder: str) -> str:
    (folder / subfolder).mkdir(exist_ok=True)
    (folder / subfolder / item.name).write_bytes(item.content)
    return f"{subfolder}/{item.name}"


def _cell(value: object) -> object:
    """A spreadsheet would run a text that starts like a formula, though not a number with a sign."""
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    is_formula = isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{value}" if is_formula and not SIGNED_NUMBER.fullmatch(str(value)) else value
