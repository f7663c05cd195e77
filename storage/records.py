"""What a source yields. Every source, fetched or local, is read into these records."""

from dataclasses import dataclass, field

# The semantic blocks that belong to one appearance, nearest first. Its document adds `title` and `page`.
OWN_BLOCKS = ("label", "heading", "near", "middle", "far")
BLOCKS = (*OWN_BLOCKS, "title", "page")
MALFORMED = "malformed row"  # the kind of skip that a mended table no longer has any address for
NOT_READ = "not read"  # the kind of skip that every pass over a folder gives again, for as long as it holds
OPTED_OUT = "opted out"  # the kind of skip of a picture whose owner refuses it, on it or on its page


@dataclass(frozen=True, slots=True, order=True)
class Capture:
    """The record of a web archive that holds a picture, or that revisits it."""

    time: str
    """In UTC, to the second: `2020-01-02T03:04:05Z`."""
    url: str
    archive: str
    """The file's path within its source, and on into a WACZ: `2020/a.wacz/archive/data.warc.gz`."""
    offset: int
    """Where the record starts in that file, as in a CDX index."""
    record_id: str


@dataclass(slots=True)
class Appearance:
    """One picture in one document."""

    url: str
    image: str | None = None
    """The stored bytes' id, where the reader had them at hand. Otherwise a `Download` of `url` gives it."""
    blocks: dict[str, list[int]] = field(default_factory=dict)
    """For each of `OWN_BLOCKS`, indices into the document's paragraphs."""
    caption: str = ""
    license: str | None = None
    author: str | None = None
    rank: int | None = None
    """The position in a search service's results, from 1."""
    decoration: bool = False
    """The markup says that this is a logo, a button or part of the navigation."""
    captures: list[Capture] = field(default_factory=list)
    path: str | None = None
    """For a user's own file or row, its name within the source."""
    class_label: str | None = None
    split: str | None = None
    columns: str | None = None
    """Its row, less the picture, as a JSON object."""


@dataclass(slots=True)
class Document:
    """What is read whole and replaced whole: a page, a folder's file, a table's row, a search result."""

    key: str
    """A page's or file's URL; for a row, result or capture, any string that is the same in every run."""
    page: str | None = None
    """The address at which people see the pictures in context."""
    markup: bool = False
    """Parsed from HTML, so its pictures may be furniture, rather than listed one by one."""
    paragraphs: list[str] = field(default_factory=list)
    title: list[int] = field(default_factory=list)
    """The paragraphs of the title and the meta description, title first."""
    body: list[int] = field(default_factory=list)
    """The paragraphs of the running text, less navigation and the pictures' own labels."""
    appearances: list[Appearance] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    version: str | None = None
    """Whatever tells its reader that it has not changed: HTTP validators, a file's size and time."""
    date: str | None = None
    """When it was published or captured, in ISO 8601."""


@dataclass(slots=True)
class Download:
    """The bytes that a picture's address gave."""

    url: str
    image: str
    version: str | None = None
    date: str | None = None
    location: str | None = None
    """Where its redirects ended, if it had any."""


@dataclass(slots=True)
class Unchanged:
    """A document or download, by its key or URL, that was checked and is as stored."""

    key: str


@dataclass(slots=True)
class Skip:
    """An address that was left out."""

    url: str
    reason: str
    """Starts with a short kind that many skips share; any detail follows a colon."""
    gone: bool = False
    """Retires the stored document or download of this key: a 404 or 410, an opt-out, or its absence."""


@dataclass(slots=True)
class Outcome:
    """How reading a source ended; its last record."""

    error: str | None = None
    """Why nothing of the source could be read, in one line with the mend."""
    notes: list[str] = field(default_factory=list)
    """What the run's summary should say: a limit that was reached, why there are no pictures."""
    worth_retrying: bool = False
    """The error may pass, so the source is remembered although it gave nothing."""


Record = Document | Download | Unchanged | Skip | Outcome
