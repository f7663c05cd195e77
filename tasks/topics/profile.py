"""What a topic is made of: its terms, their network and their weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from picsense.tasks.topics.hits import hits
from picsense.tasks.vectors import Floats, Indices

TERMS_A_TOPIC = 20
FAINT = 0.05  # of the strongest link
LEAST_WEIGHT = 0.02  # of the 2 that a topic's terms share


@dataclass(frozen=True)
class Profile:
    terms: Indices
    weights: Floats  # hub + authority
    network: csr_array  # among `terms`

    @classmethod
    def of(cls, term_weights: csr_array, ownership: Floats) -> Self:
        """From the term weights of a topic's images, and the share of each term's weight that they hold."""
        is_shared = term_weights.sign().sum(axis=0) >= min(2, term_weights.shape[0])
        merits = term_weights.sum(axis=0) * ownership * is_shared
        terms = np.argsort(-merits, kind="stable")[: min(TERMS_A_TOPIC, np.count_nonzero(merits))]
        held = term_weights[:, terms].sign()
        both = (held.T @ held).toarray()
        links = both**2 / both.diagonal()[:, None] / held.shape[0]  # support × confidence, within the topic
        np.fill_diagonal(links, 0)
        strengths = np.sqrt(np.outer(merits[terms], merits[terms])) / merits.max(initial=1e-9)
        # HITS gives nothing to a term outside the largest component, so all are linked faintly.
        weights = np.add(*hits(csr_array((links + FAINT * links.max(initial=1e-9)) * strengths)))
        kept = weights >= LEAST_WEIGHT
        return cls(terms[kept], weights[kept], csr_array((links * strengths)[kept][:, kept]))
