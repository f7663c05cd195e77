"""Searching and browsing synthetic collections, beside peers and across sizes."""

import json
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.bench import ROUNDS, Bench, cost, in_turn, listed, milliseconds, ratio
from benchmarks.synthetic import QUERY, image_of, synthetic
from picsense import Collection
from picsense.storage.draft import open_draft
from picsense.tasks.stage import Work
from picsense.tasks.topics.stages import TOPIC_STAGES, TopicParameters
from tests.processes import PICSENSE, started

CLASSES = ("dog", "airplane", "flower")
PATHS = (
    *(
        "topics",
        "topics/1",
        "groups?q=topic:1",
        "groups",
        "suggest?q=qu",
        'search?q="qaugga"',
        "facets",
        "status",
    ),
    *("suggestions?set=kept", "duplicates", "classes?" + "&".join(f"name={name}" for name in CLASSES)),
)
COMMANDS = (("images",), ("topics",), ("status",), ("duplicates",), ("search", "dog"), ("classify", *CLASSES))


@contextmanager
def served(folder: Path) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    """With the snapshot in the system's file cache, as it is on a server that is in use."""
    for path in filter(Path.is_file, folder.glob("snapshots/**/*")):
        with path.open("rb") as file:
            while file.read(1 << 24):
                pass
    with started(
        *PICSENSE,
        "serve",
        "-c",
        folder,
        "--port",
        0,
        "--json",
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as server:
        address = json.loads(server.stdout.readline())["web"]
        with httpx.Client(
            base_url=f"{address}api/",
            timeout=600,
            event_hooks={"response": [httpx.Response.raise_for_status]},
        ) as client:
            yield client, psutil.Process(server.pid)


def _peer_seconds(bench: Bench, method: str, collection: Collection, ids: list[str]) -> float:
    entries, inputs = collection.vectors(ids), bench.work / "inputs.npz"
    np.savez(inputs, texts=entries.words, meanings=entries.meanings, looks=entries.looks)
    return float(cost(*bench.peer("models", "cluster"), method, inputs).printed)


def search(bench: Bench) -> Iterator[str]:
    """/api/search for 1,000 results, beside scikit-learn and UMAP with HDBSCAN, which are handed the vectors."""
    collection = Collection(synthetic(bench, 10_000))
    ids = collection.search(f'"{QUERY}"').images
    with served(collection.folder) as (client, _):
        for method, rounds in (("k_means", ROUNDS), ("umap_hdbscan", 1)):
            ours, theirs = in_turn(
                lambda: milliseconds(lambda: client.get(f'search?q="{QUERY}"')),
                lambda method=method: 1000 * _peer_seconds(bench, method, collection, ids),
                rounds,
            )
            yield f"picsense {listed(ours)} ms; {method} {listed(theirs)} ms: {ratio(theirs, ours)}"


def topics(bench: Bench) -> Iterator[str]:
    """The topics of 100,000 pages, beside BERTopic on the same sentence vectors."""
    folder = shutil.copytree(synthetic(bench, 100_000), bench.empty("out"), dirs_exist_ok=True)
    with open_draft(folder, "benchmark", {}) as draft:
        ours = (
            milliseconds(
                lambda: [
                    stage.update(Work(draft, TopicParameters(), frozenset({"term weights"})))
                    for stage in TOPIC_STAGES
                ],
                3,
            )
            / 1000
        )
    theirs = _peer_seconds(bench, "bertopic", Collection(folder), list(map(image_of, range(100_000))))
    yield f"picsense {ours:.1f} s, BERTopic {theirs:.1f} s: {theirs / ours:.1f} times"


def growth(bench: Bench) -> Iterator[str]:
    """Every other feature through the API, Python and the CLI, at 1,000 and at 100,000 images."""
    for size in (1000, 100_000):
        folder = shutil.copytree(synthetic(bench, size), bench.empty("out"), dirs_exist_ok=True)
        collection = Collection(folder)
        ids = collection.search(f'"{QUERY}"').images
        collection.sets["kept"].keep(ids[:10])
        with served(folder) as (client, _):
            requests = {path: partial(client.get, path) for path in (*PATHS, f"images/{ids[0]}?q={QUERY}")}
            for path, body in {"cards": ids[:200], "map": [ids], "timeline": ids, "facets": ids}.items():
                requests[f"POST {path}"] = partial(client.post, path, json=body)
            yield f"{size:,}, API: {_timed(requests, 3)}"
        calls = {name: getattr(collection, name) for name in ("images", "topics", "duplicates")}
        yield f"{size:,}, Python: {_timed(calls | {'classify': partial(collection.classify, CLASSES)}, 1)}"
        costs = {one[0]: cost(*PICSENSE, *one, "--json", "-c", folder) for one in COMMANDS}
        yield f"{size:,}, CLI: " + ", ".join(f"{name} {one.seconds:.1f} s" for name, one in costs.items())


def _timed(actions: Mapping[str, Callable[[], object]], times: int) -> str:
    return ", ".join(f"{name} {milliseconds(action, times):.0f} ms" for name, action in actions.items())
