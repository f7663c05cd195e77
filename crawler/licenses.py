"""One spelling for each Creative Commons licence, however a page or file states it."""

import re

MAX_CREDIT_LENGTH = 300
DASH = r"[\s_\-‐-―−]+"
PUBLIC_DOMAIN = re.compile(r"creativecommons\.org/publicdomain/mark|\bpublic domain\b", re.IGNORECASE)
ZERO = re.compile(rf"creativecommons\.org/publicdomain/zero|\bCC(?:{DASH})?0\b", re.IGNORECASE)
ATTRIBUTION = re.compile(
    rf"(?:creativecommons\.org/licenses/|\bCC{DASH})(by(?:{DASH}(?:nc|nd|sa)){{0,2}})(?![a-z])(?:(?:/|{DASH})(\d\.\d))?",
    re.IGNORECASE,
)
DENIAL = re.compile(r"all rights reserved|(?:\bnot|n['’]t)\b[^.;]{0,30}(?:public domain|\bCC)", re.IGNORECASE)


def open_license(text: str) -> str | None:
    """The short name, such as "CC BY-SA 4.0", of the open licence that a text or address grants."""
    if DENIAL.search(text):
        return None
    if found := ATTRIBUTION.search(text):
        return f"CC {re.sub(DASH, '-', found[1].upper())} {found[2] or ''}".strip()
    if ZERO.search(text):
        return "CC0 1.0"
    return "Public domain" if PUBLIC_DOMAIN.search(text) else None


def license_name(statement: str) -> str | None:
    """A stated licence: by its short name where it has one, and otherwise as it was stated."""
    return open_license(statement) or statement.strip()[:MAX_CREDIT_LENGTH] or None
