"""Where crawls and batches of pictures are worked on: in this process, or on a Dask cluster.

Workers only read and write files in the collection's folder. The flow's own process stays the one writer.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from picsense.storage.errors import PicsenseError

CONNECT_SECONDS = 10
WORKERLESS_SECONDS = 60
POLL_SECONDS = 1
BATCHES_A_WORKER = 3  # sent ahead, so that none waits for the writer


class Here:
    size = 1

    def __call__[Batch, Result](
        self, function: Callable[[Batch], Result], batches: Iterable[Batch], /
    ) -> Iterator[Result]:
        return map(function, batches)


class Dask(Here):
    def __init__(self, client: Any) -> None:
        self._client = client
        self.size = self._workers()

    def __call__[Batch, Result](
        self, function: Callable[[Batch], Result], batches: Iterable[Batch], /
    ) -> Iterator[Result]:
        sent: deque[Any] = deque()
        for batch in batches:
            sent.append(self._client.submit(function, batch, pure=False))
            if len(sent) >= BATCHES_A_WORKER * self.size:
                yield self._result(sent.popleft())
        while sent:
            yield self._result(sent.popleft())

    def _workers(self) -> int:
        return len(self._client.nthreads())

    def _result(self, future: Any) -> Any:
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < WORKERLESS_SECONDS:
            with suppress(TimeoutError):
                return future.result(POLL_SECONDS)
            if self._workers():
                last_seen = time.monotonic()
        raise PicsenseError(
            f"The Dask cluster has had no worker for {WORKERLESS_SECONDS} s; start one, and run again to go on."
        )


@contextmanager
def workers_at(address: str | None) -> Iterator[Here]:
    """`address` is that of a Dask scheduler."""
    if address is None:
        yield Here()
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise PicsenseError(
            "--dask needs an extra; in picsense's folder, run: uv tool install --python 3.14 '.[dask]'"
        ) from error
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PicsenseError(
            f"No Dask scheduler answers at {address}; start one, or leave out --dask."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError as error:
            raise PicsenseError(
                f"No Dask worker joined {address} in {CONNECT_SECONDS} s; start one, or leave out --dask."
            ) from error
        yield Dask(client)
