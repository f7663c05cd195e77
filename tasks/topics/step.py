"""Finding a draft's topics and storing them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from picsense.storage import indexing
from picsense.storage.database import named_columns
from picsense.storage.draft import Draft
from picsense.storage.topics import store_topics
from picsense.tasks.index.evidence import topic_evidence
from picsense.tasks.text.lexicon import Lexicon
from picsense.tasks.topics.clusters import TermClusters
from picsense.tasks.topics.discovery import discover
from picsense.tasks.topics.labels import distinct_labels, ranked_phrases
from picsense.tasks.topics.profile import Profile
from picsense.tasks.vectors import NOISE, Indices, membership, spread

PASSAGES_A_LABEL = 150
IMAGES_A_PROFILE = 3000

Columns = dict[str, Any]


def find_topics(draft: Draft, count: int | None, seed: int, least_support: float | None = None) -> None:
    images, evidence = topic_evidence(draft)
    if not evidence.terms.nnz:
        store_topics(draft, {})
        return
    found = discover(evidence, count, seed, least_support)
    stems, spellings = (np.array(column, object) for column in indexing.term_names(draft.db))
    tables = _network_tables(found.clusters, spellings)
    if found.scores.nnz:
        scores, best = _largest_first(found.scores)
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
    store_topics(draft, tables)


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


def _network_tables(clusters: TermClusters, spellings: Any) -> dict[str, Columns]:
    network = clusters.network
    words, edges, placed = spellings[network.terms], network.support.tocoo(), clusters.labels != NOISE
    return {
        "term_network": {
            "term": words[edges.row],
            "other": words[edges.col],
            "support": edges.data,
            "confidence": edges.data / network.holders[edges.row],
        },
        "term_clusters": {
            "cluster": clusters.labels[placed],
            "term": words[placed],
            "hub": clusters.hubs[placed],
            "authority": clusters.authorities[placed],
        },
    }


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
