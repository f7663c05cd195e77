"""PSRC: a query's key phrases, ranked by salience."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.senses.candidates import Candidates
from picsense.tasks.senses.properties import phrase_properties
from picsense.tasks.senses.results import Results
from picsense.tasks.senses.tokens import Floats, Indices

KEY_PHRASES = 80
MAX_OVERLAP = 0.75


@dataclass(frozen=True)
class Phrases:
    """Key phrases, most salient first."""

    texts: list[str]
    properties: Floats  # (phrases, 5): tfidf, length, ics, ce, ind
    salience: Floats
    holders: csr_array  # (phrases, results): 1 where the result holds the phrase
    terms: Indices

    def __len__(self) -> int:
        return len(self.texts)


def find_phrases(results: Results) -> Phrases:
    candidates = Candidates.find(results)
    properties = phrase_properties(results, candidates)
    salience = (
        properties[:, 2] * np.log1p(np.diff(candidates.holders.indptr), dtype=np.float32)
        + 0.01 * properties[:, 1]
    )
    kept = _distinct(candidates.holders, np.argsort(-salience, kind="stable"))
    texts = [candidates.text(number, results.tokens) for number in kept]
    return Phrases(texts, properties[kept], salience[kept], candidates.holders[kept], candidates.terms[kept])


def _distinct(holders: csr_array, ranked: Indices) -> list[int]:
    shared = holders @ holders.T.toarray()
    same = shared > MAX_OVERLAP * np.maximum.outer(shared.diagonal(), shared.diagonal())
    kept: list[int] = []
    merged = np.zeros(len(ranked), bool)
    for number in ranked:
        if not merged[number] and len(kept) < KEY_PHRASES:
            kept.append(number)
            merged |= same[number]
    return kept
