"""A mark goes where the user meant it, and what is shown of the marks is so."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def marks_of(demo, name):
    marks = demo.sets[name].marks()
    return marks.kept, marks.rejected


def collect_into(page, name):
    page.locator(".tray .chip").click()
    page.locator(".tray .menu").get_by_role("button", name=name).click()


def test_marks_on_a_sets_page_go_to_that_set_and_leave_the_tray_alone(open_page, address, demo):
    guitars = demo.search("jaguar guitar").images
    demo.sets["crab"].keep([])
    demo.sets["strings"].keep(guitars[:3])
    page = open_page(f"{address}search?q=crane")
    collect_into(page, "crab")
    page.get_by_role("link", name="Sets").click()
    page.get_by_role("link", name="strings").click()
    page.get_by_role("link", name="Suggested").click()
    expect(page.locator(".aside")).to_contain_text("Marks on this page go to strings")
    page.get_by_role("button", name="Keep the likely ones").click()
    expect(page.locator(".heading")).not_to_contain_text(" 3 kept")
    assert len(marks_of(demo, "strings")[0]) > 3
    assert marks_of(demo, "crab") == ([], [])

    page.evaluate("history.go(-3)")
    expect(page.locator("h1")).to_have_text("crane")
    page.locator(".tile").first.hover()
    page.keyboard.press("k")
    expect(page.locator(".tally")).to_have_text("1 kept")
    assert marks_of(demo, "crab") == (demo.search("crane").images[:1], [])


def test_a_double_click_is_one_mark_and_a_key_marks_what_was_last_pointed_at(open_page, address, demo):
    first, second, third = demo.search("crane").images[:3]
    page = open_page(f"{address}search?q=crane")
    tiles = page.locator(".tile")
    tiles.nth(0).hover()
    tiles.nth(0).get_by_role("button", name="Keep").dblclick()
    expect(page.get_by_role("textbox", name="Name")).to_have_value("crane")
    page.keyboard.type("birds\n")
    expect(page.locator(".tally")).to_have_text("1 kept")
    tiles.nth(1).hover()
    tiles.nth(1).get_by_role("button", name="Reject").dblclick()
    tiles.nth(2).hover()
    page.keyboard.press("k")
    expect(page.locator(".tally")).to_have_text("2 kept")
    assert marks_of(demo, "birds") == ([first, third], [second])


def test_counts_follow_every_mark_whoever_makes_it(open_page, address, demo):
    images = demo.search("crane").images
    demo.sets["birds"].keep(images[:4])
    page = open_page(f"{address}set?name=birds")
    page.locator(".tile").first.hover()
    page.keyboard.press("x")
    expect(page.locator(".heading")).to_contain_text("3 kept, 1 rejected")
    expect(page.locator(".tally")).to_have_text("3 kept")
    demo.sets["birds"].keep(images[4:6])
    expect(page.locator(".heading")).to_contain_text("5 kept, 1 rejected")
    expect(page.locator(".tally")).to_have_text("5 kept")

    page.get_by_role("button", name="More for birds").click()
    page.get_by_role("button", name="Rename…").click()
    page.keyboard.type("waders\n")
    expect(page.locator("h1")).to_have_text("waders")
    expect(page.locator(".tray .chip")).to_have_text("waders")
    assert [one.name for one in demo.sets] == ["waders"]


def test_a_sense_with_rejections_is_partly_kept_and_its_export_leaves_them_out(open_page, address, demo):
    sense = demo.search("jaguar").senses[0]
    demo.sets["best"].reject(sense.images[:2])
    page = open_page(f"{address}search?q=jaguar")
    box = page.locator(".sense").first
    box.hover()
    box.get_by_role("button", name="Keep the sense").click()
    expect(page.locator(".tally")).to_have_text(f"{len(sense.images) - 2} kept")
    expect(box.get_by_role("button", name="Keep the sense")).to_have_attribute("aria-pressed", "mixed")
    expect(box).to_have_attribute("data-marked", "partly")
    box.get_by_role("button", name="More for").click()
    page.get_by_role("button", name="Export…").click()
    expect(page.locator(".plan h3")).to_have_text(f"It will write {len(sense.images) - 2} images")
    expect(page.locator(".plan")).to_contain_text(sense.label)
    page.get_by_label("rejected in best").uncheck()
    expect(page.locator(".plan h3")).to_have_text(f"It will write {len(sense.images)} images")


def test_undo_takes_back_the_change_that_it_is_offered_for(open_page, address, demo):
    label, other = (sense.label for sense in demo.search("jaguar").senses[:2])
    demo.sets["best"].keep([])
    page = open_page(f"{address}search?q=jaguar")

    def choose(sense, entry):
        page.locator(".sense", has_text=sense).first.hover()
        page.get_by_role("button", name=f"More for {sense}").click()
        page.get_by_role("button", name=entry).click()

    choose(label, "Rename…")
    page.keyboard.type("first\n")
    expect(page.locator(".toast")).to_contain_text("Renamed to first")
    page.locator(".tile").first.hover()
    page.keyboard.press("x")
    expect(page.locator(".tile").first).to_have_attribute("data-marked", "reject")
    page.locator(".toast").get_by_role("button", name="Undo").click()
    expect(page.locator(".sense bdi").first).to_have_text(label)
    assert len(marks_of(demo, "best")[1]) == 1

    count = page.locator(".sense").count()
    demo.edits.name_senses("jaguar", [label, other], "both")
    demo.edits.name_senses("jaguar", ["both"], "pair")
    choose("pair", "Reset name")
    choose("both", "Unmerge")
    expect(page.locator(".sense")).to_have_count(count)
    assert demo.edits.applied("jaguar") == []


def test_a_complete_set_says_why_nothing_is_likely(open_page, address, demo):
    demo.sets["guitars"].keep(demo.search("guitar").images)
    page = open_page(f"{address}set?name=guitars&view=suggested")
    expect(page.locator("main")).to_contain_text("No unmarked picture is likely")
