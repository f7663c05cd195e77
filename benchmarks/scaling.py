"""What size costs: adding to, and searching in, small and large synthetic collections."""

import os
import shutil
from collections.abc import Iterator
from statistics import median

import numpy as np

from benchmarks.bench import ROUNDS, Bench, Cost, cost, memory, milliseconds
from benchmarks.browsing import served
from benchmarks.photos import photo_folder
from benchmarks.synthetic import CONTENT_QUERIES, QUERY, image_of, synthetic
from picsense import Collection
from picsense.storage.embeddings import keys_of
from picsense.tasks.visual.neighbours import PICTURE_EFFORT
from tests.processes import PICSENSE

LARGE = int(os.environ.get("PICSENSE_BENCHMARK_LARGE", "1000000"))  # about 7 GB of disk a million
ONE_PERCENT = "width:>=1588"
RESULTS, NEIGHBOURS = 1000, 24


def _add(bench: Bench, size: int, features: str, count: int) -> list[Cost]:
    """Other photos in each round, to a copy of the collection. One photo goes first, untimed."""
    grown = shutil.copytree(synthetic(bench, size, features), bench.empty("out"), dirs_exist_ok=True)
    turns = [range(1), *(range(1 + turn * count, 1 + (turn + 1) * count) for turn in range(ROUNDS))]
    return [cost(*PICSENSE, "run", photo_folder(bench, numbers), "-c", grown) for numbers in turns][1:]


def _adding(bench: Bench, features: str, count: int, sizes: tuple[int, int]) -> Iterator[str]:
    figures = []
    for size in sizes:
        costs = _add(bench, size, features, count)
        figures.append([median(getattr(one, name) for one in costs) for name in ("seconds", "written")])
        yield f"{count:,} to {size:,}: " + "; ".join(f"{one}, {one.written:.0f} MB written" for one in costs)
    yield "{:.2f} times the time, {:.2f} times the bytes".format(*np.divide(*figures[::-1]))


def paper_adding(bench: Bench) -> Iterator[str]:
    """`run --features paper` of 500 photos into 200,000 images, beside the same into 2,000."""
    return _adding(bench, "paper", 500, (2000, 200_000))


def adding(bench: Bench) -> Iterator[str]:
    """A default `run` of 1,000 photos into 1,000,000 images, beside the same into 10,000."""
    return _adding(bench, "neural", 1000, (10_000, LARGE))


def million(bench: Bench) -> Iterator[str]:
    """Searches in a large collection, beside themselves in 10,000."""
    for size in (10_000, LARGE):
        yield from (f"{size:,}: {line}" for line in _searching(bench, size))


def _searching(bench: Bench, size: int) -> Iterator[str]:
    folder, texts, images = synthetic(bench, size), iter(CONTENT_QUERIES), map(image_of, range(1000))
    times = len(CONTENT_QUERIES) // 2 - 1  # so that no text is asked twice
    paths = {
        "by words": lambda: f'search?q="{QUERY}"',
        "by content": lambda: f"search?q={next(texts)}",
        "with a 1% filter": lambda: f"search?q={next(texts)} {ONE_PERCENT}",
        "similar": lambda: f"similar/{next(images)}",
    }
    with served(folder) as (client, server):
        for name, path in paths.items():
            answers = []
            time = milliseconds(lambda path=path, answers=answers: answers.append(client.get(path())), times)
            found = [answer.json() for answer in answers]
            count = median(len(one if name == "similar" else one["images"]) for one in found)
            yield f"{name} {time:.1f} ms for {count:.0f} results"
        mapped = server.memory_info().shared
        yield f"the server has {memory(server) / 1e9:.2f} GB, of which {mapped / 1e9:.2f} is file cache"
    yield ", ".join(f"recall {name} {share:.3f}" for name, share in _recalls(Collection(folder)))


def _recalls(collection: Collection) -> Iterator[tuple[str, float]]:
    """The share that is found of the results that a look at every picture gives."""
    index, shares = collection.view.index, []
    for name, ending in {"by content": "", "with a 1% filter": ONE_PERCENT}.items():
        for text in ("animaux", "a red motorbike", "musical instruments", "a drawing"):
            query = index.read(f"{text} {ending}")
            exact = index.match(query)
            best = np.sort(exact.scores(np.flatnonzero(exact.found)))[-RESULTS:]
            found = exact.scores(np.array(index.rank(query, RESULTS).entries, np.intp))
            shares.append(np.count_nonzero(found >= best[0]) / len(best) if len(best) else 1)
        yield name, np.mean(shares[-4:])
    neighbours, shares = index.neighbours, []
    for picture in neighbours.embeddings.get(keys_of(list(map(image_of, range(30))))):
        exact, found = (
            neighbours.nearest(picture, NEIGHBOURS, effort=rows)[0] for rows in (index.size, PICTURE_EFFORT)
        )
        shares.append(np.isin(exact, found).mean())
    yield "of similar", np.mean(shares)
