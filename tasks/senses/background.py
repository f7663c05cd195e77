"""The rest of a collection, beside which a query's results are seen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsense.tasks.naming.names import SURE, Names
from picsense.tasks.text.tokens import Terms
from picsense.tasks.vectors import Floats, Indices, Mask

PRIOR = 10  # images that have nothing in common, so that a few others count for little


@dataclass(frozen=True)
class Background:
    """A sample of the collection's images; all of them, unless it is large."""

    terms: Terms
    holders: csr_array  # (terms, sample): 1 where the image's text has the term
    tags: csr_array | None  # (sample, vocabulary)
    meanings: Floats
    weights: Floats  # how many images each stands for; 0 for those among the results

    def mean(self, by_image: Floats | csr_array) -> Floats:
        return (self.weights / (self.weights.sum() + PRIOR)) @ by_image

    def term_shares(self, keys: NDArray[np.uint64]) -> Floats:
        known = self.terms.find(keys)
        return self.mean(self.holders[known].T) * (known >= 0)

    def holding(self, names: Names, numbers: Indices) -> Mask:
        """(numbers, sample): the image shows the name, or its text has all of its terms that it indexes."""
        keys = [names.terms[number] for number in numbers]
        known = self.terms.find(np.array([key for own in keys for key in own], np.uint64))
        name = np.repeat(np.arange(len(keys)), names.lengths[numbers])
        is_stop_word = (known >= 0) & (np.diff(self.holders.indptr)[known] == 0)
        cells = (name[known >= 0], known[known >= 0])
        wanted = csr_array((np.ones(len(cells[0]), np.float32), cells), (len(keys), self.holders.shape[0]))
        held = (wanted @ self.holders).toarray() >= np.bincount(name, ~is_stop_word).clip(1)[:, None]
        if self.tags is not None and names.kinds is not None:
            held |= (names.kinds[numbers] @ self.tags.T).toarray() >= SURE / 2
        return held
