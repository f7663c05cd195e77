import shutil

import httpx
import pytest
from playwright.sync_api import expect

from picsense import Collection
from picsense.web.server import serving

PHONE = {
    "viewport": {"width": 390, "height": 800},
    "is_mobile": True,
    "has_touch": True,
    "color_scheme": "dark",
}
SLOW = 120_000  # for a job, in milliseconds

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def served(demo_collection, tmp_path_factory):
    """One copy of the demo, and its address, for a file's tests."""
    collection = Collection(shutil.copytree(demo_collection, tmp_path_factory.mktemp("served") / "demo"))
    with serving(collection.folder, port=0) as address:
        yield collection, address


@pytest.fixture
def demo(served):
    """A test may mark and name, for that is undone after it."""
    collection, _ = served
    yield collection
    while collection.undo():
        pass


@pytest.fixture
def address(served, demo):
    return served[1]


@pytest.fixture
def client(address):
    with httpx.Client(base_url=address, timeout=60) as client:
        yield client


@pytest.fixture
def open_page(browser):
    """open_page(address, **context) gives a page that fails its test on any console error."""
    contexts, errors = [], []

    def open_page(address, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 800}} | options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.errors = errors
        page.goto(address)
        page.wait_for_selector("main[aria-busy=false]")
        return page

    yield open_page
    seen = list(errors)
    for context in contexts:
        context.close()
    assert seen == []


def visit(page, view):
    """Go to a view as a link would, which costs far less than loading the app again."""
    page.evaluate("async (view) => (await import('/static/js/router.js')).go(view)", f"/{view}")
