"""Words, meanings and looks, joined into one vector a result that says which sense it is in."""

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.text.tokens import Tokens
from picsense.tasks.vectors import (
    Floats,
    Indices,
    joined,
    mutual_likeness,
    nearest,
    shares,
    spread,
    unit,
)

TERMS_KEPT = 384
TERM_WEIGHT = 0.4
VAGUE_WEIGHT = 0.8
QUERY_RIDGE = 8.0
QUERY_REMOVED = 0.7
TRACE_REMOVED = 0.2  # from vectors that were made without the query's words
LOOK_WEIGHT = 0.5  # where pictures agree with their words as well as words agree with each other
ENOUGH_WORDS = 2  # with fewer besides the query's, a result's text counts for less
NEIGHBOURS = 8
NEIGHBOUR_WEIGHT = 2.0
ANCHORS = 160  # results among which neighbours are sought


def result_vectors(
    tokens: Tokens, rarity: Floats, meanings: Floats | None, looks: Floats | None, hold_query: bool
) -> Floats:
    anchors = spread(tokens.counts.shape[0], ANCHORS)
    vectors = _term_vectors(tokens, rarity)
    if meanings is not None:
        removed = QUERY_REMOVED if hold_query else TRACE_REMOVED
        meanings = _without_query(meanings, tokens, anchors, removed)
        vectors = joined([vectors, meanings], [TERM_WEIGHT, 1 - TERM_WEIGHT])
    trust = np.minimum(tokens.counts @ ~tokens.asked / ENOUGH_WORDS, 1)
    if looks is None:
        return _smoothed(joined([vectors], [trust]), anchors)
    pictured = np.vecdot(looks, looks) > 0
    weight = LOOK_WEIGHT * _agreement(vectors, looks, np.flatnonzero((trust == 1) & pictured))
    return _smoothed(joined([vectors, looks], [(1 - weight) * trust**2, weight]), anchors)


def _term_vectors(tokens: Tokens, rarity: Floats) -> Floats:
    holders = np.bincount(tokens.counts.indices, minlength=len(tokens.asked)) * ~tokens.asked
    kept = np.argsort(-holders, kind="stable")[: min(TERMS_KEPT, int((holders > 1).sum()))]
    weights = tokens.counts[:, kept].log1p()
    weights.data *= (np.where(tokens.vague, VAGUE_WEIGHT, 1) * rarity)[kept][weights.indices]
    return weights.toarray()


def _without_query(meanings: Floats, tokens: Tokens, anchors: Indices, removed: float) -> Floats:
    """Its direction is found by regression on its share of each passage, so that a search needs no model."""
    share = (tokens.counts @ tokens.asked) / np.maximum(tokens.counts.sum(axis=1), 1)
    sample = meanings[anchors]
    gram = sample @ sample.T + QUERY_RIDGE * np.eye(len(sample), dtype=np.float32)
    query = unit(np.linalg.solve(gram, np.sqrt(share[anchors], dtype=np.float32)) @ sample)
    rest = np.outer(-removed * (meanings @ query), query)
    rest += meanings
    return rest


def _agreement(texts: Floats, looks: Floats, both: Indices) -> float:
    """From 0 to 1: how far the results that look alike also read alike. With little to go by, they do."""
    if len(both) < 2 * NEIGHBOURS:
        return 1.0
    both = both[spread(len(both), ANCHORS)]
    in_words, in_looks = (mutual_likeness(unit(rows[both])) for rows in (texts, looks))
    by_looks, by_words = (
        (shares(nearest(likeness, 3)) * in_words).sum() / len(both) - in_words.mean()
        for likeness in (in_looks, in_words)
    )
    return float(np.clip(2 * by_looks / max(by_words, 1e-6), 0, 1)) ** 2


def _smoothed(vectors: Floats, anchors: Indices) -> Floats:
    """Each row drawn towards the nearest of the anchors, other than itself."""
    if len(anchors) < 2:
        return vectors
    count = int(np.clip(len(anchors) // 5, 1, NEIGHBOURS))
    fixed = vectors[anchors]
    likeness = vectors @ fixed.T
    likeness[anchors, np.arange(len(anchors))] = 0
    weights = shares(nearest(likeness, count), NEIGHBOUR_WEIGHT)
    cells = np.divmod(np.flatnonzero(weights > 0), len(anchors))
    around = csr_array((weights[cells], cells), weights.shape) @ fixed
    around += vectors
    return unit(around, out=around)
