"""What a second run keeps, retires and deletes."""

import os
import shutil

import pytest

from picsense import PicsenseError, UsageError
from picsense.tasks.models.registry import stored_models
from tests.flows.prefect_records import latest_flow_run
from tests.samples import draw, names, picture_bytes, write_page
from tests.servers import serving_folder


def write_site(folder, animals):
    for animal in animals:
        draw(folder / f"{animal}.png", animal)
    write_page(
        folder / "index.html", "".join(f'<p><img src="{name}.png" alt="A {name}">' for name in animals)
    )
    later = (folder / "index.html").stat().st_mtime + 100 / len(animals)  # Last-Modified has whole seconds
    os.utime(folder / "index.html", (later, later))


def test_a_site_is_refreshed_and_an_outage_retires_nothing(build, tmp_path):
    site = tmp_path / "site"
    write_site(site, ["otter", "heron", "stoat"])
    with serving_folder(site) as address:
        collection = build(tmp_path / "collection", f"{address}/", features="paper")
        [stoat] = collection.search("stoat").images[:1]
        write_site(site, ["otter", "heron"])
        assert collection.run().counts["retired"] == 1
    assert sorted(names(collection)) == ["heron", "otter"]
    assert collection.search("stoat").total == 0
    assert collection.files.original(stoat).exists()

    published = collection.view.snapshot.folder
    with pytest.raises(PicsenseError, match=address):
        collection.run()
    assert collection.view.snapshot.folder == published
    status = collection.status()
    assert (status.sources[0].state, status.sources[0].images, status.runs[0].state) == (
        "failed",
        2,
        "failed",
    )
    assert collection.run(features="neural").sources == {f"{address}/": "failed"}
    assert (len(collection.images()), bool(stored_models(collection.view.snapshot.db))) == (2, True)


def test_a_folder_is_refreshed_and_an_unmounted_drive_retires_nothing(build, tmp_path):
    drive, other = tmp_path / "drive", tmp_path / "other"
    for path in (drive / "otter.png", drive / "heron.png", other / "stoat.png"):
        draw(path, path.stem)
    collection = build(tmp_path / "collection", drive, other, features="paper")
    (drive / "heron.png").rename(drive / "egret.png")
    draw(drive / "otter.png", "another otter")
    assert collection.run().counts["retired"] == 1
    assert sorted(names(collection)) == ["egret", "otter", "stoat"]

    shutil.rmtree(drive)
    drive.mkdir()
    assert str(drive) in collection.run().notes[0]
    assert [source.state for source in collection.status().sources] == ["failed", "complete"]
    assert latest_flow_run(collection.folder).state.is_failed()
    assert sorted(names(collection)) == ["egret", "otter", "stoat"]


def test_a_bad_day_retires_nothing_until_the_loss_is_accepted(build, server, tmp_path):
    birds = ("heron", "egret", "stork")
    pages = {f"/{bird}": f"<img src={bird}.png alt='A {bird}'>" for bird in birds}
    server.routes = pages | {f"/{bird}.png": picture_bytes(bird) for bird in birds}
    server.routes["/"] = "".join(f"<a href={bird}>more</a>" for bird in birds)
    collection = build(tmp_path, f"{server.address}/", features="paper")

    server.routes |= dict.fromkeys(pages, (403, {}, b""))
    assert list(collection.run().sources.values()) == ["failed"]
    server.routes |= dict.fromkeys(["/heron", "/egret"], "<form><input type=password></form>") | {
        "/stork": pages["/stork"]
    }
    summary = collection.run()
    assert (list(summary.sources.values()), summary.retired, summary.skipped) == (
        ["held"],
        0,
        {"held back": 2},
    )
    assert "--accept-losses" in summary.notes[0]
    assert sorted(names(collection)) == sorted(birds)

    summary = collection.run(accept_losses=True)
    assert (list(summary.sources.values()), summary.retired, summary.skipped) == (["complete"], 2, {})
    assert "egret.png" in summary.notes[0]
    assert names(collection) == ["stork"]


def test_remove_deletes_files_and_a_refresh_does_not_bring_them_back(build, tmp_path):
    site, folder = tmp_path / "site", tmp_path / "folder"
    write_site(site, ["otter", "heron"])
    for name in ("otter", "stoat", "vole"):
        draw(folder / f"{name}.png", name)
    with serving_folder(site) as address:
        collection = build(tmp_path / "collection", f"{address}/", folder, features="paper")
    ids = dict(zip(names(collection), (image.id for image in collection.images()), strict=True))

    def stored():
        return {path.stem for path in collection.folder.glob("*/??/*")}

    with pytest.raises(UsageError, match=r"example\.org"):
        collection.remove(ids["vole"], "example.org")
    for slip in ("", " ", "1"):
        with pytest.raises(UsageError):
            collection.remove(slip)
    assert collection.remove(ids["vole"], "127.0.0.1") == 2
    assert stored() == {ids["otter"], ids["stoat"]}

    os.utime(folder / "vole.png", (1, 1))
    collection.run()
    assert sorted(names(collection)) == ["otter", "stoat"]
    assert stored() == {ids["otter"], ids["stoat"]}

    assert collection.remove(folder) == 2
    assert stored() == set()
    assert collection.search("otter").total == 0
