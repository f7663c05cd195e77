"""Flickr. Its key comes from the environment, and goes nowhere but into the calls."""

import os
from collections.abc import AsyncIterator
from typing import Any

from picsense.crawler.http.refusal import Refusal
from picsense.crawler.license_codes import license_code
from picsense.crawler.licenses import license_name
from picsense.crawler.services.api import Api, Result, plain
from picsense.crawler.sources import FLICKR_KEY
from picsense.storage.errors import PicsenseError

ADDRESS = "https://api.flickr.com/services/rest/"
SECONDS_APART = 1.0  # a key has 3,600 calls an hour
PAGE_SIZE, PAGES = 500, 8  # a search gives its first 4,000 results at most
SIZES = ("url_l", "url_c", "url_z", "url_m")  # 1024 pixels and down; a photo may lack the larger ones
SAFE, RESTRICTED = 1, 3
EXTRAS = ",".join(("description", "license", "owner_name", "tags", *SIZES))


async def results(api: Api, query: str) -> AsyncIterator[Result]:
    listed = (await _call(api, "flickr.photos.licenses.getInfo"))["licenses"]["license"]
    licenses = {str(one["id"]): _license(one) for one in listed}
    search = {"text": query, "sort": "relevance", "media": "photos", "per_page": PAGE_SIZE, "extras": EXTRAS}
    search["safe_search"] = SAFE if api.scope.safe_search else RESTRICTED
    if wanted := api.scope.licenses:
        search["license"] = ",".join(
            number for number, name in licenses.items() if license_code(name or "") in wanted
        )
    for page in range(1, PAGES + 1):
        answer = (await _call(api, "flickr.photos.search", **search, page=page))["photos"]
        for photo in answer["photo"]:
            if url := next(filter(None, map(photo.get, SIZES)), None):
                texts = [photo.get("title"), photo.get("description", {}).get("_content"), photo.get("tags")]
                yield Result(
                    url,
                    f"https://www.flickr.com/photos/{photo['owner']}/{photo['id']}",
                    list(map(plain, texts)),
                    licenses.get(str(photo.get("license"))),
                    plain(photo.get("ownername")),
                )
        if page >= int(answer["pages"]):
            return


def _license(listed: dict[str, Any]) -> str | None:
    address = listed.get("url") or ""
    return license_name(address if "creativecommons.org" in address else listed["name"])


async def _call(api: Api, method: str, **parameters: object) -> dict[str, Any]:
    if not (key := os.environ.get(FLICKR_KEY)):
        raise PicsenseError(
            f"Flickr needs a key; set {FLICKR_KEY}, or save the Prefect Secret flickr-api-key."
        )
    answer = await api.call(
        {"method": method, "api_key": key, "format": "json", "nojsoncallback": 1, **parameters}
    )
    if answer.get("stat") != "ok":  # it comes with HTTP 200
        raise Refusal(f"refused: {plain(answer.get('message')).replace(key, '…')}")
    return answer
