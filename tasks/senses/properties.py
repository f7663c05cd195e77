"""The five properties of a phrase in PSRC (Zeng et al., Learning to Cluster Web Search Results, 2004)."""

from collections.abc import Callable

import numpy as np

from picsense.tasks.senses.results import Results
from picsense.tasks.text.candidates import Candidates
from picsense.tasks.vectors import Floats, Indices

PROPERTIES = ("tfidf", "length", "ics", "ce", "ind")


def phrase_properties(
    results: Results, candidates: Candidates, totals: Callable[[], Floats] | None = None
) -> Floats:
    """(phrases, PROPERTIES). `totals` gives the sums of each phrase's results' vectors, if they are under way."""
    sizes = np.diff(candidates.holders.indptr)
    occurrences = np.bincount(candidates.phrase, minlength=len(candidates))
    tfidf = occurrences * np.log(len(results) / sizes)

    shared = np.divide(candidates.shared, sizes[:, None], dtype=np.float32)
    ce = -(shared * np.log(shared + (shared == 0))).sum(axis=1)

    terms, start = results.tokens.term, candidates.start
    left = _entropy(candidates, terms[start - 1], occurrences)
    right = _entropy(candidates, terms[start + candidates.lengths[candidates.phrase]], occurrences)

    # The mean cosine of unit vectors to their centroid is the centroid's length.
    ics = np.linalg.norm(totals() if totals else candidates.holders @ results.vectors, axis=1) / sizes
    return np.column_stack([tfidf, candidates.lengths, ics, ce, (left + right) / 2]).astype(np.float32)


def _entropy(candidates: Candidates, neighbour: Indices, occurrences: Indices) -> Floats:
    """The entropy of each phrase's neighbours. Punctuation binds nothing, so each BREAK is a new word."""
    phrase, counts = candidates.meetings(neighbour)
    repeats = np.bincount(phrase, counts * np.log(counts), len(occurrences))
    return np.log(occurrences) - repeats / occurrences
