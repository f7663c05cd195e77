"""Sorting pictures into named classes, from the names alone or with examples.

The names give a first sorting. Its sure pictures and the user's examples give each class a prototype, which knows
how the class looks in this collection; then names and prototypes sort the pictures together.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logit, softmax

from picsense.tasks.tags.nearest import SHARPNESS, NearestTags
from picsense.tasks.tags.presence import Concept, Evidence, presence
from picsense.tasks.vectors import NOISE, TINY, Floats, Indices, Mask, membership, unit

LOWEST_ODDS = -8.0  # a name that a picture is far from says no more than that
RULED_OUT = -1000
PRIOR_ROUNDS, PRIOR_PICTURES = 3, 10


@dataclass(frozen=True)
class Pictures:
    """All but `embeddings` are (pictures, classes)."""

    embeddings: Floats
    """Unit rows, less what pictures in general have in common."""
    cosines: Floats
    """With each class's name, or its nearest narrower kind."""
    odds: Floats
    """That a picture shows what the name says."""
    refused: Mask

    @classmethod
    def of(
        cls,
        embeddings: Floats,
        nearest: NearestTags | None,
        names: Sequence[Sequence[Concept]],
        refused: Mask,
    ) -> Self:
        """Without `nearest`, the embeddings are the paper's features, of which names say nothing."""
        cosines, odds = np.zeros(refused.shape, np.float32), np.full(refused.shape, LOWEST_ODDS, np.float32)
        if nearest is None:
            return cls(embeddings, cosines, odds, refused)
        model = presence()
        for own_cosines, own_odds, concepts in zip(cosines.T, odds.T, names, strict=True):
            for concept in concepts:
                evidence = Evidence.of(concept, embeddings, nearest, model.reference)
                np.maximum(own_cosines, evidence.cosine + evidence.narrower_cosine / 2, out=own_cosines)
                np.maximum(own_odds, model.weigh(evidence), out=own_odds)
        return cls(unit(embeddings - model.reference.mean), cosines, odds, refused)


@dataclass(eq=False)
class NamedClasses:
    prototype_weight: float = 10
    """Of the cosine with a prototype, in the choice between classes."""
    least_likeness: float = 0.68
    """A picture that a name leaves open belongs if it is this like the prototype, where members are 1."""
    likeness_weight: float = 10
    refusal_weight: float = 30
    lenience: float = 2
    """Added to a name's log odds, as the user expects these classes to be there."""
    example_weight: float = 5
    """How many of the model's own guesses one example of the user's is worth."""

    def fit(self, pictures: Pictures, labels: Indices) -> Self:
        """`labels` holds the class of each example, and NOISE for the other pictures."""
        examples = membership(labels, pictures.odds.shape[1]).toarray().T
        # A name such as "ok" or "007" counts only as far as its class's examples bear it out.
        borne_out = (examples * (pictures.odds + self.lenience > 0)).sum(axis=0)
        self._trust = (borne_out + 0.5) / (examples.sum(axis=0) + 0.5)
        guesses = softmax(SHARPNESS * pictures.cosines, axis=1) * expit(pictures.odds) * (pictures.odds > 0)
        guesses *= self._trust * ~pictures.refused * (labels == NOISE)[:, None]
        self._refusals = [pictures.embeddings[refused] for refused in pictures.refused.T]
        self._prototypes = unit((guesses + self.example_weight * examples).T @ pictures.embeddings)
        weights = guesses * (self._suspicion(pictures) == 0) + self.example_weight * examples
        self._prototypes = unit(weights.T @ pictures.embeddings)
        self._typical = _typical_likeness(pictures.embeddings, weights)
        # Where most pictures are of some class, a doubtful one is too (Saerens et al., 2002).
        self._prior = 0.0
        for _ in range(PRIOR_ROUNDS):
            belonging = expit(self._weigh(pictures)[2][labels == NOISE])
            self._prior = float(
                logit((belonging.sum() + PRIOR_PICTURES / 2) / (len(belonging) + PRIOR_PICTURES))
            )
        return self

    def predict(self, pictures: Pictures) -> tuple[Indices, Floats]:
        """Each picture's class, or NOISE, and the probability that it is of the likeliest class."""
        best, chance, odds = self._weigh(pictures)
        return np.where(odds > 0, best, NOISE), chance * expit(odds)

    def _weigh(self, pictures: Pictures) -> tuple[Indices, Floats, Floats]:
        """The likeliest class, its probability among the classes, and its log odds against none."""
        likeness = pictures.embeddings @ self._prototypes.T
        choice = SHARPNESS * self._trust * (pictures.cosines - pictures.cosines.max(axis=1, keepdims=True))
        chances = softmax(choice + self.prototype_weight * likeness + RULED_OUT * pictures.refused, axis=1)
        odds = self._trust * (pictures.odds + self.lenience) + self._prior + RULED_OUT * pictures.refused
        odds += (
            self._prototypes.any(axis=1)
            * self.likeness_weight
            * (likeness / self._typical - self.least_likeness)
        )
        odds -= self.refusal_weight * self._suspicion(pictures)
        best = np.arange(len(chances)), chances.argmax(axis=1)
        return best[1], chances[best], odds[best]

    def _suspicion(self, pictures: Pictures) -> Floats:
        """How much nearer each picture is to one that was refused for a class than to its prototype."""
        nearest = [(pictures.embeddings @ own.T).max(axis=1, initial=-1) for own in self._refusals]
        return np.maximum(np.column_stack(nearest) - pictures.embeddings @ self._prototypes.T, 0)


def _typical_likeness(embeddings: Floats, weights: Floats) -> Floats:
    """The cosine with each prototype that one more member can expect, from how like each other the members are."""
    sums, total, own = weights.T @ embeddings, weights.sum(axis=0), (weights**2).sum(axis=0)
    squares, pairs = np.vecdot(sums, sums), total**2 - own
    prior = own / np.maximum(total**2 / np.maximum(own, TINY), 1) + TINY
    mutual = np.maximum((squares - own + 0.4 * prior) / (pairs + prior), 0.05)
    return np.maximum(mutual * total / np.sqrt(squares + TINY), 0.05)
