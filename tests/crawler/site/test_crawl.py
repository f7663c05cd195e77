import gzip
import io

import pytest
from PIL import Image

from tests.samples import picture_bytes
from tests.servers import scripted

PICTURE = picture_bytes(0)


def images(*names):
    return "".join(f'<img src="{name}">' for name in names)


def test_stays_under_the_start_folder_after_its_redirects(server, crawl):
    server.routes = {
        "/": (301, {"Location": "/birds/"}, b""),
        "/birds/": "<a href=owls.html></a><a href=/shop/></a>" + images("/media/a.png"),
        "/birds/owls.html": images("b.png"),
        "/shop/": images("c.png"),
    } | dict.fromkeys(["/media/a.png", "/birds/b.png", "/shop/c.png"], PICTURE)
    assert crawl(f"{server.address}/").pictures.keys() == {"a.png", "b.png"}
    assert "/shop/" not in server.paths
    assert all(request.headers["User-Agent"].startswith("picsense/") for request in server.requests)


def test_sends_the_embedding_page_as_referer(server, crawl):
    def guarded(request):
        return PICTURE if request.headers["Referer"] == f"{server.address}/b.html" else (403, {}, b"")

    server.routes = {"/": "<a href=b.html></a>", "/b.html": images("a.png"), "/a.png": guarded}
    assert crawl(f"{server.address}/").pictures.keys() == {"a.png"}


def test_falls_back_on_the_thumbnail_when_its_full_size_is_missing(server, crawl):
    links = "".join(f"<a href={name}.png>{images(f'{name}-small.png')}</a>" for name in "ab")
    server.routes = {"/": links, "/a.png": PICTURE, "/a-small.png": PICTURE, "/b-small.png": PICTURE}
    server.routes["/"] = (200, {"ETag": '"1"'}, links)
    crawled = crawl(f"{server.address}/")
    assert (crawled.pictures.keys(), crawled.documents[0].version) == ({"a.png", "b-small.png"}, None)
    assert "/a-small.png" not in server.paths


def test_reads_image_sitemaps(server, crawl):
    entry = (
        f"<url><loc>{server.address}/unlinked</loc><image:image><image:loc>{server.address}/a.png</image:loc>"
        "<image:caption>A heron</image:caption></image:image></url>"
    )
    server.routes = {
        "/robots.txt": f"Sitemap: {server.address}/index.xml".encode(),
        "/index.xml": f"<sitemapindex><sitemap><loc>{server.address}/1.gz</loc></sitemap></sitemapindex>".encode(),
        "/1.gz": gzip.compress(f'<urlset xmlns:image="i">{entry}</urlset>'.encode()),
        "/": "<p>Home",
        "/unlinked": "<p>Birds",
        "/a.png": PICTURE,
    }
    for start in ("/", "/index.xml"):
        assert crawl(server.address + start).pictures["a.png"].caption == "A heron"


@pytest.mark.parametrize(
    ("scope", "pages", "mend"),
    [({"max_pages": 7}, 7, "--max-pages"), ({"depth": 3}, 4, "--depth"), ({}, 21, "--depth")],
)
def test_a_limit_ends_an_endless_calendar(server, crawl, scope, pages, mend):
    server.routes = {"/": lambda request: f"<a href='/?day={len(server.requests)}&PHPSESSID=1'></a>"}
    crawled = crawl(f"{server.address}/", **scope)
    assert len(crawled.documents) == pages
    assert mend in crawled.outcome.notes[0]


@pytest.mark.parametrize(
    ("scope", "found"),
    [
        ({"max_images": 2}, {"a.png", "b.jpg"}),
        ({"include": ["*.jpg"]}, {"b.jpg"}),
        ({"exclude": ["*.jpg"]}, {"a.png", "c.png", "d.png"}),
        ({"include": ["/birds/"]}, {"a.png", "b.jpg", "c.png"}),
        ({"exclude": ["/birds/"]}, {"a.png", "b.jpg", "d.png"}),
    ],
)
def test_scope_options(server, crawl, scope, found):
    server.routes = {
        "/": images("a.png", "b.jpg") + "<a href=birds/></a><a href=fish/></a>",
        "/birds/": images("/c.png"),
        "/fish/": images("/d.png"),
    } | dict.fromkeys(["/a.png", "/b.jpg", "/c.png", "/d.png"], PICTURE)
    assert crawl(f"{server.address}/", **scope).pictures.keys() == found


def test_an_endless_calendar_does_not_hide_the_sitemaps_pages(server, crawl):
    server.routes = {
        "/": lambda request: f"<a href='/?day={len(server.requests)}'></a>",
        "/robots.txt": f"Sitemap: {server.address}/map.txt".encode(),
        "/map.txt": f"{server.address}/unlinked".encode(),
        "/unlinked": images("a.png"),
        "/a.png": PICTURE,
    }
    assert crawl(f"{server.address}/").pictures.keys() == {"a.png"}
    assert not crawl(f"{server.address}/", depth=2).pictures


def test_says_why_there_may_be_no_pictures(server, crawl):
    server.routes = {
        "/robots.txt": b"User-agent: *\nDisallow: /a/media",
        "/a/": images("media/a.png") + "<a href=/b/></a>",
    }
    note, advice = crawl(f"{server.address}/a/").outcome.notes
    assert all(cause in note for cause in ("robots.txt", "Links outside"))
    assert "--render" in advice


def test_obeys_robots_and_crawl_delay_on_picture_hosts(server, crawl):
    with scripted() as other:
        other.routes = {"/robots.txt": b"User-agent: picsense\nDisallow: /c\nCrawl-delay: 0.3"}
        other.routes |= dict.fromkeys(["/a.png", "/b.png", "/c.png"], PICTURE)
        server.routes = {"/": images(*(f"{other.address}/{name}.png" for name in "abc"))}
        crawled = crawl(f"{server.address}/", allow_hosts=[other.address])
    assert crawled.pictures.keys() == {"a.png", "b.png"}
    assert crawled.reason("c.png") == "robots.txt: disallowed"
    assert other.requests[-1].time - other.requests[0].time >= 0.5


def test_a_failing_robots_file_forbids_everything(server, crawl):
    server.routes = {"/robots.txt": (500, {}, b""), "/": "<p>"}
    outcome = crawl(f"{server.address}/").outcome
    assert ("robots.txt" in outcome.error, outcome.worth_retrying) == (True, True)
    assert set(server.paths) == {"/robots.txt"}


@pytest.mark.parametrize(
    "directive", ["noai", "noimageai", "NoML", "noindex", "noimageindex", "max-image-preview:large, noai"]
)
def test_obeys_opt_outs(server, crawl, directive):
    server.routes = {
        "/": images("a.png", "b.png") + "<a href=meta></a><a href=header></a>",
        "/meta": f'<meta name=robots content="{directive}">' + images("c.png"),
        "/header": (200, {"X-Robots-Tag": directive}, images("c.png")),
        "/a.png": (200, {"X-Robots-Tag": directive}, PICTURE),
        "/b.png": (200, {"X-Robots-Tag": f"otherbot: {directive}"}, PICTURE),
        "/c.png": PICTURE,
    }
    crawled = crawl(f"{server.address}/")
    assert crawled.pictures.keys() == {"b.png"}
    assert all(crawled.reason(name).startswith("opted out") for name in ("a.png", "c.png"))
    assert all(crawled.reason(name).startswith("page opted out") for name in ("meta", "header"))


def test_a_limit_on_previews_is_no_opt_out(server, crawl):
    limit = "max-image-preview: none"
    page = f'<meta name=robots content="{limit}">' + images("a.png")
    server.routes = {"/": page, "/a.png": (200, {"X-Robots-Tag": limit}, PICTURE)}
    assert crawl(f"{server.address}/").pictures.keys() == {"a.png"}


def test_an_index_that_opts_out_takes_nothing_from_the_pages_that_do_not(server, crawl):
    index = "<meta name=robots content=noindex><a href=post></a>" + images("a.png")
    server.routes = {"/": index, "/post": images("a.png"), "/a.png": PICTURE}
    crawled = crawl(f"{server.address}/")
    assert (crawled.pictures.keys(), crawled.skips.keys()) == ({"a.png"}, {f"{server.address}/"})


@pytest.mark.parametrize(
    "html",
    [
        "<img src=grey.png data-url=photo.jpg>",
        "<img src=grey.png data-actualsrc=/photo.jpg width=1 height=1>",
        "<img src=blurred.jpg data-full=photo.jpg data-error=grey.png>",
        """<img src=grey.png data-sizes='{"large": "photo.jpg"}'>""",
        "<img src=absent.png file=photo.jpg>",
        "<img src=photo.jpg data-preview=blurred.jpg data-url=/>",
    ],
)
@pytest.mark.parametrize("saved", [False, True])
def test_the_files_and_not_their_names_tell_a_photo_from_its_placeholder(
    server, crawl, tmp_path, html, saved
):
    photo = Image.open(io.BytesIO(PICTURE))
    photo.save(tmp_path / "photo.jpg")
    photo.resize((20, 15)).save(tmp_path / "blurred.jpg", quality=20)
    Image.new("L", (300, 200), 220).save(tmp_path / "grey.png")
    photo.save(tmp_path / "clear.png")
    (tmp_path / "index.html").write_text(page := f"<p>{html}<p><img src=clear.png>")
    server.routes = {f"/{path.name}": path.read_bytes() for path in tmp_path.iterdir()} | {"/": page}
    crawled = crawl(tmp_path / "index.html" if saved else f"{server.address}/")
    assert crawled.pictures.keys() == {"photo.jpg", "clear.png"}
    assert server.paths.count("/photo.jpg") <= 1


def test_takes_the_backgrounds_that_linked_sheets_draw_on_a_page(server, crawl):
    css = """.hero {background: url(../a.png) no-repeat} .absent, .hero:hover {background: url(/b.png)}
        main a {background: url(/lock.svg)} body {background: url(/c.png) repeat}"""
    page = "<link rel=stylesheet href=s.css><link rel=stylesheet href=gone.css><body><main><a href=two></a>"
    server.routes = {
        "/": page + "<div class=hero>The harbour</div>",
        "/two": page,
        "/s.css": b"@import url('styles/more.css');",
        "/styles/more.css": css.encode(),
    } | dict.fromkeys(["/a.png", "/b.png", "/c.png", "/lock.svg"], PICTURE)
    crawled = crawl(f"{server.address}/")
    shown = {name: (one.decoration, one.caption) for name, one in crawled.pictures.items()}
    assert shown == {"a.png": (False, "The harbour"), "c.png": (True, ""), "lock.svg": (True, "")}
    assert (server.paths.count("/s.css"), crawled.reason("gone.css")) == (1, "style sheet: HTTP 404")
