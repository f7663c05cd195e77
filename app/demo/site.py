"""An illustrated almanac with ambiguous words, and the clutter, flaws and copies that real sites have."""

import itertools
import multiprocessing
import random
import re
import threading
import tomllib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import resources
from pathlib import Path

from PIL import ExifTags, Image, ImageEnhance, ImageFilter

from picsense.demo.scenes import TEMPLATES, draw_scene

QUERIES = ("jaguar", "crane", "apple", "mercury")

PICTURES_PER_ARTICLE = 12
SIZES = ((440, 330), (440, 330), (480, 320), (512, 288), (360, 360))
LEAD_SIZE = (810, 456)
ICON_SIZES = {"logo": (128, 128), "previous": (32, 32), "next": (32, 32)}
LICENSES = (
    "https://creativecommons.org/licenses/by/4.0/",
    "https://creativecommons.org/publicdomain/zero/1.0/",
    "https://creativecommons.org/licenses/by-sa/4.0/",
    None,
)
# One picture in so many has each flaw. The periods are primes, so flaws spread over the articles.
BLURRY_EVERY, DARK_EVERY, UNCAPTIONED_EVERY, COPIED_EVERY = 43, 53, 29, 23
STRAY_CAPTIONS = (
    "Wallpaper for a quiet hallway",
    "A tablecloth from the Jaguar Inn",
    "Wrapping paper, second attempt",
    "Tiles seen on Crane Street",
    "A study in colour",
    "Poster for the Mercury Theatre",
    "Curtains at the Big Apple Diner",
    "Bookmark left in an old atlas",
)


@dataclass(frozen=True)
class Article:
    scene: str
    title: str
    prose: str
    subjects: list[str]
    details: list[str]


@dataclass(frozen=True)
class Figure:
    file: str
    caption: str


@dataclass(frozen=True)
class Page:
    file: str
    title: str
    prose: str
    figures: list[Figure]
    license: str | None = None


def draw_site(folder: Path) -> None:
    """Write the site's pages and pictures into `folder`; every call writes the same bytes."""
    (folder / "pictures").mkdir(parents=True, exist_ok=True)
    dice = random.Random(0)
    for icon, size in ICON_SIZES.items():
        draw_scene(f"clutter.{icon}", size, dice).save(folder / f"{icon}.png")
    catalogue = tomllib.loads(resources.files(__package__).joinpath("articles.toml").read_text("utf-8"))
    entries = [Article(**entry) for entry in catalogue["articles"]]
    # Processes, as resvg holds the GIL; spawned, as a fork of a process with threads can crash.
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        articles = list(pool.map(partial(_draw_article, folder), entries, itertools.count()))
    home = Page("index.html", "Contents", "Nature, machines and the things between them.", [])
    _write_pages(folder, [home, *articles, _draw_strays(folder, dice), _draw_copies(folder, articles)])


@contextmanager
def serving(folder: Path, port: int = 0) -> Iterator[str]:
    """Serve a folder on loopback, and yield its address with a closing slash."""
    with _Server(("127.0.0.1", port), partial(_QuietFiles, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256  # the crawler opens many connections at once


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        """Keep the request log out of the progress bars."""


def _draw_article(folder: Path, article: Article, place: int) -> Page:
    dice = random.Random(place)
    captions = dice.sample(list(itertools.product(article.subjects, article.details)), PICTURES_PER_ARTICLE)
    figures: list[Figure] = []
    for number, caption in enumerate(captions, start=place * PICTURES_PER_ARTICLE + 1):
        picture = draw_scene(article.scene, dice.choice(SIZES) if figures else LEAD_SIZE, dice).convert("RGB")
        if number % BLURRY_EVERY == 0:
            picture = picture.filter(ImageFilter.GaussianBlur(7))
        if number % DARK_EVERY == 0:
            picture = ImageEnhance.Brightness(picture).enhance(0.12)
        file = f"pictures/plate-{number:03}.jpg"
        picture.save(folder / file, quality=88, exif=_date_taken(dice))
        figures.append(Figure(file, " ".join(caption) + "." if number % UNCAPTIONED_EVERY else ""))
    name = re.sub(r"\W+", "-", article.title.lower())
    return Page(f"{name}.html", article.title, article.prose, figures, LICENSES[place % len(LICENSES)])


def _date_taken(dice: random.Random) -> Image.Exif:
    exif = Image.Exif()
    day = f"{dice.randint(2019, 2025)}:{dice.randint(1, 12):02}:{dice.randint(1, 28):02}"
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{day} 12:00:00"
    return exif


def _draw_strays(folder: Path, dice: random.Random) -> Page:
    figures = [Figure(f"pictures/stray-{n}.png", caption) for n, caption in enumerate(STRAY_CAPTIONS, 1)]
    for figure in figures:
        draw_scene("clutter.abstract", (360, 480), dice).save(folder / figure.file, compress_level=1)
    return Page("odds-and-ends.html", "Odds and ends", "Patterns that fitted nowhere else.", figures)


def _draw_copies(folder: Path, articles: list[Page]) -> Page:
    """Near-duplicates: smaller or more compressed copies of some of the articles' pictures."""
    originals = [figure for page in articles for figure in page.figures][::COPIED_EVERY]
    figures = []
    for original, (scale, quality) in zip(originals, itertools.cycle([(0.6, 85), (1.0, 35)])):
        figures.append(Figure(original.file.replace("plate", "reprint"), original.caption))
        with Image.open(folder / original.file) as picture:
            size = round(picture.width * scale), round(picture.height * scale)
            picture.resize(size).save(folder / figures[-1].file, quality=quality)
    return Page("reprints.html", "Reprints", "The pictures that readers asked to see again.", figures)


def _write_pages(folder: Path, pages: list[Page]) -> None:
    template = TEMPLATES.get_template("page.html.jinja")
    for place, page in enumerate(pages):
        html = template.render(
            page=page,
            previous=pages[place - 1],
            next=pages[(place + 1) % len(pages)],
            contents=[] if place else pages[1:],
        )
        (folder / page.file).write_text(html, "utf-8")
