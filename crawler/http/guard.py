"""The private-address guard: crawled content must not steer requests into the user's own network."""

import asyncio
import ipaddress
import os
import re
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

from aiohttp import ThreadedResolver
from aiohttp.abc import ResolveResult

from picsense.crawler.addresses import DEFAULT_PORTS, IPAddress, Origin, ip_literal, is_loopback, origin_of
from picsense.crawler.http.refusal import Refusal
from picsense.storage.errors import PicsenseError

# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, and NAT64.
_IPV4_CARRIERS = (ipaddress.ip_network("::ffff:0:0/96"), ipaddress.ip_network("64:ff9b::/96"))
# Some resolvers read 2130706433 and 0x7f.1 as addresses. No real name ends in a number.
_ENDS_IN_NUMBER = re.compile(r"(^|\.)(\d+|0x[\da-f]*)\.?$")
_LOCAL_NAME = re.compile(
    r"^[^.]*$|\.(?:arpa|corp|home|internal|intranet|lan|local|localdomain|localhost|private|svc)$"
)
LOOK_UP_SECONDS = 3.0


def is_public(address: IPAddress) -> bool:
    if isinstance(address, ipaddress.IPv6Address):
        if any(address in network for network in _IPV4_CARRIERS):
            return is_public(ipaddress.IPv4Address(address.packed[-4:]))
        if address.is_site_local or address.sixtofour:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


class Guard:
    """Lets through public addresses, and the private ones that the user named."""

    def __init__(self, allow_hosts: Iterable[str], named_urls: Iterable[str] = ()) -> None:
        self._loopback_only = os.environ.get("PICSENSE_LOOPBACK_ONLY", "0") not in {"", "0"}
        self._allowed = {_host_and_port(text) for text in allow_hosts}
        for _, host, port in map(origin_of, named_urls):
            usual = DEFAULT_PORTS.values()  # so that a site may move from http to https
            self._allowed |= {(_spelling(host), each) for each in (usual if port in usual else [port])}

    def check_origin(self, origin: Origin) -> None:
        """All that can be told with no DNS look-up."""
        _, host, port = origin
        if self._loopback_only and not is_loopback(host):
            raise Refusal("not loopback: PICSENSE_LOOPBACK_ONLY is set")
        if address := ip_literal("127.0.0.1" if host == "localhost" else host):
            self.check_address(host, port, address)
        elif _ENDS_IN_NUMBER.search(host):
            raise Refusal("bad address: its host is neither a name nor a plain IP address")

    def check_address(self, host: str, port: int, address: IPAddress) -> None:
        named = {(name, each) for name in (_spelling(host), str(address)) for each in (port, None)}
        if not (is_public(address) or named & self._allowed):
            raise _private(host, port)

    def check_unresolved(self, host: str, port: int) -> None:
        """For a name that only a proxy can look up: it must be of a kind that is public."""
        name = _spelling(host)
        if _LOCAL_NAME.search(name) and not {(name, port), (name, None)} & self._allowed:
            raise _private(host, port)


class GuardedResolver(ThreadedResolver):
    """Checks the very answers that are connected to, so a name cannot change its address in between."""

    def __init__(self, guard: Guard) -> None:
        super().__init__()
        self._guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        answers = await super().resolve(host, port, family)
        if host != "localhost":  # judged already, and it answers with both 127.0.0.1 and ::1
            for answer in answers:
                self._guard.check_address(host, port, ipaddress.ip_address(answer["host"]))
        return answers

    async def vet_for_proxy(self, origin: Origin) -> None:
        """A proxy connects to whatever it is asked for. Behind one, outside names often do not resolve."""
        _, host, port = origin
        if ip_literal(host):  # judged already
            return
        try:
            async with asyncio.timeout(LOOK_UP_SECONDS):
                await self.resolve(host, port)
        except OSError:
            self._guard.check_unresolved(host, port)


def _private(host: str, port: int) -> Refusal:
    shown = f"[{host}]" if ":" in host else host
    return Refusal(f"private address: --allow-host {shown}:{port} would allow it")


def _spelling(host: str) -> str:
    return str(ip_literal(host) or host.rstrip(".").encode("idna").decode())


def _host_and_port(text: str) -> tuple[str, int | None]:
    if address := ip_literal(text):
        return str(address), None
    try:
        parts = urlsplit(text if "//" in text else f"//{text}")
        return _spelling(parts.hostname or ""), parts.port
    except ValueError as error:
        raise PicsenseError(f"--allow-host takes HOST or HOST:PORT, not {text}.") from error
