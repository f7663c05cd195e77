"""Reading the sample of a collection that stands for all that is not among a query's results."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from picsense.storage import postings
from picsense.storage.database import Database
from picsense.tasks.senses.background import Background
from picsense.tasks.tags.nearest import stored_tags_of
from picsense.tasks.text.passages import Passages
from picsense.tasks.text.tokens import Tokens
from picsense.tasks.vectors import spread, unit

SAMPLE = 1000


class CollectionSample:
    def __init__(self, db: Database) -> None:
        shown = postings.shown_entries(db)
        self._numbers = shown[spread(len(shown), SAMPLE)]
        read = postings.entries(db, self._numbers.tolist())
        tokens = Tokens.read(Passages(read.words, read.codes))
        weights = np.full(len(self._numbers), len(shown) / max(len(self._numbers), 1), np.float32)
        holders = tokens.counts.sign().T.tocsr()
        self._whole = Background(
            tokens.terms, holders, stored_tags_of(db, read.images, read.looks), unit(read.meanings), weights
        )

    def besides(self, results: Sequence[int]) -> Background:
        return replace(
            self._whole, weights=self._whole.weights * np.isin(self._numbers, results, invert=True)
        )
