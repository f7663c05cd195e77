"""One writer for each format. Each takes items in order of split, and an empty folder."""

import csv
import io
import json
import re
import shutil
import tarfile
from collections.abc import Callable, Iterable, Iterator
from itertools import batched, count, groupby
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from jinja2 import Environment, PackageLoader

from picsense.crawler.addresses import is_web
from picsense.tasks.choices import Format
from picsense.tasks.export.items import Item

ROWS_A_GROUP = 100
IMAGES_A_SHARD = 1000
LONGEST_FOLDER_NAME = 60
# Hugging Face would take a class folder with one of these words, in lower case, for a split.
SPLIT_WORDS = re.compile(
    r"(?<![a-z])(?:train(?:ing)?|val(?:id(?:ation)?)?|dev|test(?:ing)?|eval(?:uation)?)(?![a-z])"
)
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|com\d|lpt\d")
FORMULA_STARTS = tuple("=+-@\t\r")

Writer = Callable[[Iterable[Item], Path, list[str]], None]


def write_folders(items: Iterable[Item], folder: Path, labels: list[str]) -> None:
    names = _folder_names(labels)
    for split, own in _by_split(items):
        (folder / split).mkdir(exist_ok=True)
        with (folder / split / "metadata.jsonl").open("w", encoding="utf-8") as metadata:
            for item in own:
                file_name = _save(item, folder / split, names[item.facts["label"]])
                print(json.dumps({"file_name": file_name, **item.facts}, ensure_ascii=False), file=metadata)


def write_csv(items: Iterable[Item], folder: Path, labels: list[str]) -> None:
    with (folder / "images.csv").open("w", encoding="utf-8-sig", newline="") as table:  # Excel needs the mark
        writer = csv.writer(table)
        for number, item in enumerate(items):
            if not number:
                writer.writerow(["file", *item.facts])
            writer.writerow([_save(item, folder, "images"), *map(_inert, item.facts.values())])


def write_parquet(items: Iterable[Item], folder: Path, labels: list[str]) -> None:
    features = {"huggingface": json.dumps({"info": {"features": {"image": {"_type": "Image"}}}})}
    for split, own in _by_split(items):
        rows = ({"image": {"bytes": item.content, "path": item.name}, **item.facts} for item in own)
        tables = (
            pa.Table.from_pylist(group, metadata=features)
            for group in batched(rows, ROWS_A_GROUP, strict=False)
        )
        first = next(tables)
        with pq.ParquetWriter(folder / f"{split or 'images'}.parquet", first.schema) as writer:
            writer.write_table(first)
            for table in tables:
                writer.write_table(table)


def write_webdataset(items: Iterable[Item], folder: Path, labels: list[str]) -> None:
    for split, own in _by_split(items):
        for shard, numbered in groupby(zip(count(), own), lambda pair: pair[0] // IMAGES_A_SHARD):
            with tarfile.open(folder / f"{split or 'images'}-{shard:06}.tar", "w") as tar:
                for _, item in numbered:
                    parts = {
                        item.suffix: item.content,
                        "txt": item.facts["caption"].encode(),
                        "cls": str(labels.index(item.facts["label"])).encode(),
                        "json": json.dumps(item.facts).encode(),
                    }
                    for suffix, content in parts.items():
                        member = tarfile.TarInfo(f"{item.facts['id']}.{suffix}")
                        member.size = len(content)
                        tar.addfile(member, io.BytesIO(content))


def write_html(items: Iterable[Item], folder: Path, labels: list[str]) -> None:
    (folder / "thumbnails").mkdir()
    classes: dict[str, list[dict[str, object]]] = {label: [] for label in labels}
    for item in items:
        shutil.copyfile(item.thumbnail, folder / "thumbnails" / item.thumbnail.name)
        link = next(filter(is_web, (item.facts["page"], item.facts["url"])), None)
        classes[item.facts["label"]].append(
            item.facts | {"file": _save(item, folder, "images"), "link": link}
        )
    templates = Environment(loader=PackageLoader("picsense.tasks.export"), autoescape=True, trim_blocks=True)
    templates.get_template("gallery.html.jinja").stream(classes=classes).dump(
        str(folder / "index.html"), "utf-8"
    )


WRITERS: dict[Format, Writer] = {
    "folders": write_folders,
    "csv": write_csv,
    "parquet": write_parquet,
    "webdataset": write_webdataset,
    "html": write_html,
}


def _by_split(items: Iterable[Item]) -> Iterator[tuple[str, Iterator[Item]]]:
    return groupby(items, lambda item: item.facts.get("split", ""))


def _save(item: Item, folder: Path, subfolder: str) -> str:
    (folder / subfolder).mkdir(exist_ok=True)
    (folder / subfolder / item.name).write_bytes(item.content)
    return f"{subfolder}/{item.name}"


def _inert(cell: object) -> object:
    """A spreadsheet would run a caption that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell


def _folder_names(labels: list[str]) -> dict[str, str]:
    """Safe on every file system, and distinct even where case is not told apart."""
    names: dict[str, str] = {}
    for label in labels:
        stem = "-".join(re.findall(r"[^\W_]+", label.lower()))[:LONGEST_FOLDER_NAME] or "class"
        trials = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        names[label] = next(
            one for one in trials if one not in names.values() and not WINDOWS_DEVICES.fullmatch(one)
        )
    return {label: SPLIT_WORDS.sub(lambda word: word[0].title(), name) for label, name in names.items()}
