"""What the index knows of every shown image, as topics need it."""

import numpy as np
from scipy.sparse import csr_array

from picsense.storage import indexing
from picsense.storage.draft import Draft
from picsense.storage.snapshots import Snapshot
from picsense.tasks.topics.evidence import Evidence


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
