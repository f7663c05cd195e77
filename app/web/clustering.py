"""The route that organises the results of someone else's search engine."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from picsense.clustering import ClusterResult, cluster
from picsense.tasks.choices import Features
from picsense.tasks.search.hierarchy import LARGEST_LIMIT

router = APIRouter(prefix="/api", tags=["Clustering"])


class Results(BaseModel, extra="forbid"):
    results: list[dict[str, Any]] = Field(
        max_length=LARGEST_LIMIT, description="Rows of query, id, title and text, in rank order."
    )
    senses: int | None = Field(default=None, ge=1, description="Find at most this many.")
    banned: list[str] = Field(default=[], description="Phrases that no label may have.")
    features: Features = "neural"


@router.post("/cluster")
def cluster_results(given: Results) -> list[ClusterResult]:
    """Senses and key phrases for each query. It needs no collection, reads no file and fetches nothing."""
    return cluster(given.results, given.features, senses=given.senses, banned=given.banned, pictures=False)
