import shutil
import subprocess
import sys
import zipfile
from io import BytesIO
from itertools import pairwise
from pathlib import Path

import httpx
import pytest
from PIL import Image
from prefect import flow

from benchmarks.labelled import label_rows
from picsense import Collection
from picsense.flows.run import run
from picsense.storage.database import value
from picsense.tasks.models.registry import stored_models
from tests.flows.prefect_records import task_graph
from tests.processes import PICSENSE, eventually, started
from tests.samples import captioned_table, draw, names, picture_bytes
from tests.servers import serving_folder

CAPTIONS = [
    f"jaguar {about} {number}" for about in ("big cat jungle", "sports car engine") for number in range(12)
]
INTERMEDIATES = (
    *(
        "pages",
        "blocks",
        "term_vectors",
        "pictures",
        "term_network",
        "term_clusters",
        "topic_terms",
        "topic_images",
    ),
    *("query_phrases", "query_distances", "query_senses", "query_groups"),
)


@pytest.mark.parametrize("table", INTERMEDIATES)
def test_each_intermediate_is_stored_with_its_run(demo_collection, table):
    db = Collection(demo_collection).view.snapshot.db
    assert (
        value(db, f"SELECT count(*) FROM {table} JOIN runs USING (run) WHERE parameters LIKE '%jaguar%'") > 0
    )


def test_a_users_flow_calls_ours_and_each_stage_is_a_task(prefect, tmp_path):
    @flow
    def nightly():
        return run(tmp_path / "c", [str(captioned_table(tmp_path, CAPTIONS))], ["jaguar"], "paper")

    assert len(nightly().senses["jaguar"]) == 2
    edges = {
        ("crawl", "features"),
        *pairwise(["duplicates", "index", "TSN", "CHAMELEON", "HITS", "topics", "publish"]),
        *pairwise(["index", "PSRC", "NGD", "K-lines", "BBC", "publish"]),
    }
    assert eventually(lambda: edges <= task_graph(tmp_path / "c")[1], 60)
    tasks = task_graph(tmp_path / "c")[0]
    assert {f"crawl: {tmp_path / 'table.jsonl'}", "K-lines: jaguar"} <= tasks.keys()

    Collection(tmp_path / "c").run(seed=1)
    assert eventually(lambda: task_graph(tmp_path / "c")[0].get("index") == "Unchanged", 60)
    assert eventually(lambda: task_graph(tmp_path / "c")[0].get("CHAMELEON") == "Completed", 60)


def test_the_same_input_gives_the_same_result_and_a_moved_collection_works(build, tmp_path):
    table = captioned_table(tmp_path / "in", CAPTIONS)
    first, second = (build(tmp_path / name, table, queries="jaguar", features="paper") for name in "ab")
    assert first.status().queries == ["jaguar"]
    moved = Collection(second.folder.rename(tmp_path / "moved"))
    assert (first.search("jaguar"), first.topics(), first.groups()) == (
        moved.search("jaguar"),
        moved.topics(),
        moved.groups(),
    )
    assert moved.run().counts["images"] == len(CAPTIONS)
    assert all(image.original.is_file() for image in moved.images())


def test_a_collection_that_is_deleted_and_made_again_shows_its_new_pictures(build, tmp_path):
    reader = Collection(tmp_path / "c")
    for name in ("otter", "heron"):
        shutil.rmtree(tmp_path / "c", ignore_errors=True)
        draw(tmp_path / name / f"{name}.png", name)
        build(tmp_path / "c", tmp_path / name, features="paper")
        assert names(reader) == [name]


def test_a_refresh_asks_conditionally_retries_failures_and_retires_only_what_is_gone(build, server, tmp_path):
    def tagged(body):
        return 200, {"ETag": '"1"'}, body

    birds = ("heron", "egret", "stork", "ibis", "crane")
    server.routes = {f"/{bird}.png": tagged(picture_bytes(bird)) for bird in birds}
    server.routes |= {
        "/": tagged("".join(f"<img src={bird}.png>" for bird in birds)),
        "/crane.png": (403, {}, b""),
    }
    collection = build(tmp_path, f"{server.address}/", features="paper")
    assert [skip.reason for skip in collection.skipped()] == ["HTTP 403"]

    server.requests.clear()
    server.routes |= {
        "/egret.png": (404, {}, b""),
        "/stork.png": (403, {}, b""),
        "/ibis.png": (200, {"X-Robots-Tag": "noai"}, picture_bytes("ibis")),
        "/crane.png": picture_bytes("crane"),
    }
    collection.run()
    assert sorted(names(collection)) == ["crane", "heron", "stork"]
    assert {r.path for r in server.requests if r.headers["If-None-Match"]} == {
        "/",
        *(f"/{b}.png" for b in birds[:4]),
    }
    collection.run(max_images=1, exclude=["*stork*"])
    assert sorted(names(collection)) == ["crane", "heron", "stork"]


def test_small_pictures_and_damaged_ones_are_skipped_with_a_reason(build, tmp_path):
    draw(tmp_path / "in" / "large.png", 0)
    draw(tmp_path / "in" / "small.png", 1, (200, 90))
    (tmp_path / "in" / "cut.jpg").write_bytes(picture_bytes(2, "JPEG")[:900])
    collection = build(tmp_path / "c", tmp_path / "in", features="paper", min_size=100)
    assert names(collection) == ["large"]
    assert collection.status().skipped == {"damaged picture": 1, "too small": 1}


@pytest.mark.data
def test_a_real_site_loses_its_arrows_and_keeps_its_figures(build, data, tmp_path):
    with serving_folder(data / "site-gimp-de" / "site") as address:
        collection = build(tmp_path, f"{address}/index.html", features="paper")
    kept = {url.removeprefix(f"{address}/") for image in collection.images() for url in image.urls}
    files = {row["file"] for row in label_rows(data / "site-gimp-de")}
    contents = {file: (data / "site-gimp-de" / "site" / file).read_bytes() for file in files}
    figures = {file for file, content in contents.items() if max(Image.open(BytesIO(content)).size) > 48}
    assert len(figures & kept) >= 0.95 * len(figures) > 200
    assert not kept & {f"images/{name}.png" for name in ("prev", "next", "up", "home")}


def test_the_wheel_has_every_file(tmp_path):
    root, packages = Path(__file__).parents[2], {"app": "picsense"}
    packages |= {name: f"picsense/{name}" for name in ("flows", "tasks", "crawler", "storage")}
    subprocess.run([sys.executable, "-m", "uv", "build", "-q", "-o", tmp_path, root], check=True)
    packed = set(zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist())
    files = [
        (name, path)
        for name in packages
        for path in (root / name).rglob("*.*")
        if "__pycache__" not in path.parts
    ]
    assert {f"{packages[name]}/{path.relative_to(root / name)}" for name, path in files} <= packed


def test_run_serve_opens_the_collection_before_its_pictures_are_embedded(prefect, tmp_path):
    table, collection = captioned_table(tmp_path, CAPTIONS), Collection(tmp_path / "c")
    command = [*PICSENSE, "run", table, "-c", collection.folder, "--serve"]
    with started(*command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        address = next(line for line in process.stderr if "picsense is at" in line).split()[3]
        first = collection.view.snapshot.db
        assert httpx.get(f"{address}api/search?q=jungle", timeout=60).json()["total"] == 12
        assert stored_models(first) is None
        assert process.stdout.readline().startswith("24 images")
        assert stored_models(collection.view.snapshot.db)
        assert httpx.get(f"{address}api/status", timeout=60).is_success
