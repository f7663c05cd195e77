"""Each new topic's label and terms."""

import numpy as np

from picsense.storage import indexing, topics
from picsense.storage.database import named_columns
from picsense.tasks.naming.labeller import TOPICS
from picsense.tasks.naming.stored import label_entries
from picsense.tasks.topics.evidence import term_weights
from picsense.tasks.topics.placement import Placement
from picsense.tasks.topics.profile import Profile
from picsense.tasks.vectors import NOISE, membership

IMAGES_A_PROFILE = 500


def describe_topics(placement: Placement) -> None:
    """Those that have a label keep it, and serve only as a contrast."""
    db, numbers = placement.draft.db, np.unique(placement.main[placement.main != NOISE])
    known = topics.topic_labels(db)
    if not (new := [place for place, topic in enumerate(numbers.tolist()) if topic not in known]):
        return
    members = [placement.members(topic, IMAGES_A_PROFILE) for topic in numbers]
    labels = label_entries(
        db, [placement.entries[members[place]] for place in new], TOPICS, known.values(), titled=True
    )

    sample = np.sort(np.concatenate(members))
    weights = term_weights(indexing.term_vectors(db, placement.entries[sample]))
    held = membership(np.searchsorted(numbers, placement.main[sample]))
    totals, spellings = np.maximum(weights.sum(axis=0), 1e-9), indexing.term_names(db)[1]
    terms, edges = [], []
    for place in new:
        own = weights[held[[place]].indices]
        topic, profile = numbers[place], Profile.of(own, own.sum(axis=0) / totals)
        words, links = spellings[profile.terms], (profile.network + profile.network.T).toarray()
        terms += [(topic, word, weight) for word, weight in zip(words, profile.weights, strict=True)]
        edges += [(topic, words[a], words[b], links[a, b]) for a, b in np.argwhere(np.triu(links))]
    tables: dict[str, topics.Columns] = {
        "topics": {"topic": numbers[new], "label": labels},
        "topic_terms": named_columns(terms, "topic", "term", "weight"),
        "topic_edges": named_columns(edges, "topic", "term", "other", "weight"),
    }
    topics.add_topics(placement.draft, tables)
