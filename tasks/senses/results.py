"""One query's results: what the steps that find its senses are given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from picsense.storage.errors import UsageError
from picsense.tasks.naming.names import Names
from picsense.tasks.senses.background import Background
from picsense.tasks.senses.evidence import result_vectors
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.text.passages import Passages
from picsense.tasks.text.tokens import Tokens
from picsense.tasks.text.words import join_words
from picsense.tasks.vectors import Floats, without

COMMON_SHARE = 0.12  # a term on this share of the collection's other images counts half
MOST_SHARE = 0.9  # of the results; a term on more is the site's name or the like


@dataclass
class Results:
    """Results in rank order. What the steps derive from them is computed once, on first use."""

    query: list[str]  # the words asked for
    ids: Sequence[str]
    passages: Passages
    lexicon: Lexicon
    meanings: Floats | None = None  # (n, d) embeddings of the passages
    looks: Floats | None = None  # (n, d) embeddings of the pictures; a row of zeros is no picture
    tags: csr_array | None = None  # (n, vocabulary): the probability that a picture shows each
    banned: frozenset[str] = frozenset()  # phrases never to show
    senses: int | None = None  # how many to find; by default the results decide
    query_free: Callable[[], Floats] | None = None  # embeds the passages without the query's words
    salience_weights: Sequence[float] | None = None  # a user's own regression
    background: Background | None = None

    def __post_init__(self) -> None:
        if self.senses is not None and self.senses < 1:
            raise UsageError("The number of senses is at least 1.")

    def __len__(self) -> int:
        return len(self.passages)

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens.read(self.passages, self.lexicon.codes(self.query))

    @cached_property
    def names(self) -> Names:
        return Names(self.tokens, self.lexicon, self.tags, self.query, self.banned, self.rarity, MOST_SHARE)

    @property
    def plain_name(self) -> str:
        """For the sense that is simply what was asked for. Alternatives, as in `dog OR cat`, have none."""
        return join_words(self.query) if self.names.asked else ""

    @cached_property
    def vectors(self) -> Floats:
        """All the evidence on each result's sense: unit rows, or zeros where there is none."""
        meanings = self.meanings
        if self.background and meanings is not None:
            meanings = without(meanings, self.background.mean(self.background.meanings))
        return result_vectors(self.names, self.rarity, self.looks, meanings, self.query_free)

    @cached_property
    def rarity(self) -> Floats:
        """By term: 1, or less for one that much of the collection holds."""
        terms = self.tokens.terms
        shares = np.zeros(len(terms.keys), np.float32)
        if self.background:
            shares[terms.numbers] = self.background.term_shares(terms.keys)
        return 1 / (1 + shares / COMMON_SHARE)
