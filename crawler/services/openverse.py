"""Openverse, with no key."""

from collections.abc import AsyncIterator

from picsense.crawler.licenses import license_name
from picsense.crawler.services.api import Api, Result, plain

ADDRESS = "https://api.openverse.org/v1/images/"
SECONDS_APART = 3.0  # 20 calls a minute, and 200 a day
PAGE_SIZE, PAGES = 20, 12  # anyone without a key is refused more


async def results(api: Api, query: str) -> AsyncIterator[Result]:
    search = {"q": query, "page_size": PAGE_SIZE, "mature": str(not api.scope.safe_search).lower()}
    if api.scope.licenses:
        search["license"] = ",".join(api.scope.licenses)
    for page in range(1, PAGES + 1):
        answer = await api.call({**search, "page": page})
        for found in answer["results"]:
            yield Result(
                found["url"],
                found.get("foreign_landing_url"),
                [plain(found.get("title")), plain(", ".join(tag["name"] for tag in found.get("tags") or []))],
                license_name(found.get("license_url") or found.get("license") or ""),
                plain(found.get("creator")),
            )
        if page >= answer["page_count"]:
            return
