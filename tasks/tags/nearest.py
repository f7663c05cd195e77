"""Each picture's nearest names in the vocabulary. They are stored, as finding them costs far more than reading."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from picsense.storage import embeddings
from picsense.storage.database import Database
from picsense.storage.segments import Keys
from picsense.tasks.tags.vocabulary import vocabulary
from picsense.tasks.vectors import Floats, Indices, shares, unit

TAGS = "tags"  # their kind among the stored embeddings
NEAREST = 16
SHARPNESS = 100  # about the scale at which the model was trained to turn cosines into odds
LEAST_SHARE = 0.02
COSINE_STEPS = 2**15 - 1


@dataclass(frozen=True)
class NearestTags:
    """(pictures, NEAREST), nearest first. A picture with no embedding has cosines of 0."""

    tags: NDArray[np.integer]
    cosines: Floats

    @classmethod
    def of(cls, pictures: Floats) -> Self:
        cosines = vocabulary().cosines(pictures)
        tags = np.argpartition(cosines, -NEAREST, axis=1)[:, -NEAREST:]
        cosines = np.take_along_axis(cosines, tags, axis=1)
        order = np.argsort(-cosines, axis=1, kind="stable")
        return cls(np.take_along_axis(tags, order, axis=1), np.take_along_axis(cosines, order, axis=1))

    @classmethod
    def read(cls, db: Database, keys: Keys, pictures: NDArray[np.number]) -> Self:
        """Those that are stored, unless they are from another vocabulary or not there yet."""
        stored = embeddings.Embeddings(db, TAGS)
        if not stored.width or embeddings.model(db, TAGS) != vocabulary().revision:
            return cls.of(unit(pictures))
        tags, cosines = np.split(stored.get(keys).view(np.int16), 2, axis=1)
        return cls(tags, cosines / np.float32(COSINE_STEPS))

    def __getitem__(self, pictures: Indices | slice) -> NearestTags:
        return NearestTags(self.tags[pictures], self.cosines[pictures])

    def packed(self) -> NDArray[np.int8]:
        return np.hstack([self.tags, np.rint(self.cosines * COSINE_STEPS)]).astype(np.int16).view(np.int8)

    @cached_property
    def shares(self) -> Floats:
        """The probability that each is the picture's best name."""
        return shares(np.exp(SHARPNESS * (self.cosines - self.cosines[:, :1])) * (self.cosines > 0))

    def matrix(self) -> csr_array:
        """(pictures, vocabulary) of the shares that count."""
        rows, places = np.nonzero(self.shares >= LEAST_SHARE)
        shape = (len(self.tags), len(vocabulary()))
        return csr_array((self.shares[rows, places], (rows, self.tags[rows, places])), shape=shape)


def tags_of(pictures: NDArray[np.number]) -> csr_array | None:
    """Nothing for the paper's features, which no name can be compared with."""
    return NearestTags.of(unit(pictures)).matrix() if _comparable(pictures) else None


def stored_tags_of(db: Database, images: list[str], pictures: NDArray[np.number]) -> csr_array | None:
    return (
        NearestTags.read(db, embeddings.keys_of(images), pictures).matrix() if _comparable(pictures) else None
    )


def _comparable(pictures: NDArray[np.number]) -> bool:
    return bool(pictures.shape[1] == vocabulary().embeddings.shape[1])
