import re
from base64 import b64encode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.app.web.conftest import PHONE, visit

pytestmark = pytest.mark.browser


def test_hiclusters_three_states_have_addresses_and_back_works(open_page, address, demo):
    sense = demo.search("jaguar").senses[0]
    page = open_page(address)
    page.get_by_role("combobox").press_sequentially("jagu")
    page.get_by_role("option").first.click()
    expect(page.locator(".sense")).to_have_count(3)
    expect(page.locator(".tile").first).to_contain_text(re.compile(r"\d+ × \d+.*127\.0\.0\.1.*\.jpg"))

    page.locator(".phrase a.name").first.click()
    expect(page.locator(".album").first.locator("img")).to_have_count(4)
    page.locator(".looks a").first.click()
    typical = sense.phrases[0].groups[0].images[0]
    expect(page.locator("h1")).to_have_text(sense.phrases[0].groups[0].label)
    page.reload()
    expect(page.locator(".tile").first).to_have_attribute("data-id", typical)
    page.go_back()
    expect(page.locator("h1")).to_have_text(sense.phrases[0].text)
    page.go_back()
    expect(page.locator("h1")).to_have_text("jaguar")


def test_outliers_and_mentions_open(open_page, address, demo):
    page = open_page(f"{address}groups")
    page.get_by_role("link", name="Outliers").click()
    expect(page.locator(".tile").first).to_have_attribute("data-id", demo.groups().outliers[0])
    found = demo.search("jaguar")
    visit(page, "search?q=jaguar")
    expect(page.locator(".heading")).to_contain_text(f"{found.total} image")
    page.locator(".heading").get_by_role("link", name=f"{found.total_mentions} mention").click()
    expect(page.locator(".tile").first).to_have_attribute("data-id", found.mentions[0])


def test_empty_and_wrong_queries_say_what_to_do(open_page, address):
    page = open_page(f"{address}search?q=%22jagaur%22")
    page.get_by_role("link", name='Did you mean "jaguar"?').click()
    expect(page.locator(".tile").first).to_be_visible()
    visit(page, "search?q=(cat")
    expect(page.locator(".notice")).to_contain_text("add a )")
    visit(page, "search?q=topic:abc")
    expect(page.locator(".notice p")).to_have_text("topic: takes a topic's number, as in topic:3.")
    assert all("400" in error for error in page.errors)
    page.errors.clear()


def test_a_topic_has_terms_a_network_groups_and_a_map(open_page, address, demo):
    topic = demo.topics()[0]
    page = open_page(address)
    page.locator(".album a").first.click()
    expect(page.locator("h1")).to_have_text(topic.label)
    expect(page.locator(".bars bdi").first).to_have_text(topic.terms[0].term)
    expect(page.locator(".network line").first).to_be_attached()
    expect(page.locator(".album").first).to_be_visible()
    page.get_by_role("link", name="Map").click()
    expect(page.locator(".sign").first).to_be_visible()


def test_the_map_opens_a_picture(open_page, address):
    page = open_page(f"{address}search?q=jaguar&view=map")
    expect(page.locator(".sign")).to_have_count(3)
    sign = page.locator(".sign").first
    expect(sign).to_have_attribute("style", re.compile("translate"))
    box = sign.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] + 70)
    expect(page.get_by_role("dialog", name="Image")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_the_keyboard_reaches_a_picture_and_its_panel(open_page, address, demo):
    ranked = demo.search("guitar").images
    page = open_page(address)
    page.keyboard.press("/")
    page.keyboard.type("guitar\n")
    expect(page.locator(".tile").first).to_be_visible()
    while not page.evaluate("Boolean(document.activeElement.closest('.tile'))"):
        page.keyboard.press("Tab")
    for key in ("ArrowRight", "Enter"):
        page.keyboard.press(key)
    panel = page.get_by_role("dialog", name="Image")
    expect(panel).to_have_attribute("data-id", ranked[1])
    expect(panel.locator("mark").first).to_have_text(re.compile("guitar"))
    for heading in ("The picture shows it", "Licence", "Pages", "Topics", "Similar"):
        expect(panel).to_contain_text(heading)
    page.keyboard.press("ArrowRight")
    expect(panel).to_have_attribute("data-id", ranked[2])
    page.keyboard.press("Escape")
    expect(page.locator(f".tile[data-id='{ranked[2]}'] > a")).to_be_focused()


def test_the_panel_shows_duplicates_and_a_dropped_picture_finds_its_like(open_page, address, demo):
    copy = next(image for image in demo.images() if image.duplicate_of)
    page = open_page(f"{address}?image={copy.duplicate_of}")
    expect(page.get_by_alt_text("Duplicate 1")).to_have_attribute("src", re.compile(copy.id))
    drop = """async (content) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt())], "a.jpg"));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(drop, b64encode(copy.original.read_bytes()).decode())
    expect(page.locator(".tile").first).to_have_attribute("data-id", copy.duplicate_of)


def test_ten_thousand_results_keep_few_tiles_in_the_page(open_page, address, demo):
    ids = [image.id for image in demo.images()]
    result = {
        "query": "x",
        "total": 10_000,
        "images": (ids * 40)[:10_000],
        "senses": [],
        "other": [],
        "mentions": [],
    }
    page = open_page(address)
    page.route("**/api/search?*", lambda route: route.fulfill(json=result))
    visit(page, "search?q=x")
    expect(page.locator(".tile").first).to_be_visible()
    page.wait_for_function("() => (scrollTo(0, 1e9), document.querySelector('[aria-posinset=\"10000\"]'))")
    assert page.locator(".tile").count() < 100


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "dark phone"])
def test_no_view_has_a_serious_accessibility_finding_or_spills_sideways(open_page, address, demo, device):
    images = demo.search("jaguar").images
    demo.sets["cats"].keep(images[:3])
    views = [
        "",
        "search?q=jaguar&view=map",
        "topic?id=1",
        f"search?q=jaguar&image={images[0]}",
    ]
    page = open_page(address, **device)
    for view in [*views, "set?name=cats", "audit", "status?reason=stop image"]:
        visit(page, view)
        page.wait_for_function("() => getComputedStyle(document.querySelector('main')).opacity === '1'")
        findings = Axe().run(page).response["violations"]
        assert [
            (view, one["id"], one["nodes"][0]["html"])
            for one in findings
            if one["impact"] in ("serious", "critical")
        ] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
