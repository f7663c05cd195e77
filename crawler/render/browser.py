"""Drawing a page in Chromium, and scrolling it to its end."""

import asyncio
import os
import shutil
import time
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from html import escape
from importlib.resources import files

from playwright.async_api import Browser, Error, Page, Playwright, async_playwright
from scrapy.http import HtmlResponse, TextResponse

from picsense.crawler.http.fetcher import Fetcher
from picsense.crawler.output import Output
from picsense.crawler.render.relay import Network, Relay
from picsense.crawler.site.reader import Drawn
from picsense.storage.errors import PicsenseError
from picsense.storage.records import Skip

PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
READER = (files("picsense.crawler.render") / "reader.js").read_text(encoding="utf-8")
TABS = 4
# Whatever a page does that cannot be relayed, such as WebRTC or a preconnect, finds no host and no proxy.
NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--proxy-server=http://proxy.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
NO_SANDBOX = "Chromium's sandbox cannot start here, so the pages' scripts ran without it."


@dataclass(frozen=True)
class Patience:
    screens: int = 300
    seconds: float = 180.0
    """For the whole of a page."""
    quiet: float = 1.5
    """Seconds with nothing new, after which a page is taken to be finished."""
    chatter: float = 10.0
    """Seconds for which requests that bring no picture count as news."""


class Renderer:
    patience = Patience()

    def __init__(self, playwright: Playwright, network: Network, agent: str) -> None:
        self._playwright, self._network, self._agent = playwright, network, agent
        self._browser: Browser | None = None
        self._launching, self._tabs = asyncio.Lock(), asyncio.Semaphore(TABS)
        self.notes: set[str] = set()

    async def browser(self) -> Browser:
        """A page may have crashed the last one."""
        async with self._launching:
            if not (self._browser and self._browser.is_connected()):
                self._browser = await self._launch()
            return self._browser

    async def draw(self, page: TextResponse) -> Drawn:
        """Where drawing fails, the page as it was sent."""
        relay = Relay(self._network, page)
        async with self._tabs:
            browser = await self.browser()
            try:
                html = await self._markup(browser, page.url, relay)
            except Error, TimeoutError:
                self._network.refuse(page.url, "timed out: the page hung or crashed in the browser")
                return Drawn(page, {}, failed=True)
        links = "".join(f'<a href="{escape(link)}"></a>' for link in relay.links)
        body = html.replace("</body>", f"{links}</body>", 1).encode(errors="replace")
        return Drawn(HtmlResponse(page.url, body=body, encoding="utf-8"), relay.pictures, relay.failed)

    async def _markup(self, browser: Browser, url: str, relay: Relay) -> str:
        context = await browser.new_context(
            user_agent=self._agent,
            viewport={"width": 1280, "height": 1024},
            service_workers="block",
            accept_downloads=False,
        )
        try:
            async with asyncio.timeout(self.patience.seconds + self.patience.chatter):
                await context.route("**/*", relay.answer)
                await context.route_web_socket("**/*", relay.refuse_socket)
                await context.add_init_script(READER)
                tab, deadline = await context.new_page(), time.monotonic() + self.patience.seconds
                await tab.goto(url, wait_until="domcontentloaded", timeout=0)
                if not await self._scroll(tab, relay, deadline):
                    self._note_limit(url)
                sizes = Counter(len(picture.body) for picture in relay.pictures.values())
                fetched = {
                    str(len(one.body)): at for at, one in relay.pictures.items() if sizes[len(one.body)] == 1
                }
                return str(await tab.evaluate("fetched => picsenseReader.markup(fetched)", fetched))
        finally:
            for task in relay.pending:
                task.cancel()
            with suppress(Error):
                await context.close()

    async def _scroll(self, tab: Page, relay: Relay, deadline: float) -> bool:
        """Whether the page came to its end."""
        patience, screens, pictures, asked, is_still = self.patience, 0, 0, 0, False
        changed = heard = time.monotonic()
        while screens < patience.screens and (left := deadline - time.monotonic()) > 0:
            if relay.pending:
                await asyncio.wait(relay.pending, timeout=left)
            is_last = is_still and time.monotonic() - heard >= patience.quiet
            view = await tab.evaluate("again => picsenseReader.scroll(again)", is_still)
            screens += view["moved"]
            now = time.monotonic()
            if not (is_still := not view["moved"] and view["pictures"] == pictures):
                changed = heard = now
            elif (relay.pending or len(relay.asked) > asked) and now - changed < patience.chatter:
                heard = now
            elif is_last:
                return True
            else:
                await asyncio.sleep(patience.quiet / 5)
            pictures, asked = view["pictures"], len(relay.asked)
        return False

    def _note_limit(self, url: str) -> None:
        limit = f"{self.patience.screens} screens or {self.patience.seconds:.0f} s"
        self._network.output.write(Skip(url, f"endless page: what lies past {limit} of scrolling"))
        self.notes.add(f"Stopped scrolling endless pages after {limit}; `picsense skipped` names them.")

    async def _launch(self) -> Browser:
        chromium = self._playwright.chromium
        program = next(filter(None, map(shutil.which, PROGRAMS)), chromium.executable_path)
        if not os.access(program, os.X_OK):
            raise PicsenseError("--render needs Chromium; install it: `playwright install chromium`.")
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # for whom it has no sandbox
        for sandbox in [False] if is_root else [True, False]:
            try:
                browser = await chromium.launch(
                    executable_path=program, args=NO_NETWORK, chromium_sandbox=sandbox
                )
            except Error:
                continue
            self.notes.update([] if sandbox else [NO_SANDBOX])
            return browser
        raise PicsenseError(f"{program} does not start; mend it: `playwright install --with-deps chromium`.")


@asynccontextmanager
async def rendering(fetcher: Fetcher, output: Output, agent: str) -> AsyncIterator[Renderer]:
    async with async_playwright() as playwright:
        renderer = Renderer(playwright, Network(fetcher, output), agent)
        await renderer.browser()  # so that a missing one is told of at once
        yield renderer
