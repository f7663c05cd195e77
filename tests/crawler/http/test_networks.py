"""TLS and proxies, all on loopback. The site is `pictures.localhost`, a name that only the proxies know."""

import os
import select
import socket
import ssl
import struct
import threading
from contextlib import contextmanager, suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

import httpx
import pytest
import trustme

from picsense.crawler.addresses import origin_of
from picsense.crawler.http.guard import Guard
from picsense.crawler.http.proxies import proxy_for, proxy_variables
from picsense.crawler.http.refusal import Refusal
from picsense.flows.server import environment
from picsense.storage.errors import UsageError
from tests.samples import picture_bytes
from tests.servers import Server

NAME = "pictures.localhost"


class Proxy(StreamRequestHandler):
    """Speaks SOCKS5, CONNECT and plain HTTP, and takes every name for this machine's."""

    rbufsize = 0

    def handle(self):
        first, forwarded = self.rfile.read(1), b""
        if first == b"\x05":
            self.rfile.read(self.rfile.read(1)[0])
            self.wfile.write(b"\x05\x00")
            host = self.rfile.read(self.rfile.read(5)[4]).decode()
            [port] = struct.unpack("!H", self.rfile.read(2))
            self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        else:
            method, target, _ = (first + self.rfile.readline()).decode().split()
            headers = b"".join(iter(self.rfile.readline, b"\r\n"))
            parts = urlsplit(target if method == "GET" else f"//{target}")
            host, port = parts.hostname, parts.port
            if method == "GET":
                forwarded = f"GET {parts.path} HTTP/1.0\r\n".encode() + headers + b"\r\n"
            else:
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
        self.server.asked.add(host)
        with socket.create_connection(("127.0.0.1", port)) as upstream, suppress(ConnectionError):
            upstream.sendall(forwarded)
            other = {upstream: self.request, self.request: upstream}
            while content := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(content)


@contextmanager
def running(server):
    server.daemon_threads = True
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    with server:
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def no_outside_names(monkeypatch):
    look_up = socket.getaddrinfo

    def only_this_machine(host, *others, **options):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "no such name")
        return look_up(host, *others, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_this_machine)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def ports(server, tmp_path, monkeypatch):
    """One site's, by scheme. Its certificate's authority is trusted."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(NAME, "127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    server.routes = {"/": "<img src=a.png>", "/a.png": picture_bytes(0)}
    secure = Server(("127.0.0.1", 0), server.handler())
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    with running(secure):
        yield {"http": urlsplit(server.address).port, "https": secure.server_port}


@pytest.fixture
def proxy():
    with running(ThreadingTCPServer(("127.0.0.1", 0), Proxy)) as proxy:
        proxy.asked = set()
        yield proxy


def test_a_certificate_must_be_trusted(crawl, ports, monkeypatch):
    site = f"https://127.0.0.1:{ports['https']}/"
    assert crawl(site).pictures.keys() == {"a.png"}
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "bad certificate" in crawl(site).outcome.error


@pytest.mark.parametrize(
    ("scheme", "variable", "kind"),
    [
        ("http", "HTTP_PROXY", "http://"),
        ("https", "https_proxy", ""),
        ("http", "all_proxy", "socks5h://"),
        ("https", "ALL_PROXY", "socks5://"),
    ],
)
def test_crawls_through_a_proxy_with_no_outside_names(
    server, crawl, ports, proxy, monkeypatch, scheme, variable, kind
):
    monkeypatch.setenv(variable, f"{kind}127.0.0.1:{proxy.server_address[1]}")
    server.routes["/"] += f"<img src=//other.localhost:{ports[scheme]}/b.png>"
    crawled = crawl(f"{scheme}://{NAME}:{ports[scheme]}/")
    assert (crawled.pictures.keys(), proxy.asked) == ({"a.png"}, {NAME})
    assert crawled.reason("b.png").startswith("private address")
    if scheme == "https":
        monkeypatch.delenv("SSL_CERT_FILE")
        assert "bad certificate" in crawl(f"https://{NAME}:{ports[scheme]}/").outcome.error


def test_a_name_that_only_a_proxy_knows_must_look_public():
    Guard([]).check_unresolved("pictures.example", 443)
    Guard(["wiki"]).check_unresolved("wiki", 80)
    for name in ("wiki", "printer.local", "db.internal."):
        with pytest.raises(Refusal, match="private address"):
            Guard([]).check_unresolved(name, 80)


@pytest.mark.parametrize(
    ("listed", "host", "direct"),
    [
        ("", "a.example", False),
        ("", "127.0.0.2", True),
        ("*", "a.example", True),
        ("b.example, .a.example", "www.a.example", True),
        ("a.example:8080", "a.example", False),
        ("192.0.2.0/24", "192.0.2.7", True),
    ],
)
def test_no_proxy(monkeypatch, listed, host, direct):
    monkeypatch.setenv("ALL_PROXY", "socks://proxy.example/")
    monkeypatch.setenv("NO_PROXY", listed)
    assert proxy_for(origin_of(f"http://{host}/")) == (None if direct else "socks5://proxy.example:1080")


def test_an_unusable_proxy_is_named_without_its_password(monkeypatch):
    monkeypatch.setenv("ALL_PROXY", "socks4://me:secret@proxy.example")
    with pytest.raises(UsageError, match=r"socks4://proxy\.example"):
        proxy_variables()


def test_prefects_client_reaches_this_machine_past_any_proxy(server, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks://127.0.0.1:{proxy.server_address[1]}")
    with environment(proxy_variables()):
        assert (httpx.get(server.address).status_code, proxy.asked) == (404, set())
