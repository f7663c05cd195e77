"""TSN → CHAMELEON → HITS → topics. The first three run only for a refit; else new images join the topics."""

from dataclasses import dataclass

import numpy as np

from picsense.storage import catalogue, embeddings, indexing, postings, topics
from picsense.storage.database import transaction
from picsense.storage.draft import Draft
from picsense.storage.journal import Journal
from picsense.tasks.search.edits import topic_witnesses
from picsense.tasks.stage import Counts, Stage, Work
from picsense.tasks.topics.clusters import TermClusters, cluster_network
from picsense.tasks.topics.description import describe_topics
from picsense.tasks.topics.discovery import cluster_count
from picsense.tasks.topics.evidence import term_weights
from picsense.tasks.topics.network import Network
from picsense.tasks.topics.placement import Placement
from picsense.tasks.topics.reading import read_network
from picsense.tasks.vectors import NOISE, spread

VERSION = 2
NETWORK_IMAGES = 50_000  # a larger collection's network is that of a sample
CHANGED_ENOUGH = 0.25  # of the images that the topics were fitted on


@dataclass(frozen=True)
class TopicParameters:
    topics: int = 0
    """How many to find; 0 lets the collection decide."""
    seed: int = 0
    min_support: float = 0
    """The share of images that an edge of the term network needs; 0 has it follow the collection's size."""
    refits: int = 0
    """How many the user has asked for."""


def fit_number(draft: Draft) -> int:
    """Rises once enough images have come, gone or changed their text since the last fit."""
    number, run, size = draft.setting("topic_fit", (0, 0, 0))
    unchanged, changed = topics.images_indexed_by(draft.db, run)
    return int(number + (max(changed, size - unchanged) > CHANGED_ENOUGH * size))


def embedding_models(draft: Draft) -> list[str | None]:
    return [embeddings.model(draft.db, kind) for kind in (embeddings.PICTURE, embeddings.TEXT)]


def build_network(work: Work[TopicParameters]) -> Counts:
    """Link the terms that describe the same images."""
    db, shown = work.draft.db, postings.shown_entries(work.draft.db)
    weights = term_weights(indexing.term_vectors(db, shown[spread(len(shown), NETWORK_IMAGES)]))
    network = Network.of(weights, work.parameters.min_support or None)
    words, edges = indexing.term_names(db)[1][network.terms], network.support.tocoo()
    nodes = {"node": np.arange(len(words)), "number": network.terms, "term": words, "share": network.holders}
    links = {
        "term": words[edges.row],
        "other": words[edges.col],
        "support": edges.data,
        "confidence": edges.data / network.holders[edges.row],
    }
    topics.replace_network(work.draft, nodes, links)
    work.draft.set_setting("topic_fit", (fit_number(work.draft), work.draft.run, len(shown)))
    return {"terms": len(words), "links": edges.nnz}


def cluster_terms(work: Work[TopicParameters]) -> Counts:
    db, asked = work.draft.db, work.parameters
    count = cluster_count(len(postings.shown_entries(db)), asked.topics)
    labels = cluster_network(read_network(db), count, asked.seed)
    topics.set_term_clusters(work.draft, labels)
    return {"clusters of terms": int(labels.max(initial=NOISE)) + 1}


def weigh_terms(work: Work[TopicParameters]) -> Counts:
    labels = topics.term_clusters(work.draft.db)[0]
    clusters = TermClusters.weighed(read_network(work.draft.db), labels)
    topics.store_term_weights(work.draft, clusters.hubs, clusters.authorities)
    return {"terms": int((labels != NOISE).sum())}


def place_images(work: Work[TopicParameters]) -> Counts:
    draft, is_refit = work.draft, "term weights" in work.changed
    with transaction(draft.db):
        placement = Placement(draft)
        witnesses = [
            catalogue.entry_numbers(draft.db, own) for own in topic_witnesses(Journal(draft.layout.folder))
        ]
        named = sorted({placement.topic_of(list(own.values())) for own in witnesses if own})
        new = int((placement.main == NOISE).sum())
        if named or not is_refit:
            placement.join(named, grow=not is_refit)
        if is_refit:
            placement.refit(named, work.parameters.topics)
        describe_topics(placement)
        topics.count_members(draft)
    return {
        "topics": len(topics.topic_labels(draft.db)),
        "images placed": len(placement.main) if is_refit else new,
    }


EVIDENCE = ("index", "embeddings", "text embeddings")
TSN = Stage(
    "TSN",
    build_network,
    inputs=[fit_number, embedding_models],
    outputs=["term network"],
    version=VERSION,
    parameters=TopicParameters,
    after=EVIDENCE,
)
CHAMELEON = Stage("CHAMELEON", cluster_terms, ["term network"], ["term clusters"], VERSION, TopicParameters)
HITS = Stage("HITS", weigh_terms, ["term clusters"], ["term weights"], VERSION, TopicParameters)
TOPICS = Stage("topics", place_images, ["term weights", *EVIDENCE], ["topics"], VERSION, TopicParameters)
TOPIC_STAGES = (TSN, CHAMELEON, HITS, TOPICS)
