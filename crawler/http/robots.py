"""robots.txt, by RFC 9309. Scrapy's own middleware ignores Crawl-delay and allows all when the file fails."""

from http import HTTPStatus
from typing import Self

from protego import Protego
from scrapy.http import Response

from picsense.crawler.http.headers import AGENT
from picsense.crawler.http.pace import LONGEST_WAIT_SECONDS
from picsense.crawler.http.refusal import Refusal

MAX_ROBOTS_BYTES = 512_000  # what the RFC says must be read


class Robots:
    """One origin's rules, or the reason why nothing may be fetched from it."""

    def __init__(self, text: str = "", closed: str | None = None) -> None:
        self._rules = Protego.parse(text)
        self._empty = not text
        self.delay: float = self._rules.crawl_delay(AGENT) or 0.0
        self.sitemaps: list[str] = list(self._rules.sitemaps)
        if self.delay > LONGEST_WAIT_SECONDS:
            closed = f"robots.txt: its Crawl-delay of {self.delay:.0f} s is too long to wait"
        self._closed = closed

    @classmethod
    def from_response(cls, response: Response) -> Self:
        status = response.status
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS:
            return cls(closed=f"robots.txt: it gave HTTP {status}, which forbids everything for now")
        if status >= HTTPStatus.MULTIPLE_CHOICES:
            return cls()
        return cls(response.body[:MAX_ROBOTS_BYTES].decode("utf-8-sig", errors="replace"))

    def check(self, url: str) -> None:
        if self._closed:
            raise Refusal(self._closed)
        if not (self._empty or self._rules.can_fetch(url, AGENT)):
            raise Refusal("robots.txt: disallowed")
