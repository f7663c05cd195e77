"""Searching and browsing synthetic collections, beside peers and across sizes."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
import psutil

from benchmarks.bench import Bench, cost, in_turn, listed, milliseconds, ratio
from benchmarks.photos import photos
from benchmarks.synthetic import QUERY, image_of, synthetic
from picsense import Collection
from picsense.storage.draft import open_draft
from picsense.tasks.stage import Work
from picsense.tasks.topics.stages import TOPIC_STAGES, TopicParameters
from tests.processes import PICSENSE, started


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
    ids = collection.search(QUERY).images
    with served(collection.folder) as (client, _):
        for method, rounds in (("k_means", 9), ("umap_hdbscan", 1)):
            ours, theirs = in_turn(
                lambda: milliseconds(lambda: client.get(f"search?q={QUERY}")),
                lambda method=method: 1000 * _peer_seconds(bench, method, collection, ids),
                rounds,
            )
            yield f"picsense {listed(ours)} ms; {method} {listed(theirs)} ms: {ratio(theirs, ours)}"


def topics(bench: Bench) -> Iterator[str]:
    """The topics of 50,000 pages, beside BERTopic on the same sentence vectors."""
    folder = shutil.copytree(synthetic(bench, 50_000), bench.empty("out"), dirs_exist_ok=True)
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
    theirs = _peer_seconds(bench, "bertopic", Collection(folder), list(map(image_of, range(50_000))))
    yield f"picsense {ours:.1f} s, BERTopic {theirs:.1f} s: {theirs / ours:.1f} times"


def growth(bench: Bench) -> Iterator[str]:
    """Every other feature, at 1,000 and at 100,000 images."""
    for size in (1000, 100_000):
        collection = Collection(
            shutil.copytree(synthetic(bench, size), bench.empty("out"), dirs_exist_ok=True)
        )
        ids = collection.search(QUERY).images
        collection.sets["kept"].keep(ids[:10])
        yield f"{size:,}: built in {(bench.work / f'synthetic-{size}.txt').read_text()}"
        with served(collection.folder) as (client, _):
            paths = [
                "topics",
                "topics/1",
                "groups?q=topic:1",
                "groups",
                f"images/{ids[0]}?q={QUERY}",
                "suggest?q=qu",
            ]
            paths += [
                "search?q=qaugga",
                f"search?q={QUERY} width:>800",
                "facets",
                "status",
                "suggestions?set=kept",
            ]
            times = {path: milliseconds(lambda path=path: client.get(path), 3) for path in paths}
            for path, body in {"cards": ids[:200], "map": [ids]}.items():
                times[path] = milliseconds(lambda path=path, body=body: client.post(path, json=body), 3)
        yield f"{size:,}: " + ", ".join(f"{path} {time:.0f} ms" for path, time in times.items())
        for number, image in enumerate(ids):
            collection.files.original(image).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(photos(bench) / f"{number}.jpg", collection.files.original(image))
        commands = {"images": ["images"], "export of 1,000": ["export", bench.empty("export"), "-q", QUERY]}
        for name, command in commands.items():
            yield f"{size:,}: {name} {cost(*PICSENSE, *command, '--json', '-c', collection.folder)}"
