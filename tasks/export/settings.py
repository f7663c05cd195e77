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
    classes: Classes | None = Field(default=None, description="By default: sets, else topics, else senses.")
    limit: int = Field(default=1000, description="How many of the query's results are sorted into senses.")
    licenses: list[str] = Field(default=[], description='Only these licences; "known" is any but unknown.')
    without: list[Flag] = Field(default=[], description="Leave out pictures with these quality flags.")
    sample: int | None = Field(default=None, ge=1, description="Take this many, as varied as can be.")
    size: int | None = Field(default=None, ge=16, le=10_000, description="Shrink to this longer side.")
    splits: list[Share] = Field(default=[], max_length=3, description="Shares of train, validation and test.")
    seed: int = Field(default=0, ge=0, description="The seed for the sample and the splits.")
