"""What a collection has stored, in the forms that topics need."""

import numpy as np
from scipy.sparse import csr_array

from picsense.storage import indexing, topics
from picsense.storage.database import Database
from picsense.tasks.topics.clusters import TermClusters
from picsense.tasks.topics.evidence import Evidence
from picsense.tasks.topics.network import Network
from picsense.tasks.vectors import Indices

PAGE_COLUMNS = 2**20


def read_evidence(db: Database, entries: Indices) -> Evidence:
    """A row for each of these entries, which are in order."""
    entry, page = topics.pages_of(db, entries, PAGE_COLUMNS)
    cells = (np.searchsorted(entries, entry), page)
    return Evidence(
        terms=indexing.term_vectors(db, entries),
        pages=csr_array((np.ones(len(entry), np.float32), cells), shape=(len(entries), PAGE_COLUMNS)),
        meanings=indexing.entry_vectors(db, "meaning", entries),
        looks=indexing.entry_vectors(db, "look", entries),
    )


def read_network(db: Database) -> Network:
    terms, shares = topics.network_nodes(db)
    node, other, support = topics.network_edges(db)
    return Network(terms, csr_array((support, (node, other)), shape=(len(terms), len(terms))), shares)


def read_clusters(db: Database) -> TermClusters:
    return TermClusters(read_network(db), *topics.term_clusters(db))
