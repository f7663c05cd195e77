"""What is known about a collection's images when its topics are sought."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array


@dataclass(frozen=True)
class Evidence:
    """One row an image in each matrix. A row of zeros means that nothing is known."""

    terms: csr_array
    """(images, terms): ttf, each row cut to its top terms; topical terms only."""
    spellings: list[str]
    """Each term's commonest spelling."""
    pages: csr_array
    """(images, documents): which documents show the image."""
    meanings: NDArray[np.int8] | None = None
    """(images, d): the passages' sentence vectors, of length 127."""
    looks: NDArray[np.int8] | None = None
    """(images, d): the pictures' vectors, of length 127."""

    def __len__(self) -> int:
        return int(self.terms.shape[0])

    def take(self, rows: NDArray[np.intp] | slice) -> Self:
        return replace(
            self,
            terms=self.terms[rows],
            pages=self.pages[rows],
            meanings=None if self.meanings is None else self.meanings[rows],
            looks=None if self.looks is None else self.looks[rows],
        )
