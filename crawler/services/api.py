"""What the services share: a result, and a call that gives JSON or a reason."""

import asyncio
import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from picsense.crawler.addresses import is_loopback, origin_of
from picsense.crawler.http.fetcher import Fetcher
from picsense.crawler.http.refusal import Refusal
from picsense.crawler.job import Scope
from picsense.crawler.pages.layout import BLOCK_TAGS
from picsense.crawler.pages.markup import Element, PageRefused, read_markup, tidy
from picsense.crawler.sniffing import is_html

# SearXNG's limiter refuses a call that lacks either, or that would not take HTML.
HEADERS = {"Accept": "application/json, text/html;q=0.1", "Accept-Language": "en, *;q=0.5"}
NOT_ITS_JSON = "bad response: it is not the service's JSON"
HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


@dataclass
class Result:
    url: str
    page: str | None
    texts: list[str]
    """The caption first."""
    license: str | None = None
    author: str | None = None


class Api:
    """A documented API follows its service's rate limit, and not robots.txt."""

    def __init__(self, fetcher: Fetcher, address: str, seconds_apart: float, scope: Scope) -> None:
        self._fetcher, self._address, self.scope = fetcher, address, scope
        self._seconds_apart = 0 if is_loopback(origin_of(address).host) else seconds_apart
        self._next_call = 0.0
        self.notes: list[str] = []

    async def rest(self) -> None:
        """Until the service may be called again."""
        await asyncio.sleep(self._next_call - time.monotonic())

    async def call(self, parameters: Mapping[str, object]) -> dict[str, Any]:
        """No reason quotes the address, which may hold a key."""
        await self.rest()
        response = await self._fetcher.call(f"{self._address}?{urlencode(parameters)}", HEADERS)
        self._next_call = time.monotonic() + self._seconds_apart
        if response.status != HTTPStatus.OK:
            raise Refusal(f"HTTP {response.status}")
        try:
            answer = json.loads(response.body)
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise Refusal(
                "bad response: a web page, such as a login" if is_html(response.body) else NOT_ITS_JSON
            )
        if error := answer.get("error") or answer.get("errors") or answer.get("detail"):  # with HTTP 200
            said = error.get("info") or error.get("message") if isinstance(error, dict) else error
            raise Refusal(f"refused: {plain(said or error)[:200]}")
        return answer


def plain(html: object) -> str:
    """The text that a browser would show of a field."""
    text = str(html or "").encode(errors="replace").decode()
    if "<" not in text and "&" not in text:
        return tidy(text)
    try:
        markup = read_markup(f"<body>{text}")
    except PageRefused:
        return ""
    pieces = [*markup.pieces, ""]
    for element in filter(_is_hidden, markup.elements):
        pieces[element.start : element.end] = [""] * (element.end - element.start)
    for element in (one for one in markup.elements if one.tag in BLOCK_TAGS):
        for edge in (element.start, element.end):
            pieces[edge] = f" {pieces[edge]}"
    return tidy("".join(pieces))


def _is_hidden(element: Element) -> bool:
    is_marked = "hidden" in element.attributes or HIDDEN_STYLE.search(element.get("style"))
    return bool(is_marked) or element.tag in ("style", "script", "template")
