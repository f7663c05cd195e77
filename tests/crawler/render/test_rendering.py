"""Galleries that only scripts draw, read in a real Chromium."""

import json
from collections import Counter

import pytest

from picsense.crawler.render.browser import Patience, Renderer
from tests.samples import picture_bytes
from tests.servers import scripted

pytestmark = pytest.mark.browser

ENDLESS = """<!doctype html><title>Gallery</title><main></main><div id=end>…</div><script>
let page = 0;
new IntersectionObserver(async ([end]) => {
  if (!end.isIntersecting) return;
  for (const n of await (await fetch(`/api?page=${page++}`)).json())
    document.querySelector("main").insertAdjacentHTML("beforeend",
      `<figure><img loading=lazy src=/p${n}.png height=400><figcaption>Heron ${n}</figcaption></figure>`);
}).observe(end);
</script>"""


@pytest.fixture(autouse=True)
def _little_patience(monkeypatch):
    monkeypatch.setattr(Renderer, "patience", Patience(screens=40, quiet=0.4))


def gallery(server, count):
    def api(request):
        start = 5 * int(request.path.rpartition("=")[2])
        return (
            200,
            {"Content-Type": "application/json"},
            json.dumps([*range(count)][start : start + 5]).encode(),
        )

    server.routes |= {"/": ENDLESS, "/api": api} | {f"/p{n}.png": picture_bytes(n) for n in range(count)}


def test_a_scripted_gallery_is_read_whole_and_kept_from_other_ports(server, crawl):
    gallery(server, 18)
    with scripted() as other:
        server.routes["/"] += f"""<script>fetch("{other.address}/secret"); fetch("/private/list");
            new Image().src = "{other.address}/pixel.png"; new WebSocket("ws{other.address[4:]}/socket");
            navigator.sendBeacon("{other.address}/beacon", "x")</script><iframe src="{other.address}/frame"></iframe>"""
        server.routes["/robots.txt"] = b"User-agent: *\nDisallow: /private/"
        found = crawl(f"{server.address}/", render=True)
    assert {name: one.caption for name, one in found.pictures.items()} == {
        f"p{n}.png": f"Heron {n}" for n in range(18)
    }
    assert other.paths == []
    assert found.reason("/secret").startswith("private address")
    assert found.reason("/private/list").startswith("robots.txt")
    assert "/private/list" not in server.paths
    assert {count for path, count in Counter(server.paths).items() if path.endswith(".png")} == {1}


def test_a_plain_run_names_the_option(server, crawl):
    gallery(server, 3)
    assert "--render" in crawl(f"{server.address}/").outcome.notes[-1]


def test_scrolling_stops_at_its_limit_and_says_so(server, crawl, monkeypatch):
    monkeypatch.setattr(Renderer, "patience", Patience(screens=4, quiet=0.4))
    gallery(server, 200)
    found = crawl(f"{server.address}/", render=True)
    assert 5 <= len(found.pictures) < 50
    assert found.skips[f"{server.address}/"].startswith("endless page")


def test_pictures_that_scripts_fetch_or_draw_as_backgrounds_are_taken_once(server, crawl):
    server.routes |= {
        "/": """<!doctype html><style>.hero {width: 400px; height: 300px; background: url(/hero.png)}</style><body>
            <script>document.body.insertAdjacentHTML("beforeend", "<div class=hero></div><a href=/more>more</a>");
            fetch("/fetched").then(answer => answer.blob()).then(blob => document.body.append(
                Object.assign(new Image(), {src: URL.createObjectURL(blob), alt: "A stork"})))</script>""",
        "/more": "<body><script>document.write('<img src=/later.png>')</script>",
        "/fetched": (200, {"Content-Type": "image/png"}, picture_bytes(1)),
        "/hero.png": picture_bytes(2),
        "/later.png": picture_bytes(3),
    }
    found = crawl(f"{server.address}/", render=True)
    assert found.pictures.keys() == {"fetched", "hero.png", "later.png"}
    assert found.pictures["fetched"].caption == "A stork"
    assert server.paths.count("/fetched") == 1


def test_a_page_that_hangs_is_read_as_it_was_sent(server, crawl, monkeypatch):
    monkeypatch.setattr(Renderer, "patience", Patience(seconds=1.5, chatter=0.5))
    server.routes |= {"/": "<img src=/a.png><script>for (;;);</script>", "/a.png": picture_bytes(1)}
    found = crawl(f"{server.address}/", render=True)
    assert found.pictures.keys() == {"a.png"}
    assert found.skips[f"{server.address}/"].startswith("timed out")
