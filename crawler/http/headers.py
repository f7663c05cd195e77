"""What a response's headers say: its version, its opt-outs, and when to come back."""

import json
import re
import time
import zlib
from collections.abc import Set
from email.utils import mktime_tz, parsedate_tz

from scrapy.http import Response

from picsense.crawler.http.refusal import Refusal
from picsense.crawler.opt_outs import opt_outs, split_directives
from picsense.storage.records import OPTED_OUT

AGENT = "picsense"
_DIRECTIVES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_AGENT_PREFIX = re.compile(r"\s*([a-z][\w-]*)\s*:(.*)")
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


def user_agent(contact: str | None) -> str:
    about = filter(None, (contact, "an image collector run by its user", "obeys robots.txt"))
    return f"{AGENT}/1 ({'; '.join(about)})"


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode(errors="replace").strip()


def version_of(response: Response) -> str | None:
    """The headers that will ask whether this response has changed, and a checksum of where it came from."""
    conditions = {
        condition: value
        for name, condition in _CONDITIONS.items()
        if (value := header(response, name)) and value.isascii() and value.isprintable()
    }
    return json.dumps([zlib.crc32(response.url.encode()), conditions]) if conditions else None


def conditions_for(url: str, version: str | None) -> dict[str, str]:
    """None for another address than the version's own: a redirect may since lead to an older file."""
    if not version:
        return {}
    checksum, conditions = json.loads(version)
    return conditions if checksum == zlib.crc32(url.encode()) else {}


def robots_directives(response: Response) -> set[str]:
    """The X-Robots-Tag directives for all crawlers or this one. `name:` governs the rest of its line."""
    directives = set()
    for line in response.headers.getlist("X-Robots-Tag"):
        agent = AGENT
        for part in line.decode(errors="replace").lower().split(","):
            if (prefixed := _AGENT_PREFIX.match(part)) and prefixed[1] not in _DIRECTIVES_WITH_VALUES:
                agent, part = prefixed.groups()
            if agent in {AGENT, "robots"}:
                directives.update(split_directives(part))
    return directives


def check_opt_outs(directives: Set[str]) -> None:
    if found := opt_outs(directives):
        raise Refusal(f"{OPTED_OUT}: {found}", gone=True)


def retry_after(response: Response) -> float | None:
    """In seconds, whether the header gives those or a date."""
    value = header(response, "Retry-After")
    if value.isdecimal():
        return float(value)
    date = parsedate_tz(value)
    return max(0.0, mktime_tz(date) - time.time()) if date and date[0] <= 9999 else None
