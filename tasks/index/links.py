"""The sparse matrices that turn counts of a term in paragraphs into its ttf for each image."""

import json
from collections.abc import Mapping
from importlib.resources import files

import numpy as np
from scipy.sparse import csr_array

from picsense.storage import postings
from picsense.storage.database import Database, setting
from picsense.storage.postings import FIELDS

PICTURE_WEIGHTS = {"tags": 0.1, "ocr": 0.16}


def block_weights(db: Database) -> dict[str, float]:
    """The weights that the collection has learnt, or the shipped ones, and those of a picture's own words."""
    shipped = files("picsense.tasks.index") / "block_weights.json"
    return PICTURE_WEIGHTS | (setting(db, "block_weights") or json.loads(shipped.read_bytes()))


class Links:
    """ttf = counts @ paragraph_blocks @ block_entries(weights)."""

    def __init__(self, db: Database) -> None:
        self.paragraphs, self.blocks, self.entries = postings.sizes(db)
        block, paragraph = postings.block_paragraphs(db)
        ones = np.ones(len(block), np.float32)
        self.paragraph_blocks = csr_array((ones, (paragraph, block)), shape=(self.paragraphs, self.blocks))
        self._entry, self._block, self._share, self._own, self._field = postings.entry_blocks(db)

    def block_entries(self, weights: Mapping[str, float], own: bool | None = None) -> csr_array:
        """Blocks that `weights` does not name are left out. `own` picks a picture's own text, or the rest."""
        named = np.array([block in weights for block in FIELDS])[self._field]
        if own is not None:
            named &= self._own == own
        weight = np.array([weights.get(block, 0) for block in FIELDS], np.float32)[self._field] * self._share
        places = (self._block[named], self._entry[named])
        return csr_array((weight[named], places), shape=(self.blocks, self.entries))
