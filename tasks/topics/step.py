"""Finding a draft's topics and storing them."""

import numpy as np
from scipy.sparse import csr_array

from picsense.storage.draft import Draft
from picsense.storage.topics import store_topics
from picsense.tasks.index.evidence import topic_evidence
from picsense.tasks.topics.chameleon import Chameleon
from picsense.tasks.topics.hits import hits


def find_topics(draft: Draft, count: int | None, seed: int) -> None:
    images, evidence = topic_evidence(draft)
    if not evidence.terms.nnz:
        store_topics(draft, {})
        return
    held = csr_array((evidence.terms > 0).astype(np.float32))
    holders = held.sum(axis=0)
    nodes = np.argsort(-holders, kind="stable")[:3000]
    words = np.array(evidence.spellings, object)[nodes]
    held, holders = held[:, nodes], np.maximum(holders[nodes], 1)
    both = (held.T @ held).toarray()
    np.fill_diagonal(both, 0)
    both[(both < 3) | (both * len(images) < 2 * np.outer(holders, holders))] = 0
    network = csr_array(both * both / holders[:, None] / len(images))
    count = count or int(np.sqrt(len(images) / 3)) + 1
    labels = Chameleon(count, random_state=seed).fit(network).labels_
    centres = np.zeros((max(min(count, labels.max() + 1), 1), len(nodes)))
    centres[0] = labels.max() < 0
    for cluster in range(min(count, labels.max() + 1)):
        centres[cluster, labels == cluster] = sum(hits(network[labels == cluster][:, labels == cluster]))
    scores = evidence.terms[:, nodes] @ (centres / np.linalg.norm(centres, axis=1, keepdims=True)).T
    best, known = scores.argmax(axis=1), np.flatnonzero(scores.max(axis=1))
    sizes = np.bincount(best[known], minlength=len(centres))
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    number = np.zeros(len(centres), int)
    number[order] = np.arange(len(order)) + 1
    tops = [[t for t in np.argsort(-centres[c])[:12] if centres[c, t]] for c in order]
    terms = [(n, words[t], centres[order[n - 1], t]) for n, top in enumerate(tops, 1) for t in top]
    edges = [
        (n, words[a], words[b], float(both[a, b]))
        for n, top in enumerate(tops, 1)
        for a in top
        for b in top
        if a < b and both[a, b]
    ]
    store_topics(
        draft,
        {
            "topics": {
                "topic": number[order],
                "label": [words[top[0]] for top in tops],
                "size": sizes[order],
            },
            "topic_terms": dict(zip(("topic", "term", "weight"), zip(*terms))),
            "topic_edges": dict(zip(("topic", "term", "other", "weight"), zip(*edges))),
            "topic_images": {
                "topic": number[best[known]],
                "image": [images[i] for i in known],
                "score": scores.max(axis=1)[known],
            },
        },
    )
