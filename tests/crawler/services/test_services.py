"""Each stand-in pages, caps and fails as its service's documentation or source says."""

import json
import time
from urllib.parse import parse_qsl, urlsplit

import pytest

from picsense import PicsenseError
from picsense.crawler.job import Scope
from picsense.storage.errors import UsageError
from tests.samples import picture_bytes

KEY = "0123456789abcdef"
BY = "https://creativecommons.org/licenses/by/2.0/"


def commons(asked, urls):
    start = int(asked.get("gsroffset", 0))
    end = start + int(asked["gsrlimit"])
    assert end - start <= 50
    said = {
        "ImageDescription": "<style>a{top:0}</style>A <i>b</i>ig<p>cat<div style='display: none'>label QS:Len</div>",
        "Artist": "<a href=x>Zoo</a>",
        "LicenseShortName": "CC BY 2.0",
    }
    pages = [
        {
            "title": f"File:Jaguar {index}.jpg",
            "index": index,
            "imageinfo": [
                {"url": "full", "thumburl": url, "descriptionurl": f"{url}.html"}
                | {"extmetadata": {name: {"value": value} for name, value in said.items()}}
            ],
        }
        for index, url in enumerate(urls[start:end], start + 1)
    ]
    onward = {"continue": {"gsroffset": end, "continue": "gsroffset||"}} if end < len(urls) else {}
    return ({"query": {"pages": pages[::-1]}} if pages else {}) | onward | {"batchcomplete": True}


def openverse(asked, urls):
    page, size = int(asked["page"]), int(asked["page_size"])
    if size > 20 or page * size > 240:
        return 401, {}, b'{"detail": "pagination depth may not exceed 240 for anonymous requests"}'
    common = {"title": "A big cat", "creator": "Zoo", "license": "by", "license_url": BY, "tags": None}
    found = [
        common | {"url": url, "foreign_landing_url": f"{url}.html"}
        for url in urls[(page - 1) * size :][:size]
    ]
    return {"page_count": -(-min(len(urls), 240) // size), "results": found}


def flickr(asked, urls):
    if asked["api_key"] != KEY:
        return {"stat": "fail", "code": 100, "message": "Invalid API Key (Key has invalid format)"}
    if asked["method"] == "flickr.photos.licenses.getInfo":
        return {"stat": "ok", "licenses": {"license": [{"id": 4, "name": "Attribution License", "url": BY}]}}
    page, size = int(asked["page"]), min(500, int(asked["per_page"]))
    common = {"id": "1", "owner": "2@N0", "title": "A big cat", "license": "4", "ownername": "Zoo"}
    photos = [common | {"url_z": url} for url in urls[(page - 1) * size :][:size]]
    return {"stat": "ok", "photos": {"pages": -(-len(urls) // size), "photo": photos}}


def searxng(asked, urls):
    found = urls[(int(asked["pageno"]) - 1) * 35 :][:35] or urls[:3]
    return {
        "results": [
            {"img_src": url, "url": f"{url}.html", "title": "A big cat", "author": "Zoo"} for url in found
        ]
    }


@pytest.fixture
def service(server, monkeypatch):
    """service(stand_in, results) puts a stand-in behind its service's name, and returns the scope to use."""

    def service(stand_in, results):
        urls = [f"{server.address}/picture?{number}" for number in range(1, results + 1)]

        def api(request):
            answer = stand_in(dict(parse_qsl(urlsplit(request.path).query)), urls)
            return answer if isinstance(answer, tuple) else json.dumps(answer).encode()

        def picture(request):
            page = f"<link rel=license href={BY}><p>It hunts caimans.<img src={request.path[:-5]}>"
            return page if request.path.endswith(".html") else picture_bytes(request.path)

        server.routes = {
            "/robots.txt": b"User-agent: *\nDisallow: /search",
            "/search": api,
            "/picture": picture,
        }
        for name in ("COMMONS", "OPENVERSE", "FLICKR"):
            monkeypatch.setenv(f"PICSENSE_{name}_API", f"{server.address}/search")
        monkeypatch.setenv("FLICKR_API_KEY", KEY)
        return {"searxng_url": server.address}

    return service


@pytest.mark.parametrize(
    ("stand_in", "results", "taken"),
    [(commons, 120, 120), (openverse, 300, 240), (flickr, 510, 510), (searxng, 80, 80)],
)
def test_pages_to_the_end_and_keeps_rank_page_author_and_licence(service, crawl, stand_in, results, taken):
    crawled = crawl(f"{stand_in.__name__}:jaguar", **service(stand_in, results))
    assert crawled.outcome.error is None
    assert {name: one.rank for name, one in crawled.pictures.items()} == {
        f"picture?{n}": n for n in range(1, taken + 1)
    }
    document, picture = crawled.shown[0]
    assert (picture.caption, picture.author, picture.license) == ("A big cat", "Zoo", "CC BY 2.0")
    assert document.page.startswith("http")
    assert crawled.texts("picture?1", "title") == ["jaguar"]
    assert KEY not in repr((crawled.documents, crawled.skips, crawled.outcome))


@pytest.mark.parametrize(
    ("stand_in", "safe", "unsafe", "licensed"),
    [
        (commons, "", "", "haslicense%3Aattribution&"),
        (openverse, "mature=false", "mature=true", "license=by&"),
        (flickr, "safe_search=1", "safe_search=3", "license=4&"),
        (searxng, "safesearch=2", "safesearch=0", ""),
    ],
)
def test_asks_for_safe_results_and_the_wanted_licence(
    service, server, crawl, stand_in, safe, unsafe, licensed
):
    def calls():
        return " ".join(f"{path}&" for path in server.paths if path.startswith("/search"))

    source, scope = f"{stand_in.__name__}:x", service(stand_in, 2)
    assert len(crawl(source, licenses=["CC BY"], **scope).pictures) == 2
    assert safe in calls() and licensed in calls()
    crawled = crawl(source, licenses=["cc0,cc-by-sa"], safe_search=False, **scope)
    assert unsafe in calls()
    assert (crawled.pictures, crawled.reason("picture?1")) == (
        {},
        "excluded: by --license, as its own is CC BY 2.0",
    )


@pytest.mark.parametrize(
    "wrong", [{"licenses": ["free"]}, {"contact": "me"}, {"contact": "a@b.example\r\nX: y"}]
)
def test_a_wrong_licence_or_contact_is_refused(wrong):
    with pytest.raises(UsageError, match="give"):
        Scope.checked(**wrong)


def test_commons_gets_a_contact_two_connections_and_no_original(service, server, crawl):
    busy, most = [], []

    def thumbnail(request):
        busy.append(request)
        time.sleep(0.03)
        most.append(len(busy))
        busy.remove(request)
        return picture_bytes(request.path)

    def small_files(asked, _):
        answer = commons(asked, [f"{server.address}/commons/a/ab/{number}.jpg" for number in range(6)])
        for page in answer["query"]["pages"]:
            page["imageinfo"][0]["width"] = 960
        return answer

    service(small_files, 0)
    server.routes |= {f"/commons/thumb/a/ab/{n}.jpg/500px-{n}.jpg": thumbnail for n in range(6)}
    crawled = crawl("commons:x", contact="me@example.org")
    assert (len(crawled.pictures), max(most), crawled.outcome.notes) == (6, 2, [])
    assert all("(me@example.org;" in one.headers["User-Agent"] for one in server.requests)
    assert "--contact" in crawl("commons:x").outcome.notes[0]


def test_searxng_gets_what_its_limiter_wants_and_names_silent_engines(service, server, crawl):
    scope = service(lambda *asked: searxng(*asked) | {"unresponsive_engines": [["bing", "timeout"]]}, 2)
    assert "bing: timeout" in crawl("searxng:x", **scope).outcome.notes[0]
    headers = server.requests[0].headers
    assert (
        headers["Accept-Language"]
        and "text/html" in headers["Accept"]
        and "gzip" in headers["Accept-Encoding"]
    )


def test_a_limit_saves_calls(service, server, crawl):
    assert len(crawl("commons:jaguar", max_images=60, **service(commons, 500)).pictures) == 60
    assert sum(path.startswith("/search") for path in server.paths) == 2


def test_a_searxng_result_gets_the_text_of_its_page(service, crawl):
    assert crawl("searxng:jaguar", **service(searxng, 2)).texts("picture?1", "near") == ["It hunts caimans."]


@pytest.mark.parametrize(
    ("source", "stand_in", "cause"),
    [
        ("commons:x", lambda *_: {"error": {"code": "ratelimited", "info": "Slow down."}}, "Slow down"),
        ("commons:x", lambda asked, _: commons(asked, []), "found nothing"),
        ("openverse:x", lambda *_: (429, {"Retry-After": "86000"}, b""), "host busy"),
        ("openverse:x", lambda *_: {"unexpected": 1}, "not the service's JSON"),
        ("flickr:x", lambda asked, urls: flickr(asked | {"api_key": ""}, urls), "Invalid API Key"),
        ("commons:x", lambda *_: {"status": "maintenance"}, "not the service's JSON"),
        ("commons:x", lambda *_: (200, {}, "<html><form>Sign in</form>"), "such as a login"),
        ("openverse:x", lambda *_: {"detail": "Quota used up", "results": []}, "Quota used up"),
        (
            "searxng:x",
            lambda *_: {"results": [], "unresponsive_engines": [["bing", "CAPTCHA"]]},
            "bing: CAPTCHA",
        ),
        ("searxng:x", lambda *_: (403, {}, b""), "search.formats"),
    ],
)
def test_a_refusal_names_its_cause(service, crawl, source, stand_in, cause):
    assert cause in crawl(source, **service(stand_in, 5)).outcome.error


def test_what_came_before_a_rate_limit_is_kept(service, crawl):
    def limited(asked, urls):
        return openverse(asked, urls) if asked["page"] == "1" else (429, {"Retry-After": "86000"}, b"")

    assert "stopped after 20 results" in crawl("openverse:x", **service(limited, 50)).outcome.notes[0]


def test_a_refusing_service_is_spared_the_rest_of_a_list(service, server, build, tmp_path):
    service(lambda *_: (429, {"Retry-After": "86000"}, b""), 0)
    with pytest.raises(PicsenseError, match="host busy"):
        build(tmp_path, *(f"openverse:{number}" for number in range(9)), features="paper")
    assert len(server.requests) == 2


def test_a_file_of_queries_is_saved_and_reshuffling_retires_nothing(service, build, tmp_path):
    service(commons, 4)
    (tmp_path / "queries.txt").write_text("commons:jaguar\n# cats\ncommons: snow  leopard\n")
    collection = build(tmp_path / "collection", tmp_path / "queries.txt", features="paper")
    assert collection.status().queries == ["jaguar", "snow leopard"]
    service(commons, 2)
    assert collection.run().counts["retired"] == 0
    assert collection.search("snow leopard").total == 4


def test_flickrs_key_may_be_a_prefect_secret_and_is_not_stored(service, build, tmp_path, monkeypatch):
    from prefect.blocks.system import Secret

    service(flickr, 2)
    monkeypatch.delenv("FLICKR_API_KEY")
    Secret(value=KEY).save("flickr-api-key", overwrite=True)
    collection = build(tmp_path, "flickr:jaguar", features="paper")
    assert len(collection.images()) == 2
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
