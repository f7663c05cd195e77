"""The user's own SearXNG instance, which asks Google, Bing and others."""

from collections.abc import AsyncIterator

from picsense.crawler.http.refusal import Refusal
from picsense.crawler.services.api import Api, Result, plain
from picsense.storage.errors import PicsenseError

SECONDS_APART = 1.0
PAGES = 50
STRICT = 2
LIMITED = (
    "HTTP 429: its limiter allows 4 JSON calls an hour, unless pass_ip in limiter.toml lists this machine"
)


async def results(api: Api, query: str) -> AsyncIterator[Result]:
    """It reports no last page, and engines that cannot page repeat themselves; so stop at nothing new."""
    seen: set[str] = set()
    silent: dict[str, str] = {}
    search = {
        "q": query,
        "categories": "images",
        "format": "json",
        "safesearch": STRICT * api.scope.safe_search,
    }
    for page in range(1, PAGES + 1):
        try:
            answer = await api.call({**search, "pageno": page})
        except Refusal as refusal:
            if str(refusal) == "HTTP 403":
                raise PicsenseError(
                    "SearXNG refuses JSON; add json to search.formats in its settings.yml."
                ) from None
            raise Refusal(LIMITED) if str(refusal) == "HTTP 429" else refusal from None
        silent |= {plain(engine): plain(why) for engine, why, *_ in answer.get("unresponsive_engines") or ()}
        new = {
            found["img_src"]: found for found in answer["results"] if found.get("img_src") not in (None, "")
        }
        if new.keys() <= seen:
            break
        for url, found in new.items():
            texts = [plain(found.get("title")), plain(found.get("content"))]
            address = f"https:{url}" if url.startswith("//") else url
            yield Result(address, found.get("url"), texts, author=plain(found.get("author")))
        seen |= new.keys()
    if named := ", ".join(f"{engine}: {why}" for engine, why in silent.items()):
        if not seen:
            raise Refusal(f"unreachable: SearXNG's engines gave no answer; {named}")
        api.notes.append(
            f"Some of SearXNG's engines gave no answer ({named}); run it again later for theirs."
        )
