"""A query's senses: groups of key phrases, each with its results."""

from dataclasses import dataclass

import numpy as np

from picsense.tasks.senses.evidence import unit
from picsense.tasks.senses.phrases import Phrases
from picsense.tasks.senses.results import Results
from picsense.tasks.senses.spectral import group_phrases
from picsense.tasks.senses.tokens import Floats, Indices


@dataclass(frozen=True)
class KeyPhrase:
    text: str
    members: Indices  # results, in rank order


@dataclass(frozen=True)
class Sense:
    label: str
    importance: float
    members: Indices  # results, in rank order; each is under at least one phrase
    phrases: list[KeyPhrase]


def find_senses(results: Results, phrases: Phrases, distances: Floats, seed: int = 0) -> list[Sense]:
    """Senses by importance. A result is in at most one."""
    if not len(phrases):
        return []
    group = group_phrases(distances, seed)
    centres = unit(phrases.holders @ results.vectors)
    nearest = (results.vectors @ centres.T).argmax(axis=1)
    senses = []
    for number in np.unique(group[nearest]):
        own = [
            KeyPhrase(phrases.texts[p], np.flatnonzero(nearest == p))
            for p in np.unique(nearest)
            if group[p] == number
        ]
        importance = float(np.mean([len(phrase.members) for phrase in own]))
        senses.append(Sense(own[0].text, importance, np.flatnonzero(group[nearest] == number), own))
    return sorted(senses, key=lambda sense: -sense.importance)
