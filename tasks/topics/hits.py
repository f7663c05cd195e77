"""HITS (Kleinberg, 1999) on a weighted network."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

ROUNDS = 200
TOLERANCE = 1e-8


def hits(network: csr_array) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each node's (hub, authority). Each sums to 1; with no edge, all nodes are equal."""
    hubs = authorities = np.ones(network.shape[0]) / max(network.shape[0], 1)
    incoming = network.T.tocsr()
    for _ in range(ROUNDS if network.nnz else 0):
        before = hubs
        authorities = incoming @ hubs
        authorities /= authorities.sum()
        hubs = network @ authorities
        hubs /= hubs.sum()
        if np.abs(hubs - before).sum() < TOLERANCE:
            break
    return hubs, authorities
