"""People keep their place, and the keyboard reaches everything."""

import re

import pytest
from playwright.sync_api import expect

from tests.app.web.conftest import PHONE

pytestmark = pytest.mark.browser


def presses_to(page, selector):
    """How often Tab is pressed before the focus is on this."""
    for presses in range(1, 30):
        page.keyboard.press("Tab")
        if page.evaluate("(selector) => document.activeElement.matches(selector)", selector):
            return presses
    raise AssertionError(f"Tab does not reach {selector}")


def test_the_maps_zoom_outlasts_a_picture_and_a_reload(open_page, address):
    page = open_page(f"{address}search?q=jaguar&view=map")
    signs = "[...document.querySelectorAll('.sign')].map((sign) => sign.style.translate).join()"

    def changed_from(was):
        page.wait_for_function(f"(was) => {signs}.includes('px') && {signs} !== was", arg=was)
        return page.evaluate(signs)

    whole = changed_from("")
    page.get_by_role("button", name="Zoom in").click()
    zoomed = changed_from(whole)
    page.set_viewport_size({"width": 1100, "height": 800})  # as when a panel takes the scroll bar away
    changed_from(zoomed)
    page.set_viewport_size({"width": 1280, "height": 800})
    page.wait_for_function(f"(was) => {signs} === was", arg=zoomed)
    page.reload()
    page.wait_for_function(f"(was) => {signs} === was", arg=zoomed)


def test_on_a_phone_a_similar_picture_opens_in_view_and_closing_leaves_no_trail(open_page, address):
    page = open_page(address, **PHONE)
    page.get_by_role("combobox").fill("jaguar")
    page.keyboard.press("Enter")
    page.locator(".sense > .line .name").last.tap()
    expect(page.locator(".sense > .line .name").last).to_have_attribute("aria-current", "true")
    expect(page.locator(".sense > .line .name").last).to_be_in_viewport()
    page.reload()
    expect(page.locator(".sense > .line .name").last).to_be_in_viewport(ratio=0.9)
    page.locator(".tile > a").first.tap()
    panel = page.get_by_role("dialog", name="Image")
    similar = panel.locator(".strip a").last
    wanted = similar.get_attribute("data-image")
    similar.tap()
    expect(panel).to_have_attribute("data-id", wanted)
    expect(panel.locator(".stage img")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Close").tap()
    expect(panel).to_have_count(0)
    page.go_back()
    expect(page.locator("h1")).to_have_text("jaguar")
    expect(panel).to_have_count(0)


def test_a_skip_reasons_chip_and_a_redrawing_keep_the_scroll_and_the_typing(open_page, address, demo):
    page = open_page(f"{address}status", viewport={"width": 800, "height": 400})
    page.get_by_role("link", name="Logo or decoration").click()
    expect(page.get_by_role("columnheader", name="Reason")).to_be_visible()
    expect(page.get_by_role("link", name="Logo or decoration")).to_be_in_viewport()
    expect(page.locator("main")).not_to_contain_text("stop image", ignore_case=True)

    source = page.get_by_role("textbox", name="Source")
    source.press_sequentially("half-ty")
    old = source.element_handle()
    demo.edits.name_topics([demo.topics(0)[0].id], "news")  # redraws the page, as a run does
    page.wait_for_function("(old) => !old.isConnected", arg=old)
    page.keyboard.type("ped")
    expect(source).to_have_value("half-typed")


def test_a_visual_group_and_its_first_picture_are_a_few_keys_away(open_page, address, demo):
    page = open_page(f"{address}search?q=jaguar")
    page.get_by_role("combobox").focus()
    assert presses_to(page, ".looks a") <= 4
    page.keyboard.press("Enter")
    group = demo.search("jaguar").senses[0].phrases[0].groups[0]
    expect(page.locator("h1")).to_have_text(group.label)
    assert presses_to(page, f".tile[data-id='{group.images[0]}'] > a") <= 4

    page.get_by_role("combobox").focus()
    for key in ("ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator(".phrase .name").first).to_be_focused()


def test_menus_and_the_panel_answer_to_the_arrow_keys(open_page, address):
    page = open_page(f"{address}search?q=jaguar", viewport={"width": 1000, "height": 400})
    page.get_by_role("button", name="Shape").focus()
    for key in ("ArrowRight", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("combobox")).to_have_value(re.compile(r"jaguar colour:\w+"))
    expect(page.locator(".chip.on")).to_be_focused()
    page.locator(".tile > a").first.click()
    expect(page.locator(".about")).to_be_focused()
    page.keyboard.press("ArrowDown")
    page.wait_for_function("() => document.querySelector('.about').scrollTop > 0")
