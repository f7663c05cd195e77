"""A user's labels: for a collection's pictures, or for the results of queries."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from picsense.crawler.addresses import file_name
from picsense.crawler.job import Scope
from picsense.crawler.local.table import read_rows
from picsense.storage import catalogue
from picsense.storage.database import Database
from picsense.storage.errors import PicsenseError
from picsense.tasks.choices import Features
from picsense.tasks.evaluation.scores import numbered
from picsense.tasks.models.registry import MODELS
from picsense.tasks.search.listings import Listings
from picsense.tasks.search.outside import OutsideResults
from picsense.tasks.senses.results import Results
from picsense.tasks.vectors import NOISE, Indices


@dataclass(frozen=True)
class LabelledQuery:
    results: Results
    gold: Indices
    descriptions: list[str]
    """Of each result's sense, if the table has them."""


def entries_by_label(db: Database, table: Path) -> dict[str, Indices]:
    """A row names its picture by id, by address, or by a file name that no other picture has."""
    named = defaultdict(set)
    for image, entry, url in catalogue.addresses(db):
        for name in (image, url, file_name(url)):
            named[name].add(entry)
    found: defaultdict[str, set[int]] = defaultdict(set)
    for row in read_rows(table, [("file", "url", "id"), "label"]):
        name = row.get("file") or row.get("url") or row.get("id", "")
        entries = named.get(name) or named.get(file_name(name), set())
        if len(entries) == 1 and row.get("label"):
            found[row["label"]] |= entries
    if len(found) < 2:
        raise PicsenseError(f"{table} gives under two labels to the collection's pictures; check its names.")
    return {label: np.array(sorted(entries)) for label, entries in sorted(found.items())}


def single_labels(by_label: dict[str, Indices], size: int) -> Indices:
    """NOISE for an entry with no label, or with several."""
    gold = np.full(size, NOISE)
    for number, entries in enumerate(by_label.values()):
        gold[entries] = number
    return np.where(np.bincount(np.concatenate(list(by_label.values())), minlength=size) == 1, gold, NOISE)


def labelled_queries(table: Path, features: Features) -> list[LabelledQuery]:
    """The table that `cluster` takes, with a column `sense`, and maybe `meaning`, which describes it."""
    next(read_rows(table, ["sense"]), None)
    listings = Listings.read(table)
    outside = OutsideResults(listings, MODELS[features], table.absolute().parent, Scope())

    def cells(query: str, column: str) -> list[str]:
        return [result.row.get(column, "") for result in listings.by_query[query]]

    queries = [
        LabelledQuery(results, numbered(cells(query, "sense")), cells(query, "meaning"))
        for query, results in outside
    ]
    if not (queries := [query for query in queries if (query.gold != NOISE).sum() > 1]):
        raise PicsenseError(f"No query in {table} has two results with a sense; fill in that column.")
    return queries
