"""Words, meanings and looks, joined into one vector a result that says which sense it is in."""

from collections.abc import Callable

import numpy as np

from picsense.tasks.naming.names import Names
from picsense.tasks.smoothing import Smoother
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
    without,
)

TERMS_KEPT = 384
TERM_WEIGHT = 0.4
VAGUE_WEIGHT = 0.8
QUERY_RIDGE = 8.0
QUERY_REMOVED = 0.7
TRACE_REMOVED = 0.2  # from vectors that were made without the query's words
LOOK_WEIGHT = 0.5  # where pictures agree with their words as well as words agree with each other
ENOUGH_AGREEMENT = 0.5  # with less, the text decides the senses, and is worth embedding again
ENOUGH_WORDS = 2  # with fewer besides the query's, a result's text counts for less
LOOK_CENTRING = 0.85
TAGS_KEPT = 128
TAG_WEIGHT = 0.6
SMOOTHER = Smoother(neighbours=8, weight=2.0)
ANCHORS = 160  # results among which neighbours are sought


def result_vectors(
    names: Names,
    rarity: Floats,
    looks: Floats | None,
    stored: Floats | None,
    query_free: Callable[[], Floats] | None,
) -> Floats:
    """`stored` and `query_free` are the passages' embeddings, with and without the query's words."""
    tokens = names.phrases.tokens
    terms = _term_vectors(tokens, rarity)
    texts = terms if stored is None else _text_vectors(tokens, terms, stored, QUERY_REMOVED)
    trust = np.minimum(tokens.counts @ ~tokens.asked / ENOUGH_WORDS, 1)
    pictures, agreement = np.zeros((len(tokens), 0), np.float32), 0.0
    if looks is not None:
        pictures = _picture_vectors(names, looks)
        agreement = _agreement(texts, pictures, np.flatnonzero((trust == 1) & looks.any(axis=1)))
    if query_free and (stored is None or agreement < ENOUGH_AGREEMENT):
        texts = _text_vectors(tokens, terms, query_free(), TRACE_REMOVED)
    weight = LOOK_WEIGHT * agreement
    return SMOOTHER(
        joined([texts, pictures], [(1 - weight) * trust**2, weight]), spread(len(tokens), ANCHORS)
    )


def _picture_vectors(names: Names, looks: Floats) -> Floats:
    pictures = without(looks, LOOK_CENTRING * looks.sum(axis=0) / max(int(looks.any(axis=1).sum()), 1))
    if not names.shown.nnz:
        return pictures
    return joined([pictures, _tag_vectors(names)], [1 - TAG_WEIGHT, TAG_WEIGHT])


def _tag_vectors(names: Names) -> Floats:
    """What nearly all results show tells no senses apart."""
    totals = names.shown.sum(axis=1)
    weights = (1 - totals / names.shown.shape[1]) * ~names.general
    kept = np.argsort(-totals * weights, kind="stable")[:TAGS_KEPT]
    return (names.shown[kept].T.toarray() * weights[kept]).astype(np.float32)


def _term_vectors(tokens: Tokens, rarity: Floats) -> Floats:
    holders = np.bincount(tokens.counts.indices, minlength=len(tokens.asked)) * ~tokens.asked
    kept = np.argsort(-holders, kind="stable")[: min(TERMS_KEPT, int((holders > 1).sum()))]
    weights = tokens.counts[:, kept].log1p()
    weights.data *= (np.where(tokens.vague, VAGUE_WEIGHT, 1) * rarity)[kept][weights.indices]
    return weights.toarray()


def _text_vectors(tokens: Tokens, terms: Floats, meanings: Floats, removed: float) -> Floats:
    """The query's direction is found by regression on its share of each passage, which needs no model."""
    anchors = spread(len(tokens), ANCHORS)
    share = (tokens.counts @ tokens.asked) / np.maximum(tokens.counts.sum(axis=1), 1)
    sample = meanings[anchors]
    gram = sample @ sample.T + QUERY_RIDGE * np.eye(len(sample), dtype=np.float32)
    query = unit(np.linalg.solve(gram, np.sqrt(share[anchors], dtype=np.float32)) @ sample)
    rest = np.outer(-removed * (meanings @ query), query)
    rest += meanings
    return joined([terms, rest], [TERM_WEIGHT, 1 - TERM_WEIGHT])


def _agreement(texts: Floats, looks: Floats, both: Indices) -> float:
    """From 0 to 1: how far the results that look alike also read alike. With little to go by, they do."""
    if len(both) < 2 * SMOOTHER.neighbours:
        return 1.0
    both = both[spread(len(both), ANCHORS)]
    in_words, in_looks = (mutual_likeness(unit(rows[both])) for rows in (texts, looks))
    by_looks, by_words = (
        (shares(nearest(likeness, 3)) * in_words).sum() / len(both) - in_words.mean()
        for likeness in (in_looks, in_words)
    )
    return float(np.clip(2 * by_looks / max(by_words, 1e-6), 0, 1)) ** 2
