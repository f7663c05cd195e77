"""An HTML page that lies in a folder. Its pictures lie beside it, or are still on the web."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from scrapy.http import HtmlResponse

from picsense.crawler.addresses import is_web
from picsense.crawler.local.files import UnreadableError, lies_under, path_of, read_file, version_of
from picsense.crawler.local.reading import Reading
from picsense.crawler.pages.addresses import Resolver
from picsense.crawler.pages.markup import PageRefused
from picsense.crawler.pages.parse import PARSER_VERSION, ParsedPage, parse_page
from picsense.crawler.pages.styles import Sheet, parse_sheet
from picsense.crawler.scope import EXCLUDED, admits_page, admits_picture
from picsense.storage.records import Appearance, Record, Skip, Unchanged


def read_saved_page(path: Path, root: Path, reading: Reading, on_pages: set[str]) -> Iterator[Record]:
    """Adds the files that the page refers to to `on_pages`. They are stored as its links."""
    url, scope = path.as_uri(), reading.scope
    reading.meet(url)
    stored = reading.known.documents.get(url)

    def version(links: list[str]) -> str:
        return version_of(path, *map(path_of, links), PARSER_VERSION)

    on_pages.update(stored.links if stored else ())
    if not admits_page(scope, url):
        yield Skip(url, EXCLUDED)
        return
    if stored and stored.version == version(stored.links):
        yield Unchanged(url)
        return
    sheets: list[str] = []

    def sheet(address: str) -> Sheet | None:
        found = _meant_files(address, root)
        sheets.extend(one.as_uri() for one in found)
        return _read_sheet(found[0], version_of(found[0])) if found else None

    try:
        parsed = parse_page(HtmlResponse(url, body=read_file(path)), reading.files, sheet)
    except (UnreadableError, PageRefused) as error:
        yield Skip(url, str(error))
        return
    document = parsed.document
    document.key, document.links = url, sheets
    skips = {id(one): _locate(one, parsed, root, reading) for one in document.appearances if not one.image}
    document.appearances = [one for one in document.appearances if not skips.get(id(one))]
    is_whole = not any(skip and skip.reason == EXCLUDED for skip in skips.values())
    document.version = version(document.links) if is_whole else None
    on_pages.update(document.links)
    yield from filter(None, skips.values())
    if is_whole or not stored:  # a narrower scope retires nothing
        yield document


def _locate(appearance: Appearance, parsed: ParsedPage, root: Path, reading: Reading) -> Skip | None:
    """Give an appearance the bytes of its file, or else its address on the web."""
    choices = parsed.choices_at_hand(appearance.url, lambda url: _size(url, root))
    paths = [path for url in choices for path in _meant_files(url, root)]
    parsed.document.links += [path.as_uri() for path in paths]
    on_web = (_on_web(url, parsed.canonical, root) for url in choices)
    if found := next((path for path in paths if path.is_file()), None):
        appearance.url = found.as_uri()
    elif url := next(filter(None, on_web), None):
        appearance.url = url
    else:
        return Skip(appearance.url, "missing: no such file in the folder")
    if not admits_picture(reading.scope, appearance.url):
        return Skip(appearance.url, EXCLUDED)
    try:
        appearance.image = reading.files.store(read_file(found)) if found else None
    except UnreadableError as error:
        return Skip(appearance.url, str(error))
    return None


@lru_cache(maxsize=64)  # a site's pages share their sheets
def _read_sheet(path: Path, version: str) -> Sheet | None:
    try:
        return parse_sheet(read_file(path).decode(errors="replace"), Resolver(path.as_uri()))
    except UnreadableError:
        return None


def _size(url: str, root: Path) -> int:
    return sum(path.stat().st_size for path in _meant_files(url, root) if path.is_file())


def _meant_files(url: str, root: Path) -> list[Path]:
    """In a copy of a site, `/images/a.png` is under the root."""
    if not url.startswith("file:///"):
        return []
    path = path_of(url)
    meant = path if path.is_relative_to(root) else root / path.relative_to("/")
    return (
        [meant] if lies_under(meant, root) and max(map(len, map(bytes, map(Path, meant.parts)))) < 256 else []
    )


def _on_web(url: str, canonical: str, root: Path) -> str | None:
    """`//host/a.png` and `/a.png` have been resolved against a file's address, and meant the site's."""
    if is_web(url) or not url.startswith("file:"):
        return url if is_web(url) else None
    reference = url.removeprefix("file:")
    if urlsplit(url).netloc:
        return f"https:{reference}"
    is_rooted = is_web(canonical) and not path_of(url).is_relative_to(root)
    return urljoin(canonical, reference[2:]) if is_rooted else None
