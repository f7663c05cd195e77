"""A collection's topics: the network, its clusters, and then each image's place."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.topics.clusters import TermClusters
from picsense.tasks.topics.evidence import Evidence, Rows
from picsense.tasks.topics.network import Network
from picsense.tasks.topics.refinement import Space
from picsense.tasks.vectors import NOISE, TINY, Floats, Indices, membership, renumbered

SAMPLE = 3000  # images on which the topics are refined; the rest are then assigned
STARTS_A_TOPIC = 3
MOST_STARTS = 90  # where the number of topics is left open
LEAST_WORDED = 0.05  # the share of images that must share a term, for there to be topics at all
GAMMA = 0.3  # an image joins each further topic that it is this similar to,
NEAR_BEST = 0.8  # if that is also this much of its similarity to its best
FITTING = 0.6  # of the mean similarity of a topic's members


def cluster_count(images: int, topics: int | None) -> int:
    """How many clusters of terms the topics start from."""
    size = min(images, SAMPLE)
    return max(min(size, STARTS_A_TOPIC * topics if topics else min(MOST_STARTS, int(2.5 * size**0.5))), 1)


def discover(
    evidence: Evidence, count: int | None, seed: int = 0, least_support: float | None = None
) -> csr_array:
    """All four steps at once, with nothing stored: (images, topics), as from `memberships`."""
    network = Network.of(evidence.term_weights, least_support)
    clusters = TermClusters.find(network, cluster_count(len(evidence), count), seed)
    if not has_words(evidence):
        return csr_array((len(evidence), 0), dtype=np.float32)
    return memberships(refine(evidence.rows(), clusters.nearest(evidence.term_weights), count).cosines)


def has_words(evidence: Evidence) -> bool:
    return bool(np.count_nonzero(np.diff(evidence.term_weights.indptr)) > LEAST_WORDED * len(evidence))


class Refined(NamedTuple):
    cosines: Floats
    """(images, topics)."""
    centres: Rows


def refine(rows: Rows, starts: Indices, count: int | None, size: int | None = None) -> Refined:
    """Topics from each image's term cluster. `size` counts the images, if the rows are only some of them."""
    space = Space(rows)
    labels = space.settled(space.filled(renumbered(starts), cluster_count(len(starts), count)))
    labels = space.merged(labels, count, size or len(starts))
    return Refined(space.cosines(labels), rows.mixed(space.centres(labels) @ space.mixing))


def memberships(cosines: Floats) -> csr_array:
    """(images, topics): the similarity of each image to each of its topics."""
    best = cosines.max(axis=1, keepdims=True, initial=0)
    joins = (cosines > 0) & ((cosines == best) | (cosines >= np.maximum(GAMMA, NEAR_BEST * best)))
    return csr_array(np.minimum(cosines, 1) * joins)


@dataclass(frozen=True)
class KnownTopics:
    """Topics that exist, as some of their members show them."""

    centres: Rows
    least: Floats
    """By topic, the cosine with its centre that an image needs in order to fit it."""

    @classmethod
    def of(cls, members: Rows, labels: Indices) -> Self:
        members, held = members.unit(), membership(labels)
        totals = members.mixed(held)
        dots = members.likeness(totals)[np.arange(len(labels)), labels]
        # Each member is compared with the others alone, as a newcomer would be.
        cosines = (dots - 1) / np.sqrt(np.maximum((held @ dots)[labels] - 2 * dots + 1, TINY))
        return cls(totals.unit(), FITTING * (held @ cosines) / held.sum(axis=1))


def inherited(before: Indices, after: Indices) -> dict[int, int]:
    """For each cluster after, the one before that it still is: each has most of the other's images."""
    both = (before != NOISE) & (after != NOISE)
    shared = (membership(after[both]) @ membership(before[both]).T).tocoo()
    larger = np.maximum(shared.sum(axis=1)[shared.row], shared.sum(axis=0)[shared.col])
    same = shared.data > larger / 2
    return dict(zip(shared.row[same].tolist(), shared.col[same].tolist(), strict=True))
