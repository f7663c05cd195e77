"""Which addresses a source's include and exclude patterns let through."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from urllib.parse import unquote

from picsense.crawler.addresses import PICTURE_SUFFIXES
from picsense.crawler.job import Scope

EXCLUDED = "excluded: by --include or --exclude"


def image_limit_note(taken: int) -> str:
    return f"Stopped at {taken:,} pictures. To go on, run it again with a higher --max-images."


def admits(scope: Scope, address: str) -> bool:
    """Whether to take a file, a table's row or a search result."""
    return _passes(address, scope.include, scope.exclude)


def admits_page(scope: Scope, url: str) -> bool:
    """Whether to read a site's page. `*.png` is about pictures, and would otherwise shut out every page."""
    return _passes(url, [glob for glob in scope.include if not _names_pictures(glob)], scope.exclude)


def admits_picture(scope: Scope, url: str) -> bool:
    """Whether to take a page's picture. `/birds/` is about pages, whose pictures may lie anywhere."""
    return _passes(url, [glob for glob in scope.include if _names_pictures(glob)], scope.exclude)


def _names_pictures(glob: str) -> bool:
    return glob.rpartition(".")[2].lower() in PICTURE_SUFFIXES


def _passes(address: str, include: Sequence[str], exclude: Sequence[str]) -> bool:
    return (not include or _matches(address, include)) and not _matches(address, exclude)


def _matches(address: str, globs: Sequence[str]) -> bool:
    return any(fnmatchcase(unquote(address), f"*{unquote(glob)}*") for glob in globs)
