"""A person's own labelled pictures, and an archive's."""

import io
import re
import shutil

import pytest
from playwright.sync_api import expect
from warcio import StatusAndHeaders, WARCWriter

from picsense.web.server import serving
from tests.app.web.conftest import SLOW, visit
from tests.samples import captioned_table, draw, picture_bytes

pytestmark = pytest.mark.browser
MARKUP = "<img src=x onerror=console.error(1)> trap"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99"><script>console.error(3)</script></svg>'


def write_archive(path, years):
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=False)
        for year in years:
            record = writer.create_warc_record(
                "http://127.0.0.1/lighthouse.png",
                "response",
                io.BytesIO(picture_bytes(50)),
                http_headers=StatusAndHeaders("200 OK", [("Content-Type", "image/png")], "HTTP/1.1"),
                warc_headers_dict={"WARC-Date": f"{year}-03-04T05:06:07Z"},
            )
            with record.raw_stream:  # warcio spools the payload to a file
                writer.write_record(record)
    return path


@pytest.fixture(scope="module")
def served(build, tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    for seed in range(10, 18):
        draw(root / "pets" / "train" / ("cat", "dog")[seed % 2] / f"{seed}.png", seed)
    for seed, label in ((10, "cat"), (11, "dog")):
        (root / "pets" / "test" / label).mkdir(parents=True)
        shutil.copy(root / "pets" / "train" / label / f"{seed}.png", root / "pets" / "test" / label)
    table = captioned_table(
        root / "table",
        [MARKUP, "a bowl of ice cream", "a gate"],
        page=["javascript:console.error(2)", None, None],
        license=["javascript:0", None, None],
        camera=["old", "new", "new"],
    )
    (root / "svg").mkdir()
    (root / "svg" / "drawing.svg").write_text(SVG)
    archive = write_archive(root / "site.warc", (2010, 2020))
    collection = build(root / "c", root / "pets", table, root / "svg", archive, features="paper")
    with serving(collection.folder, port=0) as address:
        yield collection, address


def test_leaks_stand_side_by_side_and_are_decided_by_keyboard(open_page, address, demo):
    page = open_page(f"{address}audit?view=leaks")
    cards = page.locator(".finding")
    expect(cards).to_have_count(2)
    assert sorted(cards.first.locator(".label").all_inner_texts()) == ["test", "train"]
    page.keyboard.press("/")
    for key in ("ArrowDown", "k", "x"):
        page.keyboard.press(key)
    expect(cards.first).to_have_attribute("data-marked", "keep")
    expect(cards.last).to_have_attribute("data-marked", "reject")
    assert [leak.decision for leak in demo.audit(decided=True).leaks] == ["accepted", "refused"]
    page.keyboard.press("u")
    expect(cards.last).to_have_attribute("data-marked", "")
    expect(cards.last).to_be_focused()


def test_unlabelled_pictures_are_sorted_into_the_classes(open_page, address, demo):
    proposals = demo.classify()
    page = open_page(f"{address}sort")
    expect(page.locator(".album")).to_have_count(len({proposal.label for proposal in proposals}))
    page.locator(".album a").first.click()
    expect(page.locator(".heading")).to_contain_text("unlabelled image")


def test_labels_splits_and_columns_are_filters(open_page, address):
    page = open_page(f"{address}search?q=label:cat")
    expect(page.locator(".chip.on")).to_have_text("Label: cat")
    page.get_by_title("Split").click()
    page.locator(".menu:popover-open").get_by_text("test").click()
    expect(page.locator(".tile")).to_have_count(1)
    visit(page, "search?q=format:png")
    page.get_by_title("Camera").click()
    page.locator(".menu:popover-open").get_by_text("new").click()
    expect(page.locator(".tile")).to_have_count(2)


def test_each_capture_has_a_year_on_the_timeline_and_a_citation(open_page, address):
    page = open_page(
        f"{address}search?q=lighthouse&view=dates", permissions=["clipboard-read", "clipboard-write"]
    )
    expect(page.locator(".period strong")).to_have_text(["2010", "2020"])
    page.locator(".strip a").first.click()
    page.get_by_role("button", name="Copy the citation").last.click()
    expect(page.locator(".toast")).to_have_text("Copied.")
    assert re.fullmatch(
        r"http://127.0.0.1/lighthouse.png, captured 2020-03-04 05:06:07 UTC. In .*site.warc, offset \d+, record .+",
        page.evaluate("navigator.clipboard.readText()"),
    )


def test_crawled_text_and_svg_stay_inert_and_only_whole_words_are_marked(open_page, address, demo):
    page = open_page(f"{address}search?q=trap")
    page.locator(".tile a").click()
    expect(page.locator(".about h2").first).to_have_text(MARKUP)
    expect(page.locator("a[href^=javascript]")).to_have_count(0)
    [drawing] = demo.search("drawing").images
    assert page.request.get(f"{address}pictures/{drawing}/large").headers["content-type"] == "image/jpeg"
    original = page.request.get(f"{address}pictures/{drawing}/original")
    assert "attachment" in original.headers["content-disposition"]
    [bowl] = demo.search("cream").images
    visit(page, f'search?q="a bowl"&image={bowl}')
    expect(page.locator(".reason mark")).to_have_text(["a", "bowl"])


def test_a_picture_is_removed_from_its_panel_and_its_set_is_named_first(open_page, address, demo):
    [doomed] = demo.search("label:dog split:train").images[-1:]
    demo.sets["dogs"].keep([doomed])
    page = open_page(f"{address}search?q=label:dog&image={doomed}")
    page.get_by_role("button", name="Remove from the collection").click()
    question = page.get_by_role("dialog", name="Remove this picture?")
    expect(question).to_contain_text("Sets that lose pictures: dogs (1)")
    question.get_by_role("button", name="Remove").click()
    expect(page.locator(".job.done")).to_contain_text("1 image went", timeout=SLOW)
    expect(page.locator(".tile")).to_have_count(3)
    expect(page.locator(".tally")).to_have_text("0 kept")
