"""Matching words against the text that is written with, or in, each picture."""

from functools import lru_cache, reduce

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsense.storage import postings
from picsense.storage.draft import Draft
from picsense.storage.records import BLOCKS
from picsense.storage.snapshots import Snapshot
from picsense.tasks.index.links import Links, block_weights
from picsense.tasks.search.matches import Matches

LEAST_WEIGHT = 1e-3  # a block that has learnt a weight of 0 still matches
TERMS_REMEMBERED = 8


class WrittenText:
    """Tags are left out: nobody wrote them, and a picture's embedding says more."""

    def __init__(self, store: Draft | Snapshot) -> None:
        # One search asks for each of its terms several times.
        self._postings = lru_cache(TERMS_REMEMBERED)(lambda term: postings.occurrences(store.db, term))
        self._links = links = Links(store.db)
        weights = {field: max(weight, LEAST_WEIGHT) for field, weight in block_weights(store.db).items()}
        del weights["tags"]
        self.size = links.entries
        on_page = links.block_entries({"page": weights.pop("page")})
        self._entries = (
            links.block_entries(weights, own=True),
            links.block_entries(weights, own=False),
            on_page,
        )

    def match(self, terms: list[str], images: int) -> Matches:
        """Where these terms stand in a row, among so many images."""
        counts, ttf = self._block_counts(terms), np.zeros(self.size, np.float32)
        own, beside, on_page = masks = np.zeros((3, self.size), bool)
        for mask, links in zip(masks, self._entries, strict=True):
            entries, amounts = _spread(links, *counts)
            np.add.at(ttf, entries, amounts)
            mask[entries[amounts > 0]] = True
        beside |= own
        idf = np.float32(np.log1p(images / max(int(np.count_nonzero(beside)), 1)))
        return Matches(own, beside | on_page, lambda entries: np.sqrt(ttf[entries]) * idf)

    def has(self, terms: list[str]) -> bool:
        return bool(len(self._occurrences(terms)))

    def block_frequencies(self, terms: list[str]) -> NDArray[np.float32]:
        """(entries, BLOCKS): the ntf of which ttf is the weighted sum."""
        ntf, counts = np.zeros((len(BLOCKS), self.size), np.float32), self._block_counts(terms)
        for row, block in zip(ntf, BLOCKS, strict=True):
            np.add.at(row, *_spread(self._links.block_entries({block: 1}), *counts))
        return ntf.T

    def _block_counts(self, terms: list[str]) -> tuple[NDArray[np.integer], NDArray[np.float32]]:
        paragraphs = np.unique(self._occurrences(terms), return_counts=True)
        return _spread(self._links.paragraph_blocks, *paragraphs)

    def _occurrences(self, terms: list[str]) -> NDArray[np.int64]:
        """The paragraph of each place at which the terms stand in a row."""
        starts = []
        for offset, term in enumerate(terms):
            paragraph, position = self._postings(term)
            starts.append((paragraph.astype(np.int64) << 32) + position - offset)
        return reduce(lambda a, b: np.intersect1d(a, b, assume_unique=True), starts) >> 32


def _spread(
    matrix: csr_array, rows: NDArray[np.integer], amounts: NDArray[np.number]
) -> tuple[NDArray[np.integer], NDArray[np.float32]]:
    """The columns and values of amounts @ matrix[rows], not yet summed, whatever the matrix's width."""
    taken = matrix[rows]
    return taken.indices, taken.data * np.repeat(amounts, np.diff(taken.indptr)).astype(np.float32)
