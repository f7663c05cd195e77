"""What words mean to a collection: which are one term, and which can name a topic."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

from picsense.tasks.text.languages import (
    LANGUAGES_OF,
    NOT_NOUNS,
    STEMMED,
    detect_languages,
    script_of,
    stop_words,
    vague_words,
    word_classes,
)
from picsense.tasks.text.words import APOSTROPHES, BREAK

WORDS_REMEMBERED = 200_000
LONGEST_WORD = 40
CODE = np.dtype("<u8")  # of a word: the hash of its term, but for the bits that are these flags
TOPICAL = 1
VAGUE = 2  # "new", "using", "home": a last choice for a label
NO_HEAD = 4  # no noun, and so not the end of a noun phrase
NO_MODIFIER = 8  # nor its start: a verb, an adverb or a unit
CAPITAL = 16
FLAG_BITS = 5
COUNTS = frozenset(("two", "three", "zwei", "drei", "deux"))  # among the stop words, as they are no topics
FILE_WORDS = frozenset(
    """avif bmp gif heic ico jpeg jpg png svg tif tiff webp asp aspx htm html pdf php
    http https www com org dsc dscf dscn img px""".split()  # noqa: SIM905
)

# Accents and optional vowel marks. Those of й, kana and Indic scripts make other letters, so they stay.
_ACCENTS = re.compile("(?<!и)[\u0300-\u036f]|[\u0591-\u05c7\u064b-\u065f\u0640\u200c]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "’": "'"})
_SERIAL = re.compile(
    r"""^\d | \d{4} | \d\D+\d.*\D | ^[a-f]+\d[a-f\d]{4} | ^[a-f]{8,}$  # numbers, sizes, serials and hashes
    | ' | ^[ぁ-ヿ]$""",
    re.VERBOSE,
)


class Entry(NamedTuple):
    term: str
    """Folded and stemmed: "Cats" and "cat" are one term, as are "Café" and "cafe"."""
    topical: bool
    """False for BREAK, stop words, single letters, numbers, hashes and file extensions."""
    code: bytes


@dataclass(frozen=True)
class Lexicon:
    """Stemming and stop words for a collection's languages (ISO 639-1 codes, commonest first).

    A word is stemmed by the commonest language of its script, so it is one term wherever it stands.
    """

    languages: tuple[str, ...]

    @classmethod
    def detect(cls, word_counts: Mapping[str, int]) -> Self:
        return cls(detect_languages(word_counts))

    def terms(self, words: Sequence[str]) -> list[str]:
        return [entry.term for entry in self.entries(words)]

    def codes(self, words: Sequence[str]) -> bytes:
        return b"".join([entry.code for entry in self.entries(words)])

    def is_stop_word(self, word: str) -> bool:
        """True for function words only: a number or a code is no topic, but is worth searching for."""
        lower = word.casefold()
        return (
            lower[0] in APOSTROPHES
            or lower[-1] in APOSTROPHES
            or (lower in _speech(self.languages, script_of(word)).stop_words and lower not in COUNTS)
        )

    def entries(self, words: Sequence[str]) -> list[Entry]:
        return list(map(_dictionary(self.languages), words))


def _code(term: str, flags: int) -> bytes:
    digest = hashlib.blake2b(term.encode(), digest_size=CODE.itemsize).digest()
    return bytes([digest[0] >> FLAG_BITS << FLAG_BITS | flags]) + digest[1:]


BREAK_CODE = _code(BREAK, VAGUE)


def term_keys(codes: bytes) -> NDArray[np.uint64]:
    """Equal for the words of one term."""
    return np.frombuffer(codes, CODE) >> np.uint64(FLAG_BITS)


def fold(word: str) -> str:
    """A word without its case and accents."""
    if word.isascii():
        return word.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold()).replace(" ", "")
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS) or word


@cache
def _dictionary(languages: tuple[str, ...]) -> Callable[[str], Entry]:
    return lru_cache(WORDS_REMEMBERED)(partial(_look_up, languages))


def _look_up(languages: tuple[str, ...], word: str) -> Entry:
    folded, lower = fold(word), word.casefold()
    script = script_of(folded)
    speech = _speech(languages, script)
    # A stemmer must not be shared between threads, and costs next to nothing to make.
    term = (speech.stemmer and Stemmer(speech.stemmer, 0).stemWord(folded)) or folded
    topical = (
        (1 if script in ("CJK", "HANGUL") else 2) <= len(folded) <= LONGEST_WORD
        and lower not in speech.stop_words
        and folded not in FILE_WORDS
        and not _SERIAL.search(folded)
    )
    by_form = bool(speech.not_noun and speech.not_noun.fullmatch(word))
    modifiers, others = speech.not_nouns
    flags = (
        TOPICAL * topical
        | VAGUE * (not topical or lower in speech.vague_words or by_form)
        | NO_HEAD * (by_form or lower in modifiers or lower in others)
        | NO_MODIFIER * (lower in others)
        | CAPITAL * word[0].isupper()
    )
    return Entry(term, topical, _code(term, flags))


class _Speech(NamedTuple):
    stemmer: str | None
    stop_words: frozenset[str]
    vague_words: frozenset[str]
    not_noun: re.Pattern[str] | None
    not_nouns: tuple[frozenset[str], frozenset[str]]


@cache
def _speech(languages: tuple[str, ...], script: str) -> _Speech:
    """How the collection's words in one script are read."""
    known = LANGUAGES_OF.get(script, [])
    spoken = [language for language in languages if language in known] or known[:1]
    return _Speech(
        stemmer=spoken[0] if spoken and spoken[0] in STEMMED else None,
        stop_words=frozenset().union(*map(stop_words, spoken)),
        vague_words=frozenset().union(*map(vague_words, spoken)),
        not_noun=NOT_NOUNS.get(spoken[0]) if spoken else None,
        not_nouns=word_classes(spoken[0] if spoken else ""),
    )
