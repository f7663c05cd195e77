"""Large synthetic collections: real snippets and vectors recombined, and stored by the real storage code.

python -m benchmarks.synthetic SEEDS FOLDER SIZE FEATURES

No picture is decoded and no model is run. Every image has a page of its own, and 1,000 are results for QUERY.
On a folder that it has made, it does only what later code has outdated.
"""

import gc
import hashlib
import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import batched
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.bench import Bench, cost
from benchmarks.labelled import SENSE_SETS, picture_table, sense_rows
from picsense import Collection
from picsense.crawler.listed import listed_document
from picsense.flows.organising import STAGES
from picsense.storage import duplicates, embeddings, indexing, ingest, picture_words, sources
from picsense.storage.batches import Batch
from picsense.storage.database import arrays, insert
from picsense.storage.draft import Draft, open_draft
from picsense.storage.embeddings import PICTURE, TEXT
from picsense.storage.records import Appearance
from picsense.tasks.models.embedding import picture_model, text_model
from picsense.tasks.models.registry import choose_models
from picsense.tasks.models.sentences import ENGLISH
from picsense.tasks.text.words import split_words
from picsense.tasks.vectors import unit
from picsense.tasks.visual.describe import describe_stored
from tests.samples import picture_bytes

QUERY, RESULTS, SENSES = "quagga", 1000, 8
# "Animals": each needs the text tower, and has over 1,000 results in 10,000 images.
CONTENT_QUERIES = (
    *(
        "Tiere",
        "animaux",
        "animales",
        "animali",
        "dieren",
        "zwierzęta",
        "动物",
        "動物",
        "животные",
        "djur",
        "animais",
    ),
    *(
        "hayvanlar",
        "eläimet",
        "ζώα",
        "동물",
        "zvířata",
        "állatok",
        "животни",
        "тварини",
        "animale",
        "dyr",
        "حيوانات",
    ),
)
BATCH = 20_000
NOISE = 0.3  # its length, beside a unit vector
SOURCE = "synthetic"
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def synthetic(bench: Bench, size: int, features: str = "neural") -> Path:
    name = f"synthetic-{size}" + f"-{features}" * (features != "neural")

    def build(folder: Path) -> None:
        command = (sys.executable, "-m", "benchmarks.synthetic", bench.made("seeds", seeds))
        spent = cost(*command, folder, size, features)
        (bench.work / f"{name}.txt").write_text(f"{spent}; {spent.printed.strip()}")

    def seeds(folder: Path) -> None:
        rows = [row for name in SENSE_SETS for row in sense_rows(bench.data / name)]
        (folder / "rows.json").write_text(
            json.dumps([(row["query"], row["title"], row["text"]) for row in rows])
        )
        np.save(folder / "meanings", ENGLISH.embed([f"{row['title']}. {row['text']}" for row in rows]))
        pictures = Collection(folder / "collection")
        pictures.run(picture_table(bench.data / "caltech101", folder / "pictures"))
        np.save(folder / "looks", unit(indexing.entry_vectors(pictures.view.snapshot.db, "look")))

    return bench.made(name, build)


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

    def texts(self, numbers: np.ndarray) -> Iterator[list[str]]:
        places = self.words[numbers, None] // len(SYLLABLES) ** np.arange(4) % len(SYLLABLES)
        columns = (numbers, self.parents[numbers], np.array(SYLLABLES)[places], self.is_result[numbers])
        for number, (first, second), rare, is_result in zip(*(one.tolist() for one in columns), strict=True):
            title = f"{self.rows[first][1]} {''.join(rare)} {QUERY * is_result}".strip()
            yield [title, f"{self.rows[second][2]} {number}"]

    def meanings_of(self, numbers: np.ndarray) -> np.ndarray:
        return self._noisy(self.meanings[self.parents[numbers]].sum(axis=1))

    def looks_of(self, numbers: np.ndarray) -> np.ndarray:
        leads = (self.topic[numbers] * 10 + self.chance.integers(10, size=len(numbers))) % len(self.looks)
        parents = self.akin[leads[:, None], self.chance.integers(40, size=(len(numbers), 2))]
        strangers = self.looks[self.chance.integers(len(self.looks), size=len(numbers))]
        return self._noisy(self.looks[parents].sum(axis=1) + 0.7 * strangers)

    def _noisy(self, vectors: np.ndarray) -> np.ndarray:
        noise = self.chance.random(vectors.shape, np.float32) - 0.5
        return unit(unit(vectors) + NOISE * unit(noise))


def image_of(number: int) -> str:
    return hashlib.sha256(str(number).encode()).hexdigest()[:16]


def lots(size: int) -> Iterator[tuple[np.ndarray, list[str]]]:
    for numbers in batched(range(size), BATCH, strict=False):
        yield np.array(numbers), list(map(image_of, numbers))


def add_images(draft: Draft, mixer: Mixer, size: int) -> None:
    [model] = describe_stored(draft.files, [draft.files.store(picture_bytes(0, "JPEG", (800, 600)))])
    chance = mixer.chance
    for numbers, images in lots(size):
        features = chance.random(len(images) * len(model.paper), np.float32)
        own = {
            "id": images,
            "width": 400 + numbers % 1200,
            "paper": pa.FixedSizeListArray.from_arrays(features, len(model.paper)),
            "sketch": chance.integers(1, 256, (len(images), len(model.sketch)), np.uint8).view(
                f"S{len(model.sketch)}"
            )[:, 0],
            "fingerprint": chance.integers(2**63, size=len(images)),
        }
        shared = {name: value for name, value in asdict(model).items() if name not in own}
        insert(draft.db, "pictures", own, run=draft.run, **shared)
        documents = []
        for number, image, texts in zip(numbers.tolist(), images, mixer.texts(numbers), strict=True):
            page = f"https://site{number % 500}.example/{number}"
            shown = Appearance(f"{page}.jpg", image, caption=texts[0])
            documents.append(listed_document(page, shown, texts, page=page))
        ingest.add_batch(draft, Batch(SOURCE, documents), split_words)
    sources.remember(draft, SOURCE, {}, sources.Reading())
    ingest.settle(draft)


def add_looks(draft: Draft, mixer: Mixer, size: int) -> None:
    embeddings.use_model(draft, PICTURE, picture_model(draft))
    for numbers, images in lots(size):
        embeddings.add(draft, PICTURE, embeddings.keys_of(images), mixer.looks_of(numbers))
        picture_words.store(draft, "ocr", dict.fromkeys(images, ""))


def mark_distinct(draft: Draft, _: Mixer, size: int) -> None:
    duplicates.mark_compared(draft, list(map(image_of, range(size))), np.ones(size, bool))


def add_meanings(draft: Draft, mixer: Mixer, size: int) -> None:
    embeddings.use_model(draft, TEXT, text_model(draft))
    sql = "SELECT digest, split_part(pages[1], '/', -1)::INTEGER FROM entries JOIN images ON id = image"
    digests, numbers = arrays(draft.db, sql)
    for start in range(0, size, BATCH):
        rows = slice(start, start + BATCH)
        embeddings.add(draft, TEXT, digests[rows], mixer.meanings_of(numbers[rows]))


# These store what a stage would have made of real pictures, so that the stage finds nothing lacking.
STAND_INS: dict[str, Callable[[Draft, Mixer, int], None]] = {
    "embed pictures": add_looks,
    "duplicates": mark_distinct,
    "embed text": add_meanings,
}


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.process_time()
    yield
    print(f"{name} {time.process_time() - start:.1f}", end=", ", flush=True)


def main(seeds: Path, folder: Path, size: int, features: str) -> None:
    mixer = Mixer(seeds, size)
    gc.disable()  # it would walk each batch's records again and again
    with open_draft(folder, "synthetic", {"size": size}) as draft:
        choose_models(draft, features)
        with timed("seconds of CPU: ingest"):
            if not sources.scopes(draft.db):
                add_images(draft, mixer, size)
        for stage in STAGES:
            if not (work := stage.pending(draft)):
                continue
            if stage.name in (STAND_INS if features == "neural" else ["duplicates"]):
                with timed("mixing"):
                    STAND_INS[stage.name](draft, mixer, size)
            with timed(stage.name):
                stage.run(work)
        with timed("publish"):
            draft.publish()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
