"""Passages as arrays, so that all the counting is NumPy's."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsense.tasks.text.lexicon import BREAK_CODE, CODE, TOPICAL, VAGUE, term_keys
from picsense.tasks.text.passages import Passages
from picsense.tasks.vectors import Indices, Mask

BREAK_TERM = 0
MIN_QUERY_OVERLAP = 0.2  # below this, the query's words are alternatives, as in `dog OR cat`


@dataclass(frozen=True)
class Terms:
    """Some passages' terms, numbered as they first appear."""

    keys: NDArray[np.uint64]  # sorted
    numbers: Indices  # by key

    def find(self, keys: NDArray[np.uint64]) -> Indices:
        """The number of each term, or -1."""
        places = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[places] == keys, self.numbers[places], -1)


@dataclass(frozen=True)
class Tokens:
    """All passages end to end, with a BREAK before and after each."""

    passages: Passages
    terms: Terms
    starts: Indices  # by result
    # By position:
    term: Indices
    result: Indices
    flags: NDArray[np.uint8]  # the lexicon's
    # By term:
    vague: Mask
    asked: Mask  # the query's own terms, which tell no senses apart
    counts: csr_array  # (results, terms), of topical words

    @classmethod
    def read(cls, passages: Passages, query: bytes = b"") -> Self:
        """`query` is the codes of its words."""
        stream = BREAK_CODE.join([b"", *passages.codes, b""]) if len(passages) else BREAK_CODE
        flags = np.frombuffer(stream, CODE).astype(np.uint8)
        terms, term = _numbered(term_keys(stream))
        lengths = np.array([len(own) // CODE.itemsize + 1 for own in passages.codes], np.intp)
        result = np.repeat(np.arange(-1, len(passages)), np.append(1, lengths))
        topical = flags & TOPICAL > 0
        vague = np.bincount(term, flags & VAGUE > 0) > np.bincount(term) / 2
        counts = tally(result[topical], term[topical], (len(passages), len(terms.keys)))
        asked = _asked(np.setdiff1d(terms.find(term_keys(query)), -1), counts)
        return cls(passages, terms, lengths.cumsum() - lengths + 1, term, result, flags, vague, asked, counts)

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def topical(self) -> Mask:
        return self.flags & TOPICAL > 0

    def within(self, phrases: Iterable[bytes]) -> Mask:
        """The positions that lie in any of these coded phrases, however it is inflected there."""
        found = np.zeros(len(self.term), bool)
        for codes in phrases:
            terms = self.terms.find(term_keys(codes))
            start = np.arange(len(found) - len(terms) + 1)
            for offset, term in enumerate(terms):
                start = start[self.term[start + offset] == term]
            found[start[:, None] + np.arange(len(terms))] = True
        return found

    def words(self, position: int, count: int) -> tuple[str, ...]:
        """As they are spelled there."""
        result = self.result[position]
        start = position - self.starts[result]
        return self.passages.words(result, start, start + count)


def tally(rows: Indices, columns: Indices, shape: tuple[int, int]) -> csr_array:
    """How often each pair occurs. NumPy sorts them faster than SciPy does."""
    cells, counts = np.unique(rows * shape[1] + columns, return_counts=True)
    ends = np.searchsorted(cells, np.arange(shape[0] + 1) * shape[1])
    return csr_array((counts.astype(np.float32), cells % shape[1], ends), shape)


def _numbered(keys: NDArray[np.uint64]) -> tuple[Terms, Indices]:
    distinct, places = np.unique(keys, return_inverse=True)
    first = np.full(len(distinct), len(keys))
    np.minimum.at(first, places, np.arange(len(keys)))
    numbers = first.argsort().argsort()
    return Terms(distinct, numbers), numbers[places]


def _asked(query_terms: Indices, counts: csr_array) -> Mask:
    held = counts[:, query_terms].toarray() > 0
    held = held[:, held.any(axis=0)]
    alternatives = (
        held.shape[1] > 1 and (held.sum(axis=1) > 1).sum() < MIN_QUERY_OVERLAP * held.sum(axis=0).min()
    )
    asked = np.zeros(counts.shape[1], bool)
    asked[query_terms] = not alternatives
    return asked
