"""The query language's filters, as conditions on the catalogue."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from picsense.storage.database import Database, Row, arrays, column, rows
from picsense.storage.errors import UsageError

SHOWN = "duplicate_of IS NULL"
# Each value is bound to $1. A family is on the sites of all its copies, and has its best copy's other traits.
CONDITIONS = {
    "site": "len(list_filter(sites, lambda site: within(site, lower($1)))) > 0",
    "shape": f"{SHOWN} AND shape = lower($1)",
    "colour": f"{SHOWN} AND colour = replace(lower($1), 'gray', 'grey')",
    "format": f"{SHOWN} AND lower(format) = replace(lower($1), 'jpg', 'jpeg')",
    "license": f"{SHOWN} AND starts_with(plain_name(license) || ' ', plain_name($1) || ' ')",
    "flag": f"{SHOWN} AND list_contains(flags, lower($1))",
    "topic": "id IN (SELECT image FROM topic_images WHERE topic::VARCHAR = $1)",
}
# For filters that compare: what is compared, and the form of the value.
COMPARED = {
    "width": ("width {} $1::INTEGER", r"\d{1,9}", "a number of pixels, as in width:>800"),
    "height": ("height {} $1::INTEGER", r"\d{1,9}", "a number of pixels, as in height:<=600"),
    "date": (
        "left(date, length($1)) {} $1",
        r"\d{4}(?:-\d\d){0,2}",
        "a year, month or day, as in date:>=2020-05",
    ),
}
ALIASES = {"color": "colour", "licence": "license"}
FILTER_NAMES = (*CONDITIONS, *COMPARED, *ALIASES)
FACETS = {"site": "unnest(sites)", "flag": "unnest(flags)"} | {
    name: name for name in ("shape", "colour", "format", "license")
}


@dataclass(frozen=True)
class Filter:
    name: str
    value: str

    def condition(self) -> tuple[str, str]:
        """SQL, and the value to bind."""
        name = ALIASES.get(self.name, self.name)
        if name in CONDITIONS:
            return CONDITIONS[name], self.value
        comparison, form, example = COMPARED[name]
        if not (match := re.fullmatch(f"([<>]?=?)({form})", self.value, re.ASCII)):
            raise UsageError(f"{name}: takes {example}.")
        return f"{SHOWN} AND {comparison.format(match[1] or '=')}", match[2]


def passing(db: Database, wanted: Filter) -> NDArray[np.int32]:
    """The entries that pass a filter."""
    condition, bound = wanted.condition()
    return arrays(db, f"SELECT entry FROM images WHERE {condition}", bound)[0]


def fit_for_export(
    db: Database, ids: list[str], licenses: Sequence[str], without: Sequence[str]
) -> list[str]:
    """Those of the images, retired ones too, that have one of the licences, if any is named, and none of the flags."""
    sql = f"""SELECT id FROM catalogue WHERE id IN (SELECT unnest($2::VARCHAR[]))
        AND NOT list_has_any(flags, $3::VARCHAR[])
        AND CASE lower($1) WHEN '' THEN true WHEN 'known' THEN license != 'unknown' ELSE {CONDITIONS["license"]} END"""
    fit = {image for name in licenses or [""] for image in column(db, sql, name, ids, list(without))}
    return [image for image in ids if image in fit]


def facets(db: Database, most: int = 30) -> dict[str, list[Row]]:
    """For each filter that takes a name, its commonest values with their counts."""
    sql = "SELECT value, count(*) AS count FROM (SELECT {} AS value FROM images WHERE {}) GROUP BY value"
    order = " HAVING value IS NOT NULL ORDER BY count DESC, value LIMIT ?"
    return {name: rows(db, sql.format(values, SHOWN) + order, most) for name, values in FACETS.items()}
