"""What the services share: a result, and a call that gives JSON or a reason."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from w3lib.html import remove_tags, replace_entities

from picsense.crawler.addresses import is_loopback, origin_of
from picsense.crawler.http.fetcher import Fetcher
from picsense.crawler.http.refusal import Refusal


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

    def __init__(self, fetcher: Fetcher, address: str, seconds_apart: float) -> None:
        self._fetcher, self._address = fetcher, address
        if not is_loopback(origin_of(address).host):
            fetcher.pace(address).slow_to(seconds_apart)

    async def call(self, parameters: Mapping[str, object]) -> dict[str, Any]:
        """No reason quotes the address, which may hold a key."""
        response = await self._fetcher.call(f"{self._address}?{urlencode(parameters)}")
        if response.status != HTTPStatus.OK:
            raise Refusal(f"HTTP {response.status}")
        try:
            answer = json.loads(response.body)
        except ValueError:
            answer = None
        if not isinstance(answer, dict):
            raise Refusal("bad response: it is not the service's JSON")
        return answer


def plain(html: object) -> str:
    text = replace_entities(remove_tags(str(html or "").replace("<", " <")))
    return " ".join(text.encode(errors="replace").decode().split())
