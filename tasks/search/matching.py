"""Ranked Boolean matching over a collection's index."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsense.storage import filters, postings
from picsense.storage.draft import Draft
from picsense.storage.filters import Filter
from picsense.storage.records import BLOCKS
from picsense.storage.snapshots import Snapshot
from picsense.tasks.index.links import Links, block_weights
from picsense.tasks.search.background import Background
from picsense.tasks.search.query import And, Not, Or, Query, Words
from picsense.tasks.text.lexicon import Lexicon

LEAST_WEIGHT = 1e-3  # a block that has learnt a weight of 0 still matches


@dataclass(frozen=True)
class Matches:
    """One value an entry in each array."""

    found: NDArray[np.bool_]
    close: NDArray[np.bool_]
    """Found by the picture's own text, and not only by the rest of its page."""
    scores: NDArray[np.float32]

    def __and__(self, other: Matches) -> Matches:
        found = self.found & other.found
        return Matches(found, self.close & other.close, (self.scores + other.scores) * found)

    def __or__(self, other: Matches) -> Matches:
        return Matches(self.found | other.found, self.close | other.close, self.scores + other.scores)


def unscored(found: NDArray[np.bool_]) -> Matches:
    return Matches(found, found, np.zeros(len(found), np.float32))


@dataclass(frozen=True)
class Ranking:
    entries: list[int]
    """Best first, with the close matches ahead of the others."""
    close: int
    total: int


class Index:
    def __init__(self, store: Draft | Snapshot) -> None:
        self.store = store
        self.lexicon = Lexicon(tuple(store.setting("languages", ())))
        self.salience_weights = store.setting("salience_weights")
        self._links = links = Links(store.db)
        weights = {block: max(weight, LEAST_WEIGHT) for block, weight in block_weights(store.db).items()}
        self.size = links.entries
        self._paragraph_blocks = links.paragraph_blocks
        self._page_entries = links.block_entries({"page": weights.pop("page")})
        self._close_entries = links.block_entries(weights)

    def rank(self, query: Query, limit: int) -> Ranking:
        matches = self.match(query)
        found = np.flatnonzero(matches.found)
        scores = (matches.scores[found] * self._service_boost[found]).astype(np.float64)
        scores += matches.close[found] * (scores.max(initial=0) + 1)
        contenders = np.arange(len(found))
        if len(found) > limit:
            contenders = np.flatnonzero(scores >= np.partition(scores, -limit)[-limit])
        best = found[contenders[np.argsort(-scores[contenders], kind="stable")[:limit]]]
        return Ranking(best.tolist(), int(matches.close[best].sum()), len(found))

    def match(self, query: Query) -> Matches:
        match query:
            case Words():
                return self._match_words(query)
            case Filter():
                found = np.zeros(self.size, bool)
                found[filters.passing(self.store.db, query)] = True
                return unscored(found)
            case Not(part):
                return unscored(~self.match(part).found)
            case Or(parts):
                return reduce(Matches.__or__, map(self.match, parts))
            case And(parts):
                needed = [part for part in parts if not self._is_stop_word(part)]
                has_words = any(isinstance(part, Words | And | Or) for part in needed)
                return reduce(Matches.__and__, map(self.match, needed if has_words else parts))

    def _is_stop_word(self, part: Query) -> bool:
        """So that `cat on a sofa` finds "the cat's sofa". Quotes make a stop word count."""
        return isinstance(part, Words) and not part.quoted and self.lexicon.is_stop_word(part.words[0])

    def block_frequencies(self, words: Words) -> NDArray[np.float32]:
        """(entries, BLOCKS): the ntf of which ttf is the weighted sum."""
        ntf, counts = np.zeros((len(BLOCKS), self.size), np.float32), self._block_counts(words)
        for row, block in zip(ntf, BLOCKS, strict=True):
            np.add.at(row, *_spread(self._links.block_entries({block: 1}), *counts))
        return ntf.T

    def _block_counts(self, words: Words) -> tuple[NDArray[np.integer], NDArray[np.float32]]:
        return _spread(self._paragraph_blocks, *np.unique(self._occurrences(words), return_counts=True))

    def _match_words(self, words: Words) -> Matches:
        blocks, block_counts = self._block_counts(words)
        ttf = np.zeros(self.size, np.float32)
        np.add.at(ttf, *_spread(self._close_entries, blocks, block_counts))
        close = ttf > 0
        np.add.at(ttf, *_spread(self._page_entries, blocks, block_counts))
        idf = np.log1p(self.size / max(int(np.count_nonzero(close)), 1))
        return Matches(ttf > 0, close, np.sqrt(ttf) * np.float32(idf))

    def _occurrences(self, words: Words) -> NDArray[np.int64]:
        """The paragraph of each place at which the words stand in a row."""
        starts = []
        for offset, term in enumerate(self.lexicon.terms(words.words)):
            paragraph, position = postings.occurrences(self.store.db, term)
            starts.append((paragraph.astype(np.int64) << 32) + position - offset)
        return reduce(lambda a, b: np.intersect1d(a, b, assume_unique=True), starts) >> 32

    @cached_property
    def background(self) -> Background:
        return Background(self.store.db, self.size)

    @cached_property
    def _service_boost(self) -> NDArray[np.float32]:
        """What a search service ranked first counts double."""
        boost = np.ones(self.size, np.float32)
        entry, rank = postings.service_ranks(self.store.db)
        boost[entry] += 1 / np.log2(1 + rank)
        return boost


def _spread(
    matrix: csr_array, rows: NDArray[np.integer], amounts: NDArray[np.number]
) -> tuple[NDArray[np.integer], NDArray[np.float32]]:
    """The columns and values of amounts @ matrix[rows], not yet summed, whatever the matrix's width."""
    taken = matrix[rows]
    return taken.indices, taken.data * np.repeat(amounts, np.diff(taken.indptr)).astype(np.float32)
