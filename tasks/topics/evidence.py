"""What is known about a collection's images when its topics are sought."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, hstack

from picsense.tasks.vectors import TINY, Floats, Indices, unit, unit_rows, without

TERM_WEIGHT, PAGE_WEIGHT, MEANING_WEIGHT, LOOK_WEIGHT = 1.0, 1.5, 0.8, 0.9
PAPER_LOOK_WEIGHT = 0.1  # colour and texture say little of a subject
DAMPING = 0.5  # the power of ttf: that an image has a term says more than how often


def term_weights(terms: csr_array, reference: csr_array | None = None) -> csr_array:
    """Damped ttf times idf, which is counted in `reference` if there is one. A term of one image links nothing."""
    reference = terms if reference is None else reference
    holders = np.bincount(reference.indices, minlength=reference.shape[1])
    idf = np.log((reference.shape[0] + 1) / np.maximum(holders, 1), dtype=np.float32) * (holders > 1)
    weights = terms.copy()
    weights.data = weights.data**DAMPING * idf[weights.indices]
    weights.eliminate_zeros()
    return weights


@dataclass(frozen=True)
class Rows:
    """Some images' vectors, of which one part is sparse."""

    sparse: csr_array
    dense: Floats

    def likeness(self, other: Rows) -> Floats:
        return self.dense @ other.dense.T + (self.sparse @ other.sparse.T).toarray()

    def mixed(self, weights: csr_array) -> Rows:
        return Rows(weights @ self.sparse, weights @ self.dense)

    def __getitem__(self, places: Indices) -> Rows:
        return Rows(self.sparse[places], self.dense[places])

    def unit(self) -> Rows:
        squares = np.vecdot(self.dense, self.dense) + self.sparse.power(2).sum(axis=1)
        return self.mixed(diags_array(np.maximum(squares, TINY) ** -0.5, format="csr"))


@dataclass(frozen=True)
class Evidence:
    """One row an image in each matrix. A row of zeros means that nothing is known."""

    terms: csr_array
    """(images, terms): ttf, each row cut to its top terms; topical terms only."""
    pages: csr_array
    """(images, pages): which pages show the image."""
    meanings: NDArray[np.int8]
    """(images, d): the passages' sentence vectors; d is 0 under the paper's features."""
    looks: NDArray[np.int8]

    def __len__(self) -> int:
        return int(self.terms.shape[0])

    @cached_property
    def term_weights(self) -> csr_array:
        return term_weights(self.terms)

    def rows(self, other: Evidence | None = None) -> Rows:
        """All the evidence side by side, each kind of unit length before it is weighed.

        Other images' evidence is measured against what is rare and what is usual here.
        """
        other = self if other is None else other
        look_weight = LOOK_WEIGHT if self.meanings.shape[1] else PAPER_LOOK_WEIGHT
        sparse = [(TERM_WEIGHT, term_weights(other.terms, self.terms)), (PAGE_WEIGHT, other.pages)]
        dense = zip((MEANING_WEIGHT, look_weight), (other.meanings, other.looks), self._means, strict=True)
        return Rows(
            hstack([weight**0.5 * unit_rows(matrix) for weight, matrix in sparse], "csr"),
            np.hstack([weight**0.5 * without(unit(matrix), mean) for weight, matrix, mean in dense]),
        )

    @cached_property
    def _means(self) -> list[Floats]:
        return [unit(matrix).mean(axis=0) for matrix in (self.meanings, self.looks)]
