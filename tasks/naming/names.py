"""All that could name some of a set of pictures: the phrases of their text, and the vocabulary's names."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from picsense.tasks.tags.vocabulary import vocabulary
from picsense.tasks.text.candidates import MAX_CANDIDATES, Candidates
from picsense.tasks.text.languages import word_classes
from picsense.tasks.text.lexicon import CAPITAL, Lexicon, term_keys
from picsense.tasks.text.tokens import BREAK_TERM, Tokens
from picsense.tasks.text.words import split_words
from picsense.tasks.vectors import Floats, Indices, Mask

SURE = 0.5  # with this probability, a picture fully shows a name; the rest goes to names of like meaning
LEAST_SHOWN = 0.5  # pictures' worth, for a name to be a candidate
LEAST_PLAIN = 0.25  # the same for the query's own names, which the search has already found likely
BORNE_OUT = 0.1  # pictures that show a name, for each whose text has it
BOUND = 0.6  # of its occurrences in one longer phrase, which makes a phrase a fragment
TITLE_WORDS = 8

type Terms = tuple[int, ...]


@dataclass(frozen=True)
class Fluency:
    """What each trait adds to the logarithm of a name's merit."""

    vague: float = -3.0
    fragment: float = -1.2
    with_query: float = -3.0
    several_words: float = 0.4
    several_words_unseen: float = 1.0  # where no picture offers a name
    capital: float = -0.3
    prominence: float = 0.75
    rarity: float = 2.0
    unwritten: float = -0.2
    borne_out: float = 0.6
    general: float = -1.0
    breadth: float = -0.2
    kind_of_query: float = 0.7
    genus: float = 1.5


FLUENCY = Fluency()


class Names:
    """Names are numbered: first the phrases, then the vocabulary's names that are none of those.

    `written` and `shown` are (names, pictures): 1 where its text has the name, and up to 1 where it shows it.
    """

    def __init__(
        self,
        tokens: Tokens,
        lexicon: Lexicon,
        tags: csr_array | None = None,
        query: Sequence[str] = (),
        banned: Collection[str] = (),
        rarity: Floats | None = None,
        most_share: float = 1,
        most_phrases: int = MAX_CANDIDATES,
    ) -> None:
        """`tags` is (pictures, vocabulary) of probabilities, and `rarity` from 0 to 1 for each of the terms."""
        codes = [lexicon.codes(split_words(text)) for text in banned]
        self.phrases = phrases = Candidates.find(tokens, codes, most_share, most_phrases)
        self.lexicon, self._rarity = lexicon, np.ones(len(tokens.asked)) if rarity is None else rarity
        keys = np.empty(len(tokens.asked), np.uint64)
        keys[tokens.terms.numbers] = tokens.terms.keys
        self.terms: list[Terms] = [
            tuple(own[:length])
            for own, length in zip(keys[phrases.terms].tolist(), phrases.lengths, strict=True)
        ]
        self.asked = frozenset(term_keys(lexicon.codes(query)).tolist()) - set(keys[~tokens.asked].tolist())
        self._are_nouns = phrases.mean(phrases.is_noun_phrase) > 0.5
        self._tags: dict[int, int] = {}
        self._asked_kinds: set[int] = set()
        self._genera: list[int] = []
        self._synonyms: list[int] = []
        self.plain: Floats = np.zeros(len(tokens), np.float32)
        """By picture, up to 1 where it shows what the query names."""
        self.kinds: csr_array | None = None
        """(names, vocabulary): 1 for the tags that are the name or a kind of it."""
        self.shown = csr_array(phrases.holders.shape, dtype=np.float32)
        if tags is not None:
            self.kinds = self._add_shown(tags, [set(term_keys(own).tolist()) for own in codes])
            self.shown = csr_array((self.kinds @ tags.T / SURE).minimum(1))
        self.written = csr_array(vstack([phrases.holders, self.shown[len(phrases) :] * 0], "csr"))
        self.written.eliminate_zeros()
        self.text = cache(self._text)

    def __len__(self) -> int:
        return len(self.terms)

    @cached_property
    def truth(self) -> csr_array:
        return csr_array(self.written.maximum(self.shown))

    @cached_property
    def lengths(self) -> Indices:
        return np.array(list(map(len, self.terms)), np.intp)

    @cached_property
    def fluency(self) -> Floats:
        """How well each reads as a label, as a logarithm; minus infinity for what is no noun phrase."""
        fluency = np.full(len(self), FLUENCY.unwritten)
        fluency[: len(self.phrases)] = np.where(self._are_nouns, self._phrase_fluency(), -np.inf)
        fluency[self._synonyms] = -np.inf  # "couch" would stand beside "sofa"
        if self._things:
            names, tags, known = list(self._things), list(self._things.values()), vocabulary()
            kinds = np.array([len(known.narrower(tag)) for tag in tags])
            fluency[names] = np.where(np.less(names, len(self.phrases)), FLUENCY.borne_out, FLUENCY.unwritten)
            fluency[names] += FLUENCY.general * self.general[names] + FLUENCY.breadth * np.log(kinds)
            fluency[names] += FLUENCY.kind_of_query * np.isin(tags, list(self._asked_kinds))
            fluency[names] += FLUENCY.genus * np.isin(tags, self._genera)
        return fluency

    @cached_property
    def _things(self) -> dict[int, int]:
        """The tags of the names that the pictures bear out. Elsewhere a "window" is a word, and no thing."""
        is_seen = self.shown.sum(axis=1) >= BORNE_OUT * self.written.sum(axis=1)
        return {name: tag for name, tag in self._tags.items() if is_seen[name]}

    @cached_property
    def general(self) -> Mask:
        """Kinds such as "mammal", which people seldom call one picture by."""
        return self._by_tag(vocabulary().general) if self._tags else np.zeros(len(self), bool)

    @cached_property
    def incidental(self) -> Mask:
        """Things such as people and chairs, which stand about in many pictures, unless they were asked for."""
        if not self._tags:
            return np.zeros(len(self), bool)
        incidental = vocabulary().incidental.copy()
        incidental[list(self._asked_kinds)] = False
        return self._by_tag(incidental)

    def _by_tag(self, marked: Mask) -> Mask:
        found = np.zeros(len(self), bool)
        found[list(self._tags)] = marked[list(self._tags.values())]
        return found

    def is_kind_of(self, one: int, other: int) -> bool:
        return one in self._tags and self._tags.get(other) in vocabulary().broader(self._tags[one])

    def are_of_a_kind(self, one: int, other: int) -> bool:
        """As a duck and a seagull are."""
        if one not in self._tags or other not in self._tags:
            return False
        return not set(vocabulary().broader(self._tags[one])).isdisjoint(
            vocabulary().broader(self._tags[other])
        )

    def _text(self, number: int) -> str:
        return (
            vocabulary().names[self._things[number]] if number in self._things else self.phrases.text(number)
        )

    def _add_shown(self, tags: csr_array, banned: list[set[int]]) -> csr_array:
        """Add the names that the pictures show, and return `kinds`. A picture of a poodle shows a dog too."""
        # A parked car is in no park.
        numbers = {self.terms[number]: number for number in np.flatnonzero(self._are_nouns).tolist()}
        rows, columns = [], []
        known = vocabulary()
        shown = np.flatnonzero(_kinds() @ tags.sum(axis=0) >= SURE * LEAST_SHOWN).tolist()
        spellings = {tag: _spellings(self.lexicon, tag) for tag in shown}
        asked = [tag for tag in shown if any(map(self.asked.issuperset, spellings[tag]))]
        self._asked_kinds = {kind for tag in asked for kind in known.narrower(tag).tolist()}
        self.plain = np.minimum(tags[:, sorted(self._asked_kinds)].sum(axis=1) / LEAST_PLAIN, 1)
        # "Big cat" tells a jaguar from the car, but nobody calls a horse a farm animal.
        clear = [tag for tag in asked if known.glossed[tag] == known.names[tag]]
        self._genera = [kind for tag in asked for kind in known.parents[tag][:1]]
        implied = {*asked, *(kind for tag in clear for kind in known.broader(tag))}
        for tag in shown:
            terms, *synonyms = spellings[tag]
            if tag in implied or any(own <= set(terms) for own in banned) or _is_verb(tag):
                continue
            if terms not in numbers:
                numbers[terms] = len(self.terms)
                self.terms.append(terms)
            self._tags.setdefault(numbers[terms], tag)
            self._synonyms += [numbers[own] for own in synonyms if own in numbers and own != terms]
            rows.append(numbers[terms])
            columns.append(tag)
        named = csr_array((np.ones(len(rows), np.float32), (rows, columns)), (len(self), tags.shape[1]))
        return csr_array((named @ _kinds()).sign())

    def _phrase_fluency(self) -> Floats:
        """A fragment, such as "United", mostly stands in one longer phrase. A passage starts with its title."""
        phrases, tokens = self.phrases, self.phrases.tokens
        telling = tokens.term * (tokens.topical & ~tokens.asked[tokens.term])  # BREAK_TERM elsewhere
        bound = np.zeros(len(phrases))
        for beside in (phrases.start - 1, phrases.last + 1):
            phrase, meetings = phrases.meetings(telling[beside])
            np.maximum.at(bound, phrase, meetings - 1.0)
        asked = tokens.asked[phrases.terms]
        own = (phrases.terms != BREAK_TERM) & ~asked
        place = phrases.start - tokens.starts[tokens.result[phrases.start]]
        return (
            FLUENCY.vague * ((tokens.vague[phrases.terms] & own).sum(axis=1) / own.sum(axis=1)) ** 2
            + FLUENCY.fragment * (bound > BOUND * phrases.occurrences)
            + FLUENCY.with_query * asked.any(axis=1)
            + (FLUENCY.several_words if self._tags else FLUENCY.several_words_unseen) * (own.sum(axis=1) > 1)
            + FLUENCY.capital * phrases.mean(tokens.flags[phrases.last] & CAPITAL > 0)
            + FLUENCY.prominence * np.log(phrases.mean(2 / (1 + place / TITLE_WORDS)))
            + FLUENCY.rarity * np.log((self._rarity[phrases.terms] * own).max(axis=1, initial=1e-3))
        )


@cache
def _kinds() -> csr_array:
    """(vocabulary, vocabulary): 1 for each name itself and for its narrower kinds."""
    known = vocabulary()
    cells = [(kind, tag) for tag in range(len(known)) for kind in (tag, *known.broader(tag))]
    return csr_array((np.ones(len(cells), np.float32), tuple(np.transpose(cells))))


@cache
def _spellings(lexicon: Lexicon, tag: int) -> list[Terms]:
    """Of a name, and then of its synonyms."""
    texts = [vocabulary().names[tag], *vocabulary().synonyms[tag]]
    return [tuple(term_keys(lexicon.codes(split_words(text))).tolist()) for text in texts]


def _is_verb(tag: int) -> bool:
    """ "Eating" is one, and "fishing" is not."""
    name = vocabulary().names[tag]
    return name.endswith("ing") and name in word_classes("en")[0]
