"""The five properties of a phrase in PSRC (Zeng et al., Learning to Cluster Web Search Results, 2004)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.senses.results import Results
from picsense.tasks.text.candidates import MAX_CANDIDATES, Candidates, least_holders
from picsense.tasks.vectors import Floats, Indices

PROPERTIES = ("tfidf", "length", "ics", "ce", "ind")


@dataclass(frozen=True)
class Properties:
    """Of the names that most results hold, in their text or by what they show."""

    numbers: Indices  # among the names
    values: Floats  # (phrases, PROPERTIES)
    holders: csr_array  # (phrases, results)
    shared: Floats  # (phrases, phrases): how many results hold both
    totals: Floats  # the sum of each phrase's results' vectors

    @classmethod
    def of(cls, results: Results) -> Self:
        names, written = results.names, results.names.phrases
        holders = csr_array(names.truth >= 0.5, dtype=np.float32)
        sizes = np.diff(holders.indptr)
        most = np.sort(np.argsort(-sizes, kind="stable")[:MAX_CANDIDATES])
        numbers = most[sizes[most] >= least_holders(len(results))]

        # A name that is only shown occurs once in each picture, with no word beside it.
        occurrences, ind = sizes.astype(float), np.log(np.maximum(sizes, 1))
        occurrences[: len(written)] += written.occurrences - np.diff(written.holders.indptr)
        ind[: len(written)] = (_entropy(written, written.start - 1) + _entropy(written, written.last + 1)) / 2

        holders, sizes = holders[numbers], sizes[numbers]
        shared, totals = holders @ holders.T.toarray(), holders @ results.vectors
        overlaps = np.divide(shared, sizes[:, None], dtype=np.float32)
        values = [
            occurrences[numbers] * np.log(len(results) / sizes),
            names.lengths[numbers],
            np.linalg.norm(totals, axis=1) / sizes,  # the mean cosine of unit vectors to their centroid
            -(overlaps * np.log(overlaps + (overlaps == 0))).sum(axis=1),
            ind[numbers],
        ]
        return cls(numbers, np.column_stack(values).astype(np.float32), holders, shared, totals)


def _entropy(candidates: Candidates, beside: Indices) -> Floats:
    """Of the words at these positions, by phrase. Punctuation binds nothing, so each BREAK is a new word."""
    phrase, counts = candidates.meetings(candidates.tokens.term[beside])
    repeats = np.bincount(phrase, counts * np.log(counts), len(candidates))
    return np.log(candidates.occurrences) - repeats / candidates.occurrences
