"""The routes that read a collection."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Body, Query, Request
from fastapi.concurrency import run_in_threadpool

from picsense.results import (
    Card,
    Edge,
    FacetValue,
    Groups,
    ImageDetails,
    Neighbour,
    SearchResult,
    Skipped,
)
from picsense.status import Status
from picsense.storage import catalogue
from picsense.storage.errors import UnknownError, UsageError
from picsense.storage.topics import Topic
from picsense.tasks.search.hierarchy import DEFAULT_LIMIT, LARGEST_LIMIT
from picsense.tasks.search.layout import lay_out
from picsense.tasks.vectors import unit
from picsense.web.context import Opened

MOST_ISLANDS = 200
PICTURE_BODY = {"requestBody": {"content": {"image/*": {"schema": {"type": "string", "format": "binary"}}}}}

router = APIRouter(prefix="/api", tags=["Browsing"])
Count = Annotated[int, Query(ge=0, le=LARGEST_LIMIT)]
ManyIds = Annotated[list[str], Body()]


@dataclass(frozen=True)
class Period:
    period: str
    images: list[str]


@dataclass(frozen=True)
class TopicDetails:
    topic: Topic
    """Without its images."""
    query: str
    """What matches its images."""
    network: list[Edge]


@dataclass(frozen=True)
class Cell:
    id: str
    x: int
    y: int


@router.get("/search")
def search(collection: Opened, q: str, limit: int = DEFAULT_LIMIT, senses: int | None = None) -> SearchResult:
    """The best matches, organised into senses, key phrases and visual groups."""
    return collection.search(q, limit, senses)


@router.get("/suggest")
def suggest(collection: Opened, q: Annotated[str, Query(max_length=1000)]) -> list[str]:
    """Queries that finish the last word typed."""
    return collection.suggest(q)


@router.get("/topics")
def topics(collection: Opened, cap: Count = 4) -> list[Topic]:
    """The topics, largest first, each with its best `cap` images."""
    return collection.topics(cap)


@router.get("/topics/{topic}")
def topic(collection: Opened, topic: int) -> TopicDetails:
    """One topic's terms and their network."""
    if not (found := next((one for one in collection.topics(0) if topic in one.parts), None)):
        raise UnknownError(f"There is no topic {topic}; the home page lists them.")
    return TopicDetails(
        found, " OR ".join(f"topic:{part}" for part in found.parts), collection.topic_network(found)
    )


@router.get("/groups")
def groups(collection: Opened, q: str | None = None, count: int | None = None) -> Groups:
    """Visual groups of all that match a query, or of the whole collection."""
    return collection.groups(q, count)


@router.get("/images/{image}")
def image(collection: Opened, image: str, q: str | None = None) -> ImageDetails:
    """All that is known of an image and, given a query, why it matches."""
    return collection.image(image, q)


@router.post("/cards")
def cards(collection: Opened, ids: Annotated[list[str], Body(max_length=LARGEST_LIMIT)]) -> list[Card]:
    """What a grid shows of each of these images."""
    return collection.cards(ids)


@router.post("/map")
def thumbnail_map(
    collection: Opened, islands: Annotated[list[list[str]], Body(max_length=MOST_ISLANDS)]
) -> list[list[Cell]]:
    """A cell for each image, with an island for each list and like pictures side by side."""
    if sum(map(len, islands)) > LARGEST_LIMIT:
        raise UsageError(f"A map has at most {LARGEST_LIMIT:,} pictures.")
    found = [collection.vectors(ids) for ids in islands]
    cells = iter(lay_out([unit(island.looks) for island in found if island.images]))
    return [
        [Cell(image, x, y) for image, (x, y) in zip(island.images, next(cells).tolist(), strict=True)]
        if island.images
        else []
        for island in found
    ]


@router.get("/similar/{image}")
def similar(collection: Opened, image: str, count: int = 24) -> list[Neighbour]:
    """The images that look most like one of the collection's; none until it has an embedding."""
    if not collection.cards([image]):  # anything else would be taken for a file's name
        raise UnknownError(f"The collection has no image {image}.")
    is_embedded = catalogue.look(collection.view.snapshot.db, image) is not None
    return collection.similar(image, count) if is_embedded else []


@router.post("/similar", openapi_extra=PICTURE_BODY)
async def similar_to_upload(collection: Opened, request: Request, count: int = 24) -> list[Neighbour]:
    """The images that look most like the picture in the request's body, which is not stored."""
    return await run_in_threadpool(collection.similar, await request.body(), count)


@router.get("/facets")
def facets(collection: Opened) -> dict[str, list[FacetValue]]:
    """The commonest values of each filter."""
    return collection.facets()


@router.post("/facets")
def facets_among(collection: Opened, images: ManyIds | None = None) -> dict[str, list[FacetValue]]:
    """The values of each filter that these images have, or any."""
    return collection.facets(images)


@router.post("/filtered")
def filtered(collection: Opened, images: ManyIds, filters: Annotated[str, Body()]) -> list[str]:
    """Those of the images that pass the filters."""
    return collection.filtered(images, filters)


@router.post("/timeline")
def timeline(collection: Opened, images: ManyIds) -> list[Period]:
    """The images of each year or, if they are all of one year, of each month."""
    periods = sorted(year.value for year in collection.facets(images).get("date", []))
    if len(periods) == 1:
        months = _periods(collection, images, [f"{periods[0]}-{month:02}" for month in range(1, 13)])
        if len({image for month in months for image in month.images}) == len(
            collection.filtered(images, f"date:{periods[0]}")
        ):
            return months
    return _periods(collection, images, periods)


def _periods(collection: Opened, images: list[str], periods: list[str]) -> list[Period]:
    found = (Period(period, collection.filtered(images, f"date:{period}")) for period in periods)
    return [period for period in found if period.images]


@router.get("/status")
def status(collection: Opened) -> Status:
    """Counts, sources, runs and disk use."""
    return collection.status()


@router.get("/skipped")
def skipped(collection: Opened, reason: str = "", limit: Count = 200) -> list[Skipped]:
    """What was left out, for reasons that start with `reason`."""
    return collection.skipped(reason, limit)
