"""Wikimedia Commons, through MediaWiki's Action API."""

import re
from collections.abc import AsyncIterator
from typing import Any
from urllib.parse import unquote

from picsense.crawler.http.refusal import Refusal
from picsense.crawler.licenses import license_name
from picsense.crawler.pages.addresses import name_words
from picsense.crawler.services.api import NOT_ITS_JSON, Api, Result, plain

ADDRESS = "https://commons.wikimedia.org/w/api.php"
SECONDS_APART = 1.0
# The only widths that Wikimedia serves, from ours down. It limits requests for originals far more strictly.
THUMBNAIL_WIDTHS = (1280, 960, 500, 330, 250, 120, 60, 40, 20)
ORIGINAL = re.compile(r"(?P<wiki>.*)/(?P<folders>[\da-f]/[\da-f]{2})/(?P<name>[^/?]+)(?:\?.*)?")
MAX_NAME_BYTES = 160  # a longer one is not repeated in its thumbnail's
LICENSE_GROUPS = {
    "cc0": "unrestricted",
    "pdm": "unrestricted",
    "by": "attribution",
    "by-sa": "attribution-same-license",
}
NO_CONTACT = (
    "Wikimedia slows down crawlers that name no contact; give your e-mail or web address with `--contact`."
)
PARAMETERS = {
    "action": "query",
    "format": "json",
    "formatversion": 2,
    "generator": "search",
    "gsrnamespace": 6,  # files
    "gsrlimit": 50,  # the most that get a scaled address in one call
    "prop": "imageinfo",
    "iiprop": "url|size|mime|extmetadata",
    "iiurlwidth": THUMBNAIL_WIDTHS[0],
    "iiextmetadatafilter": "ImageDescription|Categories|Artist|LicenseShortName",
}


async def results(api: Api, query: str) -> AsyncIterator[Result]:
    if not api.scope.contact:
        api.notes.append(NO_CONTACT)
    groups = {LICENSE_GROUPS.get(code) for code in api.scope.licenses}
    # A search takes one group; for several, the results are sifted afterwards.
    wanted = [f"haslicense:{group}" for group in groups if group and len(groups) == 1]
    search = " ".join([query, "filetype:bitmap|drawing", *wanted])
    onward: dict[str, Any] | None = {}
    while onward is not None:
        answer = await api.call({**PARAMETERS, "gsrsearch": search, **onward})
        if answer and not answer.keys() & {
            "query",
            "batchcomplete",
            "continue",
        }:  # an empty result has the second
            raise Refusal(NOT_ITS_JSON)
        for page in sorted(answer.get("query", {}).get("pages", []), key=lambda page: page["index"]):
            for info in page.get("imageinfo", [])[:1]:
                yield _result(page["title"], info)
        onward = answer.get("continue")


def _thumbnail(info: dict[str, Any]) -> str:
    """For a picture that is no wider than was asked for, the API gives the original; so take the next width."""
    given: str = info.get("thumburl") or info["url"]
    width = next((width for width in THUMBNAIL_WIDTHS if width < info.get("width", 0)), None)
    if "/thumb/" in given or not width or not (parts := ORIGINAL.fullmatch(given)):
        return given
    name = parts["name"]
    short = name if len(unquote(name).encode()) <= MAX_NAME_BYTES else f"thumbnail.{name.rpartition('.')[2]}"
    converted = ".png" if info.get("mime") == "image/webp" else ""
    return f"{parts['wiki']}/thumb/{parts['folders']}/{name}/{width}px-{short}{converted}"


def _result(title: str, info: dict[str, Any]) -> Result:
    said = {name: plain(field.get("value")) for name, field in (info.get("extmetadata") or {}).items()}
    texts = [said.get("ImageDescription", ""), name_words(title.partition(":")[2])]
    return Result(
        _thumbnail(info),
        info.get("descriptionurl"),
        [*texts, said.get("Categories", "").replace("|", "; ")],
        license_name(said.get("LicenseShortName", "")),
        said.get("Artist"),
    )
