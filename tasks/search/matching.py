"""Ranked Boolean matching, over what pictures show and what is written with them."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from picsense.storage import filters, postings
from picsense.storage.draft import Draft
from picsense.storage.filters import Filter
from picsense.storage.journal import Journal
from picsense.storage.snapshots import Snapshot
from picsense.tasks.curation.labels import assigned_labels
from picsense.tasks.models.registry import stored_models
from picsense.tasks.search.background import CollectionSample
from picsense.tasks.search.content import Content
from picsense.tasks.search.matches import Matches
from picsense.tasks.search.query import And, Mentions, Not, Or, Query, Words, filters_of, parse
from picsense.tasks.search.written import WrittenText
from picsense.tasks.tags.vocabulary import vocabulary
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.words import join_words
from picsense.tasks.vectors import Mask, spread
from picsense.tasks.visual.neighbours import Neighbours

PICTURES_LOOKED_AT = 30_000
SAMPLE = 4000


@dataclass(frozen=True)
class Ranking:
    """The best entries first."""

    entries: list[int]
    total: int
    mentions: list[int]
    total_mentions: int
    estimated: bool


class Index:
    def __init__(self, store: Draft | Snapshot) -> None:
        self.store = store
        self.lexicon = Lexicon(tuple(store.setting("languages", ())))
        self.salience_weights = store.setting("salience_weights")
        self.written = WrittenText(store)
        self.size = self.written.size
        self.shown = self.mask(postings.shown_entries(store.db))
        self._images = int(np.count_nonzero(self.shown))

    def read(self, text: str) -> Query:
        """A person's query. A filter that this collection has no such name or value for is refused."""
        query = parse(text, self._columns)
        for wanted in filters_of(query):
            filters.check(self.store.db, wanted, self.assigned_labels())
        return query

    def rank(self, query: Query, limit: int) -> Ranking:
        """Its time does not grow with the number of results, which a sample tells where they are very many."""
        matches = self.match(query, most=max(PICTURES_LOOKED_AT, 4 * limit))
        found, near = (np.flatnonzero(mask) for mask in (matches.found, matches.mentions))
        best, nearest = (self._best(entries, matches.scores(entries), limit) for entries in (found, near))
        total = len(found) if matches.complete else len(found) + self._missed(query, matches.found)
        return Ranking(best, total, nearest, len(near), estimated=not matches.complete)

    def match(self, query: Query, among: Mask | None = None, most: int | None = None) -> Matches:
        """Right for the entries `among`, by default all. For each thing, the `most` promising pictures are seen."""
        among = self.shown if among is None else among
        match query:
            case Words(words, quoted=True):
                return self._match_written(words)
            case Words():
                return self._match_bare(query, among, most)
            case Filter():
                return Matches.unscored(
                    self.mask(filters.passing(self.store.db, query, self.assigned_labels()))
                )
            case Not(part):
                return Matches.unscored(among & ~self.match(part, among).found)
            case Or(parts):
                return reduce(Matches.__or__, (self.match(part, among, most) for part in parts))
            case And(parts):
                return self._match_all(parts, among, most)
            case Mentions(part, only):
                matches = self.match(part, among, None if only else most)
                return matches.found_first(matches.mentions if only else matches.near)

    def content_words(self, words: Words) -> list[str]:
        """So that `cat on a sofa` finds "the cat's sofa". Quotes make a stop word count."""
        return [word for word in words.words if words.quoted or not self.lexicon.is_stop_word(word)]

    def shown_words(self, words: Words, entry: int) -> list[str]:
        """What an entry's picture shows of them: the whole, or else single words."""
        if self.content is None or words.quoted:
            return []
        own = self.mask([entry])
        if self._match_whole(self.content, words, own).found[entry]:
            return [words.text]
        return [word for word in self._parts(words) if self.content.match(word, own).found[entry]]

    def _match_all(self, parts: tuple[Query, ...], among: Mask, most: int | None) -> Matches:
        """Each part narrows the search for the next, so a rare filter leaves few pictures to look at."""
        needed = [part for part in parts if not isinstance(part, Words) or self.content_words(part)]
        has_words = any(isinstance(part, Words | And | Or) for part in needed)
        matches = Matches.unscored(among)
        for part in sorted(needed if has_words else parts, key=_cost):
            matches &= self.match(part, matches.near, most)
        return matches

    def _match_bare(self, words: Words, among: Mask, most: int | None) -> Matches:
        """The picture shows the whole, or its text has each word; or it shows those that its text lacks."""
        each = {word: self._match_written((word,)) for word in self.content_words(words) or words.words}
        if self.content is None:
            return reduce(Matches.__and__, each.values())
        partly = among & reduce(np.logical_or, (matches.found for matches in each.values()))
        for word in self._parts(words):
            if (lacking := partly & ~each[word].found).any():
                each[word] |= self.content.match(word, lacking, most)
                partly &= each[word].found
        return reduce(Matches.__and__, each.values()) | self._match_whole(self.content, words, among, most)

    def _match_whole(self, content: Content, words: Words, among: Mask, most: int | None = None) -> Matches:
        for text in (words.text, join_words(self.content_words(words))):  # "some dogs" are dogs
            if vocabulary().named(text):
                return content.match(text, among, most)
        return content.match(words.text, among, most, self._may_be_name(words))

    def _may_be_name(self, words: Words) -> bool:
        """The collection's text has them in a row; or, beside a thing, one has a capital there: `cow India`."""
        unknown = [word for word in self.content_words(words) if not vocabulary().named(word)]
        if len(unknown) == len(self.content_words(words)):
            return self.written.has(self.lexicon.terms(words.words))
        return any(
            postings.spelling(self.store.db, term)[:1].isupper() for term in self.lexicon.terms(unknown)
        )

    def _parts(self, words: Words) -> list[str]:
        """The words that name things by themselves, unless together they name one, as "sea lion" does."""
        if len(self.content_words(words)) < 2 or vocabulary().named(words.text):
            return []
        return [word for word in self.content_words(words) if vocabulary().named(word)]

    def _missed(self, query: Query, found: Mask) -> int:
        rest = np.flatnonzero(self.shown & ~found)
        sample = rest[spread(len(rest), SAMPLE)]
        return round(
            self.match(query, self.mask(sample)).found[sample].sum() * len(rest) / max(len(sample), 1)
        )

    def _match_written(self, words: tuple[str, ...]) -> Matches:
        return self.written.match(self.lexicon.terms(words), self._images)

    def mask(self, entries: NDArray[np.integer] | list[int]) -> Mask:
        mask = np.zeros(self.size, bool)
        mask[entries] = True
        return mask

    def _best(self, entries: NDArray[np.intp], scores: NDArray[np.float32], limit: int) -> list[int]:
        scores = scores * self._service_boost[entries]
        if len(entries) > limit:
            contenders = scores >= np.partition(scores, -limit)[-limit]
            entries, scores = entries[contenders], scores[contenders]
        return entries[np.argsort(-scores, kind="stable")[:limit]].tolist()

    def assigned_labels(self) -> filters.Assigned:
        return assigned_labels(self.store.db, Journal(self.store.layout.folder))

    @cached_property
    def content(self) -> Content | None:
        """None for the paper's features, and until the pictures are embedded."""
        models = stored_models(self.store.db)
        able = models and models.queries and self.neighbours.embeddings.width
        return Content(self.store, self.neighbours) if able else None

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


def _cost(query: Query) -> int:
    """Bare words have to look at pictures, and at every one to rule it out."""
    match query:
        case Not(part):
            return 2 * _cost(part)
        case And(parts) | Or(parts):
            return max(map(_cost, parts))
    return isinstance(query, Words) and not query.quoted
