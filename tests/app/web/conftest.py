import httpx
import pytest

from picsense.web.server import serving

PHONE = {
    "viewport": {"width": 390, "height": 800},
    "is_mobile": True,
    "has_touch": True,
    "color_scheme": "dark",
}


@pytest.fixture
def address(demo):
    with serving(demo.folder, port=0) as address:
        yield address


@pytest.fixture
def client(address):
    with httpx.Client(base_url=address, timeout=60) as client:
        yield client


@pytest.fixture
def open_page(browser):
    """open_page(address, **context) gives a page that fails its test on any console error."""
    contexts, errors = [], []

    def open_page(address, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1300, "height": 850}} | options))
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


@pytest.fixture(autouse=True)
def patience():
    from playwright.sync_api import expect

    expect.set_options(timeout=15_000)
