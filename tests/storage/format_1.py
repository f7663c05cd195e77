"""The site that format_1.tar.xz was crawled from. Run under commit 0d480e1, this module makes that file."""

import json
import subprocess
import tarfile
import tempfile
import time
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from threading import Thread

from picsense import Collection
from tests.processes import PICSENSE, eventually, started
from tests.samples import picture_bytes
from tests.servers import Scripted, Server

ARCHIVE = Path(__file__).with_suffix(".tar.xz")
ADDRESS = ("127.0.0.77", 18731)  # a source is remembered by its address
SITE = "http://{}:{}".format(*ADDRESS)
CAPTIONS = [
    f"jaguar {about} {number}" for about in ("big cat jungle", "sports car engine") for number in range(12)
]


@contextmanager
def site():
    scripted = Scripted()
    figures = [
        f"<figure><img src=/{n}.png><figcaption>{text}</figcaption></figure>"
        for n, text in enumerate(CAPTIONS)
    ]
    scripted.routes = {
        f"/{name}.png": picture_bytes(name) for name in [*range(len(CAPTIONS)), "otter", "heron", "egret"]
    }
    scripted.routes |= {
        "/copy.jpg": picture_bytes(0, "JPEG", (120, 90)),
        "/cats/": "".join(figures) + "<img src=/copy.jpg><img src=/missing.png>",
        "/birds/": "<title>Birds</title><img src=/heron.png alt='A grey heron'><a href=more>more</a>",
        "/birds/more": "<img src=/egret.png alt='An egret'>",
    }
    with Server(ADDRESS, scripted.handler()) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield scripted
        finally:
            server.shutdown()


def make(folder):
    collection = Collection(folder / "collection")
    with site() as server:
        whole = server.routes["/cats/"]
        server.routes["/cats/"] += "<img src=/otter.png alt='An otter'>"
        collection.run(f"{SITE}/cats/", queries=["jaguar"], topics=2)
        collection.sets["best"].keep(
            [*collection.search("otter").images, *collection.search("cat").images[:3]]
        )
        collection.sets["best"].reject(collection.search("car").images[:1])
        server.routes["/cats/"] = whole
        collection.run()
        collection.edits.name_topics([collection.topics()[0].id], "Named topic")
        senses = collection.search("jaguar").senses
        collection.edits.name_senses("jaguar", [senses[0].label], "Named sense")
        seen = {
            "images": {
                image.id: [image.caption, image.duplicate_of, image.urls] for image in collection.images()
            },
            "counts": collection.status().counts,
            "topics": {
                topic.id: [topic.label, [one.id for one in topic.images]] for topic in collection.topics()
            },
            "named sense": senses[0].images,
            "set": asdict(collection.sets["best"].marks()),
        }
        (folder / "seen.json").write_text(json.dumps(seen))
        server.routes["/birds/more"] = lambda _: time.sleep(100)
        with started(
            *PICSENSE, "run", f"{SITE}/birds/", "-c", collection.folder, stdout=subprocess.DEVNULL
        ) as run:
            eventually(lambda: "/birds/more" in server.paths and "/heron.png" in server.paths, 300)
            time.sleep(10)
            run.kill()
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        archive.add(
            folder, ".", filter=lambda info: info.replace(uid=0, gid=0, uname="", gname="", deep=False)
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
