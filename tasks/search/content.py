"""Matching words against what pictures show."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from picsense.storage.draft import Draft
from picsense.storage.snapshots import Snapshot
from picsense.tasks.search.matches import Matches
from picsense.tasks.tags.nearest import NearestTags
from picsense.tasks.tags.presence import Concept, concepts_of, presence
from picsense.tasks.threads import in_threads
from picsense.tasks.vectors import Indices, Mask, unit
from picsense.tasks.visual.neighbours import Neighbours

PICTURES_AT_ONCE = 1024  # so that they stay in the processor's cache
# What a sure picture scores, where a caption's match scores about 1. For a name, the caption is the better witness.
KNOWN_WEIGHT, UNKNOWN_WEIGHT = 2.0, 0.3
NAME_ODDS = 5  # one singer, or dialog, looks much like the next, so a name needs far better odds than a thing
ODDS_SCALE = 4  # keeps the order of pictures that are all but certain

_concepts = lru_cache(1024)(concepts_of)


class Content:
    def __init__(self, store: Draft | Snapshot, neighbours: Neighbours) -> None:
        self._store, self._neighbours = store, neighbours

    def match(self, text: str, among: Mask, most: int | None = None, may_be_name: bool = False) -> Matches:
        """Looks at all the pictures `among`, or at the `most` promising of them.

        Those that only resemble what a name or a technical term stands for are mentions.
        """
        found, near = np.zeros((2, len(among)), bool)
        scores, complete = np.zeros(len(among), np.float32), True
        many = most is not None and np.count_nonzero(among) > most
        for concept in _concepts(text) if among.any() else []:
            if most and many:
                entries = self._neighbours.nearest(concept.embedding, most, among)[0]
            else:
                entries = np.flatnonzero(among)
            odds = self._odds(concept, entries)
            doubt = max(may_be_name, presence().jargon(concept))
            shown = odds > doubt * (1 - concept.sameness) * NAME_ODDS
            found[entries[shown]] = near[entries[odds > 0]] = True
            complete &= not (many and shown[-len(odds) // 10 :].any())
            weight = UNKNOWN_WEIGHT + concept.sameness * (KNOWN_WEIGHT - UNKNOWN_WEIGHT)
            scores[entries] = np.maximum(scores[entries], weight * expit(odds / ODDS_SCALE) * (odds > 0))
        return Matches(found, near, scores.take, complete)

    def _odds(self, concept: Concept, entries: Indices) -> NDArray[np.float32]:
        keys = self._neighbours.keys(entries)
        vectors = self._neighbours.embeddings.get(keys)
        nearest = NearestTags.read(self._store.db, keys, vectors)
        # One past the end, so that no entries still give a part to join.
        parts = [slice(at, at + PICTURES_AT_ONCE) for at in range(0, len(entries) + 1, PICTURES_AT_ONCE)]
        odds = in_threads(lambda some: presence().odds(concept, unit(vectors[some]), nearest[some]), parts)
        return np.concatenate(list(odds))
