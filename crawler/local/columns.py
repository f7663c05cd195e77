"""The names of a table's columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any

Cells = dict[str, Any]
"""A row as it was written: under its own names, with its own types."""
Required = Sequence[str | tuple[str, ...]]
"""Columns that a table must have. Of a tuple, any one will do."""

MAX_TITLE_LINES = 30
NAMED_CHOICES = 3
SYNONYMS = {
    "image_url": "url",
    "file_name": "file",
    "filename": "file",
    "file_path": "file",
    "filepath": "file",
    "page_url": "page",
    "licence": "license",
    "creator": "author",
}


class MalformedError(Exception):
    """A table, or a line of it, that cannot be read for certain. The message gives the cause and the mend."""


@lru_cache(maxsize=256)
def column_names(header: tuple[str, ...]) -> list[str]:
    """In lower case. A synonym stands in for a column that the table lacks."""
    names = [re.sub(r"[\s-]+", "_", unicodedata.normalize("NFC", name).strip().lower()) for name in header]
    for place, name in enumerate(names):
        if name in SYNONYMS and SYNONYMS[name] not in names:
            names[place] = SYNONYMS[name]
    return names


def missing_columns(names: Iterable[str], required: Required) -> list[str]:
    present = set(names)
    choices = ((one,) if isinstance(one, str) else one for one in required)
    return [" or ".join(choice[:NAMED_CHOICES]) for choice in choices if present.isdisjoint(choice)]


def check_columns(names: Sequence[str], required: Required) -> None:
    if missing := missing_columns(names, required):
        found = ", ".join(filter(None, names))[:200] or "none"
        raise MalformedError(f"it has no column {missing[0]} (its columns: {found}); add or rename one")
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise MalformedError(f"it has {count} columns named {name}; rename all but one")


def likeliest_header(lines: Sequence[Sequence[str]], required: Required) -> int:
    """Of these readings of a table's first lines, the first that has the most of the required columns."""
    faults = [(len(missing_columns(column_names(tuple(cells)), required)), not any(cells)) for cells in lines]
    return faults.index(min(faults))


def under(header: Sequence[str], cells: Sequence[Any], blank: Any) -> Cells:
    """A column with no name, such as the index that pandas writes, is named by its place."""
    filled = zip_longest(header, cells[: len(header)], fillvalue=blank)
    return {
        name or f"column {place}": cell
        for place, (name, cell) in enumerate(filled, 1)
        if name or cell != blank
    }
