"""Building a collection, beside its peers."""

import io
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from benchmarks.bench import PEER_SCRIPTS, ROUNDS, Bench, Cost, cost, in_turn, listed, milliseconds, ratio
from benchmarks.photos import COUNT, photo_folder, photos, url_table
from benchmarks.synthetic import synthetic
from picsense import Collection
from picsense.crawler.job import Job, Scope
from picsense.storage import ingest
from picsense.storage.batches import read_batch, waiting_batches
from picsense.storage.draft import open_draft
from picsense.tasks.crawling import crawl
from picsense.tasks.index.stages import CATALOGUE, INDEX, STOP_IMAGES
from picsense.tasks.stage import Work
from picsense.tasks.text.words import split_words
from picsense.tasks.visual.decode import THUMBNAIL_SIDE
from picsense.tasks.visual.describe import describe
from tests.processes import PICSENSE, started

PROCESSES, THREADS = 2, 4  # img2dataset's fastest on two cores


def pictures(bench: Bench) -> Iterator[str]:
    """Picture work under the paper's features, beside Pillow's reduced decode and thumbnail."""
    contents = [(photos(bench) / f"{number}.jpg").read_bytes() for number in range(200)]

    def pillow(content: bytes) -> None:
        picture = Image.open(io.BytesIO(content))
        picture.draft("RGB", (THUMBNAIL_SIDE, THUMBNAIL_SIDE * 3 // 4))
        picture.load()
        picture.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))

    theirs, ours = (
        milliseconds(lambda work=work: list(map(work, contents)), 5) / 200 for work in (pillow, describe)
    )
    yield f"Pillow {theirs:.2f} ms, picsense {ours:.2f} ms: {ours / theirs:.2f} times the cost"


def run_cost(bench: Bench, table: Path, address: str, *options: object) -> Cost:
    return cost(*PICSENSE, "run", table, "-c", bench.empty("out"), "--allow-host", address, *options)


def download_cost(bench: Bench, table: Path, layout: str) -> Cost:
    return cost(*bench.peer("img2dataset", "download"), table, bench.empty("out"), layout, PROCESSES, THREADS)


def paper_run(bench: Bench) -> Iterator[str]:
    """`run --features paper` on 20,000 JPEGs, beside img2dataset."""
    costs = []

    def run() -> float:
        costs.append(run_cost(bench, table, address, "--features", "paper"))
        assert costs[-1].printed.startswith(f"{COUNT:,} images")
        return costs[-1].seconds

    with bench.nginx(photos(bench)) as address:
        table = url_table(bench, address, range(COUNT), captions=False)
        ours, theirs = in_turn(run, lambda: download_cost(bench, table, "webdataset").seconds, ROUNDS)
    yield f"picsense {listed(ours)} s; img2dataset {listed(theirs)} s: {ratio(theirs, ours)}"
    yield f"picsense's last run: {costs[-1]}"


def pages(bench: Bench) -> Iterator[str]:
    """The GIMP manual's pages to term vectors, beside a spider that only follows their links."""
    spider = (sys.executable, PEER_SCRIPTS / "spider.py")
    with bench.nginx(bench.data / "site-gimp-en" / "site") as address:
        start, collection = f"{address}/index.html", Collection(bench.empty("out"))
        theirs = cost(*spider, start)
        collection.run(start, features="paper")  # so that its pictures are at hand, and only pages are timed
        with open_draft(collection.folder, "benchmark", {}) as draft:
            draft.db.execute("DELETE FROM documents; DELETE FROM appearances; DELETE FROM paragraphs")
            INDEX.reset(draft)
            before = _cpu_seconds()
            scope = Scope(exclude=["*.png", "*.jpg", "*.gif"])
            job = Job(source=start, scope=scope, collection=collection.folder, inbox=draft.layout.inbox)
            crawl(job, bench.work, {})
            for path in waiting_batches(job.inbox):
                ingest.add_batch(draft, read_batch(path), split_words)
                path.unlink()
            for stage in (STOP_IMAGES, CATALOGUE, INDEX):
                stage.update(Work(draft, stage.parameters()))
            ours = _cpu_seconds() - before
    yield f"spider {theirs.cpu_seconds:.1f} s of CPU for {theirs.printed.strip()} pages"
    yield f"picsense {ours:.1f} s: {ours / theirs.cpu_seconds:.2f} times the cost"


def _cpu_seconds() -> float:
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def starting(bench: Bench) -> Iterator[str]:
    """`--help`, a cold `search`, and a second `run` on a tiny folder."""

    def seconds(*arguments: object) -> str:
        command = list(map(str, (*PICSENSE, *arguments)))
        return f"{milliseconds(lambda: subprocess.run(command, capture_output=True, check=True), 3) / 1000:.2f} s"

    tiny, out = photo_folder(bench, range(3)), bench.empty("out")
    yield f"--help {seconds('--help')}"
    for query in ("dog", "a man riding a horse"):  # a name in the vocabulary needs no model
        yield f"cold search for {query}: {seconds('search', query, '-c', synthetic(bench, 10_000))}"
    yield f"second run {seconds('run', tiny, '-c', out)}"
    with started(
        *PICSENSE, "up", "-c", out, "--port", 0, "--prefect-port", 0, "--json", stdout=subprocess.PIPE
    ) as up:
        up.stdout.readline()
        time.sleep(5)
        yield f"second run with `up` running {seconds('run', tiny, '-c', out)}"
        up.terminate()
        up.wait()
