"""The files of a folder, or of a zip or tar file, which is read as a folder is."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from picsense.crawler.local.columns import MalformedError
from picsense.crawler.local.exports import (
    EXPORT_TABLE,
    gallery_rows,
    manifest_of,
    read_export,
    without_companions,
)
from picsense.crawler.local.files import File, UnreadableError, path_of, printable
from picsense.crawler.local.kinds import Kind, kind_of
from picsense.crawler.local.labels import Folder, Place, places_of, split_in_name
from picsense.crawler.local.metadata import METADATA_NAMES, SHARD_STATS, Metadata, download_failures
from picsense.crawler.local.packs import MAX_NESTING, Allowance, Pack
from picsense.crawler.local.reading import Reading
from picsense.crawler.local.rows import read_table
from picsense.crawler.local.samples import Sample, read_picture
from picsense.crawler.local.sidecars import Sidecars
from picsense.crawler.local.walk import visible
from picsense.crawler.scope import EXCLUDED, admits
from picsense.storage.records import NOT_READ, Record, Skip

PAGE_PARTS = (".css", ".js", ".download", ".woff", ".woff2", ".ttf")  # what a browser saves with a page
WHY_NOT_READ: dict[Kind, str] = {
    "page": "a page in a zip or tar file; unpack it",
    "archive": "a web archive in a zip or tar file; unpack it",
    "sidecar": "no picture has its name",
    "table": "a table; give it as a source of its own",
    "other": "no picture, nor a kind of file that picsense looks into",
}


@dataclass(frozen=True)
class Surroundings:
    """What lies around a tree: the pack that holds it, and where that lies."""

    path: str = ""
    place: Place = field(default_factory=Place)
    nesting: int = 0
    allowance: Allowance | None = None


class Tree:
    """Each step takes its files out of `_files`, and those that are left at the end are skipped."""

    def __init__(self, files: list[File], reading: Reading, outer: Surroundings) -> None:
        self._reading, self._outer, self._labels = reading, outer, reading.scope.labels
        self._manifest = manifest_of(files)
        if self._manifest:
            self._outer = replace(outer, place=outer.place._replace(export=read_export(self._manifest)))
            files = without_companions(files, self._manifest)
        self._shards = {one.path.removesuffix(SHARD_STATS) for one in files if one.path.endswith(SHARD_STATS)}
        self._files: defaultdict[Kind, list[File]] = defaultdict(list)
        for file in files:
            if not file.path.endswith(SHARD_STATS):
                self._files[kind_of(file)].append(file)

    def read_web(self, root: Path) -> Iterator[Record]:
        """A picture that a saved page shows is that page's, so that its logos and buttons can be set aside."""
        on_pages: set[str] = set()
        # These two load Scrapy, which takes longer than reading a small folder.
        if pages := self._files.pop("page", None):
            from picsense.crawler.local.saved import read_saved_page

            for page in pages:
                yield from read_saved_page(path_of(page.url), root, self._reading, on_pages)
            self._files["picture"] = [one for one in self._files["picture"] if one.url not in on_pages]
            self._files["other"] = [one for one in self._files["other"] if one.suffix not in PAGE_PARTS]
        if on_pages and self._labels is None:  # a site's folders are no classes
            self._labels = False
        if archives := self._files.pop("archive", None):
            from picsense.crawler.local.archive import read_archives

            yield from read_archives([path_of(one.url) for one in archives], root, self._reading)

    def read(self) -> Iterator[Record]:
        pictures = self._files.pop("picture", [])
        metadata = Metadata(pictures, self._reading)
        yield from self._read_tables(metadata)
        holders = self._files.pop("pdf", []) + self._files.pop("pack", [])
        places, stray = places_of(Counter(map(self._folder, pictures or holders)), self._labels)
        if stray is not None and not metadata.rows:
            self._note_stray(next(file for file in pictures or holders if self._folder(file) == stray))
        sidecars = Sidecars(self._files["sidecar"])
        for file in pictures:
            for cells in metadata.rows.get(file.url, [{}]):
                sample = Sample(file.url, file.path, self._place(file, places), cells)
                yield from read_picture(file, sample, sidecars.of(file), self._reading)
        for file in holders:
            siblings = (one.name for one in holders if one.folder == file.folder)
            place = named_place(file, siblings, self._reading).within(self._place(file, places))
            yield from read_holder(file, self._reading, replace(self._outer, place=place))
        for kind, files in self._files.items():
            left = (file for file in files if file.url not in sidecars.used)
            yield from (Skip(file.url, f"{NOT_READ}: {WHY_NOT_READ[kind]}") for file in left)

    def _read_tables(self, metadata: Metadata) -> Iterator[Skip]:
        """Those that describe the files. One with pictures inside is left for later, as a pack."""
        export = self._outer.place.export
        if self._manifest and export and export.format == "html":
            metadata.add(gallery_rows(self._manifest))
        for table in self._files.pop("table", []):
            if table.name.lower() in METADATA_NAMES or (export and table.name == EXPORT_TABLE):
                yield from metadata.read(table)
            elif table.suffix == ".parquet" and _holds_bytes(table):
                self._files["pack"].append(table)
            elif table.path.removesuffix(".parquet") in self._shards:
                yield from download_failures(table)
            else:
                self._files["table"].append(table)

    def _folder(self, file: File) -> Folder:
        """A shard's number is no class."""
        folder = (
            file.folder[:-1].rpartition("/")[0] + "/" if file.folder[:-1] in self._shards else file.folder
        )
        return tuple(filter(None, folder.removeprefix(self._outer.path).split("/")))

    def _note_stray(self, file: File) -> None:
        self._reading.notes["stray"] = (
            f"The folders' names are not taken as labels, as {printable(file.path)} lies outside [SPLIT/]CLASS/;"
            " `--labels` takes them all the same."
        )

    def _place(self, file: File, places: dict[Folder, Place]) -> Place:
        folder = self._folder(file)
        return (places.get(folder) or Place(context=folder)).within(self._outer.place)


def named_place(file: File, siblings: Iterator[str], reading: Reading) -> Place:
    """The name of a file that holds many pictures is their split's, or else describes them as a folder's does."""
    if reading.scope.labels is not False and (split := split_in_name(file.name, siblings)):
        return Place(split=split)
    return Place(context=(file.name.partition(".")[0],) if kind_of(file) == "pack" else ())


def read_holder(file: File, reading: Reading, outer: Surroundings) -> Iterator[Record]:
    """A PDF, a zip or tar file, or a table with pictures inside."""

    def records() -> Iterator[Record]:
        try:
            if file.suffix == ".parquet":
                yield from read_table(file, outer.place, reading)
            elif file.suffix != ".pdf":
                yield from _read_pack(file, reading, outer)
            elif admits(reading.scope, file.url):
                from picsense.crawler.local.pdf import read_pdf  # loads PDFium

                yield from read_pdf(file, outer.place, reading)
            else:
                raise UnreadableError(EXCLUDED)
        except (UnreadableError, MalformedError) as error:
            reading.spare(file.url)
            yield Skip(file.url, str(error) if isinstance(error, UnreadableError) else f"unreadable: {error}")

    return reading.as_one(file, reading.version(file.stamp, outer.place), records())


def _read_pack(file: File, reading: Reading, outer: Surroundings) -> Iterator[Record]:
    if outer.nesting >= MAX_NESTING:
        raise UnreadableError(f"too large: it lies inside {MAX_NESTING} other zip or tar files")
    allowance = outer.allowance or Allowance.of(file)
    with Pack(file, allowance, reading.files.folder) as pack:
        files, skips = visible(pack.files, file)
        yield from skips
        yield from Tree(
            files, reading, Surroundings(file.path, outer.place, outer.nesting + 1, allowance)
        ).read()
        if pack.fault:
            raise pack.fault
        if not pack.files:
            yield Skip(file.url, f"{NOT_READ}: it is empty")


def _holds_bytes(table: File) -> bool:
    from picsense.crawler.local.parquet import holds_bytes  # loads Arrow

    return holds_bytes(table)
