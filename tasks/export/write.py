"""Writing an export: its pictures, their credits, and its manifest."""

import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TextIO

import numpy as np
from numpy.typing import NDArray

from picsense.storage import embeddings, sources
from picsense.storage.errors import UsageError
from picsense.storage.exported import ExportLog
from picsense.storage.journal import Journal
from picsense.storage.layout import run_of
from picsense.storage.snapshots import Snapshot
from picsense.tasks.export.destination import destination
from picsense.tasks.export.formats import WRITERS, Dataset
from picsense.tasks.export.items import Item, items
from picsense.tasks.export.manifest import Listed, Manifest, read_manifest, still_there
from picsense.tasks.export.plan import Planner
from picsense.tasks.export.privacy import Redactor
from picsense.tasks.export.records import Record, Table, tabulate
from picsense.tasks.export.selection import Selection
from picsense.tasks.export.settings import ExportSettings
from picsense.tasks.export.splits import scheme_of, shuffle_key
from picsense.tasks.vectors import unit

CREDITS = ("caption", "author", "license", "page", "url")
STREAMED = ("parquet", "webdataset")  # loaders shuffle these only within a buffer


@dataclass(frozen=True)
class ExportSummary:
    folder: Path
    images: int
    classes: dict[str, int]
    splits: dict[str, int]
    left_out: dict[str, list[str]]
    """The images' ids, by reason."""
    notes: list[str]


class Contents:
    """All that an export will hold. It is no dataclass, for Prefect would walk through all its rows."""

    def __init__(
        self, snapshot: Snapshot, settings: ExportSettings, table: Table, left_out: dict[str, list[str]]
    ) -> None:
        if not table.records:
            whys = ", ".join(f"{why} ({len(ids):,})" for why, ids in left_out.items())
            raise UsageError(
                f"No image is left to export{whys and f': {whys}'}; loosen the query or the filters."
            )
        self.snapshot, self.settings, self.table, self.left_out = snapshot, settings, table, left_out
        self.notes: list[str] = []
        self.dealt: dict[str, str] = {}
        self.earlier: Manifest | None = None

    @classmethod
    def selected(cls, snapshot: Snapshot, settings: ExportSettings) -> Self:
        selection = Selection(snapshot, Journal(snapshot.files.folder), settings)
        plan = Planner(selection).make()
        if settings.format in STREAMED:
            plan.rows.sort(
                key=lambda row: (row.split or "", shuffle_key(f"order {settings.seed}", row.image))
            )
        else:
            plan.rows.sort(key=lambda row: (row.split or "", row.class_name))
        table = tabulate(selection, plan) if plan.rows else Table([], [], {}, False)
        if settings.query and not settings.keep_metadata:  # a filter may name a folder
            query = Redactor(sources.scopes(snapshot.db)).text(settings.query)
            settings = settings.model_copy(update={"query": query})
        contents = cls(snapshot, settings, table, dict(plan.left_out))
        contents.notes, contents.dealt = plan.notes, plan.dealt
        return contents

    @classmethod
    def repeated(cls, snapshot: Snapshot, manifest: Path) -> Self:
        earlier = read_manifest(manifest)
        contents = cls(snapshot, earlier.settings, *still_there(snapshot.db, earlier))
        contents.earlier = earlier
        return contents


def write_export(contents: Contents, out: Path, progress: Callable[[int, int], object]) -> ExportSummary:
    snapshot, settings, table = contents.snapshot, contents.settings, contents.table
    vectors = _embeddings(snapshot, table.records) if settings.embeddings else None
    listed: list[Listed] = []

    def credited(attribution: TextIO) -> Iterator[Item]:
        for item in items(snapshot, table, settings):
            print(item.name, *_credits(table, item.record), "", sep="\n", file=attribution)
            listed.append(Listed(sha256=item.sha256, **vars(item.record)))
            progress(len(listed), len(table.records))
            yield item

    about: dict[str, Any] = {}
    with destination(out, about) as folder:
        with (folder / "ATTRIBUTION.txt").open("w", encoding="utf-8") as attribution:
            dataset = Dataset(table, settings, snapshot.files, vectors, contents.notes)
            WRITERS[settings.format](credited(attribution), folder, dataset)
        if vectors is not None:
            np.save(folder / "embeddings.npy", vectors)
            np.save(folder / "embedding_ids.npy", [record.id for record in table.records])
        manifest = _manifest(contents, listed)
        about |= manifest.model_dump()
    ids, log = {record.id for record in table.records}, ExportLog(snapshot.files.folder)
    log.record(out, ids, manifest.classes, settings.model_dump())
    if contents.dealt:
        log.record_splits(scheme_of(settings.splits, settings.seed), contents.dealt)
    return ExportSummary(out, len(ids), manifest.classes, manifest.splits, manifest.left_out, manifest.notes)


def rewrite_export(snapshot: Snapshot, folder: Path) -> None:
    """Write an export again in its place, less what has been removed. One that loses every picture is deleted."""
    if still_there(snapshot.db, read_manifest(folder))[0].records:
        write_export(Contents.repeated(snapshot, folder), folder, lambda done, total: None)
    else:
        shutil.rmtree(folder)


def _credits(table: Table, record: Record) -> Iterator[str]:
    facts = table.facts(record, *CREDITS, "captures")
    yield from (f"  {name}: {' '.join(facts[name].split())}" for name in CREDITS if facts[name])
    for capture in facts["captures"] or ():
        yield "  captured: {time}, in {archive} at offset {offset}, record {record_id}".format_map(capture)


def _embeddings(snapshot: Snapshot, records: list[Record]) -> NDArray[np.float32]:
    stored = embeddings.Embeddings(snapshot.db, embeddings.PICTURE)
    if not stored.width:
        raise UsageError("The collection has no embeddings yet; `picsense run` makes them.")
    return unit(stored.get(embeddings.keys_of([record.id for record in records]))).astype(np.float32)


def _manifest(contents: Contents, listed: list[Listed]) -> Manifest:
    snapshot, table, notes = contents.snapshot, contents.table, contents.notes
    models = {
        kind: name
        for kind in (embeddings.PICTURE, embeddings.TEXT)
        if (name := embeddings.model(snapshot.db, kind))
    }
    if earlier := contents.earlier:
        hashes = {one.id: one.sha256 for one in earlier.images}
        if changed := {one.id for one in listed if one.sha256 != hashes[one.id]}:
            notes.append(
                f"{len(changed):,} of the files differ from those that picsense {earlier.version} wrote."
            )
        if contents.settings.embeddings and models != earlier.models:
            notes.append("The embeddings are those of the collection's present model, which is another.")
    classes = Counter(name for name, _ in {(record.class_name, record.id) for record in table.records})
    splits = Counter(name for name, _ in {(record.split, record.id) for record in table.records} if name)
    return Manifest(
        version=version("picsense"),
        models=models,
        run=run_of(snapshot.folder),
        settings=contents.settings,
        classes={name: classes[name] for name in table.classes},
        splits=dict(sorted(splits.items(), key=lambda pair: (-pair[1], pair[0]))),
        left_out=contents.left_out,
        notes=notes,
        labelled=table.labelled,
        renamed=table.renamed,
        images=listed,
    )
