"""What a collection answers. The CLI's `--json` and the web API are these records, field for field."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from picsense.notebook import Pictured, Rows
from picsense.storage.records import Capture
from picsense.storage.samples import Sample
from picsense.storage.topics import Topic
from picsense.tasks.search.assistance import Reason
from picsense.tasks.search.hierarchy import Group, Retrieved, Sense

if TYPE_CHECKING:
    from pandas import DataFrame


def _frame(rows: list[Any], *columns: str) -> DataFrame:
    from pandas import DataFrame  # slow to import, and only notebooks and scripts need it

    return DataFrame(rows, columns=columns or None)


class Listing[T](list[T], Pictured):
    def _rows(self) -> Rows:
        return [("Images", [record.id for record in self])]  # type: ignore[attr-defined]

    def to_pandas(self) -> DataFrame:
        """A row for each record."""
        return _frame([asdict(record) for record in self])  # type: ignore[call-overload]


class Topics(list[Topic], Pictured):
    def _rows(self) -> Rows:
        return ((topic.label, [member.id for member in topic.images]) for topic in self)

    def to_pandas(self) -> DataFrame:
        """A row for each image of each topic."""
        rows = [(topic.id, topic.label, member.id, member.score) for topic in self for member in topic.images]
        return _frame(rows, "topic", "label", "image", "score")


@dataclass(frozen=True)
class Card:
    """What a grid shows of an image."""

    id: str
    name: str
    """The file's name."""
    caption: str
    width: int
    height: int
    bytes: int
    site: str | None
    license: str
    flags: list[str]


@dataclass(frozen=True)
class Image:
    id: str
    urls: list[str]
    pages: list[str]
    sites: list[str]
    caption: str
    width: int
    height: int
    thumbnail: Path
    original: Path
    license: str
    author: str | None
    date: str | None
    rank: int | None
    """The best position in a search service's results."""
    format: str
    bytes: int
    shape: str
    colour: str
    flags: list[str]
    duplicate_of: str | None
    captures: list[Capture]
    """The records of web archives that hold it, oldest first."""
    path: str | None
    label: str | None
    split: str | None
    columns: dict[str, Any]
    samples: list[Sample]
    """Each of the user's files and rows that has these bytes. The four fields above are the first one's."""


@dataclass(frozen=True)
class Membership:
    id: int
    label: str
    score: float


@dataclass(frozen=True)
class ImageDetails:
    image: Image
    duplicates: list[str]
    topics: list[Membership]
    reasons: list[Reason]
    """Why it matches the query, if one was given."""


@dataclass(frozen=True)
class Neighbour:
    id: str
    similarity: float


@dataclass(frozen=True)
class Skipped:
    url: str
    reason: str


@dataclass(frozen=True)
class SearchResult(Pictured):
    query: str
    total: int
    """How many images match, of which `images` are the best."""
    images: list[str]
    senses: list[Sense]
    other: list[str]
    suggestion: str | None = None
    """The query respelt, if the index lacks one of its words."""
    mentions: list[str] = field(default_factory=list)
    """The best of the images that only lie near the query's words. They are no results."""
    total_mentions: int = 0
    estimated: bool = False
    """`total` is told from a sample, as is done where a query has many thousands of results."""

    @classmethod
    def of(cls, query: str, retrieved: Retrieved, senses: list[Sense], suggestion: str | None = None) -> Self:
        placed = {image for sense in senses for image in sense.images}
        other = [image for image in retrieved.images if image not in placed]
        rest = retrieved.mentions, retrieved.total_mentions, retrieved.estimated
        return cls(query, retrieved.total, retrieved.images, senses, other, suggestion, *rest)

    def _rows(self) -> Rows:
        return [*((sense.label, sense.images) for sense in self.senses), ("Other", self.other)]

    def to_pandas(self) -> DataFrame:
        """A row for each image under each of its phrases, in rank order. An outlier has no group."""
        ranks = {image: rank for rank, image in enumerate(self.images, 1)}
        rows = [
            (ranks[image], image, sense.label, phrase.text, group)
            for sense in self.senses
            for phrase in sense.phrases
            for image, group in _group_numbers(phrase.groups, phrase.outliers)
        ]
        others = [(ranks[image], image, None, None, None) for image in self.other]
        ranked = sorted([*rows, *others], key=lambda row: row[0])
        return _frame(ranked, "rank", "image", "sense", "phrase", "group").astype({"group": "Int64"})


@dataclass(frozen=True)
class Groups(Pictured):
    groups: list[Group]
    outliers: list[str]

    def _rows(self) -> Rows:
        return [
            *((f"Group {n}", group.images) for n, group in enumerate(self.groups, 1)),
            ("Outliers", self.outliers),
        ]

    def to_pandas(self) -> DataFrame:
        """A row for each image. An outlier has no group."""
        return _frame(_group_numbers(self.groups, self.outliers), "image", "group").astype({"group": "Int64"})


def _group_numbers(groups: list[Group], outliers: list[str]) -> list[tuple[str, int | None]]:
    grouped = [(image, number) for number, group in enumerate(groups, 1) for image in group.images]
    return [*grouped, *((image, None) for image in outliers)]


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    weight: float


@dataclass(frozen=True)
class FacetValue:
    value: str
    count: int
