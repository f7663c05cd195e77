"""The query language's filters: which images pass one, whether it is a mistake, and which values there are."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from picsense.storage.database import Database, Row, column, listed
from picsense.storage.errors import UsageError
from picsense.storage.fields import ALIASES, COLUMN, FIELDS, Field, did_you_mean

MOST_LISTED = 8
MOST_COLUMN_VALUES = 50  # a column with more holds names or measures, and makes no list of choices
MEANT = {
    "size": "width:>800",
    "type": "format:png",
    "ext": "format:png",
    "year": "date:2020",
    "class": "label:cat",
}

type Assigned = Mapping[str, str | None]
"""The labels that the user has given to images, by id."""


@dataclass(frozen=True)
class Filter:
    name: str
    value: str
    operator: str = "="
    own: bool = False
    """It names one of the user's columns."""

    @classmethod
    def read(cls, name: str, typed: str) -> Self:
        """A name in quotes is the user's column even where a built-in filter has it."""
        builtin = ALIASES.get(name.lower(), name.lower())
        field = FIELDS.get(builtin, COLUMN)
        operator, value = re.findall("([<>]?=?)(.*)" if field.ordered else "()(.*)", typed, re.DOTALL)[0]
        if not (value := value.strip('"')):
            raise UsageError(f"{name}: needs a value after it.")
        try:
            value = field.read(value)
        except ValueError as error:
            raise UsageError(f"{builtin}: takes {error}.") from error
        own = field is COLUMN
        return cls(name.strip('"') if own else builtin, value, operator or "=", own)

    @property
    def field(self) -> Field:
        return COLUMN if self.own else FIELDS[self.name]


def passing(db: Database, wanted: Filter, assigned: Assigned) -> NDArray[np.int32]:
    """The entries that pass a filter, some of them more than once."""
    sql = f"SELECT entry FROM ({wanted.field.values}) WHERE {wanted.field.test.format(wanted.operator)}"
    return np.asarray(_execute(db, sql, wanted.name, assigned, value=wanted.value).fetchnumpy()["entry"])


def check(db: Database, wanted: Filter, assigned: Assigned) -> None:
    """Refuse a filter whose name or value the collection does not have, as it would pass nothing in silence."""
    name, field = wanted.name, wanted.field
    if wanted.own and name not in (columns := own_columns(db)):
        names = [*FIELDS, *columns]
        hint = f" (try {MEANT[name.lower()]})" if name.lower() in MEANT else did_you_mean(name, names)
        raise UsageError(
            f"There is no filter {name}:{hint}. The filters are {', '.join(names)}; "
            "to search for these words, put them in quotes."
        )
    if re.fullmatch(field.expected, wanted.value, re.IGNORECASE) or len(passing(db, wanted, assigned)):
        return
    known = [value for value, _ in _counts(db, field, name, assigned, None, 10_000)]
    if wanted.operator != "=" and any(_is_number(value) == _is_number(wanted.value) for value in known):
        return
    some = ", ".join(known[:MOST_LISTED]) + ", …" * (len(known) > MOST_LISTED)
    there = f"there {'are' if len(known) > 1 else 'is'} {some}" if known else "none has any, so leave it out"
    raise UsageError(f"No image has the {name} {wanted.value}{did_you_mean(wanted.value, known)}; {there}.")


def values(db: Database, name: str, assigned: Assigned) -> tuple[NDArray[np.intp], NDArray[np.object_]]:
    """(entry, value) of all that a built-in filter looks at."""
    sql = f"SELECT entry, value FROM ({FIELDS[name].values}) WHERE value IS NOT NULL"
    found = _execute(db, sql, name, assigned).fetchnumpy()
    return np.asarray(found["entry"], np.intp), np.asarray(found["value"])


def own_columns(db: Database) -> list[str]:
    sql = "SELECT DISTINCT unnest(json_keys(columns)) FROM appearances WHERE columns IS NOT NULL ORDER BY 1"
    return column(db, sql)


def facets(
    db: Database, assigned: Assigned, entries: Sequence[int] | None = None, most: int = 100
) -> dict[str, list[Row]]:
    """Each filter's commonest values among some entries, or all, with their counts. A key is typed as it stands."""
    found = {
        name: _counts(db, field, name, assigned, entries, most)
        for name, field in FIELDS.items()
        if field.listed
    }
    for name in own_columns(db):
        counts = _counts(db, COLUMN, name, assigned, entries, MOST_COLUMN_VALUES + 1)
        if name.lower() not in FIELDS and 0 < len(counts) <= MOST_COLUMN_VALUES and counts[0][1] > 1:
            found[name if re.fullmatch(r"[a-zA-Z_][\w.-]*", name) else f'"{name}"'] = counts
    return {
        name: [{"value": value, "count": count} for value, count in pairs] for name, pairs in found.items()
    }


def _counts(
    db: Database, field: Field, name: str, assigned: Assigned, entries: Sequence[int] | None, most: int
) -> list[tuple[str, int]]:
    among = "" if entries is None else "AND entry IN (SELECT unnest($entries::INTEGER[]))"
    sql = f"""SELECT {field.facet} AS choice, count(DISTINCT entry) AS count FROM ({field.values})
        WHERE value IS NOT NULL {among} GROUP BY choice ORDER BY count DESC, choice LIMIT {most}"""
    return _execute(db, sql, name, assigned, entries=listed(entries or [])).fetchall()


def _execute(db: Database, sql: str, name: str, assigned: Assigned, **bound: Any) -> Database:
    """DuckDB refuses a parameter that the statement does not use."""
    bound |= {"column": "/" + name.replace("~", "~0").replace("/", "~1"), "assigned": json.dumps(assigned)}
    return db.execute(sql, {key: content for key, content in bound.items() if f"${key}" in sql})


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?[0-9]*\.?[0-9]+(e-?[0-9]+)?", text))
