"""A query's passages as arrays, so that all the counting is NumPy's."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.words import BREAK
from picsense.tasks.vectors import Indices, Mask

BREAK_TERM = 0
MIN_QUERY_OVERLAP = 0.2  # below this, the query's words are alternatives, as in `dog OR cat`


@dataclass(frozen=True)
class Tokens:
    """All passages end to end, with a BREAK before and after each."""

    spellings: list[str]
    term_numbers: dict[str, int]
    # By position:
    word: Indices  # into `spellings`
    term: Indices
    result: Indices
    topical: Mask
    # By term:
    vague: Mask
    asked: Mask  # the query's own terms, which tell no senses apart
    counts: csr_array  # (results, terms), of topical words

    @classmethod
    def read(cls, passages: Sequence[Sequence[str]], query: Sequence[str], lexicon: Lexicon) -> Self:
        words = [BREAK, *chain.from_iterable((*passage, BREAK) for passage in passages)]
        word_numbers, word = _number(words)
        entries = lexicon.entries(list(word_numbers))
        term_numbers, term_of_word = _number([entry.term for entry in entries])
        topical = np.array([entry.topical for entry in entries])[word]
        term = term_of_word[word]
        vague = np.bincount(term, np.array([entry.vague for entry in entries])[word]) > np.bincount(term) / 2
        result = np.repeat(np.arange(-1, len(passages)), [1, *(len(passage) + 1 for passage in passages)])
        counts = csr_array(
            (np.ones(topical.sum(), np.float32), (result[topical], term[topical])),
            shape=(len(passages), len(term_numbers)),
        )
        query_terms = {term_numbers[term] for term in lexicon.terms(query) if term in term_numbers}
        asked = _asked(sorted(query_terms), counts)
        return cls(list(word_numbers), term_numbers, word, term, result, topical, vague, asked, counts)


def _number(items: list[str]) -> tuple[dict[str, int], Indices]:
    """Number distinct items as they first appear; give each item's number too."""
    numbers = {item: number for number, item in enumerate(dict.fromkeys(items))}
    return numbers, np.fromiter(map(numbers.__getitem__, items), np.intp, len(items))


def _asked(query_terms: list[int], counts: csr_array) -> Mask:
    held = counts[:, query_terms].toarray() > 0
    held = held[:, held.any(axis=0)]
    alternatives = (
        held.shape[1] > 1 and (held.sum(axis=1) > 1).sum() < MIN_QUERY_OVERLAP * held.sum(axis=0).min()
    )
    asked = np.zeros(counts.shape[1], bool)
    asked[query_terms] = not alternatives
    return asked
