"""A query's senses: groups of key phrases, each with its results."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.senses.assignment import assign, merge
from picsense.tasks.senses.phrases import MAX_OVERLAP, Phrases
from picsense.tasks.senses.results import Results
from picsense.tasks.senses.spectral import group_phrases
from picsense.tasks.vectors import NOISE, Floats, Indices, sums, unit

MOST_PHRASES = 3
LEAST_PRECISION = 0.5  # of a further phrase's results, the share in its sense
LEAST_NEWS = 0.5  # and the share that the further phrases before it do not hold
ENOUGH_FOR_A_LABEL = 0.4  # a phrase that holds less of its sense is joined by the next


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


def sense_labels(results: Results, phrases: Phrases, distances: Floats) -> Indices:
    """Each result's sense, largest first, or NOISE."""
    if not len(phrases):
        return np.full(len(results), NOISE)
    centres = unit(sums(phrases.centres, group_phrases(distances)))
    return merge(results.vectors, assign(results.vectors, centres), results.senses)


def find_senses(results: Results, phrases: Phrases, distances: Floats) -> list[Sense]:
    """Senses by importance. A result is in at most one."""
    labels, holds = sense_labels(results, phrases, distances), phrases.holders.T.toarray()
    held = sums(holds, labels)
    precision = held / np.maximum(phrases.shared.diagonal(), 1)
    aptness = held * precision * phrases.fluency
    # A phrase names only the sense that it suits best, so no two labels are the same.
    aptness *= np.arange(len(aptness))[:, None] == aptness.argmax(axis=0) if len(aptness) else 0
    senses = [
        _named(results, phrases, np.flatnonzero(labels == number), holds, aptness[number], precision[number])
        for number in np.flatnonzero(aptness.any(axis=1))
    ]
    return sorted(senses, key=lambda sense: -sense.importance)


def _named(
    results: Results,
    phrases: Phrases,
    members: Indices,
    holds: NDArray[Any],
    aptness: Floats,
    precision: Floats,
) -> Sense:
    ranked = np.argsort(-aptness, kind="stable")[: np.count_nonzero(aptness)]
    holds = holds[members][:, ranked].T > 0
    sizes, chosen, covered = holds.sum(axis=1), [0], np.zeros(len(members), bool)
    is_facet = (sizes > max(1, len(members) // 15)) & (
        (holds & holds[0]).sum(axis=1) <= MAX_OVERLAP * sizes[0]
    )
    for place in np.flatnonzero(is_facet & (precision[ranked] >= LEAST_PRECISION)):
        if len(chosen) < MOST_PHRASES and (holds[place] & ~covered).sum() >= LEAST_NEWS * sizes[place]:
            chosen.append(int(place))
            covered |= holds[place]
    ranked, holds = ranked[chosen], holds[chosen]
    texts = list(map(phrases.text, ranked))
    label = ", ".join(texts[: 1 if holds[0].mean() >= ENOUGH_FOR_A_LABEL else 2])
    wordless = np.flatnonzero(~holds.any(axis=0))
    holds[(results.vectors[members[wordless]] @ phrases.centres[ranked].T).argmax(axis=1), wordless] = True
    own = [KeyPhrase(text, members[row]) for text, row in zip(texts, holds, strict=True)]
    own.sort(key=lambda phrase: -len(phrase.members))
    return Sense(label, float(holds.sum(axis=1).mean()), members, own)
