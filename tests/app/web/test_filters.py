import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.app.web.conftest import PHONE

pytestmark = pytest.mark.browser


def colours_of(demo, images):
    return {image.colour for image in demo.images(images)}


def test_a_menu_replaces_its_filter_wherever_it_stands_and_offers_only_what_there_is(
    open_page, address, demo
):
    colours = colours_of(demo, demo.search("jaguar").images)
    first, second = sorted(colours)[:2]
    page = open_page(f"{address}search?{urlencode({'q': f'color:{first} AND jaguar'})}")
    page.get_by_title("Colour").click()
    options = page.locator(".menu:popover-open span[dir]")
    assert set(options.all_inner_texts()) == {"Any colour", *map(str.capitalize, colours)}
    options.get_by_text(second).click()
    expect(page.get_by_role("combobox")).to_have_value(f"jaguar colour:{second}")
    expect(page.locator(".heading")).to_contain_text(f"{demo.search(f'jaguar colour:{second}').total} image")


def test_clear_stays_on_a_phones_screen(open_page, address):
    query = "(cat OR car) shape:landscape NOT colour:pink format:jpeg width:>=100 -flag:blank"
    page = open_page(f"{address}search?{urlencode({'q': query})}", **PHONE)
    expect(page.get_by_role("link", name="Clear")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Clear").tap()
    expect(page.get_by_role("combobox")).to_have_value("(cat OR car)")


def test_a_sense_has_filters_a_map_and_dates(open_page, address, demo):
    sense = demo.search("jaguar").senses[0]
    colour = min(colours_of(demo, sense.images))
    passing = [image.id for image in demo.images(sense.images) if image.colour == colour]
    page = open_page(f"{address}search?q=jaguar&sense=1")
    page.get_by_title("Colour").click()
    page.locator(".menu:popover-open").get_by_text(colour).click()
    expect(page.locator(".heading")).to_contain_text(f"{len(passing)} of {len(sense.images)} images")
    expect(page.locator("h1")).to_have_text(sense.label)
    expect(page.locator(".tile").first).to_have_attribute("data-id", passing[0])
    page.get_by_role("link", name="Map").click()
    expect(page.locator(".sign").first).to_be_visible()
    page.get_by_role("link", name="Dates").click()
    page.locator(".period").first.click()
    expect(page).to_have_url(re.compile(f"only=colour%3A{colour}\\+date"))
    expect(page.locator(".tile").first).to_be_visible()
