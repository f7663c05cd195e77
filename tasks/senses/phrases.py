"""PSRC: a query's key phrases, ranked by salience."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.senses.properties import phrase_properties
from picsense.tasks.senses.results import Results
from picsense.tasks.senses.salience import salience
from picsense.tasks.text.candidates import Candidates
from picsense.tasks.text.tokens import BREAK_TERM
from picsense.tasks.vectors import Floats, Indices, unit

KEY_PHRASES = 80
MAX_OVERLAP = 0.75
LENGTH_FLUENCY = np.array([1.0, 1.3, 1.3])
WITH_QUERY = 1.1
VAGUE_FLUENCY = 0.25
FRAGMENT_COST = 0.6
TITLE_WORDS = 8
PROMINENCE = 0.7


@dataclass(frozen=True)
class Phrases:
    """Key phrases, most salient first."""

    text: Callable[[int], str]  # on demand, as few are shown
    properties: Floats  # (phrases, 5): tfidf, length, ics, ce, ind
    salience: Floats
    fluency: Floats  # how well it reads as a label
    holders: csr_array  # (phrases, results): 1 where the result holds the phrase
    shared: Floats  # (phrases, phrases): how many results hold both
    centres: Floats  # the direction of each phrase's results

    def __len__(self) -> int:
        return len(self.salience)


def find_phrases(results: Results) -> Phrases:
    with ThreadPoolExecutor(1) as aside:  # the vectors take as long as all the counting
        aside.submit(lambda: results.centred)
        results.tokens  # noqa: B018
        aside.submit(lambda: results.vectors)
        candidates = results.candidates
        totals = aside.submit(lambda: candidates.holders @ results.vectors).result
        fluencies = fluency(results, candidates)
        properties = phrase_properties(results, candidates, totals)
    saliences = salience(properties, results.salience_weights)
    kept = _distinct(candidates.shared, np.argsort(-saliences, kind="stable"), fluencies)
    return Phrases(
        text=lambda number: candidates.text(kept[number]),
        properties=properties[kept],
        salience=saliences[kept],
        fluency=fluencies[kept],
        holders=candidates.holders[kept],
        shared=candidates.shared[kept][:, kept],
        centres=unit(totals()[kept]),
    )


def fluency(results: Results, candidates: Candidates) -> Floats:
    """How well each phrase reads as a label. A fragment, such as "United", mostly stands in a longer phrase."""
    tokens, start, lengths = results.tokens, candidates.start, candidates.lengths
    topical = tokens.term * tokens.topical  # BREAK_TERM elsewhere
    # The query may go before, and not be missed.
    telling = topical[start - 1] * ~tokens.asked[tokens.term[start - 1]]
    bound = np.zeros(len(candidates))
    for neighbour in (telling, topical[start + lengths[candidates.phrase]]):
        phrase, meetings = candidates.meetings(neighbour)
        np.maximum.at(bound, phrase, meetings - 1.0)
    whole = 1 - FRAGMENT_COST * bound / np.bincount(candidates.phrase, minlength=len(candidates))
    named = (candidates.terms != BREAK_TERM) & ~tokens.asked[candidates.terms]
    vagueness = (tokens.vague[candidates.terms] & named).sum(axis=1) / np.maximum(named.sum(axis=1), 1)
    length = np.where(tokens.asked[candidates.terms].any(axis=1), WITH_QUERY, LENGTH_FLUENCY[lengths - 1])
    # A passage starts with its caption or title, which names the subject.
    place = start - tokens.starts[tokens.result[start]]
    prominence = np.bincount(
        candidates.phrase, 1 / (1 + place / TITLE_WORDS), len(candidates)
    ) / candidates.holders.sum(axis=1)
    rarity = (results.rarity[candidates.terms] * named).max(axis=1, initial=0)
    return rarity * prominence**PROMINENCE * whole * length * VAGUE_FLUENCY**vagueness


def _distinct(shared: Floats, ranked: Indices, fluencies: Floats) -> list[int]:
    """Of phrases whose results overlap, the one that reads best stands for all."""
    same = shared > MAX_OVERLAP * np.maximum.outer(shared.diagonal(), shared.diagonal())
    merit = fluencies * shared.diagonal()
    kept: list[int] = []
    merged = np.zeros(len(ranked), bool)
    for number in ranked:
        if not merged[number] and len(kept) < KEY_PHRASES:
            kept.append(int((merit * (same[number] & ~merged)).argmax()))
            merged |= same[number]
    return kept
