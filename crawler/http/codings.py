"""A body's transfer and content codings, undone within the size limit."""

import re
import zlib
from collections.abc import Callable
from compression import zstd
from contextlib import suppress
from io import BytesIO

import brotli

from picsense.crawler.http.refusal import Refusal

MAX_BYTES = 50_000_000
TOO_LARGE = f"too large: over {MAX_BYTES // 1_000_000} MB"
MAX_CODINGS = 4
_CHUNK_HEAD = re.compile(rb"([\da-f]{1,16})[ \t]*(?:;[^\r\n]*)?\r?\n", re.IGNORECASE)
_LINE_END = re.compile(rb"\r?\n?")


def decoded(body: bytes, codings: str) -> bytes:
    """`codings` are in the order applied, as headers list them. Like browsers, this ignores unknown ones."""
    names = [name for name in re.split(r"[\s,]+", codings.lower()) if name in _DECODERS]
    if len(names) > MAX_CODINGS:
        raise Refusal(f"bad response: it is packed over {MAX_CODINGS} times")
    for name in reversed(names if body else ()):
        try:
            body = _DECODERS[name](body)
        except (zlib.error, brotli.error, zstd.ZstdError, EOFError) as error:
            raise Refusal(f"bad response: it cannot be decompressed as {name}") from error
        if len(body) > MAX_BYTES:
            raise Refusal(f"{TOO_LARGE} unpacked")
    return body


def _unchunked(body: bytes) -> bytes:
    """Many archivers join the chunks, and keep the header that announced them."""
    chunks, position = [], 0
    while (head := _CHUNK_HEAD.match(body, position)) and (size := int(head[1], 16)):
        end = min(head.end() + size, len(body))
        chunks.append(body[head.end() : end])
        position = line_end.end() if (line_end := _LINE_END.match(body, end)) else end
    return b"".join(chunks) if chunks or head else body


def _inflated(body: bytes, wbits: int = zlib.MAX_WBITS | 32) -> bytes:
    """By default after a gzip or zlib header."""
    return zlib.decompressobj(wbits).decompress(body, MAX_BYTES + 1)


def _undeflated(body: bytes) -> bytes:
    with suppress(zlib.error):
        return _inflated(body)
    return _inflated(body, -zlib.MAX_WBITS)  # some servers leave the header out


def _unbrotlied(body: bytes) -> bytes:
    content: bytes = brotli.Decompressor().process(body, output_buffer_limit=MAX_BYTES + 1)
    if not content:
        return brotli.decompress(body)  # which tells an empty body from one that is no brotli
    return content


_DECODERS: dict[str, Callable[[bytes], bytes]] = {
    "chunked": _unchunked,
    "gzip": _inflated,
    "x-gzip": _inflated,
    "deflate": _undeflated,
    "br": _unbrotlied,
    "zstd": lambda body: zstd.ZstdFile(BytesIO(body)).read(MAX_BYTES + 1),
}
