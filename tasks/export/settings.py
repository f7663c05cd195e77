"""What to export, and how."""

from typing import Annotated, Literal

from pydantic import Field

from picsense.storage.options import Options
from picsense.tasks.choices import Classes, Format

Flag = Literal["blurry", "dark", "blank", "tiny", "odd-shape"]
Share = Annotated[float, Field(ge=0, le=100)]


class ExportSettings(Options):
    """An image must be in all that is given of `query`, `topics` and `sets`."""

    format: Format = Field(default="folders", description="Class folders, a table, shards or a gallery.")
    query: str | None = Field(default=None, description="Only what matches this query.")
    senses: list[str] = Field(default=[], description="Only these senses of the query, by label.")
    topics: list[int] = Field(default=[], description="Only these topics, by id.")
    sets: list[str] = Field(default=[], description="Only what these sets keep.")
    without_rejected_in: list[str] = Field(default=[], description="Leave out what these sets reject.")
    mentions: bool = Field(default=False, description="Also take what only lies near the query's words.")
    classes: Classes | None = Field(
        default=None, description="By default, what was asked by, else your labels."
    )
    limit: int = Field(default=1000, description="How many of the query's results are sorted into senses.")
    licenses: list[str] = Field(default=[], description='Only these; "known" is any that grants reuse.')
    without: list[Flag] = Field(default=[], description="Leave out pictures with these quality flags.")
    sample: int | None = Field(default=None, ge=1, description="Take this many, as varied as can be.")
    size: int | None = Field(default=None, ge=16, le=10_000, description="Shrink to this longer side.")
    splits: list[Share] = Field(default=[], max_length=3, description="Shares of train, validation and test.")
    seed: int = Field(default=0, ge=0, description="The seed for the sample and the splits.")
    resplit: bool = Field(
        default=False, description="Apply the shares to pictures that have a split already."
    )
    keep_copies: bool = Field(default=False, description="Take every copy of a picture, not only the best.")
    keep_metadata: bool = Field(
        default=False, description="Keep GPS, local paths and the tokens of addresses."
    )
    embeddings: bool = Field(default=False, description="Add each picture's embedding.")
    title: str | None = Field(default=None, description="A gallery's title.")
