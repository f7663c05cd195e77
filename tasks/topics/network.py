"""The term semantic network: which terms describe the same images."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.vectors import Floats, Indices, greatest

MOST_TERMS = 2000
TERMS_AN_IMAGE = 14
LEAST_IMAGES = 3  # with both terms; the paper's 5% would erase every smaller topic
LEAST_SHARE = 0.0002
LEAST_CONFIDENCE = 0.1
LEAST_LIFT = 2.0
EDGES_A_TERM = 8


@dataclass(frozen=True)
class Network:
    """The edge a→b weighs support × confidence: |D(a,b)|/|D| × |D(a,b)|/|D(a)|."""

    terms: Indices  # each node's column in the term vectors
    support: csr_array
    holders: Floats  # |D(a)|/|D|

    @classmethod
    def of(cls, weights: csr_array, least_support: float | None = None) -> Self:
        """From (images, terms) weights. Only an image's heaviest terms count as describing it."""
        held = greatest(weights, TERMS_AN_IMAGE).sign()
        images, holders = held.shape[0], held.sum(axis=0)
        least = max(min(LEAST_IMAGES, images // 10 + 1), LEAST_SHARE * images)
        least = least if least_support is None else max(least_support * images, 1)
        terms = np.sort(np.argsort(-holders, kind="stable")[: min(MOST_TERMS, int((holders >= least).sum()))])
        held, holders = held[:, terms], holders[terms]
        both = (held.T @ held).tocoo()
        a, b, count = both.row, both.col, both.data
        lift = count * images / (holders[a] * holders[b])
        is_edge = (
            (a != b) & (count >= least) & (count >= LEAST_CONFIDENCE * holders[a]) & (lift >= LEAST_LIFT)
        )
        support = csr_array((count[is_edge] / images, (a[is_edge], b[is_edge])), shape=both.shape)
        strongest = greatest(csr_array(support.power(2).multiply(1 / holders)), EDGES_A_TERM).sign()
        return cls(terms, csr_array(support.multiply(strongest)), holders / images)

    @property
    def confidence(self) -> csr_array:
        return csr_array(self.support.multiply(1 / self.holders[:, None]))

    @property
    def weights(self) -> csr_array:
        return csr_array(self.support.multiply(self.confidence))
