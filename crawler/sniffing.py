"""What a body is, going by its first bytes."""

import re

_HTML = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.{0,1000}?-->\s*){0,5}"
    rb"<(!doctype\s+html|html|head|body|script|meta|title|div|h1|p)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a]")
SVG_REACH = 100_000  # bytes of prolog before its root element


def is_html(content: bytes) -> bool:
    return _HTML.match(content) is not None


def is_text(content: bytes) -> bool:
    return not _BINARY.search(content, 0, 512)


def other_than_picture(content: bytes) -> str | None:
    """What a server gave in a picture's place, with status 200, if that is plain to see."""
    if not is_text(content):
        return None
    if is_html(content):
        return "a web page"
    if content.find(b"svg", 0, SVG_REACH) >= 0 and content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return None
    return "text, such as an error message" if content else "empty"
