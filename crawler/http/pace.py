"""How hard one host is pressed."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from picsense.crawler.addresses import is_loopback
from picsense.crawler.http.refusal import Refusal

CONNECTIONS = 4
INTERVAL_SECONDS = 0.1
LOOPBACK_CONNECTIONS = 16
LONGEST_WAIT_SECONDS = 60.0
FAILURES_IN_A_ROW = 30


class Pace:
    """A host's limit on connections and on the time between requests, and whether it is given up on."""

    def __init__(self, host: str, transfers: asyncio.Semaphore) -> None:
        local = is_loopback(host)
        self._connections = asyncio.Semaphore(LOOPBACK_CONNECTIONS if local else CONNECTIONS)
        self._interval = 0.0 if local else INTERVAL_SECONDS
        self._transfers = transfers
        self._first_in_line = asyncio.Lock()
        self._last_start = self._paused_until = float("-inf")
        self._failures = 0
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

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)
        if seconds > LONGEST_WAIT_SECONDS:
            self._given_up = f"host busy: it asks for a wait of {seconds:.0f} s"

    def note_answer(self) -> None:
        self._failures = 0

    def note_failure(self) -> None:
        self._failures += 1
        if self._failures >= FAILURES_IN_A_ROW:
            self._given_up = f"unreachable: the host failed {FAILURES_IN_A_ROW} times in a row"

    def _next_start(self) -> float:
        return max(self._last_start + self._interval, self._paused_until)
