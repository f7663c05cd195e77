"""Audits beside cleanlab, and exports across sizes."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

from benchmarks.bench import Bench, cost
from benchmarks.marking import f1
from benchmarks.photos import photos
from benchmarks.synthetic import synthetic
from picsense import Collection
from picsense.storage import embeddings, indexing
from picsense.tasks.audit.examine import WRONG, name_embeddings
from picsense.tasks.audit.label_noise import LabelNoise
from picsense.tasks.export.formats import WRITERS
from picsense.tasks.vectors import unit
from tests.processes import PICSENSE

NOISE, TRIALS = 0.05, 10
SIZE, CLASSES = 100_000, 50


def misfiled(truth: NDArray, seed: int) -> NDArray:
    chance, classes, labels = np.random.default_rng(seed), truth.max() + 1, truth.copy()
    wrong = chance.choice(len(truth), int(NOISE * len(truth)), replace=False)
    labels[wrong] = (truth[wrong] + chance.integers(1, classes, len(wrong))) % classes
    return labels


def vectors_of(collection: Collection, ids: list[str]) -> NDArray:
    return unit(embeddings.Embeddings(collection.view.snapshot.db).get(embeddings.keys_of(ids)))


def cleanlab(bench: Bench, method: str, vectors: NDArray, trials: list[NDArray]) -> dict:
    np.savez(inputs := bench.empty("cleanlab-inputs") / "inputs.npz", vectors=vectors, labels=trials)
    return json.loads(cost(*bench.peer("cleanlab", "label_issues"), method, inputs).printed.splitlines()[-1])


def wrong_labels(bench: Bench) -> Iterator[str]:
    """F1 of finding the 5% of Pascal Sentences' photos that were put in another class, with no captions."""
    data = bench.data / "pascal-sentences"
    collection = Collection(
        bench.made("pascal-photos", lambda folder: Collection(folder).run(data / "images"))
    )
    given = dict(line.split(",")[:2] for line in (data / "labels.csv").read_text("utf-8").splitlines())
    ids, files = collection.sql("SELECT image, path FROM samples ORDER BY path").to_numpy().T.tolist()
    names, truth = np.unique([given[file] for file in files], return_inverse=True)
    vectors, trials = vectors_of(collection, ids), [misfiled(truth, seed) for seed in range(TRIALS)]

    def ours(names: NDArray | None) -> list[NDArray]:
        scores = (LabelNoise().judge(vectors, labels, np.ones(len(ids), bool), names)[0] for labels in trials)
        return [np.flatnonzero(one >= WRONG) for one in scores]

    flagged = {
        "picsense": ours(name_embeddings(collection.view.snapshot.db, names.tolist())),
        "picsense without the classes' names": ours(None),
        "cleanlab's Datalab": cleanlab(bench, "datalab", vectors, trials)["flagged"],
        "cleanlab with logistic regression": cleanlab(bench, "confident_learning", vectors, trials)[
            "flagged"
        ],
    }
    wrong = [set(np.flatnonzero(labels != truth)) for labels in trials]
    for name, found in flagged.items():
        yield f"{name}: {fmean(map(f1, map(set, found), wrong, strict=True)):.2f}"


def audit(bench: Bench) -> Iterator[str]:
    """Auditing 100,000 stored pictures in 50 classes: our whole command, and Datalab's search alone."""
    collection = Collection(synthetic(bench, SIZE))
    ids = indexing.entry_images(collection.view.snapshot.db)
    vectors = vectors_of(collection, ids)
    labels = misfiled((vectors @ vectors[:CLASSES].T).argmax(axis=1), 0)
    change = collection.labels.assign(
        {image: f"class {label}" for image, label in zip(ids, labels, strict=True)}
    )
    try:
        ours = cost(*PICSENSE, "audit", "--json", "-c", collection.folder)
    finally:
        collection.undo(change)
    yield f"picsense: {ours}"
    theirs = cleanlab(bench, "datalab", vectors, [labels])["seconds"]
    yield f"Datalab: {theirs:.1f} s, {theirs / ours.seconds:.1f} times as long"


def export(bench: Bench) -> Iterator[str]:
    """Exporting a set of photos from a collection of 100,000, in each format."""
    collection, files = Collection(synthetic(bench, SIZE)), sorted(photos(bench).glob("*.jpg"))
    ids = indexing.entry_images(collection.view.snapshot.db)[:10_000]
    for number, image in enumerate(ids):
        for path in (collection.files.original(image), collection.files.thumbnail(image)):
            _link(files[number % len(files)], path)
    for size in (1000, 10_000):
        change = collection.sets["exported"].keep(ids[:size])
        for format in WRITERS:
            options = ("--set", "exported", "--format", format, "-c", collection.folder)
            yield f"{size:,} as {format}: {cost(*PICSENSE, 'export', bench.empty('export'), *options)}"
        collection.undo(change)


def _link(file: Path, path: Path) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        os.link(file, path)
