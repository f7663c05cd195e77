"""Normalised Google Distance (Cilibrasi and Vitányi, 2007) between key phrases."""

import numpy as np

from picsense.tasks.senses.phrases import Phrases
from picsense.tasks.senses.results import Results
from picsense.tasks.vectors import Floats

UNRELATED = 1.0  # the distance of phrases that meet as often as chance would have it
NGD_WEIGHT = 0.3


def ngd(together: Floats, total: float) -> Floats:
    """Distances from 0 to UNRELATED, given f(x, y) as a matrix with f(x) on its diagonal, and N.

    Phrases that never meet are UNRELATED; two that are both in every result are at 0.
    """
    met = together > 0
    logs = np.log(np.where(met, together, 1))
    alone = logs.diagonal()
    apart = np.maximum.outer(alone, alone) - logs
    scale = np.log(max(total, 1)) - np.minimum.outer(alone, alone)
    distances = np.minimum(apart / np.maximum(scale, 1e-6), UNRELATED)
    return np.where(met, distances, UNRELATED).astype(np.float32)


def phrase_distances(results: Results, phrases: Phrases) -> Floats:
    """(phrases, phrases), from 0 to 1. Phrases of one sense often never meet, so their results' likeness counts too."""
    together, total = phrases.shared, float(len(results))
    if (others := results.background) and len(phrases):
        held = others.holding(phrases.names, phrases.numbers).astype(np.float32)
        together, total = together + (held * others.weights) @ held.T, total + float(others.weights.sum())
    counted = ngd(together, total)
    return NGD_WEIGHT * counted + (1 - NGD_WEIGHT) * np.clip(1 - phrases.centres @ phrases.centres.T, 0, 1)
