"""Which topics each image is in. New images join those that exist; a refit keeps those that a person named."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array, vstack

from picsense.storage import postings, topics
from picsense.storage.draft import Draft
from picsense.tasks.topics.discovery import (
    GAMMA,
    SAMPLE,
    KnownTopics,
    has_words,
    inherited,
    memberships,
    refine,
)
from picsense.tasks.topics.evidence import Evidence, Rows
from picsense.tasks.topics.reading import read_clusters, read_evidence
from picsense.tasks.vectors import NOISE, Floats, Indices, best_columns, spread

ROWS_AT_ONCE = 10_000
MEMBERS_READ = 40  # of each topic, to find its centre
LEAST_NEW, LEAST_NEW_SHARE = 5, 0.005  # images, for a topic that is added between refits


class Placement:
    """`main` has the main topic of each of the `entries`, or NOISE. Every change is written to the draft too."""

    def __init__(self, draft: Draft) -> None:
        self.draft, self.entries = draft, postings.shown_entries(draft.db)
        self.main = np.full(len(self.entries), NOISE)
        entry, topic = topics.main_topics(draft.db)
        shown = np.isin(entry, self.entries)
        self.main[np.searchsorted(self.entries, entry[shown])] = topic[shown]
        topics.drop_members(draft, entry[~shown])

    def members(self, topic: int, most: int) -> Indices:
        """Places in `entries`, as are all indices here."""
        own = np.flatnonzero(self.main == topic)
        return own[spread(len(own), most)]

    def topic_of(self, entries: Sequence[int]) -> int:
        """The topic that has most of these. If none has, they become one."""
        places = np.flatnonzero(np.isin(self.entries, entries))
        found, counts = np.unique(self.main[places], return_counts=True)
        if (topic := int(found[counts.argmax()])) == NOISE:
            places, [topic] = places[self.main[places] == NOISE], self._new_numbers(1)
            self._place(places, csr_array(np.ones((len(places), 1))), np.array([topic]))
        return topic

    def join(self, named: Sequence[int], grow: bool) -> None:
        """Give each image that has no topic the nearest, but a named one only if it fits.

        With `grow`, those that fit none make new topics, if enough of them are alike.
        """
        waiting, numbers = np.flatnonzero(self.main == NOISE), np.unique(self.main[self.main != NOISE])
        if not len(waiting) or not len(numbers):
            return
        members = [self.members(topic, MEMBERS_READ) for topic in numbers]
        sample = np.sort(np.concatenate([*members, waiting[spread(len(waiting), SAMPLE)]]))
        evidence, placed = self._evidence(sample), np.flatnonzero(self.main[sample] != NOISE)
        known = KnownTopics.of(evidence.rows()[placed], np.searchsorted(numbers, self.main[sample[placed]]))
        cosines = np.concatenate([*self._cosines(waiting, evidence, known.centres)])
        fits = cosines >= known.least
        cosines *= fits | ~np.isin(numbers, named)
        if grow:
            self._grow(waiting[~fits.any(axis=1)], evidence, len(sample))
        still = self.main[waiting] == NOISE
        self._place(waiting[still], memberships(cosines[still]), numbers)

    def refit(self, named: Sequence[int], count: int | None) -> None:
        """Find all topics anew but the named ones, which are among the `count`."""
        free = np.flatnonzero(~np.isin(self.main, named))
        before, self.main[free] = self.main[free], NOISE
        topics.drop_topics(self.draft, named)
        topics.drop_members(self.draft, self.entries[free])
        sample = free[spread(len(free), SAMPLE)]
        if not len(sample) or not has_words(evidence := self._evidence(sample)):
            return
        starts = read_clusters(self.draft.db).nearest(evidence.term_weights)
        found = refine(evidence.rows(), starts, count and max(count - len(named), 1))
        pieces = [found.cosines] if len(free) == len(sample) else self._cosines(free, evidence, found.centres)
        scores = vstack(list(map(memberships, pieces)), "csr")
        same = inherited(before, _main_columns(scores))
        fresh = iter(self._new_numbers(scores.shape[1] - len(same)))
        self._place(free, scores, np.array([same.get(n) or next(fresh) for n in range(scores.shape[1])]))

    def _grow(self, strangers: Indices, evidence: Evidence, size: int) -> None:
        least = max(LEAST_NEW, LEAST_NEW_SHARE * len(self.entries))
        if len(strangers) < least:
            return
        sample = strangers[spread(len(strangers), SAMPLE)]
        found = refine(evidence.rows(self._evidence(sample)), np.full(len(sample), NOISE), None, size)
        cosines = np.concatenate([*self._cosines(strangers, evidence, found.centres)])
        nearest = cosines.argmax(axis=1)
        large = np.flatnonzero(np.bincount(nearest) >= least)
        inside = np.isin(nearest, large) | (cosines[:, large] >= GAMMA).any(axis=1)
        self._place(strangers[inside], memberships(cosines[inside][:, large]), self._new_numbers(len(large)))

    def _evidence(self, places: Indices) -> Evidence:
        return read_evidence(self.draft.db, self.entries[places])

    def _cosines(self, places: Indices, reference: Evidence, centres: Rows) -> Iterator[Floats]:
        for start in range(0, len(places), ROWS_AT_ONCE):
            yield (
                reference.rows(self._evidence(places[start : start + ROWS_AT_ONCE])).unit().likeness(centres)
            )

    def _place(self, places: Indices, scores: csr_array, numbers: Indices) -> None:
        cells, main = scores.tocoo(), _main_columns(scores)
        members = {
            "topic": numbers[cells.col],
            "entry": self.entries[places[cells.row]],
            "score": cells.data,
            "main": cells.col == main[cells.row],
        }
        topics.add_members(self.draft, members)
        self.main[places] = np.append(numbers, NOISE)[main]

    def _new_numbers(self, count: int) -> Indices:
        last = self.draft.setting("last_topic", 0)
        self.draft.set_setting("last_topic", last + count)
        return np.arange(count) + last + 1


def _main_columns(scores: csr_array) -> Indices:
    pieces = range(0, max(scores.shape[0], 1), ROWS_AT_ONCE)
    return np.concatenate([best_columns(scores[start : start + ROWS_AT_ONCE].toarray()) for start in pieces])
