"""A collection's topics: the network, its clusters, and then each image's place."""

import numpy as np
from scipy.sparse import csr_array, vstack

from picsense.tasks.topics.clusters import TermClusters
from picsense.tasks.topics.evidence import Evidence, Rows
from picsense.tasks.topics.network import Network
from picsense.tasks.topics.refinement import Space
from picsense.tasks.vectors import NOISE, Floats, renumbered, spread

SAMPLE = 3000  # images on which the topics are refined; the rest are then assigned
ROWS_AT_ONCE = 10_000
STARTS_A_TOPIC = 3
MOST_STARTS = 90  # where the number of topics is left open
LEAST_WORDED = 0.05  # the share of images that must share a term, for there to be topics at all
GAMMA = 0.3  # an image joins each further topic that it is this similar to,
NEAR_BEST = 0.8  # if that is also this much of its similarity to its best


def cluster_count(images: int, topics: int | None) -> int:
    """How many clusters of terms the topics start from."""
    size = min(images, SAMPLE)
    return max(min(size, STARTS_A_TOPIC * topics if topics else min(MOST_STARTS, int(2.5 * size**0.5))), 1)


def discover(
    evidence: Evidence, count: int | None, seed: int = 0, least_support: float | None = None
) -> csr_array:
    """All four steps at once, with nothing stored."""
    network = Network.of(evidence.term_weights, least_support)
    return refine(evidence, TermClusters.find(network, cluster_count(len(evidence), count), seed), count)


def refine(evidence: Evidence, clusters: TermClusters, count: int | None) -> csr_array:
    """(images, topics): the similarity of each image to each of its topics."""
    starts = cluster_count(len(evidence), count)
    if np.count_nonzero(np.diff(evidence.term_weights.indptr)) <= LEAST_WORDED * len(evidence):
        return csr_array((len(evidence), 0), dtype=np.float32)
    sample = spread(len(evidence), SAMPLE)
    rows = evidence.rows(sample)
    space = Space(rows)
    # A first column of zeros stands for no cluster.
    similarities = np.pad(clusters.similarities(evidence.term_weights[sample]), ((0, 0), (1, 0)))
    labels = renumbered(similarities.argmax(axis=1) + NOISE)
    labels = space.merged(space.settled(space.filled(labels, starts)), count)
    if len(sample) == len(evidence):
        return _memberships(space.cosines(labels))
    centres = rows.mixed(space.centres(labels) @ space.mixing)
    pieces = np.split(np.arange(len(evidence)), range(ROWS_AT_ONCE, len(evidence), ROWS_AT_ONCE))
    return vstack([_memberships(_cosines(evidence.rows(p), centres)) for p in pieces], "csr")


def _cosines(rows: Rows, centres: Rows) -> Floats:
    squares = np.einsum("ij,ij->i", rows.dense, rows.dense) + rows.sparse.power(2).sum(axis=1)
    return rows.likeness(centres) / np.sqrt(np.maximum(squares, 1e-9))[:, None]


def _memberships(cosines: Floats) -> csr_array:
    best = cosines.max(axis=1, keepdims=True)
    joins = (cosines > 0) & ((cosines == best) | (cosines >= np.maximum(GAMMA, NEAR_BEST * best)))
    return csr_array(np.minimum(cosines, 1) * joins)
