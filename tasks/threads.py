"""Work that releases the GIL, spread over the cores."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor

CORES = os.process_cpu_count() or 1
LONGEST_TURN = 16  # items; handing them out singly costs a twentieth of a photo's work


def in_threads[Item, Result](work: Callable[[Item], Result], items: Sequence[Item]) -> Generator[Result]:
    """The results in order. The threads run ahead of the caller, and stop when this is closed."""
    size = min(len(items) // (4 * CORES) + 1, LONGEST_TURN)
    turns = (items[start : start + size] for start in range(0, len(items), size))
    threads = ThreadPoolExecutor(CORES)
    try:
        for results in threads.map(lambda turn: list(map(work, turn)), turns):
            yield from results
    finally:
        threads.shutdown(cancel_futures=True)
