"""Ranked Boolean matching, over what pictures show and what is written with them."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from picsense.storage import filters, postings
from picsense.storage.draft import Draft
from picsense.storage.filters import Filter
from picsense.storage.snapshots import Snapshot
from picsense.tasks.search.background import CollectionSample
from picsense.tasks.search.query import And, Mentions, Not, Or, Query, Words, filters_of, parse
from picsense.tasks.search.written import Matches, WrittenText
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.vectors import Mask
from picsense.tasks.visual.neighbours import Neighbours


@dataclass(frozen=True)
class Ranking:
    """The best entries first."""

    entries: list[int]
    total: int
    mentions: list[int]
    total_mentions: int


class Index:
    def __init__(self, store: Draft | Snapshot) -> None:
        self.store = store
        self.lexicon = Lexicon(tuple(store.setting("languages", ())))
        self.salience_weights = store.setting("salience_weights")
        self.written = WrittenText(store)
        self.size = self.written.size
        self.shown = self._mask(postings.shown_entries(store.db))
        self._images = int(np.count_nonzero(self.shown))

    def read(self, text: str) -> Query:
        """A person's query. A filter that this collection has no such name or value for is refused."""
        query = parse(text, self._columns)
        for wanted in filters_of(query):
            filters.check(self.store.db, wanted, self.assigned_labels)
        return query

    def rank(self, query: Query, limit: int) -> Ranking:
        matches = self.match(query)
        found, near = (np.flatnonzero(mask) for mask in (matches.found, matches.mentions))
        best, nearest = (self._best(entries, matches.scores, limit) for entries in (found, near))
        return Ranking(best, len(found), nearest, len(near))

    def match(self, query: Query, among: Mask | None = None) -> Matches:
        """Exact for the entries `among`, by default all; it may miss others."""
        among = self.shown if among is None else among
        match query:
            case Words(words, quoted=True):
                return self._match_written(words)
            case Words():
                return self._match_bare(query, among)
            case Filter():
                return Matches.unscored(
                    self._mask(filters.passing(self.store.db, query, self.assigned_labels))
                )
            case Not(part):
                return Matches.unscored(self.shown & ~self.match(part, among).found)
            case Or(parts):
                return reduce(Matches.__or__, (self.match(part, among) for part in parts))
            case And(parts):
                return self._match_all(parts, among)
            case Mentions(part, only):
                matches = self.match(part, among)
                chosen = matches.mentions if only else matches.near
                lead = matches.found * (2 * matches.scores.max(initial=0) + 1)
                return Matches(chosen, chosen, matches.scores + lead)

    def content_words(self, words: Words) -> list[str]:
        """So that `cat on a sofa` finds "the cat's sofa". Quotes make a stop word count."""
        return [word for word in words.words if words.quoted or not self.lexicon.is_stop_word(word)]

    def _match_all(self, parts: tuple[Query, ...], among: Mask) -> Matches:
        """Each part narrows the search for the next, so a rare filter leaves few pictures to look at."""
        needed = [part for part in parts if not isinstance(part, Words) or self.content_words(part)]
        has_words = any(isinstance(part, Words | And | Or) for part in needed)
        matches = Matches.unscored(among)
        for part in sorted(needed if has_words else parts, key=_looks_at_pictures):
            matches &= self.match(part, matches.near)
        return matches

    def _match_bare(self, words: Words, among: Mask) -> Matches:
        each = [self._match_written((word,)) for word in self.content_words(words) or words.words]
        return reduce(Matches.__and__, each)

    def _match_written(self, words: tuple[str, ...]) -> Matches:
        return self.written.match(self.lexicon.terms(words), self._images)

    def _mask(self, entries: NDArray[np.integer]) -> Mask:
        mask = np.zeros(self.size, bool)
        mask[entries] = True
        return mask

    def _best(self, entries: NDArray[np.intp], scores: NDArray[np.float32], limit: int) -> list[int]:
        scores = scores[entries] * self._service_boost[entries]
        if len(entries) > limit:
            contenders = scores >= np.partition(scores, -limit)[-limit]
            entries, scores = entries[contenders], scores[contenders]
        return entries[np.argsort(-scores, kind="stable")[:limit]].tolist()

    @property
    def assigned_labels(self) -> filters.Assigned:
        return {}

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.store.db)

    @cached_property
    def background(self) -> CollectionSample:
        return CollectionSample(self.store.db)

    @cached_property
    def _columns(self) -> list[str]:
        return filters.own_columns(self.store.db)

    @cached_property
    def _service_boost(self) -> NDArray[np.float32]:
        """What a search service ranked first counts double."""
        boost = np.ones(self.size, np.float32)
        entry, rank = postings.service_ranks(self.store.db)
        boost[entry] += 1 / np.log2(1 + rank)
        return boost


def _looks_at_pictures(query: Query) -> bool:
    """Whether matching it may have to look at pictures."""
    match query:
        case Not(part):
            return _looks_at_pictures(part)
        case And(parts) | Or(parts):
            return any(map(_looks_at_pictures, parts))
    return isinstance(query, Words) and not query.quoted
