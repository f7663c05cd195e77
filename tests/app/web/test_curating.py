import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.app.web.conftest import SLOW, visit

pytestmark = pytest.mark.browser


def sense_of(demo, word):
    """The label of the sense of "jaguar" that has this word's pictures."""
    meant = set(demo.search(f"jaguar {word}").images)
    return max(demo.search("jaguar").senses, key=lambda sense: len(meant & set(sense.images))).label


def test_from_a_search_to_a_licensed_dataset_of_cats(open_page, address, demo):
    demo.sets["cats"].keep([])
    page = open_page(f"{address}search?q=jaguar")
    for verb, word in (("Keep", "cat"), ("Reject", "car")):
        page.locator(".sense", has_text=sense_of(demo, word)).hover()
        page.get_by_role("button", name=f"{verb} the sense {sense_of(demo, word)}").click()
    page.locator(".tray").get_by_role("button", name="Export").click()
    page.get_by_label("Licence").select_option("known")
    page.locator("[name=splits]").select_option("80,10,10")
    page.get_by_label("A varied sample of").fill("20")
    page.get_by_label("blurry").check()
    expect(page.locator(".plan[aria-busy=false]")).to_contain_text(
        re.compile("20 images.*TrainValidationTest.*Left out")
    )
    page.get_by_role("dialog").get_by_role("button", name="Export").click()
    with page.expect_download(timeout=SLOW) as download:
        page.get_by_role("link", name="Download").click(timeout=SLOW)
    with zipfile.ZipFile(download.value.path()) as archive:
        tables = [name for name in archive.namelist() if name.endswith("metadata.jsonl")]
        ids = [json.loads(line)["id"] for name in tables for line in archive.read(name).splitlines()]
    assert (len(tables), len(set(ids))) == (3, 20)
    assert set(ids) <= set(demo.search("jaguar cat -car -flag:blurry -license:unknown").images)


def test_keys_mark_and_undo_and_suggestions_finish_the_job(open_page, address, demo):
    demo.sets["My set"].keep([])
    page = open_page(f"{address}search?q=jaguar guitar")
    tiles = page.locator(".tile")
    for place, key, mark in ((0, "k", "keep"), (1, "k", "keep"), (2, "x", "reject"), (2, "u", "")):
        tiles.nth(place).locator("a").focus()
        page.keyboard.press(key)
        expect(tiles.nth(place)).to_have_attribute("data-marked", mark)
    page.get_by_role("link", name="Find more").click()
    page.get_by_role("button", name="Keep the likely ones").click()
    expect(page.locator(".tally")).not_to_have_text("2 kept")
    kept = demo.sets["My set"].marks().kept
    assert len(kept) >= 12
    assert set(kept) <= set(demo.search("guitar").images)


def test_renaming_merging_and_banning(open_page, address, demo):
    cat, car = sense_of(demo, "cat"), sense_of(demo, "car")
    page = open_page(f"{address}search?q=jaguar")
    page.locator(".sense", has_text=cat).hover()
    page.get_by_role("button", name=f"More for {cat}").click()
    page.get_by_role("button", name="Merge with…").click()
    page.get_by_role("dialog").get_by_label("With").select_option(car)
    page.get_by_label("Name").fill("fast things")
    page.keyboard.press("Enter")
    expect(page.locator(".sense")).to_have_count(2)
    expect(page.locator(".senses")).to_contain_text("fast things")
    page.locator(".toast").get_by_role("button", name="Undo").click()
    expect(page.locator(".sense")).to_have_count(3)

    page.get_by_role("button", name=f"Ban the phrase {car}").click()
    expect(page.locator(".banned")).to_have_text(car)
    expect(page.locator(".sense").get_by_text(car, exact=True)).to_have_count(0)

    visit(page, "topic?id=1")
    page.get_by_role("button", name="More for").click()
    page.get_by_role("button", name="Rename…").click()
    page.get_by_role("textbox", name="Name").fill("Favourites")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Favourites")
