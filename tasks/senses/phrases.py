"""PSRC: a query's key phrases, ranked by salience."""

from dataclasses import dataclass

import numpy as np

from picsense.tasks.naming.names import Names
from picsense.tasks.senses.properties import Properties
from picsense.tasks.senses.results import Results
from picsense.tasks.senses.salience import salience
from picsense.tasks.vectors import Floats, Indices, unit

KEY_PHRASES = 80
MAX_OVERLAP = 0.75


@dataclass(frozen=True)
class Phrases:
    """Key phrases, most salient first."""

    names: Names
    numbers: Indices  # among the names
    properties: Floats  # (phrases, 5): tfidf, length, ics, ce, ind
    salience: Floats
    holders: Floats  # (phrases, results): 1 where the result holds the phrase
    shared: Floats  # (phrases, phrases): how many results hold both
    centres: Floats  # the direction of each phrase's results

    def __len__(self) -> int:
        return len(self.numbers)

    def text(self, phrase: int) -> str:
        """Spelt on demand, as few are shown."""
        return self.names.text(int(self.numbers[phrase]))


def find_phrases(results: Results) -> Phrases:
    found = Properties.of(results)
    saliences = salience(found.values, results.salience_weights)
    kept = _distinct(
        found.shared, np.argsort(-saliences, kind="stable"), results.names.fluency[found.numbers]
    )
    return Phrases(
        names=results.names,
        numbers=found.numbers[kept],
        properties=found.values[kept],
        salience=saliences[kept],
        holders=found.holders[kept].toarray(),
        shared=found.shared[kept][:, kept],
        centres=unit(found.totals[kept]),
    )


def _distinct(shared: Floats, ranked: Indices, fluency: Floats) -> list[int]:
    """Of phrases whose results overlap, the one that reads best stands for all."""
    same = shared > MAX_OVERLAP * np.maximum.outer(shared.diagonal(), shared.diagonal())
    merit = (np.exp(fluency) + 1e-3) * shared.diagonal() ** 2
    kept: list[int] = []
    merged = np.zeros(len(ranked), bool)
    for number in ranked:
        if not merged[number] and len(kept) < KEY_PHRASES:
            kept.append(int((merit * (same[number] & ~merged)).argmax()))
            merged |= same[number]
    return kept
