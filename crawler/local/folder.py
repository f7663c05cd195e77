"""The files of a folder, or of a zip or tar file, which is read as a folder is."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from picsense.crawler.local.columns import MalformedError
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
    """What lies around the files of a zip or tar file."""

    path: str = ""
    place: Place = field(default_factory=Place)
    nesting: int = 0
    allowance: Allowance | None = None


class Tree:
    def __init__(self, files: list[File], reading: Reading, outer: Surroundings | None = None) -> None:
        self._reading, self._outer = reading, outer or Surroundings()
        self._files: defaultdict[Kind, list[File]] = defaultdict(list)
        self._shards = {
            file.path.removesuffix(SHARD_STATS) for file in files if file.path.endswith(SHARD_STATS)
        }
        for file in files:
            if file.path.removesuffix(SHARD_STATS) not in self._shards:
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
        if archives := self._files.pop("archive", None):
            from picsense.crawler.local.archive import read_archives

            yield from read_archives([path_of(one.url) for one in archives], root, self._reading)

    def read(self) -> Iterator[Record]:
        pictures, holders = (
            self._files.pop("picture", []),
            self._files.pop("pdf", []) + self._files.pop("pack", []),
        )
        metadata = Metadata(pictures, self._reading)
        for table in self._files.pop("table", []):
            if table.name.lower() in METADATA_NAMES:
                yield from metadata.read(table)
            elif table.suffix == ".parquet" and _holds_bytes(table):
                holders.append(table)
            elif table.path.removesuffix(".parquet") in self._shards:
                yield from download_failures(table)
            else:
                self._files["table"].append(table)
        places, sidecars = self._places(pictures or holders), Sidecars(self._files["sidecar"])
        for file in pictures:
            place = self._place(file, places)
            for cells in metadata.rows.get(file.url, [{}]):
                yield from read_picture(
                    file, Sample(file.url, file.path, place, cells), sidecars.of(file), self._reading
                )
        for file in holders:
            siblings = (one.name for one in holders if one.folder == file.folder)
            place = self._place(file, places)
            yield from read_holder(
                file, named_place(file, siblings, self._reading).within(place), self._reading, self._outer
            )
        for kind, files in self._files.items():
            left = (file for file in files if file.url not in sidecars.used)
            yield from (Skip(file.url, f"{NOT_READ}: {WHY_NOT_READ[kind]}") for file in left)

    def _folder(self, file: File) -> Folder:
        """A shard's number is no class."""
        folder = (
            file.folder[:-1].rpartition("/")[0] + "/" if file.folder[:-1] in self._shards else file.folder
        )
        return tuple(filter(None, folder.removeprefix(self._outer.path).split("/")))

    def _places(self, files: list[File]) -> dict[Folder, Place]:
        places, stray = places_of(Counter(map(self._folder, files)), self._reading.scope.labels)
        if stray is not None:
            example = next(file.path for file in files if self._folder(file) == stray)
            self._reading.notes.append(
                f"The folders' names are not taken as labels, as {printable(example)} lies outside [SPLIT/]CLASS/;"
                " `--labels` takes them all the same."
            )
        return places

    def _place(self, file: File, places: dict[Folder, Place]) -> Place:
        folder = self._folder(file)
        return (places.get(folder) or Place(context=folder)).within(self._outer.place)


def named_place(file: File, siblings: Iterator[str], reading: Reading) -> Place:
    """The name of a file that holds many pictures is their split's, or else describes them as a folder's does."""
    if reading.scope.labels is not False and (split := split_in_name(file.name, siblings)):
        return Place(split=split)
    return Place(context=(file.name.partition(".")[0],) if kind_of(file) == "pack" else ())


def read_holder(file: File, place: Place, reading: Reading, outer: Surroundings) -> Iterator[Record]:
    """A PDF, a zip or tar file, or a table with pictures inside."""

    def records() -> Iterator[Record]:
        try:
            if file.suffix == ".parquet":
                yield from read_table(file, place, reading)
            elif file.suffix != ".pdf":
                yield from _read_pack(file, place, reading, outer)
            elif admits(reading.scope, file.url):
                from picsense.crawler.local.pdf import read_pdf  # loads PDFium

                yield from read_pdf(file, place, reading)
            else:
                raise UnreadableError(EXCLUDED)
        except (UnreadableError, MalformedError) as error:
            reading.spare(file.url)
            yield Skip(file.url, str(error) if isinstance(error, UnreadableError) else f"unreadable: {error}")

    return reading.as_one(file, reading.version(file.stamp, place), records())


def _read_pack(file: File, place: Place, reading: Reading, outer: Surroundings) -> Iterator[Record]:
    if outer.nesting >= MAX_NESTING:
        raise UnreadableError(f"too large: it lies inside {MAX_NESTING} other zip or tar files")
    allowance = outer.allowance or Allowance.of(file)
    with Pack(file, allowance, reading.files.folder) as pack:
        files, skips = visible(pack.files, file)
        yield from skips
        yield from Tree(files, reading, Surroundings(file.path, place, outer.nesting + 1, allowance)).read()
        if pack.fault:
            raise pack.fault
        if not pack.files:
            yield Skip(file.url, f"{NOT_READ}: it is empty")


def _holds_bytes(table: File) -> bool:
    from picsense.crawler.local.parquet import holds_bytes  # loads Arrow

    return holds_bytes(table)
