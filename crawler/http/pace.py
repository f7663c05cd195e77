"""How hard one host is pressed."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from http import HTTPStatus

from picsense.crawler.addresses import is_loopback
from picsense.crawler.http.refusal import Refusal

LONGEST_WAIT_SECONDS = 60.0
FAILURES_IN_A_ROW = 30
LONG_WAITS_IN_A_ROW = 3
THROTTLED_SECONDS = (0.25, 5.0)  # between requests after a 429: at least, and however many more follow
RECOVERY = 0.9  # of that time, after each answer


@dataclass(frozen=True)
class Limits:
    connections: int = 4
    interval: float = 0.1
    """Seconds from the start of one request to that of the next."""
    bytes_per_second: float = float("inf")


LOOPBACK = Limits(16, 0.0)
WIKIMEDIA = Limits(2, 0.2, 25e6 / 8)  # its robot policy counts all of its hosts together
_WIKIMEDIA_HOST = re.compile(
    r"(?:.*\.)?(?:wiki(?:[mp]edia|books|data|news|quote|source|species|versity|voyage)|wiktionary|mediawiki)\.org"
)


def limits_of(host: str) -> Limits:
    return LOOPBACK if is_loopback(host) else WIKIMEDIA if _WIKIMEDIA_HOST.fullmatch(host) else Limits()


class Pace:
    """A host's limit on connections and on the time between requests, and whether it is given up on."""

    def __init__(self, limits: Limits, transfers: asyncio.Semaphore) -> None:
        self._connections = asyncio.Semaphore(limits.connections)
        self._interval, self._bytes_per_second = limits.interval, limits.bytes_per_second
        self._throttle = 0.0
        self._transfers = transfers
        self._first_in_line = asyncio.Lock()
        self._last_start = self._paused_until = float("-inf")
        self._failures = self._long_waits = 0
        self._given_up: str | None = None

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._connections:
            async with self._first_in_line:
                while not self._given_up and (wait := self._next_start() - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                if self._given_up:
                    raise Refusal(self._given_up)
                await self._transfers.acquire()
                self._last_start = time.monotonic()
            try:
                yield
            finally:
                self._transfers.release()

    def slow_to(self, interval: float) -> None:
        self._interval = max(self._interval, interval)

    def note_answer(self, size: int) -> None:
        self._failures = self._long_waits = 0
        self._throttle *= RECOVERY
        self._paused_until = max(self._paused_until, self._last_start) + size / self._bytes_per_second

    def note_failure(self) -> None:
        self._failures += 1
        if self._failures >= FAILURES_IN_A_ROW:
            self._given_up = f"unreachable: the host failed {FAILURES_IN_A_ROW} times in a row"

    def note_busy(self, status: int, wait: float) -> None:
        """Raises Refusal if the wait is too long. One 429 may be about its file alone, and not about the host."""
        self.note_failure()
        least, most = THROTTLED_SECONDS
        is_limited = status == HTTPStatus.TOO_MANY_REQUESTS
        self._throttle = min(max(2 * self._throttle, least), most) if is_limited else self._throttle
        if wait <= LONGEST_WAIT_SECONDS:
            self._paused_until = max(self._paused_until, time.monotonic() + wait)
            return
        reason = f"host busy: it asks for a wait of {wait:.0f} s"
        self._long_waits += 1
        if not is_limited or self._long_waits >= LONG_WAITS_IN_A_ROW:
            self._given_up = reason
        raise Refusal(reason)

    def _next_start(self) -> float:
        return max(self._last_start + max(self._interval, self._throttle), self._paused_until)
