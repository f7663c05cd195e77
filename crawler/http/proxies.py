"""The proxy that the usual variables name for an address."""

import ipaddress
import os
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

from picsense.crawler.addresses import Origin, ip_literal, without_credentials
from picsense.storage.errors import UsageError

SCHEMES = {"http": "http", "https": "https", "socks": "socks5", "socks5": "socks5", "socks5h": "socks5"}
SOCKS_PORT = 1080
THIS_MACHINE = "127.0.0.1"


def proxy_variables() -> dict[str, str]:
    """In one spelling that all of our libraries read alike, with this machine left out of any proxy."""
    names = ("http_proxy", "https_proxy", "all_proxy")
    proxies = {name: _spelt(proxy) for name in names if (proxy := _variable(name))}
    listed = dict.fromkeys([*_variable("no_proxy").replace(",", " ").split(), THIS_MACHINE])
    return proxies | {"no_proxy": "*" if "*" in listed else ",".join(listed)}


def proxy_for(origin: Origin) -> str | None:
    """The scheme's own variable, else ALL_PROXY, unless NO_PROXY lists the host or its network."""
    scheme, host, port = origin
    variables = proxy_variables()
    proxy = variables.get(f"{scheme}_proxy") or variables.get("all_proxy")
    listed = variables["no_proxy"]
    if not proxy or host == "localhost" or proxy_bypass_environment(f"{host}:{port}", {"no": listed}):
        return None
    address = ip_literal(host)
    for network in listed.split(",") if address else ():
        with suppress(ValueError):
            if address and (address.is_loopback or address in ipaddress.ip_network(network, strict=False)):
                return None
    return proxy


def _variable(name: str) -> str:
    return os.environ.get(name, os.environ.get(name.upper(), "")).strip()


def _spelt(proxy: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
        if (scheme := SCHEMES.get(parts.scheme)) and parts.hostname:
            return f"{scheme}://{parts.netloc}" + (
                f":{SOCKS_PORT}" if not parts.port and scheme == "socks5" else ""
            )
    shown = without_credentials(proxy if "://" in proxy else f"http://{proxy}")
    raise UsageError(
        f"Cannot use the proxy {shown}; give it as SCHEME://HOST:PORT, with http, https or socks5."
    )
