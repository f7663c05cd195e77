"""The phrases of one to three words that could name some of the passages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsense.tasks.text.lexicon import NO_HEAD, NO_MODIFIER
from picsense.tasks.text.tokens import BREAK_TERM, Tokens, tally
from picsense.tasks.text.words import join_words
from picsense.tasks.vectors import Floats, Indices, Mask

LONGEST_PHRASE = 3
MAX_CANDIDATES = 300  # those that most results hold
SPELLINGS_READ = 9
FEW_RESULTS = 10  # among so few, a phrase counts though one result holds it, or all


@dataclass(frozen=True)
class Candidates:
    """Stemmed phrases, and every place where one occurs."""

    tokens: Tokens
    terms: Indices  # (phrases, LONGEST_PHRASE), padded with BREAK_TERM
    holders: csr_array  # (phrases, results): 1 where the result holds the phrase
    # By occurrence, sorted by phrase:
    phrase: Indices
    start: Indices

    @classmethod
    def find(
        cls,
        tokens: Tokens,
        banned: Sequence[bytes] = (),
        most_share: float = 1,
        most: int = MAX_CANDIDATES,
    ) -> Self:
        """`banned` are the codes of phrases. No phrase has a term that over `most_share` of the passages hold."""
        shape = (len(tokens.asked),) * LONGEST_PHRASE
        start, terms = _occurrences(tokens, banned, most_share)
        keys, phrase = np.unique(np.ravel_multi_index(terms, shape), return_inverse=True)
        holders = tally(phrase, tokens.result[start], (len(keys), len(tokens))).sign()
        sizes = np.diff(holders.indptr)
        enough = int((sizes >= least_holders(len(tokens))).sum())
        kept = np.sort(np.argsort(-sizes, kind="stable")[: min(enough, most)])

        number = np.full(
            len(keys), len(kept), np.min_scalar_type(len(kept))
        )  # short numbers sort by counting
        number[kept] = np.arange(len(kept))
        numbers = number[phrase]
        order = numbers.argsort(kind="stable")[: np.count_nonzero(numbers < len(kept))]
        kept_terms = np.column_stack(np.unravel_index(keys[kept], shape))
        return cls(tokens, kept_terms, holders[kept], numbers[order].astype(np.intp), start[order])

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def lengths(self) -> Indices:
        return (self.terms != BREAK_TERM).sum(axis=1)

    @cached_property
    def last(self) -> Indices:
        """By occurrence, the position of its last word."""
        return self.start + self.lengths[self.phrase] - 1

    @cached_property
    def occurrences(self) -> Indices:
        return np.bincount(self.phrase, minlength=len(self))

    @cached_property
    def is_noun_phrase(self) -> Mask:
        """By occurrence. The query's own words count as nouns."""
        flags = self.tokens.flags * ~self.tokens.asked[self.tokens.term]
        return (flags[self.start] & NO_MODIFIER | flags[self.last] & NO_HEAD) == 0

    def mean(self, by_occurrence: NDArray[Any]) -> Floats:
        return np.bincount(self.phrase, by_occurrence, len(self)) / self.occurrences

    def meetings(self, neighbour: Indices) -> tuple[Indices, Indices]:
        """Given a term beside each occurrence: for each pair of phrase and term, the phrase and the count."""
        bound = neighbour != BREAK_TERM
        width = neighbour.max(initial=0) + 1
        pairs, counts = np.unique(self.phrase[bound] * width + neighbour[bound], return_counts=True)
        return pairs // width, counts

    def text(self, number: int) -> str:
        """A phrase in its commonest spelling among the leading results, as a noun: "spots" before "spotted"."""
        first, last = np.searchsorted(self.phrase, [number, number + 1])
        starts, are_nouns = self.start[first:last], self.is_noun_phrase[first:last]
        places = (starts[are_nouns] if are_nouns.any() else starts)[:SPELLINGS_READ].tolist()
        length = int(self.lengths[number])
        [(words, _)] = Counter(self.tokens.words(place, length) for place in places).most_common(1)
        return join_words(words)


def least_holders(passages: int) -> int:
    return 1 if passages <= FEW_RESULTS else 2


def _occurrences(tokens: Tokens, banned: Sequence[bytes], most_share: float) -> tuple[Indices, Indices]:
    """Where phrases start, and their terms (LONGEST_PHRASE, occurrences).

    A phrase starts and ends with a topical word, crosses no BREAK, and says more than the query.
    """
    sizes = np.bincount(tokens.counts.indices, minlength=len(tokens.asked))
    everywhere = (sizes > most_share * len(tokens)) & (len(tokens) > FEW_RESULTS) & ~tokens.asked
    allowed = (tokens.term != BREAK_TERM) & ~everywhere[tokens.term] & ~tokens.within(banned)
    edge = allowed & tokens.topical & (sizes >= least_holders(len(tokens)))[tokens.term]
    telling = edge & ~tokens.asked[tokens.term]

    starts, terms = [], []
    start = np.flatnonzero(edge)
    tells = np.zeros(len(start), bool)
    for last in range(LONGEST_PHRASE):
        going = allowed[start + last]
        start = start[going]
        tells = tells[going] | telling[start + last]
        found = start[tells & edge[start + last]]
        padded = np.full((LONGEST_PHRASE, len(found)), BREAK_TERM)
        padded[: last + 1] = tokens.term[found + np.arange(last + 1)[:, None]]
        starts.append(found)
        terms.append(padded)
    return np.concatenate(starts), np.hstack(terms)
