"""Organising someone else's search results, with no collection."""

import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from picsense.crawler.job import Scope
from picsense.results import SearchResult
from picsense.storage.errors import UsageError
from picsense.tasks.choices import Features
from picsense.tasks.models.registry import MODELS
from picsense.tasks.search.hierarchy import Retrieved, organise
from picsense.tasks.search.listings import Listings
from picsense.tasks.search.outside import OutsideResults

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class ClusterResult(SearchResult):
    notes: list[str] = field(default_factory=list)
    """What was left unread of the table."""


def cluster(
    table: str | os.PathLike[str] | DataFrame | Iterable[Mapping[str, Any]],
    features: Features = "neural",
    *,
    senses: int | None = None,
    banned: Collection[str] = (),
    pictures: bool = True,
    **scope: Any,
) -> list[ClusterResult]:
    """One result for each query of a table's file, a DataFrame or a list of dicts.

    Args:
        table: Rows of query, id, title, text (or snippet, or body) and maybe file or image_url, in rank order.
        features: "paper" needs no model.
        senses: Find at most this many; by default the results decide.
        banned: Phrases that no label may have.
        pictures: If false, no file that a row names is read, and no address is fetched.
        scope: The fields of `Scope`, for the pictures.
    """
    if features not in MODELS:
        raise UsageError(f"The features are {' or '.join(MODELS)}, not {features!r}.")
    if isinstance(table, str | os.PathLike):
        listings, folder = Listings.read(Path(table)), Path(table).absolute().parent
    else:
        listings, folder = Listings.of(_records(table)), Path.cwd()
    outside = OutsideResults(listings, MODELS[features], folder if pictures else None, Scope.checked(**scope))
    bans = frozenset([banned] if isinstance(banned, str) else banned)
    answers = []
    for query, results in outside:
        found = organise(replace(results, senses=senses, banned=bans)).senses
        answer = ClusterResult.of(query, Retrieved(list(results.ids), len(results), results), found)
        answers.append(replace(answer, notes=outside.notes))
    return answers


def _records(table: Any) -> Iterable[Any]:
    if hasattr(table, "notna"):  # pandas has several kinds of blank
        return list(table.astype(object).where(table.notna(), None).to_dict("records"))
    if not isinstance(table, Iterable):
        raise UsageError("The results are a table's file, a pandas DataFrame or a list of dicts.")
    return table
