"""The four steps to a draft's topics. Each reads what the one before it stored."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from picsense.storage import indexing, postings
from picsense.storage import topics as stored
from picsense.storage.database import named_columns
from picsense.storage.draft import Draft
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.topics.clusters import TermClusters, cluster_network
from picsense.tasks.topics.discovery import cluster_count, refine
from picsense.tasks.topics.labels import distinct_labels, ranked_phrases
from picsense.tasks.topics.network import Network
from picsense.tasks.topics.profile import Profile
from picsense.tasks.topics.reading import read_clusters, read_network, topic_evidence
from picsense.tasks.vectors import NOISE, Indices, membership, spread

PASSAGES_A_LABEL = 150
IMAGES_A_PROFILE = 3000

Columns = dict[str, Any]


@dataclass(frozen=True)
class TopicParameters:
    count: int | None = None
    """How many topics to find; by default the collection decides."""
    seed: int = 0
    min_support: float | None = None
    """The share of images that an edge of the term network needs; by default it follows the collection's size."""


def build_network(draft: Draft, parameters: TopicParameters) -> int:
    """TSN: link the terms that describe the same images. Returns the number of links."""
    network = Network.of(topic_evidence(draft)[1].term_weights, parameters.min_support)
    words = np.array(indexing.term_names(draft.db)[1], object)[network.terms]
    edges = network.support.tocoo()
    nodes = {"node": np.arange(len(words)), "number": network.terms, "term": words, "share": network.holders}
    links = {
        "term": words[edges.row],
        "other": words[edges.col],
        "support": edges.data,
        "confidence": edges.data / network.holders[edges.row],
    }
    stored.replace_rows(draft, {"network_terms": nodes, "term_network": links})
    return int(edges.nnz)


def cluster_terms(draft: Draft, parameters: TopicParameters) -> int:
    """CHAMELEON: cut the network into clusters of terms. Returns their number."""
    count = cluster_count(postings.sizes(draft.db)[2], parameters.count)
    labels = cluster_network(read_network(draft.db), count, parameters.seed)
    stored.set_term_clusters(draft, labels)
    return int(labels.max(initial=NOISE)) + 1


def weigh_terms(draft: Draft, parameters: TopicParameters) -> int:
    """HITS: weigh each term within its cluster. Returns the number of terms."""
    clusters = TermClusters.weighed(read_network(draft.db), stored.term_clusters(draft.db)[0])
    stored.store_term_weights(draft, clusters.hubs, clusters.authorities)
    return int((clusters.labels != NOISE).sum())


def find_topics(draft: Draft, parameters: TopicParameters) -> int:
    """Give each image its topics, and each topic its name. Returns the number of topics."""
    images, evidence = topic_evidence(draft)
    tables: dict[str, Columns] = {table: {} for table in stored.TOPIC_TABLES}
    found = refine(evidence, read_clusters(draft.db), parameters.count) if evidence.terms.nnz else None
    if found is not None and found.nnz:
        stems, spellings = (np.array(column, object) for column in indexing.term_names(draft.db))
        scores, best = _largest_first(found)
        labels, profiles = zip(*_described(draft, best, evidence.term_weights, stems, spellings), strict=True)
        places = scores.tocoo()
        tables |= _profile_tables(profiles, spellings) | {
            "topics": {"topic": np.arange(len(labels)) + 1, "label": labels, "size": np.bincount(places.col)},
            "topic_images": {
                "topic": places.col + 1,
                "image": np.array(images, object)[places.row],
                "score": places.data,
            },
        }
    stored.replace_rows(draft, tables)
    return len(tables["topics"].get("topic", ()))


STEPS = (build_network, cluster_terms, weigh_terms, find_topics)


def _largest_first(scores: csr_array) -> tuple[csr_array, Indices]:
    """The scores of the topics that are some image's best, and each image's best."""
    best = np.where(np.diff(scores.indptr) > 0, scores.argmax(axis=1), NOISE)
    used = np.unique(best[best != NOISE])
    order = used[np.argsort(-scores.sign().sum(axis=0)[used], kind="stable")]
    numbers = np.full(scores.shape[1] + 1, NOISE)
    numbers[order] = np.arange(len(order))
    return scores[:, order], numbers[best]


def _described(
    draft: Draft, best: Indices, weights: csr_array, stems: Any, spellings: Any
) -> Iterator[tuple[str, Profile]]:
    lexicon, members = Lexicon(tuple(draft.setting("languages"))), membership(best)
    totals = np.maximum(weights.sum(axis=0), 1e-9)
    rankings, profiles = [], []
    for topic, sums in enumerate(members @ weights):
        own, ownership = members[[topic]].indices, sums.toarray() / totals
        profiles.append(Profile.of(weights[own[spread(len(own), IMAGES_A_PROFILE)]], ownership))
        passages = indexing.entry_passages(draft.db, own[spread(len(own), PASSAGES_A_LABEL)])
        by_stem = dict(zip(stems[ownership > 0], ownership[ownership > 0], strict=True))
        rankings.append(ranked_phrases(passages, lexicon, by_stem))
    for number, (label, profile) in enumerate(
        zip(distinct_labels(rankings, lexicon), profiles, strict=True), 1
    ):
        yield label or ", ".join(spellings[profile.terms[:3]]) or f"Topic {number}", profile


def _profile_tables(profiles: tuple[Profile, ...], spellings: Any) -> dict[str, Columns]:
    terms, edges = [], []
    for topic, profile in enumerate(profiles, 1):
        words, links = spellings[profile.terms], (profile.network + profile.network.T).toarray()
        terms += [(topic, word, weight) for word, weight in zip(words, profile.weights, strict=True)]
        edges += [(topic, words[a], words[b], links[a, b]) for a, b in np.argwhere(np.triu(links))]
    return {
        "topic_terms": named_columns(terms, "topic", "term", "weight"),
        "topic_edges": named_columns(edges, "topic", "term", "other", "weight"),
    }
