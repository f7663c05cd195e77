"""Whether a picture shows a thing.

No one cosine divides the pictures that do from those that do not: vague words are near every picture, and
"animal" is far from most dogs. So a logistic model weighs the cosine against the picture's own nearest names and
the thing's narrower kinds. It looks at one picture at a time, so no result depends on the rest of a collection.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.models.siglip import TEXTS
from picsense.tasks.tags.nearest import NearestTags
from picsense.tasks.tags.vocabulary import prompt, vocabulary
from picsense.tasks.vectors import Floats

WEIGHTS_FILE = Path(__file__).with_name("presence.npz")  # fitted by benchmarks/presence.py
# Centred cosines from which a word, or a phrase, begins to count as another name for its nearest tag.
SAME_WORD, SAME_PHRASE, SAME_SPAN = 0.35, 0.6, 0.25
BROADER_LEAD = 0.05  # `autobús` is as like "coach" as "bus", and means the broader
# Cosines with the mean screenshot. The names of things lie below these, and software's terms above.
JARGON = (0.06, 0.1)
LEAST_COSINE = 0.05  # the model is fitted above this, as next to nothing is shown below it


@dataclass(frozen=True)
class Concept:
    """What some words ask for."""

    embedding: Floats
    tag: int
    """The nearest name in the vocabulary."""
    sameness: float
    """From 0 to 1: how surely the words mean that tag, as `Hund` and `dogs` mean dog."""
    is_phrase: bool = False

    @classmethod
    def of_tag(cls, tag: int) -> Self:
        return cls(vocabulary().embeddings[tag], tag, 1)

    @classmethod
    def of_text(cls, text: str, embedding: Floats) -> Self:
        likeness, is_phrase = vocabulary().likeness(embedding), " " in text
        tag = int(likeness.argmax())
        sameness = np.clip((likeness[tag] - (SAME_PHRASE if is_phrase else SAME_WORD)) / SAME_SPAN, 0, 1)
        if vocabulary().names[tag].lower().startswith(f"{text.lower()} "):  # "climate" is no "climate map"
            sameness = 0
        likeness[tag] -= BROADER_LEAD
        tag = max([tag, *vocabulary().broader(tag)], key=lambda kind: likeness[kind])
        return cls(embedding, tag, float(sameness), is_phrase)


class Reference(NamedTuple):
    """Pictures in general, as embeddings."""

    mean: Floats
    snapshots: Floats
    """The direction in which everyday photos differ from the rest."""
    screenshots: Floats
    """Their mean."""


class Evidence(NamedTuple):
    """The model's features: one value a picture, or one for all."""

    cosine: Floats
    tag_cosine: Floats
    """How much nearer the picture is to the concept's tag, if that means the same."""
    narrower_cosine: Floats
    """How much nearer it is to the nearest of the narrower kinds."""
    narrower_share: Floats
    rival_share: Floats
    best_cosine: Floats
    """That of the picture's own nearest name."""
    mean_cosine: Floats
    """That of the picture with all names."""
    sameness: float
    breadth: float
    incidental: float
    incidental_scene: Floats
    """A chair may stand unnoticed in a snapshot, but not in a map or a cut-out."""
    incidental_breadth: float
    """The kinds of a broad thing already make up for much of its being overlooked."""
    phrase: float
    vagueness: float
    """Its mean cosine with all names."""
    bias: float
    """Its mean cosine with pictures in general."""

    @classmethod
    def of(cls, concept: Concept, pictures: Floats, nearest: NearestTags, reference: Reference) -> Self:
        known, sameness = vocabulary(), concept.sameness
        directions = np.array(
            [concept.embedding, known.embeddings[concept.tag], known.mean, reference.snapshots]
        )
        cosine, tag_cosine, mean_cosine, scene = directions @ pictures.T
        incidental = sameness * known.incidental[concept.tag]
        narrower = np.zeros(len(known), bool)
        narrower[known.narrower(concept.tag)] = True
        is_narrower, breadth = narrower[nearest.tags], sameness * np.log(narrower.sum())
        narrower_cosine = np.maximum((nearest.cosines * is_narrower).max(axis=1), tag_cosine)
        return cls(
            cosine=cosine,
            tag_cosine=sameness * (tag_cosine - cosine),
            narrower_cosine=sameness * np.maximum(narrower_cosine - cosine, 0),
            narrower_share=sameness * (nearest.shares * is_narrower).sum(axis=1),
            rival_share=sameness * (nearest.shares * known.rivals(concept.tag)[nearest.tags]).sum(axis=1),
            best_cosine=nearest.cosines[:, 0],
            mean_cosine=mean_cosine,
            sameness=sameness,
            breadth=breadth,
            incidental=incidental,
            incidental_scene=incidental * scene,
            incidental_breadth=incidental * breadth,
            phrase=(1 - sameness) * concept.is_phrase,
            vagueness=float(concept.embedding @ known.mean),
            bias=float(concept.embedding @ reference.mean),
        )

    @property
    def possible(self) -> NDArray[np.bool_]:
        return self.cosine + self.narrower_cosine > LEAST_COSINE


@dataclass(frozen=True)
class Presence:
    weights: Floats
    """One for each field of `Evidence`, and the intercept."""
    reference: Reference

    def odds(self, concept: Concept, pictures: Floats, nearest: NearestTags) -> Floats:
        """Log odds, which are over 0 for the pictures that show it."""
        return self.weigh(Evidence.of(concept, pictures, nearest, self.reference))

    def jargon(self, concept: Concept) -> float:
        """From 0 to 1: how surely it is a term such as "crop tool", which is near every screenshot."""
        return float(np.interp(concept.embedding @ self.reference.screenshots, JARGON, (0, 1)))

    def weigh(self, evidence: Evidence) -> Floats:
        odds = sum(weight * values for weight, values in zip(self.weights, (*evidence, 1), strict=True))
        return np.where(evidence.possible, odds, -np.inf).astype(np.float32)


@cache
def presence() -> Presence:
    stored = np.load(WEIGHTS_FILE)
    return Presence(stored["weights"], Reference(*(stored[name] for name in Reference._fields)))


def concepts_of(text: str) -> list[Concept]:
    """A name in the vocabulary needs no model. It has a concept for each of its senses, as "crane" has."""
    if tags := vocabulary().named(text):
        return [Concept.of_tag(tag) for tag in tags]
    return [Concept.of_text(text, TEXTS.embed([prompt(text)])[0])]
