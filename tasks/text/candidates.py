"""The phrases of one to three words that could name some of the passages."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.text.tokens import BREAK_TERM, Tokens, tally
from picsense.tasks.text.words import join_words
from picsense.tasks.vectors import Floats, Indices

LONGEST_PHRASE = 3
MAX_CANDIDATES = 300  # those that most results hold
MAX_SHARE = 0.9  # of the results; a term on more is the site's name or the like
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
        most_share: float = MAX_SHARE,
        most: int = MAX_CANDIDATES,
    ) -> Self:
        """`banned` are the codes of phrases."""
        shape = (len(tokens.asked),) * LONGEST_PHRASE
        start, terms = _occurrences(tokens, banned, most_share)
        keys, phrase = np.unique(np.ravel_multi_index(terms, shape), return_inverse=True)
        holders = tally(phrase, tokens.result[start], (len(keys), len(tokens))).sign()
        sizes = np.diff(holders.indptr)
        enough = int((sizes >= _min_holders(tokens)).sum())
        kept = np.sort(np.argsort(-sizes, kind="stable")[: min(enough, most)])

        number = np.full(len(keys), len(kept), np.int16)  # short numbers sort by counting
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
    def shared(self) -> Floats:
        """(phrases, phrases): how many results hold both."""
        return self.holders @ self.holders.T.toarray()

    def meetings(self, neighbour: Indices) -> tuple[Indices, Indices]:
        """Given a term beside each occurrence: for each pair of phrase and term, the phrase and the count."""
        bound = neighbour != BREAK_TERM
        width = neighbour.max(initial=0) + 1
        pairs, counts = np.unique(self.phrase[bound] * width + neighbour[bound], return_counts=True)
        return pairs // width, counts

    def text(self, number: int) -> str:
        """A phrase in its commonest spelling among the leading results."""
        first, last = np.searchsorted(self.phrase, [number, number + 1])
        places, length = self.start[first:last][:SPELLINGS_READ].tolist(), int(self.lengths[number])
        [(words, _)] = Counter(self.tokens.words(place, length) for place in places).most_common(1)
        return join_words(words)


def _min_holders(tokens: Tokens) -> int:
    return 1 if len(tokens) <= FEW_RESULTS else 2


def _occurrences(tokens: Tokens, banned: Sequence[bytes], most_share: float) -> tuple[Indices, Indices]:
    """Where phrases start, and their terms (LONGEST_PHRASE, occurrences).

    A phrase starts and ends with a topical word, crosses no BREAK, and says more than the query.
    """
    sizes = np.bincount(tokens.counts.indices, minlength=len(tokens.asked))
    everywhere = (sizes > most_share * len(tokens)) & (len(tokens) > FEW_RESULTS) & ~tokens.asked
    allowed = (tokens.term != BREAK_TERM) & ~everywhere[tokens.term] & ~tokens.within(banned)
    edge = allowed & tokens.topical & (sizes >= _min_holders(tokens))[tokens.term]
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
