"""What a collection has stored, in the forms that topics need."""

import numpy as np
from scipy.sparse import csr_array

from picsense.storage import indexing, topics
from picsense.storage.database import Database
from picsense.storage.draft import Draft
from picsense.storage.snapshots import Snapshot
from picsense.tasks.topics.clusters import TermClusters
from picsense.tasks.topics.evidence import Evidence
from picsense.tasks.topics.network import Network


def topic_evidence(store: Draft | Snapshot) -> tuple[list[str], Evidence]:
    images = indexing.entry_images(store.db)
    entry, page = indexing.page_incidence(store.db)
    shape = (len(images), page.max(initial=-1) + 1)
    return images, Evidence(
        terms=indexing.term_vectors(store.db),
        pages=csr_array((np.ones(len(entry), np.float32), (entry, page)), shape=shape),
        meanings=indexing.entry_vectors(store.db, "meaning"),
        looks=indexing.entry_vectors(store.db, "look"),
    )


def read_network(db: Database) -> Network:
    terms, shares = topics.network_nodes(db)
    node, other, support = topics.network_edges(db)
    return Network(terms, csr_array((support, (node, other)), shape=(len(terms), len(terms))), shares)


def read_clusters(db: Database) -> TermClusters:
    return TermClusters(read_network(db), *topics.term_clusters(db))
