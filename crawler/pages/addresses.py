"""Addresses in markup: resolved as browsers resolve them, and read for their words."""

import re
from functools import lru_cache
from unicodedata import normalize
from urllib.parse import urljoin

import regex
from w3lib.url import safe_url_string

from picsense.crawler.addresses import file_name

MAX_ADDRESS_LENGTH = 4096
WEB = ("http://", "https://")
PICTURE_NAME = re.compile(
    r"\.(?:jpe?g|jfif|jxl|a?png|gif|webp|avif|hei[cf]|tiff?|bmp|svg|ico)$", re.IGNORECASE
)
WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
CASE_CHANGE = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
NUMBERED_WORD = re.compile(r"(\D{3,})\d{0,4}")
HEXADECIMAL = re.compile(r"[a-f]+\d+|[a-f]{8,}")
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
# What cameras and publishing systems put in names.
FILLER = re.compile(
    r"img|images?|pics?|pictures?|photos?|dsc[fn]?|dcim|pxl|gopr|untitled|unnamed|default|files?|fig|copy|"
    r"thumbs?|thumbnails?|scaled|resized?|crop(?:ped)?|orig(?:inal)?|small|medium|x*large|full|master|jumbo|"
    r"standard|xs|sm|md|lg|xl|"
    r"jpe?g|png|gif|webp|svg|tiff?|php|aspx?|index|[a-z]",
    re.IGNORECASE,
)


class Resolver:
    """Makes a page's references absolute, without their fragments."""

    def __init__(self, page: str, base: str = "", encoding: str = "utf-8") -> None:
        self.encoding = encoding
        self.base = _join(page, base, encoding) or page
        self.folder = _join(self.base, ".", encoding) or self.base

    def __call__(self, reference: str) -> str | None:
        reference = reference.partition("#")[0].strip()
        if not reference or len(reference) > MAX_ADDRESS_LENGTH:
            return None
        # Pages of one folder share most of their links, so resolving against it lets them share the cache.
        return _join(self.base if reference[0] == "?" else self.folder, reference, self.encoding)


@lru_cache(maxsize=8192)
def _join(base: str, reference: str, encoding: str) -> str | None:
    path, mark, query = reference.partition("?")
    try:
        address = urljoin(base, path.replace("\\", "/") + mark + query)
        return safe_url_string(address, encoding).partition("#")[0]
    except ValueError:
        return None


def names_picture(address: str) -> bool:
    """Whether an address looks like a picture's, and not like a wiki's or code host's page about one."""
    name = file_name(address.partition("#")[0])
    return bool(PICTURE_NAME.search(name)) and ":" not in name and "/blob/" not in address


def url_words(address: str) -> str:
    return name_words(file_name(address))


def name_words(name: str) -> str:
    """The words of a file's or folder's name, less its extension, hashes, sizes and serial numbers."""
    tokens = WORD.findall(UUID.sub("", PICTURE_NAME.sub("", normalize("NFC", name))))  # a Mac parts accents
    words = (word for token in tokens for word in _words(token))
    return " ".join(word for word in words if not FILLER.fullmatch(word))


def _words(token: str) -> list[str]:
    if any(map(str.isdigit, token)):
        numbered = NUMBERED_WORD.fullmatch(token)
        if not numbered or HEXADECIMAL.fullmatch(token):
            return []
        token = numbered[1]
    words = CASE_CHANGE.split(token)
    is_random = any(not (word[1:] == word[1:].lower() or word.isupper()) for word in words)
    return [] if is_random else words
