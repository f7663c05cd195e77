"""Organising someone else's search results, with no collection."""

import os
from pathlib import Path
from typing import Any

from picsense.crawler.job import Scope
from picsense.results import SearchResult
from picsense.tasks.choices import Features
from picsense.tasks.search.hierarchy import organise
from picsense.tasks.search.outside import OutsideResults


def cluster(table: str | os.PathLike[str], features: Features = "neural", **scope: Any) -> list[SearchResult]:
    """One result for each query of a table with the columns query, id, title, text and maybe file or url."""
    results = OutsideResults(Path(table), features == "neural", Scope.checked(**scope))
    return [SearchResult.of(query, found, organise(found.results).senses) for query, found in results]
