"""Wikimedia Commons, through MediaWiki's Action API."""

from collections.abc import AsyncIterator
from typing import Any

from picsense.crawler.http.refusal import Refusal
from picsense.crawler.licenses import license_name
from picsense.crawler.pages.addresses import name_words
from picsense.crawler.services.api import Api, Result, plain

ADDRESS = "https://commons.wikimedia.org/w/api.php"
SECONDS_APART = 1.0
PARAMETERS = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "generator": "search",
    "gsrnamespace": 6,  # files
    "gsrlimit": 50,  # the most that get a scaled address in one call
    "prop": "imageinfo",
    "iiprop": "url|extmetadata",
    "iiurlwidth": 1280,
    "iiextmetadatafilter": "ImageDescription|Categories|Artist|LicenseShortName",
}


async def results(api: Api, query: str) -> AsyncIterator[Result]:
    onward: dict[str, Any] | None = {}
    while onward is not None:
        answer = await api.call({**PARAMETERS, "gsrsearch": f"{query} filetype:bitmap|drawing", **onward})
        if error := answer.get("error"):  # it comes with HTTP 200
            raise Refusal(f"refused: {plain(error.get('info'))}")
        for page in sorted(answer.get("query", {}).get("pages", []), key=lambda page: page["index"]):
            for info in page.get("imageinfo", [])[:1]:
                yield _result(page["title"], info)
        onward = answer.get("continue")


def _result(title: str, info: dict[str, Any]) -> Result:
    said = {name: plain(field.get("value")) for name, field in (info.get("extmetadata") or {}).items()}
    texts = [said.get("ImageDescription", ""), name_words(title.partition(":")[2])]
    return Result(
        info.get("thumburl") or info["url"],
        info.get("descriptionurl"),
        [*texts, said.get("Categories", "").replace("|", "; ")],
        license_name(said.get("LicenseShortName", "")),
        said.get("Artist"),
    )
