"""Minimum cuts of a weighted graph under CHAMELEON's balance constraint, by METIS."""

import math
from typing import Any, NamedTuple

import numpy as np
import pymetis
from numpy.typing import NDArray
from scipy.sparse import csr_array

SMALLEST_SIDE = 0.25
WEIGHT_STEPS = 10_000  # METIS takes positive whole-number weights
# No one setting finds every cut: (the sides' target shares, the imbalance allowed in thousandths).
BALANCES = ((None, 500), ([0.3, 0.7], 100))


class Cut(NamedTuple):
    """The edges between two sets of nodes."""

    weight: float
    edges: int

    @property
    def mean(self) -> float:
        return self.weight / self.edges


def bisect(graph: csr_array, seed: int = 0) -> tuple[NDArray[np.bool_], Cut]:
    """The lightest cut found that leaves a quarter of the nodes or more on each side.

    `graph` is symmetric and connected, with two nodes or more and an empty diagonal.
    """
    nodes = graph.shape[0]
    least = math.ceil(nodes * SMALLEST_SIDE)
    starts = np.repeat(np.arange(nodes), np.diff(graph.indptr))

    def cut(side: NDArray[np.bool_]) -> Cut:
        crossing = graph.data[side[starts] & ~side[graph.indices]]
        return Cut(float(crossing.sum()), len(crossing))

    # METIS may break the constraint, or even leave a side empty, on small graphs.
    valid = [side for side in _metis_sides(graph, seed) if least <= side.sum() <= nodes - least]
    side = min(valid or [np.arange(nodes) < nodes // 2], key=cut)
    return side, cut(side)


def _metis_sides(graph: csr_array, seed: int) -> list[NDArray[np.bool_]]:
    adjacency = pymetis.CSRAdjacency(graph.indptr.astype(np.int64), graph.indices.astype(np.int64))
    weights: Any = np.ceil(graph.data / graph.data.max() * WEIGHT_STEPS).astype(np.int64)
    partitions = [
        pymetis.part_graph(
            2,
            adjacency,
            eweights=weights,
            tpwgts=shares,
            recursive=recursive,
            options=pymetis.Options(seed=seed, ufactor=imbalance),
        )
        for recursive in (True, False)
        for shares, imbalance in BALANCES
    ]
    return [np.asarray(partition.vertex_part, bool) for partition in partitions]
