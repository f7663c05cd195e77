"""Which pages of a site are still to be read, breadth first."""

import re
from collections import deque
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urlsplit

from w3lib.url import safe_url_string

from picsense.crawler.addresses import origin_of, without_credentials
from picsense.crawler.job import Scope

ADDRESSES_PER_PAGE = 20  # how many more addresses than pages are remembered, as some turn out not to be pages
MIN_ADDRESSES = 200_000
# Parts of an address that name a visitor or a campaign, and so make one page look like endlessly many.
_VISITOR_PARAMETER = re.compile(
    r"(phpsessid|jsessionid|aspsessionid\w*|session_?id|sessid|utm_\w+|fbclid|gclid)=.*|sid=[\da-f]{32}",
    re.IGNORECASE,
)
_VISITOR_IN_PATH = re.compile(r";jsessionid=[^/]*", re.IGNORECASE)


class Visit(NamedTuple):
    url: str
    depth: int | None
    """The links between the start page and this one; none where its own links are not to be followed."""
    referrer: str | None = None
    redirects: int = 0


@lru_cache(maxsize=16_384)  # most of a page's links are on the other pages too
def page_address(link: str) -> str | None:
    """The one spelling under which a page is asked for and stored; none if it is not a web address."""
    try:
        url = safe_url_string(without_credentials(link))
        parts, origin = urlsplit(url), origin_of(url)
    except ValueError:
        return None
    query = "&".join(pair for pair in parts.query.split("&") if not _VISITOR_PARAMETER.fullmatch(pair))
    return f"{origin}{_VISITOR_IN_PATH.sub('', parts.path) or '/'}{'?' if query else ''}{query}"


class Frontier:
    def __init__(self, folder: str, scope: Scope) -> None:
        self.folder = folder
        self._scope = scope
        self.room = max(MIN_ADDRESSES, ADDRESSES_PER_PAGE * scope.max_pages)
        self._seen: set[str] = set()
        self.queue: deque[Visit] = deque()
        self.too_deep = False
        self.overflowed = False

    def covers(self, url: str) -> bool:
        """Whether an address is the site's folder or under it, by http or https."""
        return f"{url.partition('://')[2]}/".startswith(self.folder.partition("://")[2])

    def __contains__(self, url: str) -> bool:
        return url in self._seen

    def see(self, url: str) -> None:
        self._seen.add(url)

    def add(self, visit: Visit) -> None:
        if (visit.depth or 0) > self._scope.depth:
            self.too_deep = True
        elif len(self._seen) >= self.room:
            self.overflowed = True
        else:
            self.see(visit.url)
            (self.queue.appendleft if visit.redirects else self.queue.append)(visit)


def folder_of(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"
