"""What is known about a collection's images when its topics are sought."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from picsense.tasks.vectors import Floats, Indices, spread, unit, unit_rows, without

TERM_WEIGHT, PAGE_WEIGHT, MEANING_WEIGHT, LOOK_WEIGHT = 1.0, 1.5, 0.8, 0.9
PAPER_LOOK_WEIGHT = 0.1  # colour and texture say little of a subject
DAMPING = 0.7  # the power of ttf and of idf
ROWS_FOR_A_MEAN = 4000


@dataclass(frozen=True)
class Rows:
    """Some images' vectors, of which one part is sparse."""

    sparse: csr_array
    dense: Floats

    def likeness(self, other: Rows) -> Floats:
        return self.dense @ other.dense.T + (self.sparse @ other.sparse.T).toarray()

    def mixed(self, weights: csr_array) -> Rows:
        return Rows(weights @ self.sparse, weights @ self.dense)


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
        """Damped ttf times idf. A term of one image links it to nothing."""
        holders = np.bincount(self.terms.indices, minlength=self.terms.shape[1])
        idf = np.log((len(self) + 1) / np.maximum(holders, 1), dtype=np.float32) * (holders > 1)
        weights = self.terms.copy()
        weights.data = (weights.data * idf[weights.indices]) ** DAMPING
        weights.eliminate_zeros()
        return weights

    def rows(self, images: Indices) -> Rows:
        """All the evidence side by side, each kind of unit length before it is weighed."""
        look_weight = LOOK_WEIGHT if self.meanings.shape[1] else PAPER_LOOK_WEIGHT
        sparse = [(TERM_WEIGHT, self.term_weights), (PAGE_WEIGHT, self.pages)]
        dense = zip((MEANING_WEIGHT, look_weight), (self.meanings, self.looks), self._means, strict=True)
        return Rows(
            hstack([weight**0.5 * unit_rows(matrix[images]) for weight, matrix in sparse], "csr"),
            np.hstack([weight**0.5 * without(unit(matrix[images]), mean) for weight, matrix, mean in dense]),
        )

    @cached_property
    def _means(self) -> list[Floats]:
        sample = spread(len(self), ROWS_FOR_A_MEAN)
        return [unit(matrix[sample]).mean(axis=0) for matrix in (self.meanings, self.looks)]
