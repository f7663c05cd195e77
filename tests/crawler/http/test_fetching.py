import gzip
import ipaddress
import time
from contextlib import suppress

import pytest

from picsense.crawler.addresses import origin_of
from picsense.crawler.http import transport
from picsense.crawler.http.guard import Guard, is_public
from picsense.crawler.http.pace import WIKIMEDIA, limits_of
from picsense.crawler.http.refusal import Refusal
from picsense.storage.batches import BatchWriter
from tests.samples import picture_bytes
from tests.servers import scripted

PICTURE = picture_bytes(0)


@pytest.fixture
def fetch(server, crawl):
    """Crawl a page that shows /a.png, which is answered by a route."""

    def fetch(route, **scope):
        server.routes |= {"/": "<img src=a.png>", "/a.png": route}
        return crawl(f"{server.address}/", **scope)

    return fetch


@pytest.mark.parametrize("status", [429, 503])
def test_waits_as_long_as_a_busy_host_asks(server, fetch, status):
    answers = iter([(status, {"Retry-After": "1"}, b""), PICTURE])
    assert fetch(lambda _: next(answers)).pictures
    assert server.requests[-1].time - server.requests[-2].time >= 0.95


def test_gives_up_on_a_host_that_asks_for_hours(server, fetch):
    assert fetch((429, {"Retry-After": "7200"}, b"")).reason("a.png").startswith("host busy")
    assert server.paths.count("/a.png") == 1


@pytest.mark.parametrize(("refused", "taken"), [(1, 5), (6, 0)])
def test_one_long_429_costs_only_its_picture(server, crawl, refused, taken):
    server.routes = {"/": "".join(f"<img src={number}.png>" for number in range(6))}
    server.routes |= {
        f"/{n}.png": (429, {"Retry-After": "600"}, b"") if n < refused else PICTURE for n in range(6)
    }
    crawled = crawl(f"{server.address}/")
    assert (len(crawled.pictures), crawled.reason("0.png")) == (
        taken,
        "host busy: it asks for a wait of 600 s",
    )


def test_wikimedias_hosts_share_two_connections():
    assert limits_of("upload.wikimedia.org") is limits_of("de.wikipedia.org") is WIKIMEDIA
    assert (WIKIMEDIA.connections, limits_of("notwikimedia.org").connections) == (2, 4)


def test_a_full_disk_ends_the_crawl(server, crawl, monkeypatch):
    def fail(*_):
        raise OSError("full")

    server.routes = {"/": "<img src=a.png>", "/a.png": PICTURE}
    monkeypatch.setattr(BatchWriter, "write", fail)
    with pytest.raises(OSError, match="full") as caught:
        crawl(f"{server.address}/")
    assert any(entry.name == "run_spider" for entry in caught.traceback)


def test_retries_a_broken_connection_a_few_times(server, fetch):
    assert fetch(lambda _: None).reason("a.png").startswith("unreachable")
    assert 3 <= server.paths.count("/a.png") <= 6


def test_a_body_that_drips_meets_a_deadline(fetch, monkeypatch):
    def drip(request):
        request.send_response(200)
        request.end_headers()
        with suppress(ConnectionError):
            for _ in range(200):
                request.wfile.write(b".")
                time.sleep(0.05)

    monkeypatch.setattr(transport, "DEADLINE_SECONDS", 1.0)
    assert fetch(drip).reason("a.png") == "timed out"


@pytest.mark.parametrize(
    ("route", "reason"),
    [
        ("<!doctype html><p>Please log in", "not a picture"),
        (b'{"error": "quota"}', "not a picture"),
        (b"<?xml version='1.0'?><Error>Denied</Error>", "not a picture"),
        ((200, {"Content-Length": 60_000_000}, b""), "too large"),
        (lambda _: (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(60_000_000), 1)), "too large"),
        ((302, {"Location": "/a.png"}, b""), "too many redirects"),
        ((302, {"Location": "file:///absent.png"}, b""), "not http(s)"),
        ((410, {}, b""), "HTTP 410"),
    ],
)
def test_each_refusal_has_its_reason(fetch, route, reason):
    assert fetch(route).reason("a.png").startswith(reason)


def test_a_page_cannot_point_at_a_file(server, crawl, tmp_path):
    (tmp_path / "secret.png").write_bytes(PICTURE)
    server.routes = {"/": f"<img src={(tmp_path / 'secret.png').as_uri()}>"}
    crawled = crawl(f"{server.address}/")
    assert (crawled.pictures, crawled.reason("secret.png")) == ({}, "not http(s)")


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_a_redirect_to_another_private_port_needs_allowing(fetch, name):
    with scripted() as other:
        other.routes = {"/b.png": PICTURE}
        address = other.address.replace("127.0.0.1", name)
        redirect = (302, {"Location": f"{address}/b.png"}, b"")
        assert fetch(redirect).reason("a.png").startswith("private address")
        assert not other.requests
        assert fetch(redirect, allow_hosts=[address.removeprefix("http://")]).pictures
        assert other.paths == ["/robots.txt", "/b.png"]


def test_a_table_row_cannot_reach_a_private_host(server, crawl, tmp_path):
    server.routes = {"/a.png": PICTURE}
    (tmp_path / "urls.txt").write_text(f"{server.address}/a.png\n")
    assert crawl(tmp_path / "urls.txt").reason("a.png").startswith("private address")
    assert not server.requests


@pytest.mark.parametrize(
    "address", ["10.0.0.1", "100.64.0.1", "0.0.0.0", "::1", "fd00::1", "::ffff:192.168.0.1"]
)
def test_a_name_that_resolves_to_a_private_address_is_refused(address):
    with pytest.raises(Refusal, match="private address"):
        Guard([]).check_address("pictures.example", 80, ipaddress.ip_address(address))
    assert is_public(ipaddress.ip_address("93.184.216.34"))


def test_loopback_only_refuses_a_name_before_looking_it_up():
    with pytest.raises(Refusal, match="not loopback"):
        Guard([]).check_origin(origin_of("https://pictures.example/"))
