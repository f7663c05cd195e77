"""Help around a query: completions, "did you mean", and why an image matched."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from picsense.storage import catalogue, picture_words, postings
from picsense.storage.records import BLOCKS
from picsense.tasks.search.matching import Index
from picsense.tasks.search.query import Query, wanted, wanted_words

MOST_CORRECTIONS = 3
PARAGRAPHS_A_BLOCK = 2
EXCERPT_CHARACTERS = 240
WRITTEN = (BLOCKS[0], "ocr", *BLOCKS[1:])

type Kind = Literal["shows", "text", "ocr", "mention"]
KINDS: dict[str, Kind] = {"label": "text", "ocr": "ocr"}


@dataclass(frozen=True)
class Reason:
    """Words of the query that a picture shows, or as one of its blocks spells them."""

    kind: Kind
    """A mention lies near the picture, and does not make it a result."""
    block: str
    words: list[str]
    text: str


def complete(index: Index, typed: str, count: int) -> list[str]:
    """Whole queries: what was typed, with its last word finished."""
    if not (last := re.search(r"(?<![\w:])\w+$", typed)):
        return []
    return [
        typed[: last.start()] + _cased_like(last[0], word)
        for word in postings.completions(index.store.db, last[0], count)
    ]


def did_you_mean(index: Index, text: str, query: Query) -> str | None:
    """The query with its unknown words respelt, if any has a near spelling in the index."""
    words, db = wanted_words(query), index.store.db
    pairs = zip(words, index.lexicon.terms(words), strict=True)
    unknown = [word for word, term in pairs if postings.term_number(db, term) is None]
    mended = text
    for word in unknown[:MOST_CORRECTIONS]:
        if spelling := postings.nearest_spelling(db, word):
            mended = _cased_like(word, spelling).join(re.split(rf"\b{re.escape(word)}\b", mended))
    return mended if mended != text else None


def why_matched(index: Index, entry: int, query: Query) -> list[Reason]:
    """What the picture shows, with all its tags, and then its text, nearest block first."""
    asked = set(index.lexicon.terms(wanted_words(query)))
    by_block: dict[str, list[Reason]] = {block: [] for block in WRITTEN}
    told: set[str] = set()
    paragraphs = [row for row in catalogue.block_words(index.store.db, entry) if row[0] in WRITTEN]
    for block, text, words in sorted(paragraphs, key=lambda row: WRITTEN.index(row[0])):
        hits = [word for word, term in zip(words, index.lexicon.terms(words), strict=True) if term in asked]
        if hits and text not in told:
            told.add(text)
            by_block[block].append(
                Reason(KINDS.get(block, "mention"), block, list(dict.fromkeys(hits)), _excerpt(text, hits[0]))
            )
    written = [reason for reasons in by_block.values() for reason in reasons[:PARAGRAPHS_A_BLOCK]]
    shown = [text for words in wanted(query) for text in index.shown_words(words, entry)]
    tags = picture_words.texts(index.store.db, "tags", index.neighbours.images(np.array([entry])))
    seen = Reason("shows", "picture", shown, "".join(tags.values()).replace("\n", ", "))
    return [seen, *written] if shown else written


def _cased_like(typed: str, word: str) -> str:
    return word.lower() if typed.islower() else word


def _excerpt(text: str, word: str) -> str:
    start = max(0, min(text.find(word) - EXCERPT_CHARACTERS // 3, len(text) - EXCERPT_CHARACTERS))
    end = start + EXCERPT_CHARACTERS
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
