"""What size costs: adding to, and searching in, small and large synthetic collections."""

import os
import shutil
from collections.abc import Iterator
from itertools import cycle
from statistics import median

import numpy as np

from benchmarks.bench import Bench, Cost, cost, memory, milliseconds
from benchmarks.browsing import served
from benchmarks.photos import photos
from benchmarks.synthetic import QUERY, image_of, synthetic
from picsense import Collection
from picsense.storage.embeddings import Embeddings, keys_of
from picsense.tasks.models.siglip import TEXTS
from picsense.tasks.visual.neighbours import PICTURE_EFFORT, TEXT_EFFORT, Neighbours
from tests.processes import PICSENSE

LARGEST = int(os.environ.get("PICSENSE_BENCHMARK_LARGEST", "5000000"))  # about 10 GB of disk a million
THINGS = ("airplane", "leopard", "piano", "motorbike", "sunflower", "watch", "sailing ship", "chair")
ONE_PERCENT = "width:>=1588"
ROUNDS = 3


def _add(bench: Bench, size: int, features: str, count: int) -> list[Cost]:
    """Other photos in each round, to a copy of the collection."""
    grown = shutil.copytree(synthetic(bench, size, features), bench.empty("out"), dirs_exist_ok=True)
    costs = []
    for turn in range(ROUNDS):
        folder = bench.empty(f"added-{turn}")
        for number in range(turn * count, (turn + 1) * count):
            shutil.copy(photos(bench) / f"{number}.jpg", folder)
        costs.append(cost(*PICSENSE, "run", folder, "-c", grown))
    return costs


def _adding(bench: Bench, features: str, count: int, sizes: tuple[int, int]) -> Iterator[str]:
    figures = []
    for size in sizes:
        costs = _add(bench, size, features, count)
        seconds, cpu, written = (
            median(getattr(one, name) for one in costs) for name in ("seconds", "cpu_seconds", "written")
        )
        figures.append((seconds, cpu, written))
        yield f"{count:,} to {size:,}: {seconds:.1f} s, {cpu:.1f} s of CPU, {written:.0f} MB written"
    yield "{:.2f} times the time, {:.2f} the CPU, {:.2f} the bytes".format(*np.divide(*figures[::-1]))


def paper_adding(bench: Bench) -> Iterator[str]:
    """`run --features paper` of 500 photos into 200,000 images, beside the same into 2,000."""
    return _adding(bench, "paper", 500, (2000, 200_000))


def adding(bench: Bench) -> Iterator[str]:
    """A default `run` of 1,000 photos into 1,000,000 images, beside the same into 10,000."""
    return _adding(bench, "neural", 1000, (10_000, 1_000_000))


def million(bench: Bench) -> Iterator[str]:
    """Searches in 1,000,000 images, beside themselves in 10,000."""
    for size in (10_000, 1_000_000):
        yield from searching(bench, size)


def largest(bench: Bench) -> Iterator[str]:
    """Searches in as many images as PICSENSE_BENCHMARK_LARGEST says, beside themselves in 1,000,000."""
    for size in (1_000_000, LARGEST):
        yield from searching(bench, size)


def searching(bench: Bench, size: int) -> Iterator[str]:
    folder, things, images = synthetic(bench, size), cycle(THINGS), map(image_of, range(1000))
    yield f"{size:,}: built in {(bench.work / f'synthetic-{size}.txt').read_text()}"
    with served(folder) as (client, server):
        limits = iter(range(1000, 0, -1))  # so that no answer is cached
        paths = {
            "search by words": lambda: f"search?q={QUERY}&limit={next(limits)}",
            "a common word": lambda: f"search?q=wikipedia&limit={next(limits)}",
            "by content": lambda: f"search?q={next(things)}&limit={next(limits)}",
            "with a 1% filter": lambda: f"search?q={next(things)} {ONE_PERCENT}&limit={next(limits)}",
            "similar": lambda: f"similar/{next(images)}",
        }
        times = {name: milliseconds(lambda path=path: client.get(path()), 16) for name, path in paths.items()}
        told = ", ".join(f"{name} {time:.1f} ms" for name, time in times.items())
        mapped = server.memory_info().shared
        yield f"{size:,}: {told}"
        yield f"{size:,}: the server has {memory(server) / 1e9:.2f} GB, of which {mapped / 1e9:.2f} is file cache"
    yield f"{size:,}: " + ", ".join(recalls(Collection(folder)))


def recalls(collection: Collection) -> Iterator[str]:
    """The share of the exact nearest neighbours that the index finds."""
    db = collection.view.snapshot.db
    neighbours, texts = Neighbours(db), TEXTS.embed(THINGS)
    pictures = Embeddings(db).get(keys_of(list(map(image_of, range(30)))))
    for name, (queries, count, allowed, effort) in {
        "by content": (texts, 1000, None, TEXT_EFFORT),
        "with a 1% filter": (texts, 1000, np.arange(neighbours.size) % 100 == 0, TEXT_EFFORT),
        "similar": (pictures, 24, None, PICTURE_EFFORT),
    }.items():
        shares = []
        for query in queries:
            exact = neighbours.nearest(query, count, allowed, neighbours.size)[0]
            shares.append(np.isin(exact, neighbours.nearest(query, count, allowed, effort)[0]).mean())
        yield f"recall {name} {np.mean(shares):.3f}"
