"""Scrapy's download handler for http and https. The stock ones cannot vet what they connect to."""

import asyncio
import os
from typing import Self
from urllib.request import getproxies, proxy_bypass

import aiohttp
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.responsetypes import responsetypes
from yarl import URL

from picsense.crawler.addresses import ip_literal, is_loopback, origin_of
from picsense.crawler.http.codings import MAX_BYTES, TOO_LARGE
from picsense.crawler.http.guard import Guard, GuardedResolver
from picsense.crawler.http.refusal import Outage, Refusal, Silence

DEADLINE_SECONDS = 60.0
SILENCE_SECONDS = 20.0
HEADER_BYTES = 65_536  # security policies often outgrow aiohttp's 8 kB
READ_BUFFER_BYTES = 1 << 20


class GuardedHandler(BaseDownloadHandler):
    def __init__(self, crawler: Crawler, guard: Guard) -> None:
        super().__init__(crawler)
        self._resolver = GuardedResolver(guard)
        self._proxies = getproxies()
        self._direct = _session(self._resolver)
        self._proxied = _session(aiohttp.ThreadedResolver())  # the user's proxy may well be private

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, crawler.settings["PICSENSE_GUARD"])

    async def download_request(self, request: Request) -> Response:
        # No message of aiohttp's is passed on whole: many quote the address, which may hold an API key.
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                return await self._download(request)
        except TimeoutError as error:
            raise Silence("timed out") from error
        except aiohttp.ClientConnectorCertificateError as error:
            raise Refusal("bad certificate") from error
        except aiohttp.ClientSSLError as error:
            raise Refusal("unreachable: TLS failed") from error
        except aiohttp.ClientConnectorDNSError as error:
            raise Outage("unreachable: no such host") from error
        except aiohttp.ClientConnectorError as error:
            raise Outage(f"unreachable: {os.strerror(error.errno or 0).lower()}") from error
        except ValueError as error:
            raise Refusal("bad address") from error
        except (aiohttp.ClientError, OSError) as error:
            raise Outage("unreachable: the connection failed or broke off") from error

    async def _download(self, request: Request) -> Response:
        proxy = await self._proxy_for(request.url)
        async with (self._proxied if proxy else self._direct).get(
            URL(request.url, encoded=True),
            headers=[(name.decode(), values[0].decode()) for name, values in request.headers.items()],
            proxy=proxy,
            allow_redirects=False,
        ) as answer:
            body = await _read_body(answer)
        response = Response(request.url, answer.status, answer.raw_headers, body)
        if answer.content_type.startswith("image/"):  # no text to find an encoding for
            return response
        return response.replace(cls=responsetypes.from_args(response.headers, request.url, body=body))

    async def _proxy_for(self, url: str) -> str | None:
        scheme, host, port = origin_of(url)
        proxy = self._proxies.get(scheme)
        if not proxy or is_loopback(host) or proxy_bypass(host):
            return None
        if not ip_literal(host):
            await self._resolver.resolve(host, port)  # the proxy would connect to whatever it is asked for
        return proxy if "://" in proxy else f"http://{proxy}"

    async def close(self) -> None:
        await self._direct.close()
        await self._proxied.close()


def _session(resolver: aiohttp.ThreadedResolver) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(resolver=resolver, limit=0, keepalive_timeout=5),
        timeout=aiohttp.ClientTimeout(sock_connect=SILENCE_SECONDS, sock_read=SILENCE_SECONDS),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        read_bufsize=READ_BUFFER_BYTES,
        max_field_size=HEADER_BYTES,
    )


async def _read_body(answer: aiohttp.ClientResponse) -> bytes:
    if (answer.content_length or 0) > MAX_BYTES:
        raise Refusal(TOO_LARGE)
    chunks, size = [], 0
    async for chunk in answer.content.iter_any():
        chunks.append(chunk)
        if (size := size + len(chunk)) > MAX_BYTES:
            raise Refusal(TOO_LARGE)
    return b"".join(chunks)
