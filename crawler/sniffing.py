"""What a body is, going by its first bytes."""

import re

_HTML = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?(<!--.{0,1000}?-->\s*){0,5}"
    rb"<(!doctype\s+html|html|head|body|script|meta|title|div|h1|p)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_JSON = re.compile(rb"(\xef\xbb\xbf)?\s*[{\[]")


def is_html(content: bytes) -> bool:
    return _HTML.match(content) is not None


def is_json(content: bytes) -> bool:
    return _JSON.match(content) is not None
