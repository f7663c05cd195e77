"""The term-network paper's comparison, and what each stage and signal adds to a collection's topics."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from picsense.tasks.evaluation.scores import Figure, Findings, nmi, precisions
from picsense.tasks.topics.clusters import TermClusters
from picsense.tasks.topics.discovery import discover
from picsense.tasks.topics.evidence import Evidence
from picsense.tasks.topics.network import Network
from picsense.tasks.vectors import NOISE, Floats, Indices, best_columns

RECALLS = np.linspace(0.1, 1, 10)
PUBLISHED_SUPPORT = 0.05
K_MEANS_ROUNDS = 30


def compare_topics(evidence: Evidence, gold: Indices) -> Findings:
    count, weights = len(set(gold) - {NOISE}), evidence.term_weights
    network = Network.of(weights)
    chameleon = TermClusters.find(network, count, 0)
    compared = {
        "picsense": discover(evidence, count).toarray(),
        "CHAMELEON with HITS": chameleon.similarities(weights),
        "CHAMELEON without HITS": chameleon.similarities(weights, with_hits=False),
        "k-means with PTS": TermClusters.weighed(network, term_k_means(network, count)).similarities(
            weights, False
        ),
    }
    none = evidence.looks[:, :0]
    ablations = {
        "without pages": discover(
            replace(evidence, pages=csr_array(evidence.pages.shape, dtype=np.float32)), count
        ),
        "without picture vectors": discover(replace(evidence, looks=none), count),
        "without sentence or picture vectors": discover(replace(evidence, meanings=none, looks=none), count),
        "without term clusters": discover(evidence, count, least_support=1),
    }
    published = TermClusters.find(Network.of(weights, PUBLISHED_SUPPORT), count, 0).similarities(weights)
    scored = compared | {name: found.toarray() for name, found in ablations.items()}
    figures = [
        Figure(name, "NMI", nmi(gold, best_columns(own)))
        for name, own in (scored | {"with support 0.05, as published": published}).items()
    ]
    for name, scores in compared.items():
        curve = _precision_curve(scores[gold != NOISE], gold[gold != NOISE])
        figures.append(Figure(name, "mean precision", float(curve.mean())))
        figures += [
            Figure(name, "precision", float(p), round(float(r), 1))
            for p, r in zip(curve, RECALLS, strict=True)
        ]
    return Findings(figures)


def term_k_means(network: Network, count: int) -> Indices:
    """Closeness is R(a,b) + R(b,a). With no edge, Perfect Term Support stands in for the confidence."""
    costs = network.confidence
    costs.data = 1e-9 - np.log(np.minimum(costs.data, 1))
    if not costs.nnz:
        return np.full(len(network.terms), NOISE)
    confidence = np.exp(-dijkstra(costs))  # the strongest path's product of confidences
    weights = network.weights.toarray()
    directed = np.where(weights > 0, weights, network.holders[:, None] * confidence**2)
    np.fill_diagonal(directed, 0)
    closeness = directed + directed.T
    linked = np.flatnonzero(closeness.any(axis=1))
    centres = np.random.default_rng(0).choice(linked, min(count, len(linked)), replace=False)
    for _ in range(K_MEANS_ROUNDS):
        labels = best_columns(closeness[:, centres])
        labels[centres] = np.arange(len(centres))
        members = [np.flatnonzero(labels == label) for label in range(len(centres))]
        centres = np.array([own[closeness[np.ix_(own, own)].sum(axis=1).argmax()] for own in members])
    return labels


def _precision_curve(scores: Floats, gold: Indices) -> Floats:
    """Each class is retrieved by the cluster that suits it best, as γ falls. Past its last image, precision is 0."""
    curves = []
    rankings = [np.argsort(-own, kind="stable")[: np.count_nonzero(own)] for own in scores.T] or [
        np.arange(0)
    ]
    for label in np.unique(gold):
        best = max((precisions(gold[ranking] == label) for ranking in rankings), key=np.sum)
        interpolated = np.append(np.maximum.accumulate(best[::-1])[::-1], 0)
        needed = np.ceil(RECALLS * (gold == label).sum() - 1e-9).astype(int)
        curves.append(interpolated[np.minimum(needed - 1, len(best))])
    return np.mean(curves, axis=0)
