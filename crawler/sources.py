"""The forms that a source takes, and the one spelling under which each is remembered."""

import re
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from picsense.crawler.addresses import is_web, origin_of, without_credentials
from picsense.storage.errors import PicsenseError, UsageError

SERVICES = ("commons", "openverse", "flickr", "searxng")
FLICKR_KEY = "FLICKR_API_KEY"  # the variable that holds it
FORMS = f"give a web address, a folder, a file, or SERVICE:QUERY with one of {', '.join(SERVICES)}"
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+]+:")
_BARE_HOST = re.compile(r"(www\.[\w.-]+|[\w.-]+\.(com|org|net|edu|gov|io)|[\w.-]+:\d+)(/.*)?")


def canonical_source(text: str) -> str:
    """A URL, an absolute path or `service:query`."""
    text = text.strip()
    if not text:
        raise UsageError(f"A source is empty: {FORMS}.")
    if is_web(text):
        return _canonical_url(text)
    if service := service_of(text):
        if query := " ".join(text.partition(":")[2].split()):
            return f"{service}:{query}"
        raise UsageError(f"{text} has no query: write it as {service}:jaguar.")
    return _canonical_path(text)


def service_of(source: str) -> str | None:
    name, colon, _ = source.partition(":")
    return name.lower() if colon and name.lower() in SERVICES else None


def service_query(source: str) -> str | None:
    return source.partition(":")[2] if service_of(source) else None


def expand_sources(text: str) -> list[str]:
    """The canonical sources that one argument stands for: itself, or the lines of a file of queries."""
    source = canonical_source(text)
    if not (source.lower().endswith(".txt") and Path(source).is_file()):
        return [source]
    queries: list[str] = []
    with Path(source).open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(map(str.strip, file), start=1):
            if not line or line.startswith("#"):
                continue
            if service_of(line):
                queries.append(canonical_source(line))
            elif queries:
                raise UsageError(f"Line {number} of {source} is not SERVICE:QUERY, as those before it are.")
            else:
                break
    return list(dict.fromkeys(queries)) or [source]


def _canonical_url(url: str) -> str:
    if (shown := without_credentials(url)) != url:
        raise UsageError(f"Sources are stored, so they cannot hold a user name or password: use {shown}")
    try:
        parts = urlsplit(url)
        return f"{origin_of(url)}{parts.path or '/'}{'?' if parts.query else ''}{parts.query}"
    except ValueError as error:
        raise UsageError(f"{url} is not a web address: {error}.") from error


def _canonical_path(text: str) -> str:
    path = Path(url2pathname(urlsplit(text).path) if text.startswith("file://") else text)
    try:
        return str(path.expanduser().resolve(strict=True))
    except (OSError, RuntimeError, ValueError) as error:
        shown = without_credentials(text)
        if _BARE_HOST.fullmatch(text):
            raise PicsenseError(
                f"There is no file or folder {shown}; for a site, write https://{shown}"
            ) from error
        if _SCHEME.match(str(path)):
            raise UsageError(f"{shown} is not a kind of source: {FORMS}.") from error
        raise PicsenseError(f"There is no file or folder {shown}: {FORMS}.") from error
