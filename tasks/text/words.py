"""Cutting text into words and joining them again, in any language."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise

import regex
from icu4py.breakers import WordBreaker

BREAK = "."  # stands for punctuation: no phrase crosses it
APOSTROPHES = "'’"
SOFT_HYPHEN = "\u00ad"

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]")
_TOKEN = regex.compile(
    r"""
    (   \p{L}{1,2}['’](?=\p{L}{3})                  # the l' of l'eau
      | [\p{L}\p{N}][\p{L}\p{N}\p{M}\u200c]*
      | (?<=[\p{L}\p{N}])['’]\p{L}{1,2}\b           # the 's of Rubik's
    )
    | (?: [^\s\w'’"“”\-‐‑] | \s-+\s ) [^\p{L}\p{N}]*  # punctuation; hyphens and quotes only part words
    """,
    regex.VERBOSE,
)


def split_words(text: str) -> list[str]:
    """The words of a text as they are spelled, with one BREAK for each run of punctuation."""
    if text.isascii():
        return [word or BREAK for word in _TOKEN.findall(text)]
    text = unicodedata.normalize("NFC", text.replace(SOFT_HYPHEN, ""))
    return [word or BREAK for word in _TOKEN.findall(" ".join(_spaced_out(text)))]


def join_words(words: Sequence[str]) -> str:
    """Words as running text: spaces go where the script has them."""
    return "".join([*words[:1], *(_gap(left, right) + right for left, right in pairwise(words))])


def _spaced_out(text: str) -> Iterator[str]:
    for run in text.split(" ") if _UNSPACED.search(text) else [text]:
        yield from WordBreaker(run, "und") if _UNSPACED.search(run) else [run]


def _gap(left: str, right: str) -> str:
    attached = right == BREAK or right[0] in APOSTROPHES or left[-1] in APOSTROPHES
    return "" if attached or (_UNSPACED.match(left[-1]) and _UNSPACED.match(right)) else " "
