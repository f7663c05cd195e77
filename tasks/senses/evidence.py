"""Words, meanings and looks, joined into one vector a result that says which sense it is in."""

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.senses.tokens import Floats, Tokens

TERMS_KEPT = 384
TERM_WEIGHT = 0.4
VAGUE_WEIGHT = 0.5
QUERY_RIDGE = 2.0
QUERY_REMOVED = 0.7
NEIGHBOURS = 10
NEIGHBOUR_WEIGHT = 2.0
ANCHORS = 200


def unit(rows: Floats) -> Floats:
    """Rows of length one; rows of zeros stay so."""
    lengths = np.sqrt(np.einsum("...i,...i", rows, rows))[..., None]
    return rows / np.maximum(lengths, 1e-6)


def result_vectors(tokens: Tokens, meanings: Floats | None, looks: Floats | None) -> Floats:
    parts = [TERM_WEIGHT**0.5 * _term_vectors(tokens)]
    if meanings is not None:
        parts.append((1 - TERM_WEIGHT) ** 0.5 * _without_query(unit(meanings), tokens))
    return _smoothed(unit(np.hstack(parts, dtype=np.float32)))


def _anchors(count: int) -> slice:
    return slice(None, None, max(1, -(-count // ANCHORS)))


def _term_vectors(tokens: Tokens) -> Floats:
    holders = np.bincount(tokens.counts.indices, minlength=len(tokens.asked)) * ~tokens.asked
    kept = np.argsort(-holders, kind="stable")[: min(TERMS_KEPT, int((holders > 1).sum()))]
    weights = np.where(tokens.vague[kept], VAGUE_WEIGHT, 1).astype(np.float32)
    return unit(tokens.counts[:, kept].log1p().toarray() * weights)


def _without_query(meanings: Floats, tokens: Tokens) -> Floats:
    share = (tokens.counts @ tokens.asked) / np.maximum(tokens.counts.sum(axis=1), 1)
    anchors = _anchors(len(meanings))
    sample = meanings[anchors]
    gram = sample @ sample.T + QUERY_RIDGE * np.eye(len(sample), dtype=np.float32)
    query = unit(np.linalg.solve(gram, np.sqrt(share[anchors], dtype=np.float32)) @ sample)
    return unit(meanings - QUERY_REMOVED * np.outer(meanings @ query, query))


def _smoothed(vectors: Floats) -> Floats:
    anchors = np.arange(len(vectors))[_anchors(len(vectors))]
    if len(anchors) < 2:
        return vectors
    likeness = np.maximum(vectors @ vectors[anchors].T, 0)
    likeness[anchors, np.arange(len(anchors))] = 0
    count = int(np.clip(len(anchors) // 5, 1, NEIGHBOURS))
    likeness *= likeness >= np.partition(likeness, -count, axis=1)[:, [-count]]
    weights = csr_array(likeness / np.maximum(likeness.sum(axis=1, keepdims=True), 1e-6))
    return unit(vectors + NEIGHBOUR_WEIGHT * (weights @ vectors[anchors]))
