"""Each image's ttf vector: ttf(t) = Σ w_j · tf(t, block_j) / |block_j|, cut to its top terms."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from picsense.tasks.index.links import Links
from picsense.tasks.vectors import greatest

TOP_TERMS = 64
ROWS_AT_ONCE = 20_000


def ttf_vectors(counts: csr_array, links: Links, weights: Mapping[str, float]) -> csr_array:
    """(entries, terms), from the (paragraphs, terms) counts.

    Blocks are cut first, so that a long page with many pictures costs its length plus their number, and not
    the product.
    """
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    idf = np.log1p(counts.shape[0] / np.maximum(holders, 1)).astype(np.float32)
    block_terms = _top_of_product(links.paragraph_blocks.T.tocsr(), counts, idf)
    return _top_of_product(links.block_entries(weights).T.tocsr(), block_terms, idf)


def _top_of_product(left: csr_array, right: csr_array, idf: NDArray[np.float32]) -> csr_array:
    starts = range(0, max(left.shape[0], 1), ROWS_AT_ONCE)
    return vstack([_top_terms(left[start : start + ROWS_AT_ONCE] @ right, idf) for start in starts], "csr")


def _top_terms(matrix: csr_array, idf: NDArray[np.float32]) -> csr_array:
    return csr_array(matrix.multiply(greatest(csr_array(matrix.multiply(idf)), TOP_TERMS).sign()))
