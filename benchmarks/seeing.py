"""What the models cost: default runs and requests, beside the same models under PyTorch."""

import os
import random
import select
import shutil
import subprocess
import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from statistics import median

import httpx
import numpy as np
import psutil
from PIL import Image

from benchmarks.bench import Bench, cost, memory, milliseconds
from benchmarks.browsing import served
from benchmarks.building import download_cost, run_cost
from benchmarks.labelled import sense_rows
from benchmarks.photos import photos, url_table
from benchmarks.synthetic import CONTENT_QUERIES, synthetic
from picsense import Collection
from picsense.storage import indexing
from picsense.tasks.vectors import unit
from tests.processes import PICSENSE, started

PHOTOS = int(os.environ.get("PICSENSE_BENCHMARK_PHOTOS", "5000"))
PHOTO_SETS = ("voc-objects", "pascal-sentences", "corel1k", "caltech101")
IN_A_FOLDER = 1000
CLUSTERED = 10  # queries, of 100 results each


def _alone(bench: Bench, folder: Path) -> tuple[float, str]:
    seconds, precision = cost(*bench.peer("models", "embed"), folder).printed.split()
    return float(seconds), precision


def neural_run(bench: Bench) -> Iterator[str]:
    """A default `run` on captioned JPEGs from nginx, beside img2dataset and then PyTorch, with no OCR."""
    precision = _alone(bench, photos(bench))[1]
    with bench.nginx(photos(bench)) as address:
        run_cost(bench, url_table(bench, address, range(3), captions=True), address)  # builds the graphs
        table = url_table(bench, address, range(PHOTOS), captions=True)
        yield f"picsense, {PHOTOS:,} photos: {(ours := run_cost(bench, table, address))}"
        download = download_cost(bench, table, "files")
    models = cost(*bench.peer("models", "embed"), bench.work / "out", precision, table)
    ratio = (download.seconds + models.seconds) / ours.seconds
    yield f"img2dataset {download}; PyTorch in {precision} {models}: {ratio:.2f} times"


def serving_run(bench: Bench) -> Iterator[str]:
    """`run --serve` on captioned JPEGs: until they can be searched by words, beside the whole run."""
    with bench.nginx(photos(bench)) as address:
        table = url_table(bench, address, range(PHOTOS), captions=True)
        command = (*PICSENSE, "run", table, "-c", bench.empty("out"), "--allow-host", address, "--serve")
        start, peak = time.perf_counter(), 0
        with started(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
            web = next(line for line in run.stderr if "picsense is at" in line).split()[3]
            assert httpx.get(f"{web}api/search?q=man", timeout=60).json()["total"]
            early = time.perf_counter() - start
            while not select.select([run.stdout], [], [], 0.5)[0]:
                peak = max(peak, memory(psutil.Process(run.pid)))
            assert run.stdout.readline().startswith(f"{PHOTOS:,} images")
            whole = time.perf_counter() - start
    yield f"{PHOTOS:,} photos: {early:.0f} s of {whole:.0f} s, or {early / whole:.0%}; {peak / 1e9:.2f} GB"


def folder_run(bench: Bench) -> Iterator[str]:
    """A default `run` of a folder, OCR and all, less its start-up, beside PyTorch's picture model alone."""
    paths = [path for name in PHOTO_SETS for path in sorted((bench.data / name / "images").iterdir())]
    paths = random.Random(0).sample(paths, min(PHOTOS, IN_A_FOLDER))
    folder, tiny = bench.empty("folder"), bench.empty("tiny")
    for number, path in enumerate(paths):
        with Image.open(path) as picture:
            picture.resize((4 * picture.width, 4 * picture.height)).save(folder / f"{number}.jpg")
    shutil.copy(folder / "0.jpg", tiny)
    _, start_up, whole = (
        cost(*PICSENSE, "run", one, "-c", bench.empty("out")) for one in (tiny, tiny, folder)
    )
    ours, (theirs, precision) = (whole.seconds - start_up.seconds) / (len(paths) - 1), _alone(bench, folder)
    yield f"picsense, {len(paths):,} photos: {whole}; one photo: {start_up}"
    each = f"picsense {1000 * ours:.1f} ms, PyTorch in {precision} {1000 * theirs:.1f} ms"
    yield f"a photo: {each}: {theirs / ours:.2f} times"


def _peer_milliseconds(bench: Bench, method: str, **inputs: object) -> float:
    np.savez(bench.work / "inputs.npz", **inputs)
    return 1000 * float(cost(*bench.peer("models", "query"), method, bench.work / "inputs.npz").printed)


def content_search(bench: Bench) -> Iterator[str]:
    """/api/search by content in 10,000 images, no query twice, beside PyTorch, FAISS, TF-IDF and k-means."""
    collection, answers = Collection(synthetic(bench, 10_000)), []
    with served(collection.folder) as (client, _):
        asked = iter(CONTENT_QUERIES)
        ours = milliseconds(
            lambda: answers.append(client.get("search", params={"q": next(asked)})), len(CONTENT_QUERIES) - 1
        )
    entries = collection.vectors(indexing.entry_images(collection.view.snapshot.db))
    inputs = {"texts": entries.words, "meanings": unit(entries.meanings), "pictures": unit(entries.looks)}
    theirs = _peer_milliseconds(bench, "search", requests=CONTENT_QUERIES, **inputs)
    count = median(len(answer.json()["images"]) for answer in answers)
    yield f"picsense {ours:.0f} ms for {count:.0f} results; peers {theirs:.0f} ms: {theirs / ours:.2f} times"


def cluster(bench: Bench) -> Iterator[str]:
    """/api/cluster on 100 texts, beside UMAP with HDBSCAN on the same model under PyTorch."""
    rows = (
        {name: row[name] for name in ("query", "id", "title", "text")}
        for row in sense_rows(bench.data / "ambient")
    )
    requests = [list(own) for _, own in groupby(rows, lambda row: row["query"])][:CLUSTERED]
    with served(synthetic(bench, 10_000)) as (client, _):
        asked = iter(requests)
        ours = milliseconds(lambda: client.post("cluster", json={"results": next(asked)}), CLUSTERED - 1)
    texts = [[f"{row['title']}. {row['text']}" for row in own] for own in requests]
    theirs = _peer_milliseconds(bench, "cluster", requests=texts)
    yield f"picsense {ours:.0f} ms; peers {theirs:.0f} ms: {theirs / ours:.2f} times"
