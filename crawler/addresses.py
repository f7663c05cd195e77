"""Web addresses: their one spelling, their hosts, and what their endings suggest."""

import ipaddress
import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

DEFAULT_PORTS = {"http": 80, "https": 443}
PICTURE_SUFFIXES = frozenset(
    "apng avif bmp gif heic heif jfif jpeg jpg jxl png svg tif tiff webp".split()  # noqa: SIM905
)
_CREDENTIALS = re.compile(r"(?<=://)[^/?#\s]*@")

IPAddress = ipaddress.IPv4Address | ipaddress.IPv6Address


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}" + (
            "" if self.port == DEFAULT_PORTS[self.scheme] else f":{self.port}"
        )


def is_web(address: str) -> bool:
    return address[:8].lower().startswith(("http://", "https://"))


@lru_cache(4096)  # each step of a download asks again
def origin_of(url: str) -> Origin:
    """Raises ValueError unless this is an http(s) address with a host."""
    parts = urlsplit(url)
    if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
        raise ValueError("it needs http:// or https:// and a host")
    return Origin(parts.scheme, parts.hostname, parts.port or DEFAULT_PORTS[parts.scheme])


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text) if "@" in text else text


def ip_literal(host: str) -> IPAddress | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_loopback(host: str) -> bool:
    address = ip_literal(host)
    return address.is_loopback if address else host == "localhost" or host.endswith(".localhost")


def file_name(url: str) -> str:
    return unquote(url.partition("?")[0].rpartition("/")[2])


def suffix_of(url: str) -> str:
    _, dot, suffix = file_name(url).rpartition(".")
    return suffix.lower() if dot else ""
