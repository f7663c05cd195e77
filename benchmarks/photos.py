"""Distinct 1280-pixel JPEGs with captions, each a collage of parts of the labelled sets' photos."""

import csv
import random
from functools import partial
from multiprocessing import Pool
from pathlib import Path

from PIL import Image

from benchmarks.bench import Bench
from benchmarks.labelled import label_rows

COUNT = 20_000
SETS = ("pascal-sentences", "corel1k", "news-zh")


def photos(bench: Bench) -> Path:
    return bench.made("photos", partial(_draw_all, bench.data))


def photo_folder(bench: Bench, numbers: range) -> Path:
    folder = bench.empty(f"photos-from-{numbers.start}")
    for number in numbers:
        (folder / f"{number}.jpg").hardlink_to(photos(bench) / f"{number}.jpg")
    return folder


def url_table(bench: Bench, address: str, numbers: range, captions: bool) -> Path:
    sentences = [
        one for row in label_rows(bench.data / "pascal-sentences") for one in row["text"].split(" | ")
    ]
    with (path := bench.work / "urls.csv").open("w", newline="", encoding="utf-8") as table:
        rows = [(f"{address}/{n}.jpg", " ".join(random.Random(n).sample(sentences, 2))) for n in numbers]
        csv.writer(table).writerows(row[: 1 + captions] for row in [("url", "caption"), *rows])
    return path


def _draw_all(data: Path, folder: Path) -> None:
    with Pool(initializer=_load, initargs=(data,)) as pool:
        pool.map(partial(_draw, folder), range(COUNT), 100)


_sources: list[Image.Image] = []


def _load(data: Path) -> None:
    paths = sorted(path for name in SETS for path in (data / name / "images").iterdir())
    _sources.extend(Image.open(path).resize((560, 420), Image.Resampling.BICUBIC) for path in paths[::2])


def _draw(folder: Path, number: int) -> None:
    chance, collage = random.Random(number), Image.new("RGB", (1281, 960))
    for place, source in enumerate(chance.sample(_sources, 9)):
        left, top = chance.randrange(133), chance.randrange(100)
        collage.paste(source.crop((left, top, left + 427, top + 320)), (place % 3 * 427, place // 3 * 320))
    collage.crop((0, 0, 1280, 960)).save(folder / f"{number}.jpg", quality=75)
