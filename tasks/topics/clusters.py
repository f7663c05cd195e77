"""The term-network paper's topics: CHAMELEON's clusters of terms, each term weighed by HITS."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from picsense.tasks.topics.chameleon import Chameleon
from picsense.tasks.topics.hits import hits
from picsense.tasks.topics.network import Network
from picsense.tasks.vectors import NOISE, Floats, Indices, best_columns, membership, unit, unit_rows

SCRAP, LARGEST = 0.3, 1.5  # of the mean cluster's size


def cluster_network(network: Network, count: int, seed: int) -> Indices:
    """Each term's cluster, or NOISE."""
    component = connected_components(network.support, directed=False)[1]
    sizes = np.bincount(component)[component]
    usual = (sizes > 1).sum() / count
    # Each scrap of the network would count as a cluster, and leave too few for the rest.
    weights = network.weights.multiply(sizes[:, None] >= SCRAP * usual)
    chameleon = Chameleon(count, n_parts=2 * count, max_size=round(LARGEST * usual), random_state=seed)
    return chameleon.fit(weights).labels_


@dataclass(frozen=True)
class TermClusters:
    """One value a node of the network in each array."""

    network: Network
    labels: Indices
    hubs: Floats
    authorities: Floats

    @classmethod
    def find(cls, network: Network, count: int, seed: int) -> Self:
        return cls.weighed(network, cluster_network(network, count, seed))

    @classmethod
    def weighed(cls, network: Network, labels: Indices) -> Self:
        hubs, authorities, weights = np.zeros(len(labels)), np.zeros(len(labels)), network.weights
        for label in range(labels.max(initial=NOISE) + 1):
            nodes = np.flatnonzero(labels == label)
            hubs[nodes], authorities[nodes] = hits(weights[nodes][:, nodes])
        return cls(network, labels, hubs, authorities)

    def similarities(self, term_weights: csr_array, with_hits: bool = True) -> Floats:
        """(images, clusters): the cosine of each image's terms and each cluster's."""
        weights = self.hubs + self.authorities if with_hits else 1
        vectors = unit(membership(self.labels).toarray() * weights)
        return unit_rows(term_weights)[:, self.network.terms] @ vectors.T

    def nearest(self, term_weights: csr_array) -> Indices:
        """Each image's cluster, or NOISE if it has a term of none."""
        return best_columns(self.similarities(term_weights))
