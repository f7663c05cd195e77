"""Slips in a query. Those with one reading are mended, and those with two are refused."""

import re
from collections.abc import Collection
from difflib import get_close_matches

from picsense.storage.errors import UsageError

QUOTED = '"[^"]*"'
START = r"(?<![^\s(!-])"
NEGATION = re.compile(r"(?<![^\s(])(?!NOT)(?i:not|without|except)(?=\s+[^\s)])")
LONE_MINUS = re.compile(r"(?<![^\s(])-\s+[^\s)]")
DISJUNCTION = re.compile(r"(?<=\S\s)(?:or|Or)(?=\s+[^\s)])")
WILDCARD = re.compile(r"\w\*|\*\w")
COMPARISON = re.compile(rf"{START}([a-zA-Z_]\w*)\s*([<>]=?)\s*(?=\d)")
LABEL = re.compile(rf"{START}([a-zA-Z]+):\s+")
TURNED = {"=>": ">=", "=<": "<="}
LEAST_LIKENESS = 0.8


def as_meant(text: str, names: Collection[str]) -> str:
    """`names` are the filters'. What stands in quotes is left alone."""
    pieces = re.split(f"({QUOTED})", text)
    for place in range(0, len(pieces), 2):
        before, after = '"' * (place > 0), '"' * (place < len(pieces) - 1)
        framed = before + _tighten_filters(pieces[place], names) + after
        _refuse(framed, names)
        pieces[place] = DISJUNCTION.sub("OR", framed).removeprefix(before).removesuffix(after)
    return "".join(pieces)


def _tighten_filters(text: str, names: Collection[str]) -> str:
    """`width > 400` becomes `width:>400`. So does a misspelt filter, which is then refused by its name."""
    name = _one_of(names)
    text = re.sub(rf"{name}\s*:?\s*!=\s*", r"NOT \1:", text)
    text = re.sub(
        rf"{name}(?=\s*[:=<>])\s*:?\s*(?:(=[<>]|[<>]=?)|=*)\s*",
        lambda found: f"{found[1]}:{TURNED.get(found[2], found[2] or '')}",
        text,
    )
    return LABEL.sub(
        lambda found: (
            found[0].rstrip() if get_close_matches(found[1], names, 1, LEAST_LIKENESS) else found[0]
        ),
        COMPARISON.sub(r"\1:\2", text),
    )


def _refuse(text: str, names: Collection[str]) -> None:
    if negation := NEGATION.search(text):
        raise UsageError(
            f"To leave something out, write NOT in place of “{negation[0]}”; "
            "to search for the word itself, put its phrase in quotes."
        )
    if LONE_MINUS.search(text):
        raise UsageError("To leave a word out, write no space after its -; otherwise drop the dash.")
    if WILDCARD.search(text):
        raise UsageError("A query has no wildcards; give whole words, which match in any inflection.")
    if empty := re.search(rf"{_one_of(names)}:(?:\)|$)", text):
        raise UsageError(f"{empty[1]}: needs a value after it.")


def _one_of(names: Collection[str]) -> str:
    return f"{START}((?i:{'|'.join(map(re.escape, names))}))"
