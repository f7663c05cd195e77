import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

from picsense.tasks.topics.hits import hits


@pytest.mark.parametrize("seed", range(10))
def test_scores_equal_networkx(seed):
    chance = np.random.default_rng(seed)
    nodes = chance.integers(5, 40)
    weights = chance.random((nodes, nodes)) * (chance.random((nodes, nodes)) < 0.4)
    expected = nx.hits(nx.from_numpy_array(weights, create_using=nx.DiGraph))
    for found, scores in zip(hits(csr_array(weights)), expected, strict=True):
        np.testing.assert_allclose(found, [scores[node] for node in range(nodes)], atol=1e-6)


def test_nodes_with_no_edges_are_equal():
    assert np.array(hits(csr_array((4, 4)))).tolist() == [[0.25] * 4] * 2
