"""One source to read, and how. `python -m picsense.crawler` takes a job's JSON as its first line of input."""

import os
import re
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, field_validator
from pydantic_core import PydanticCustomError

from picsense.crawler.license_codes import LICENSE_CODES, license_code
from picsense.storage.options import Options

_CONTACT = re.compile(r"(?:https?://|[\w.+:-]+@)[!-'*-~]{1,200}", re.ASCII)


class Scope(Options):
    """How much of a source to take. It is remembered with the source."""

    depth: int = Field(default=20, ge=0, description="Follow links at most this far from the start page.")
    max_pages: int = Field(default=10_000, ge=1, description="Stop a site's crawl after this many pages.")
    max_images: int | None = Field(
        default=None, ge=1, description="Take at most this many pictures (from a search service: 1,000)."
    )
    include: list[str] = Field(default=[], description="Take only addresses that match one of these globs.")
    exclude: list[str] = Field(default=[], description="Leave out addresses that match one of these globs.")
    min_size: int = Field(
        default=0, ge=0, description="Leave out pictures with a side under this many pixels."
    )
    allow_hosts: list[str] = Field(default=[], description="Private HOST[:PORT]s that may be contacted.")
    root: Path | None = Field(default=None, description="The folder under which a table's files may lie.")
    labels: bool | None = Field(
        default=None, description="Read labels and splits. By default, from columns and SPLIT/CLASS/ folders."
    )
    label_column: str | None = Field(default=None, description="The column of labels, if it is not `label`.")
    searxng_url: str | None = Field(default=None, description="The address of your SearXNG instance.")
    render: bool = Field(default=False, description="Read a site's pages in Chromium, with their scripts.")
    contact: str | None = Field(
        default_factory=lambda: os.environ.get("PICSENSE_CONTACT") or None,
        validate_default=True,
        description="Your e-mail or web address, for the user agent.",
    )
    licenses: list[str] = Field(default=[], description="Ask a search service only for these licences.")
    safe_search: bool = Field(default=True, description="Ask a search service to leave out adult pictures.")

    @field_validator("contact")
    @classmethod
    def _fits_a_header(cls, contact: str | None) -> str | None:
        if contact and not _CONTACT.fullmatch(contact):
            raise PydanticCustomError("contact", "give an e-mail or web address, in ASCII with no spaces")
        return contact

    @field_validator("licenses")
    @classmethod
    def _are_open(cls, names: list[str]) -> list[str]:
        codes = [license_code(name) for listed in names for name in listed.split(",")]
        if None in codes:
            raise PydanticCustomError("license", f"give some of {', '.join(LICENSE_CODES)}")
        return list(filter(None, codes))

    @classmethod
    def checked(cls, **options: object) -> Self:
        """With an absolute root, so that a run from another folder means the same."""
        scope = super().checked(**options)
        return scope.model_copy(update={"root": scope.root.expanduser().resolve()}) if scope.root else scope


class Job(BaseModel):
    source: str
    """A URL, an absolute path, or `service:query`."""
    scope: Scope = Scope()
    collection: Path
    inbox: Path
    """Where the batches go."""
    known: Path | None = None
    """The folder that `Known.read` reads; none for a new source."""
    shard: tuple[int, int] = (0, 1)
    """(i, n): of a table's picture hosts, download only from those that hash to i of n."""
