"""CHAMELEON (Karypis, Han and Kumar, 1999): cut a graph into many parts, then merge those that are alike."""

import heapq
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu
from scipy.sparse.csgraph import connected_components

from picsense.tasks.topics.bisection import Cut, bisect

Nodes = NDArray[np.intp]


@dataclass(frozen=True)
class Cluster:
    nodes: Nodes
    halves: tuple[Nodes, Nodes]
    bisector: Cut
    """The cut between its halves; a single node has none."""


def relative_interconnectivity(between: Cut, one: Cluster, other: Cluster) -> float:
    """RI: the weight between two clusters, over the mean weight of their own bisectors."""
    return 2 * between.weight / sum(_bisector(cluster, between).weight for cluster in (one, other))


def relative_closeness(between: Cut, one: Cluster, other: Cluster) -> float:
    """RC: the mean edge between two clusters, over that of their own bisectors, weighted by size."""
    inside = sum(len(cluster.nodes) * _bisector(cluster, between).mean for cluster in (one, other))
    return between.mean * (len(one.nodes) + len(other.nodes)) / inside


def _bisector(cluster: Cluster, between: Cut) -> Cut:
    """A single node would divide by zero and swallow its neighbours; it is as tight as its link to them."""
    return cluster.bisector if cluster.bisector.edges else between


class Chameleon:
    """Clusters the nodes of a weighted graph.

    The largest part is bisected by METIS until there are `n_parts`. Then the two linked clusters with the
    highest RI · RC^alpha are merged until `n_clusters` are left. Clusters with no edge between them are
    never merged, so a graph of many components gives more. A fit costs about O(edges · log n_parts).

    Parameters
    ----------
    n_clusters : How many clusters to leave.
    n_parts : How many parts to cut the graph into first; by default three for each cluster.
    alpha : Above 1, closeness counts for more than interconnectivity.
    thresholds : (least RI, least RC). If given, the best-connected pair that passes both is merged until
        none passes, however many clusters that leaves.
    max_size : A merge that makes a cluster of more nodes waits until no other is left. A cluster of two loosely
        linked parts has a weak bisector, which raises its RI with every neighbour, so it tends to swallow them.
    random_state : The seed for METIS.

    Attributes
    ----------
    labels_ : (nodes,), each node's cluster, largest first; -1 for a node with no edge.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_parts: int | None = None,
        alpha: float = 1.0,
        thresholds: tuple[float, float] | None = None,
        max_size: int | None = None,
        random_state: int = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_parts = n_parts
        self.alpha = alpha
        self.thresholds = thresholds
        self.max_size = max_size
        self.random_state = random_state

    def fit(self, X: Any, y: object = None) -> Self:
        """`X` is a (nodes, nodes) affinity matrix, dense or sparse. An edge weighs X[a, b] + X[b, a]."""
        if self.n_clusters < 1:
            raise ValueError(f"n_clusters must be 1 or more, not {self.n_clusters}.")
        graph = _undirected(X)
        clusters = self._merged(graph, self._parts(graph))
        self.labels_ = np.full(graph.shape[0], -1)
        for label, cluster in enumerate(sorted(clusters, key=_largest_first)):
            self.labels_[cluster.nodes] = label
        return self

    def _cluster(self, graph: csr_array, nodes: Nodes) -> Cluster:
        if len(nodes) == 1:
            return Cluster(nodes, (nodes, nodes[:0]), Cut(0.0, 0))
        side, cut = bisect(graph[nodes][:, nodes], self.random_state)
        return Cluster(nodes, (nodes[side], nodes[~side]), cut)

    def _parts(self, graph: csr_array) -> list[Cluster]:
        """Every part is connected, so that its own bisector has an edge."""
        linked = np.flatnonzero(np.diff(graph.indptr))
        queue: list[tuple[tuple[int, int], Cluster]] = []

        def add(nodes: Nodes) -> None:
            count, component = connected_components(graph[nodes][:, nodes], directed=False)
            for part in (self._cluster(graph, nodes[component == number]) for number in range(count)):
                heapq.heappush(queue, (_largest_first(part), part))

        add(linked)
        for _ in range((self.n_parts or 3 * self.n_clusters) - 1):
            if not queue or len(queue[0][1].nodes) <= 2:
                break
            for half in heapq.heappop(queue)[1].halves:
                add(half)
        return [part for _, part in sorted(queue)]

    def _merged(self, graph: csr_array, parts: list[Cluster]) -> list[Cluster]:
        clusters, links = dict(enumerate(parts)), _links(graph, parts)
        queue: list[tuple[int, float, int, int]] = []

        def offer(number: int) -> None:
            for other, between in links[number].items():
                if other < number and (merit := self._merit(between, clusters[number], clusters[other])):
                    size = len(clusters[number].nodes) + len(clusters[other].nodes)
                    heapq.heappush(queue, (max(size - (self.max_size or size), 0), -merit, other, number))

        for number in clusters:
            offer(number)
        while queue and (self.thresholds or len(clusters) > self.n_clusters):
            *_, one, other = heapq.heappop(queue)
            if one in clusters and other in clusters:
                nodes = np.union1d(clusters.pop(one).nodes, clusters.pop(other).nodes)
                clusters[len(links)] = self._cluster(graph, nodes)
                offer(_join_links(links, one, other))
        return list(clusters.values())

    def _merit(self, between: Cut, one: Cluster, other: Cluster) -> float:
        """Zero for a pair that may not be merged."""
        ri, rc = relative_interconnectivity(between, one, other), relative_closeness(between, one, other)
        if self.thresholds is None:
            return ri * rc**self.alpha
        return between.weight if ri >= self.thresholds[0] and rc >= self.thresholds[1] else 0.0


def _largest_first(cluster: Cluster) -> tuple[int, int]:
    return -len(cluster.nodes), int(cluster.nodes[0])


def _undirected(affinities: Any) -> csr_array:
    graph = csr_array(affinities, dtype=np.float64)
    if graph.ndim != 2 or graph.shape[0] != graph.shape[1]:
        raise ValueError(f"X must be a square affinity matrix, not of shape {graph.shape}.")
    if not np.isfinite(graph.data).all() or (graph.data < 0).any():
        raise ValueError("Affinities must be finite and not negative.")
    upper = triu(graph + graph.T, k=1)
    return csr_array(upper + upper.T)


def _links(graph: csr_array, parts: list[Cluster]) -> list[dict[int, Cut]]:
    """For each part, the cut to each of its neighbours."""
    part_of = np.zeros(graph.shape[0], np.intp)
    for number, part in enumerate(parts):
        part_of[part.nodes] = number
    edges = graph.tocoo()
    pairs, pair = np.unique(part_of[edges.row] * len(parts) + part_of[edges.col], return_inverse=True)
    links: list[dict[int, Cut]] = [{} for _ in parts]
    for key, weight, count in zip(
        pairs.tolist(), np.bincount(pair, edges.data), np.bincount(pair), strict=True
    ):
        one, other = divmod(key, len(parts))
        if one != other:
            links[one][other] = Cut(float(weight), int(count))
    return links


def _join_links(links: list[dict[int, Cut]], one: int, other: int) -> int:
    """Give the union of two clusters the next number, and their links."""
    union, none = len(links), Cut(0.0, 0)
    links.append({})
    for neighbour in sorted((links[one].keys() | links[other].keys()) - {one, other}):
        first, second = links[neighbour].pop(one, none), links[neighbour].pop(other, none)
        joined = Cut(first.weight + second.weight, first.edges + second.edges)
        links[union][neighbour] = links[neighbour][union] = joined
    return union
