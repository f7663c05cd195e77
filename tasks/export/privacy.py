"""Addresses and texts as they may be published: with no local path, and no token that grants access."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from picsense.crawler.addresses import PICTURE_SUFFIXES, is_web, suffix_of, without_credentials

SECRET_NAME = re.compile(
    r"token|sig(?:n|$|[\W_])|secret|key|pass|pwd|auth(?!or$)|credential|sess|policy|expir|hmac|jwt|ticket|nonce"
    r"|^x-(?:amz|goog|oss)-|accessid|^(?:sid|code|hash|md5|hdn[a-z]+|o[he]|s[a-z]|sk[a-z]+)$",
    re.IGNORECASE,
)
OPAQUE = re.compile(r"[A-Za-z\d+/=_~-]{16,}")
NAMING = re.compile(r"id|title|file|name|page|image|img|photo|path|src|.*_id", re.IGNORECASE)
PATH_PARAMETER = re.compile(r";([^;/=]+)=[^;/]*")
WEB_ADDRESS = r"https?://[^\s\"'<>]+"


def public_address(url: str) -> str:
    """A web address without the parameters that sign it. Those that say which picture is meant stay."""
    rest, _, fragment = without_credentials(url).partition("#")
    path, _, query = rest.partition("?")
    path = PATH_PARAMETER.sub(lambda found: "" if SECRET_NAME.search(found[1]) else found[0], path)
    query, fragment = ("&".join(filter(_is_public, part.split("&"))) for part in (query, fragment))
    return path + (query and f"?{query}") + (fragment and f"#{fragment}")


def _is_public(parameter: str) -> bool:
    name, has_value, value = map(unquote, parameter.partition("="))
    if has_value and SECRET_NAME.search(name):
        return False
    if is_web(value):
        return public_address(value) == value
    if (has_value and NAMING.fullmatch(name)) or suffix_of(value) in PICTURE_SUFFIXES:
        return True
    return not any(re.search(r"\d", run) for run in OPAQUE.findall(value if has_value else name))


class Redactor:
    def __init__(self, sources: Iterable[str]) -> None:
        """`sources` are the collection's. A file's path is given within the deepest one that holds it."""
        paths = [Path(unquote(name.removeprefix("file://")) if "://" in name else name) for name in sources]
        paths = [path for path in paths if path.is_absolute()]
        roots = {root for path in paths for root in (path, path.parent)} | {Path.home()}
        self._roots = sorted((root for root in roots if root.name), key=lambda root: -len(root.parts))
        local = "|".join(re.escape(f"{root.as_posix()}/") for root in self._roots)
        self._private = re.compile(rf"{WEB_ADDRESS}|file://[^\s\"'<>]+|(?<![\w./])(?:{local or '(?!)'})")

    def address(self, url: str) -> str:
        if is_web(url):
            return public_address(url)
        if not url.startswith(("file://", "/")):
            return url
        path = Path(unquote(url.removeprefix("file://")) if url.startswith("file://") else url)
        root = next((root for root in self._roots if root in path.parents), path.parent)
        return path.relative_to(root).as_posix()

    def text(self, text: str) -> str:
        return self._private.sub(lambda found: self.address(found[0]) if "://" in found[0] else "", text)

    def value(self, value: Any) -> Any:
        """A cell of the user's table. Some tools copy a picture's EXIF into one."""
        if isinstance(value, list):
            return list(map(self.value, value))
        if isinstance(value, dict):
            return {name: self.value(one) for name, one in value.items()}
        if isinstance(value, str):
            return "" if "GPSLatitude" in value else self.text(value)
        return value
