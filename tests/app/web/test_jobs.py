"""Jobs can be stopped, and say what is so."""

import re
import shutil
import threading

import httpx
import pytest
from playwright.sync_api import expect

from picsense import Collection
from picsense.storage import embeddings
from picsense.storage.draft import open_draft
from picsense.storage.progress import ProgressNote
from picsense.web.server import serving
from tests.app.web.conftest import SLOW, visit
from tests.processes import eventually
from tests.samples import draw, picture_bytes

pytestmark = pytest.mark.browser


def test_a_wrong_site_is_stopped_and_discarded_while_a_folder_waits(open_page, build, server, tmp_path):
    draw(tmp_path / "first" / "heron.png", 2)
    collection = build(tmp_path / "c", tmp_path / "first", features="paper")
    release = threading.Event()
    server.routes = {
        "/": '<img src="a.png"><a href="slow">more</a>',
        "/a.png": picture_bytes(1),
        "/slow": lambda _: release.wait(120) and "",
    }
    draw(tmp_path / "my photos" / "otter.png", 0)
    (tmp_path / "my photos" / "broken.png").write_text("no picture")
    with serving(collection.folder, port=0) as address:
        page = open_page(f"{address}status")
        source, jobs = page.get_by_role("textbox", name="Source"), page.locator(".job")
        source.fill(server.address)
        page.get_by_text("How much to take").click()
        page.get_by_label("Most pages").fill("7")
        page.get_by_role("button", name="Add").dblclick()
        eventually(lambda: "/slow" in server.paths)
        expect(jobs).to_contain_text("Taking pictures in")

        source.fill(f'"{tmp_path / "my photos"}"')
        page.keyboard.press("Enter")
        expect(jobs).to_have_count(2)
        expect(jobs.first).to_contain_text("Waiting for another run")
        jobs.last.get_by_role("button", name="Stop").click()
        expect(jobs.last).to_contain_text(f"Stopped reading {server.address}", timeout=SLOW)
        release.set()
        expect(jobs.first.locator("strong")).to_have_text(f"Read {tmp_path / 'my photos'}", timeout=SLOW)
        expect(jobs.first).to_contain_text("not a picture (1)")
        call = page.request.get(f"{address}api/pulse").json()["jobs"][-1]["call"]
        assert call["options"]["publish_early"]

        [wrong] = [one for one in collection.status().sources if one.state == "unfinished"]
        assert (wrong.source, wrong.scope, wrong.images) == (f"{server.address}/", {"max_pages": 7}, 0)
        entry = page.locator(".entries li", has_text="Unfinished")
        expect(entry.get_by_role("button", name="Resume")).to_be_visible()
        entry.get_by_role("button", name="Discard").click()
        page.get_by_role("dialog").get_by_role("button", name="Discard").click()
        expect(page.locator(".entries li")).to_have_count(2, timeout=SLOW)
        expect(entry).to_have_count(0)


def test_a_job_ends_with_its_server(open_page, prefect, server, tmp_path):
    release = threading.Event()
    server.routes = {"/": lambda _: release.wait(60) and ""}
    with serving(tmp_path / "new", port=0) as address:
        page = open_page(address)
        expect(page).to_have_url(f"{address}status")  # where the first run's outcome will stay
        page.get_by_role("textbox", name="Source").fill(server.address)
        page.keyboard.press("Enter")
        expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_text("picsense has stopped")).to_be_visible()
    expect(page.locator(".job")).to_contain_text("The server stopped before it had finished")
    expect(page.get_by_role("progressbar")).to_have_count(0)
    release.set()
    page.close()
    assert all("ERR_" in error for error in page.errors)
    page.errors.clear()


def test_a_second_export_under_one_name_replaces_nothing_and_the_list_outlives_a_restart(open_page, demo):
    with serving(demo.folder, port=0) as address:
        for sample in (2, 3):
            export = {"name": "birds", "settings": {"query": "crane", "sample": sample}}
            assert httpx.post(f"{address}api/exports", json=export).status_code == 202
        page = open_page(f"{address}exports")
        expect(page.get_by_role("link", name="Download")).to_have_count(2, timeout=SLOW)
        page.close()
    with serving(demo.folder, port=0) as address:
        page = open_page(f"{address}exports")
        for name, count in (("birds", 2), ("birds-2", 3)):
            entry = page.locator(".entries li", has=page.get_by_text(name, exact=True))
            expect(entry).to_contain_text(f"{count} images")
            expect(entry.get_by_role("link")).to_have_attribute("href", re.compile(f"/{name}.zip"))
        page.close()


def test_pictures_that_await_the_model_can_be_browsed_and_every_page_says_so(
    open_page, demo_collection, tmp_path
):
    collection = Collection(shutil.copytree(demo_collection, tmp_path / "early"))
    with open_draft(collection.folder, "run", {}) as draft:
        embeddings.use_model(draft, embeddings.PICTURE, None)
        draft.publish()
    with serving(collection.folder, port=0) as address:
        page = open_page(f"{address}groups")
        note = page.locator(".unembedded")
        expect(note).to_contain_text(f"Not looked at yet: {len(collection.images())} pictures")
        expect(note).to_contain_text("Refresh a source")
        expect(page.locator(".tile").first).to_be_visible()
        with open_draft(collection.folder, "run", {}) as draft:
            ProgressNote(draft.layout).write("Embed pictures", 3, 200)
            expect(note).to_contain_text("Looking at the pictures: 3 of 200")
        visit(page, "search?q=jaguar")
        page.locator(".tile > a").first.click()
        expect(page.get_by_role("dialog")).to_contain_text("Why it matched")
        page.close()
