"""One query's results: what the stages that find its senses are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from picsense.tasks.senses.evidence import result_vectors
from picsense.tasks.text.candidates import Candidates
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.passages import Passages
from picsense.tasks.text.tokens import Terms, Tokens
from picsense.tasks.text.words import split_words
from picsense.tasks.vectors import Floats, without

LOOK_CENTRING = 0.5
COMMON_SHARE = 0.12  # a term on this share of the collection's other images counts half


class Usual(NamedTuple):
    """What the collection's other images have in common, and so tells no senses apart."""

    meaning: Floats
    terms: Terms
    term_shares: Floats  # of the images that hold each term


@dataclass
class Results:
    """Results in rank order. What the stages derive from them is computed once, on first use."""

    query: list[str]  # the words asked for
    ids: Sequence[str]
    passages: Passages
    lexicon: Lexicon
    meanings: Floats | None = None  # (n, d) sentence vectors of the passages
    looks: Floats | None = None  # (n, d) picture vectors; a row of zeros is no picture
    banned: frozenset[str] = frozenset()  # phrases never to show
    senses: int | None = None  # how many to find; by default the results decide
    meanings_hold_query: bool = True  # false if the query's words were cut before the vectors were made
    salience_weights: Sequence[float] | None = None  # a user's own regression
    usual: Usual | None = None

    def __len__(self) -> int:
        return len(self.passages)

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens.read(self.passages, self.lexicon.codes(self.query))

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates.find(self.tokens, [self.lexicon.codes(split_words(text)) for text in self.banned])

    @cached_property
    def centred(self) -> tuple[Floats | None, Floats | None]:
        """The meanings, less what is usual in the collection, and the looks, less some of what they share."""
        meanings, looks = self.meanings, self.looks
        if self.usual and meanings is not None:
            meanings = without(meanings, self.usual.meaning)
        if looks is not None:
            pictures = int(np.count_nonzero(np.vecdot(looks, looks)))
            looks = without(looks, LOOK_CENTRING * looks.sum(axis=0) / max(pictures, 1))
        return meanings, looks

    @cached_property
    def vectors(self) -> Floats:
        """All the evidence on each result's sense: unit rows, or zeros where there is none."""
        return result_vectors(self.tokens, self.rarity, *self.centred, self.meanings_hold_query)

    @cached_property
    def rarity(self) -> Floats:
        """By term: 1, or less for one that much of the collection holds."""
        terms = self.tokens.terms
        shares = np.zeros(len(terms.keys), np.float32)
        if self.usual:
            known = self.usual.terms.find(terms.keys)
            shares[terms.numbers] = self.usual.term_shares[known] * (known >= 0)
        return 1 / (1 + shares / COMMON_SHARE)
