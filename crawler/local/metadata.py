"""The tables in a folder that describe its files: Hugging Face's `metadata`, and those of img2dataset."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from unicodedata import normalize

from picsense.crawler.local.columns import Cells, MalformedError
from picsense.crawler.local.files import File, printable
from picsense.crawler.local.reading import Reading
from picsense.crawler.local.rows import (
    FILE_COLUMNS,
    download_failure,
    malformed,
    numbered_rows,
    required_columns,
    take_name,
)
from picsense.crawler.local.table import cell_text, scan_rows
from picsense.storage.records import NOT_READ, Skip

METADATA_NAMES = ("metadata.jsonl", "metadata.csv", "metadata.parquet")
SHARD_STATS = "_stats.json"  # img2dataset writes it, and a table, beside each shard
NAME_ENDINGS = ("_file_name", "file_names")  # Hugging Face's, for a row with several pictures


class Metadata:
    def __init__(self, pictures: list[File], reading: Reading) -> None:
        self._pictures = {normalize("NFC", file.path): file for file in pictures}
        self._reading = reading
        self.rows: defaultdict[str, list[Cells]] = defaultdict(list)
        """By a picture's address."""

    def add(self, rows: Iterable[tuple[str, Cells]]) -> None:
        """Rows that name their files with no ending."""
        by_stem = {path.rpartition(".")[0]: file for path, file in self._pictures.items()}
        for stem, cells in rows:
            if stem in by_stem:
                self.rows[by_stem[stem].url].append(cells)

    def read(self, table: File) -> Iterator[Skip]:
        """A table that could be misread gives no row."""
        found, skips = [], []
        required = required_columns(self._reading)[1:]
        try:
            for row in numbered_rows(table, required, self._reading):
                if isinstance(row, Skip):
                    skips.append(row)
                    continue
                names, cells = _file_names(row[1])
                if not names:
                    skips.append(malformed(table, row[0], "it names no picture", self._reading))
                for name in names:
                    path = posixpath.normpath(table.folder + name.replace("\\", "/"))
                    if picture := self._pictures.get(normalize("NFC", path)):
                        found.append((picture.url, cells))
                    else:
                        skips.append(
                            Skip(f"{table.url}#row-{row[0]}", f"{NOT_READ}: no picture {name} lies there")
                        )
            if skips and not found:
                raise MalformedError("no row has a picture of its folder in a column file_name")
        except MalformedError as error:
            self._reading.notes["metadata"] = printable(
                f"The pictures lack the columns of {table.path}: {error}."
            )
            yield Skip(table.url, f"{NOT_READ}: {error}")
            return
        for url, cells in found:
            self.rows[url].append(cells)
        yield from skips


def _file_names(cells: Cells) -> tuple[list[str], Cells]:
    name, rest = take_name(cells, FILE_COLUMNS)
    if name:
        return [name], rest
    others = [cell for name, cell in cells.items() if name.endswith(NAME_ENDINGS)]
    names = [cell_text(one) for cell in others for one in (cell if isinstance(cell, list) else [cell])]
    return list(filter(None, names)), cells


def download_failures(table: File) -> Iterator[Skip]:
    """Of one of img2dataset's shards. Its other rows are also in the JSON beside each picture."""
    try:
        rows = (cells for cells in scan_rows(table, ()) if not isinstance(cells, MalformedError))
        yield from filter(None, map(download_failure, rows))
    except MalformedError as error:
        yield Skip(table.url, f"{NOT_READ}: {error}")
