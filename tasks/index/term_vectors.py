"""Each image's ttf vector: ttf(t) = Σ w_j · tf(t, block_j) / |block_j|, cut to its top terms."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from picsense.tasks.vectors import greatest

TOP_TERMS = 64
ROWS_AT_ONCE = 20_000


def ttf_vectors(
    entry_blocks: csr_array, block_paragraphs: csr_array, counts: csr_array, idf: NDArray[np.float32]
) -> csr_array:
    """(entries, terms): the product of the blocks' weights, their paragraphs, and the (paragraphs, terms) counts.

    Blocks are cut first, so that a long page with many pictures costs its length plus their number, and not
    the product.
    """
    return _top_of_product(entry_blocks, _top_of_product(block_paragraphs, counts, idf), idf)


def _top_of_product(left: csr_array, right: csr_array, idf: NDArray[np.float32]) -> csr_array:
    starts = range(0, max(left.shape[0], 1), ROWS_AT_ONCE)
    return vstack([_top_terms(left[start : start + ROWS_AT_ONCE] @ right, idf) for start in starts], "csr")


def _top_terms(matrix: csr_array, idf: NDArray[np.float32]) -> csr_array:
    return csr_array(matrix.multiply(greatest(csr_array(matrix.multiply(idf)), TOP_TERMS).sign()))
