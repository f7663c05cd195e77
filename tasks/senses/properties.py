"""The five properties of a phrase in PSRC (Zeng et al., Learning to Cluster Web Search Results, 2004)."""

import numpy as np

from picsense.tasks.senses.candidates import Candidates
from picsense.tasks.senses.results import Results
from picsense.tasks.senses.tokens import BREAK_TERM
from picsense.tasks.vectors import Floats, Indices

PROPERTIES = ("tfidf", "length", "ics", "ce", "ind")


def phrase_properties(results: Results, candidates: Candidates, totals: Floats | None = None) -> Floats:
    """(phrases, PROPERTIES). `totals` are the sums of each phrase's results' vectors, if they are at hand."""
    holders = candidates.holders
    totals = holders @ results.vectors if totals is None else totals
    sizes = np.diff(holders.indptr)
    occurrences = np.bincount(candidates.phrase, minlength=len(candidates))
    tfidf = occurrences * np.log(len(results) / sizes)

    # The mean cosine of unit vectors to their centroid is the centroid's length.
    ics = np.linalg.norm(totals, axis=1) / sizes

    shared = candidates.shared / sizes[:, None]
    ce = -(shared * np.log(shared + (shared == 0))).sum(axis=1)

    terms, start = results.tokens.term, candidates.start
    left = _entropy(candidates.phrase, terms[start - 1], occurrences)
    right = _entropy(candidates.phrase, terms[start + candidates.lengths[candidates.phrase]], occurrences)
    return np.column_stack([tfidf, candidates.lengths, ics, ce, (left + right) / 2]).astype(np.float32)


def _entropy(phrase: Indices, neighbour: Indices, occurrences: Indices) -> Floats:
    """The entropy of each phrase's neighbours. Punctuation binds nothing, so each BREAK is a new word."""
    bound = neighbour != BREAK_TERM
    width = neighbour.max(initial=0) + 1
    pairs, counts = np.unique(phrase[bound] * width + neighbour[bound], return_counts=True)
    repeats = np.bincount(pairs // width, counts * np.log(counts), len(occurrences))
    return np.log(occurrences) - repeats / occurrences
