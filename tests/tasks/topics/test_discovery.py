import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

from picsense.tasks.topics import discovery
from picsense.tasks.topics.clusters import cluster_network
from picsense.tasks.topics.evidence import Evidence
from picsense.tasks.topics.network import Network
from picsense.tasks.vectors import greatest


def evidence(terms):
    nothing = np.zeros((len(terms), 0), np.int8)
    return Evidence(
        csr_array(terms, dtype=np.float32), csr_array((len(terms), 0), dtype=np.float32), nothing, nothing
    )


def planted(seed):
    labels = np.repeat(np.arange(4), 50)
    chances = np.where(np.arange(60) // 15 == labels[:, None], 0.45, 0.02)
    return np.random.default_rng(seed).random(chances.shape) < chances, labels


def test_an_edge_weighs_support_times_confidence():
    held = np.zeros((40, 3))
    held[:8, 0] = held[4:10, 1] = held[20:, 2] = 1
    weights = Network.of(csr_array(held)).weights.toarray()
    assert (weights[0, 1], weights[1, 0], weights[0, 2]) == pytest.approx((4 / 40 * 4 / 8, 4 / 40 * 4 / 6, 0))
    assert not Network.of(csr_array(held), least_support=0.11).support.nnz


@pytest.mark.parametrize(("count", "sample"), [(4, 3000), (None, 3000), (4, 120)])
@pytest.mark.parametrize("seed", range(3))
def test_recovers_planted_topics(seed, count, sample, monkeypatch):
    monkeypatch.setattr(discovery, "SAMPLE", sample)
    terms, labels = planted(seed)
    scores = discovery.discover(evidence(terms), count).toarray()
    assert adjusted_rand_score(labels, scores.argmax(axis=1)) > 0.95
    # Refinement can mend a poor start, so the paper's own clusters of terms are held to the truth too.
    network = Network.of(evidence(terms).term_weights)
    assert adjusted_rand_score(network.terms // 15, cluster_network(network, 4, seed)) > 0.95


def test_an_image_may_join_several_topics():
    terms, _ = planted(0)
    terms[0] = np.arange(60) < 30
    assert discovery.discover(evidence(terms), 4)[[0]].nnz == 2


@pytest.mark.parametrize("size", [1, 2, 3, 9])
@pytest.mark.parametrize("count", [None, 20])
def test_tiny_collections_have_no_more_topics_than_images(size, count):
    assert discovery.discover(evidence(np.ones((size, 3))), count).shape[1] <= size


@pytest.mark.parametrize("seed", range(3))
def test_greatest_agrees_with_sorting(seed):
    dense = np.random.default_rng(seed).normal(size=(20, 9)).clip(0)
    assert (greatest(csr_array(dense), 3).toarray() == dense * (dense >= np.sort(dense)[:, [-3]])).all()
