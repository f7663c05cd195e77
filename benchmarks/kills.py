"""Kills a run at seeded moments, runs it again, and checks that nothing was lost or fetched twice.

python -m benchmarks.kills 20
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from picsense import Collection
from picsense.flows.server import prefect_api
from picsense.storage.pictures import PictureFiles, image_id
from tests.processes import PICSENSE, eventually, started
from tests.samples import picture_bytes
from tests.servers import Scripted, scripted

os.environ["PICSENSE_LOOPBACK_ONLY"] = "1"
PAGES, PICTURES_A_PAGE = 12, 10


def fill(server: Scripted) -> dict[str, bytes]:
    """A site with no validators, so that only what the run has stored can spare it a download."""
    pictures = {f"/{number}.png": picture_bytes(number) for number in range(PAGES * PICTURES_A_PAGE)}
    for page in range(PAGES):
        own = list(pictures)[page * PICTURES_A_PAGE :][:PICTURES_A_PAGE]
        html = f"<a href=/page{page + 1}></a>" + "".join(
            f"<img src={path} alt='bird {path}'>" for path in own
        )
        server.routes[f"/page{page}"] = lambda _, html=html: time.sleep(0.06) or html
    server.routes |= pictures
    return pictures


def kill_and_finish(folder: Path, after_seconds: float) -> str:
    """Counts from the run's first request. Returns what the kill interrupted."""
    with scripted() as server:
        pictures = fill(server)
        command = [
            *PICSENSE,
            "run",
            f"{server.address}/page0",
            "-c",
            folder,
            "--features",
            "paper",
            "-q",
            "bird",
        ]
        with started(*command, stdout=subprocess.DEVNULL) as run:
            eventually(lambda: server.requests)
            time.sleep(after_seconds)
            run.kill()
            eventually(lambda: not run.family(), 30)
        published = any(folder.glob("snapshots/*"))
        stored = [
            path
            for path, content in pictures.items()
            if PictureFiles(folder).original(image_id(content)).exists()
        ]
        server.requests.clear()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    collection = Collection(folder)
    assert {image.id for image in collection.images()} == set(map(image_id, pictures.values()))
    assert collection.search("bird").total == len(pictures)
    # A picture's file is written a moment before its record, and the crawler may die in between.
    assert published or len(set(stored) & set(server.paths)) <= 1
    return (
        "nothing" if published else "the crawl" if len(stored) < len(pictures) else "what follows the crawl"
    )


def main(kills: int) -> None:
    chance, interrupted = random.Random(0), Counter[str]()
    with prefect_api():
        while interrupted.total() - interrupted["nothing"] < kills:  # a late kill finds the run finished
            with tempfile.TemporaryDirectory() as folder:
                interrupted[kill_and_finish(Path(folder), chance.uniform(0, 1.8))] += 1
    print(f"{kills} kills lost nothing. They interrupted: {dict(interrupted)}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
