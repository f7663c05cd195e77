"""A sample of a collection's images, which tells what is usual there, whatever the query."""

from collections.abc import Sequence

import numpy as np

from picsense.storage import postings
from picsense.storage.database import Database
from picsense.tasks.senses.results import Usual
from picsense.tasks.text.passages import Passages
from picsense.tasks.text.tokens import Tokens
from picsense.tasks.vectors import spread, unit

SAMPLE = 400
PRIOR = 10  # images that have nothing in common, so that a few others count for little


class Background:
    def __init__(self, db: Database, size: int) -> None:
        self._numbers = spread(size, SAMPLE)
        entries = postings.entries(db, self._numbers.tolist())
        tokens = Tokens.read(Passages(entries.words, entries.codes))
        self._terms, self._holders, self._meanings = (
            tokens.terms,
            tokens.counts.sign(),
            unit(entries.meanings),
        )

    def besides(self, results: Sequence[int]) -> Usual:
        others = np.isin(self._numbers, results, invert=True).astype(np.float32)
        weights = others / (others.sum() + PRIOR)
        return Usual(weights @ self._meanings, self._terms, weights @ self._holders)
