"""One query's results: what the stages that find its senses are given."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from picsense.tasks.senses.evidence import result_vectors
from picsense.tasks.senses.tokens import Tokens
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.vectors import Floats


@dataclass
class Results:
    """Results in rank order. What the stages derive from them is computed once, on first use."""

    query: list[str]  # the words asked for
    passages: Sequence[Sequence[str]]  # from `split_words`
    lexicon: Lexicon
    meanings: Floats | None = None  # (n, d) sentence vectors of the passages
    looks: Floats | None = None  # (n, d) picture vectors; a row of zeros is no picture
    banned: frozenset[str] = frozenset()  # phrases never to show
    meanings_hold_query: bool = True  # false if the query's words were cut before the vectors were made
    salience_weights: Sequence[float] | None = None  # a user's own regression

    def __len__(self) -> int:
        return len(self.passages)

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens.read(self.passages, self.query, self.lexicon)

    @cached_property
    def vectors(self) -> Floats:
        """All the evidence on each result's sense: unit rows, or zeros where there is none."""
        return result_vectors(self.tokens, self.meanings, self.looks, self.meanings_hold_query)
