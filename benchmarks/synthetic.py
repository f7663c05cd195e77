"""Large synthetic collections: real snippets and vectors recombined, and stored by the real storage code.

python -m benchmarks.synthetic SEEDS FOLDER SIZE

No picture is decoded and no model is run. Every image has a page of its own, and 1,000 are results for QUERY.
"""

import hashlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.bench import Bench, cost
from benchmarks.labelled import SENSE_SETS, picture_table, sense_rows
from picsense import Collection
from picsense.crawler.listed import listed_document
from picsense.storage import embeddings, indexing, ingest, sources
from picsense.storage.batches import Batch
from picsense.storage.draft import Draft, open_draft
from picsense.storage.embeddings import PICTURE
from picsense.storage.records import Appearance
from picsense.tasks.index.build import index_text
from picsense.tasks.models.sentences import ENGLISH
from picsense.tasks.stage import Work
from picsense.tasks.text.words import split_words
from picsense.tasks.topics.stages import TOPIC_STAGES, TopicParameters
from picsense.tasks.vectors import unit
from picsense.tasks.visual.describe import Description
from picsense.tasks.visual.duplicates import DUPLICATES

QUERY, RESULTS, SENSES = "quagga", 1000, 8
BATCH = 1000
SOURCE = "synthetic"
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def synthetic(bench: Bench, size: int) -> Path:
    def build(folder: Path) -> None:
        spent = cost(sys.executable, "-m", "benchmarks.synthetic", bench.made("seeds", seeds), folder, size)
        (bench.work / f"synthetic-{size}.txt").write_text(f"{spent}; {spent.printed.strip()}")

    def seeds(folder: Path) -> None:
        rows = [row for name in SENSE_SETS for row in sense_rows(bench.data / name)]
        (folder / "rows.json").write_text(
            json.dumps([(row["query"], row["title"], row["text"]) for row in rows])
        )
        np.save(
            folder / "meanings",
            ENGLISH.embed([f"{row['title']}. {row['text']}" for row in rows]),
        )
        pictures = Collection(folder / "collection")
        pictures.run(picture_table(bench.data / "caltech101", folder / "pictures"))
        np.save(folder / "looks", unit(indexing.entry_vectors(pictures.view.snapshot.db, "look")))

    return bench.made(f"synthetic-{size}", build)


class Mixer:
    """An image has one result's title, the snippet of another for the same query, and a word of a Zipf vocabulary."""

    def __init__(self, seeds: Path, size: int) -> None:
        self.rows = json.loads((seeds / "rows.json").read_text())
        self.meanings, self.looks = np.load(seeds / "meanings.npy"), np.load(seeds / "looks.npy")
        self.akin = np.argsort(-self.looks @ self.looks.T, axis=1)[:, :40]
        self.chance = chance = np.random.default_rng(0)
        query = np.unique([row[0] for row in self.rows], return_inverse=True)[1]
        order, sizes = np.argsort(query, kind="stable"), np.bincount(query)
        self.topic = chance.integers(len(sizes), size=size)
        self.is_result = np.arange(size) % (size // min(size, RESULTS)) == 0
        self.topic[self.is_result] = chance.integers(SENSES, size=self.is_result.sum())
        self.parents = order[
            (sizes.cumsum() - sizes)[self.topic, None]
            + chance.integers(sizes[self.topic, None], size=(size, 2))
        ]
        self.words = chance.zipf(1.15, size) % len(SYLLABLES) ** 4

    def text(self, number: int) -> list[str]:
        first, second = (self.rows[parent] for parent in self.parents[number])
        rare = "".join(
            SYLLABLES[self.words[number] // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(4)
        )
        return [f"{first[1]} {rare} {QUERY * int(self.is_result[number])}".strip(), f"{second[2]} {number}"]

    def meanings_of(self, numbers: np.ndarray) -> np.ndarray:
        return self._stored(self.meanings[self.parents[numbers]].sum(axis=1))

    def looks_of(self, numbers: np.ndarray) -> np.ndarray:
        leads = (self.topic[numbers] * 10 + self.chance.integers(10, size=len(numbers))) % len(self.looks)
        parents = self.akin[leads[:, None], self.chance.integers(40, size=(len(numbers), 2))]
        strangers = self.looks[self.chance.integers(len(self.looks), size=len(numbers))]
        return self._stored(self.looks[parents].sum(axis=1) + 0.7 * strangers)

    def _stored(self, vectors: np.ndarray) -> np.ndarray:
        return np.rint(unit(unit(vectors) + self.chance.normal(0, 0.015, vectors.shape)) * 127).astype(
            np.int8
        )


def image_of(number: int) -> str:
    return hashlib.sha256(str(number).encode()).hexdigest()[:16]


def add_images(draft: Draft, mixer: Mixer, numbers: np.ndarray) -> None:
    pictures, documents, chance = [], [], mixer.chance
    for number in numbers.tolist():
        image, texts, page = (
            image_of(number),
            mixer.text(number),
            f"https://site{number % 500}.example/{number}",
        )
        facts = ("jpeg", 400 + number % 1200, 600, 90_000, "green", None, None, None, False, False, False)
        sketch, fingerprint = chance.bytes(256), int(chance.integers(2**63))
        pictures.append(
            Description(image, *facts, chance.random(168, np.float32), sketch, fingerprint, 0, False)
        )
        documents.append(
            listed_document(page, Appearance(f"{page}.jpg", image, caption=texts[0]), texts, page=page)
        )
    ingest.add_pictures(draft, pictures, [])
    embeddings.add(draft, PICTURE, embeddings.keys_of([p.id for p in pictures]), mixer.looks_of(numbers))
    ingest.add_batch(draft, Batch(SOURCE, documents), split_words)


def add_meanings(draft: Draft, mixer: Mixer, size: int) -> None:
    digests = draft.db.sql("SELECT digest FROM passages ORDER BY entry").fetchnumpy()["digest"]
    numbers = np.argsort([image_of(number) for number in range(size)])
    for start in range(0, size, 20_000):
        rows = slice(start, start + 20_000)
        indexing.add_meanings(draft, digests[rows], mixer.meanings_of(numbers[rows]))
    indexing.build_entries(draft)


def main(seeds: Path, folder: Path, size: int) -> None:
    mixer = Mixer(seeds, size)
    with open_draft(folder, "synthetic", {"size": size}) as draft:
        sources.remember(draft, SOURCE, {}, sources.Reading())
        for name, value in {
            "features": "neural",
            "sentence_model": str(ENGLISH),
        }.items():
            draft.set_setting(name, value)
        stages: dict[str, Callable[[], object]] = {
            "ingest": lambda: [
                add_images(draft, mixer, part) for part in np.array_split(np.arange(size), size // BATCH)
            ],
            "stop images": lambda: (ingest.settle(draft), indexing.set_stop_images_aside(draft)),
            "duplicates": lambda: DUPLICATES.run(DUPLICATES.pending(draft)),
            "index": lambda: (index_text(draft), add_meanings(draft, mixer, size)),
            "topics": lambda: [
                stage.update(Work(draft, TopicParameters(), frozenset({"term weights"})))
                for stage in TOPIC_STAGES
            ],
            "publish": draft.publish,
        }
        for name, stage in stages.items():
            start = time.perf_counter()
            stage()
            print(f"{name} {time.perf_counter() - start:.1f} s", end=", " * (name != "publish"), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))
