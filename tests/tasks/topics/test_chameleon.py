import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_rand_score

from picsense.tasks.topics.bisection import Cut, bisect
from picsense.tasks.topics.chameleon import Chameleon, Cluster, relative_closeness, relative_interconnectivity


def planted(sizes, seed, outside=0.05):
    """Dense, heavy blocks with a few light edges between them, in shuffled order."""
    chance = np.random.default_rng(seed)
    blocks = chance.permutation(np.repeat(np.arange(len(sizes)), sizes))
    same = blocks[:, None] == blocks
    weights = chance.uniform(0.5, 1, same.shape) * np.where(same, 1, 0.1)
    upper = np.triu(weights * (chance.random(same.shape) < np.where(same, 0.9, outside)), 1)
    return upper + upper.T, blocks


def test_the_papers_worked_example():
    """The paper prints RC = 0.488, as it takes the second bisector's sum for its mean."""

    def cluster(size, *bisector):
        nodes = np.arange(size)
        return Cluster(nodes, (nodes[:2], nodes[2:]), Cut(sum(bisector), len(bisector)))

    example = Cut(0.03 + 0.02 + 0.01, 3), cluster(4, 0.0184, 0.02), cluster(3, 0.05, 0.02)
    assert relative_interconnectivity(*example) == pytest.approx(1.107, abs=5e-4)
    assert relative_closeness(*example) == pytest.approx(0.770, abs=5e-4)


@pytest.mark.parametrize("sizes", [(20, 20), (12, 28), (9, 21)])
@pytest.mark.parametrize("seed", range(4))
def test_bisection_finds_a_planted_cut(sizes, seed):
    graph, blocks = planted(sizes, seed)
    side, cut = bisect(csr_array(graph), seed)
    assert adjusted_rand_score(blocks, side) == 1
    crossing = graph[side][:, ~side]
    assert cut == (pytest.approx(crossing.sum()), np.count_nonzero(crossing))


def test_each_side_of_a_bisection_has_a_quarter_of_the_nodes():
    chance = np.random.default_rng(0)
    for nodes in chance.integers(2, 14, 100):
        upper = np.triu(chance.random((nodes, nodes)) ** 8, 1)
        side, _ = bisect(csr_array(upper + upper.T))
        assert min(side.sum(), (~side).sum()) >= nodes / 4


@pytest.mark.parametrize("seed", range(5))
def test_planted_clusters_of_uneven_size_are_found(seed):
    graph, blocks = planted((40, 25, 15, 10), seed)
    labels = Chameleon(4, random_state=seed).fit(graph).labels_
    assert adjusted_rand_score(blocks, labels) == 1
    assert np.bincount(labels).tolist() == [40, 25, 15, 10]


def test_thresholds_find_the_number_of_clusters():
    graph, blocks = planted((30, 30, 20), 0)
    labels = Chameleon(n_parts=12, thresholds=(0.5, 0.5)).fit(graph).labels_
    assert adjusted_rand_score(blocks, labels) == 1
    assert Chameleon(n_parts=12, thresholds=(100, 100)).fit(graph).labels_.max() + 1 == 12


def test_alpha_trades_many_light_edges_against_one_heavy_edge():
    graph = np.kron(np.eye(3), np.ones((8, 8)))
    graph[:8, 8:16] = 0.05
    graph[0, 16] = 1
    by_connection, by_closeness = (Chameleon(2, n_parts=3, alpha=a).fit(graph).labels_ for a in (0, 2))
    assert by_connection[0] == by_connection[8] != by_connection[16]
    assert by_closeness[0] == by_closeness[16] != by_closeness[8]


@pytest.mark.parametrize("seed", range(20))
def test_clusters_are_connected_and_as_many_as_can_be(seed):
    chance = np.random.default_rng(seed)
    nodes, wanted = chance.integers(1, 50), int(chance.integers(1, 5))
    graph = chance.random((nodes, nodes)) * (chance.random((nodes, nodes)) < 0.04) * (1 - np.eye(nodes))
    labels = Chameleon(wanted, random_state=seed).fit(csr_array(graph)).labels_
    linked = (graph + graph.T).any(axis=0)
    assert np.array_equal(labels >= 0, linked)
    components = connected_components(graph[linked][:, linked])[0]
    assert components <= labels.max() + 1 <= max(wanted, components)
    for label in range(labels.max() + 1):
        assert connected_components(graph[labels == label][:, labels == label])[0] == 1
    assert np.array_equal(labels, Chameleon(wanted, random_state=seed).fit(graph).labels_)


@pytest.mark.parametrize("affinities", [np.ones((2, 3)), -np.ones((2, 2)), np.full((2, 2), np.nan)])
def test_what_is_no_affinity_matrix_is_refused(affinities):
    with pytest.raises(ValueError, match=r"(?i)affinit"):
        Chameleon().fit(affinities)
