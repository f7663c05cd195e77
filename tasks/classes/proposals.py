"""Proposing a class for each of a collection's unlabelled pictures."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from picsense.storage import catalogue, filters
from picsense.storage.errors import UsageError
from picsense.storage.journal import Journal
from picsense.tasks.classes.named import NamedClasses, Pictures
from picsense.tasks.curation.marks import by_family
from picsense.tasks.search.matching import Index
from picsense.tasks.tags.nearest import NearestTags
from picsense.tasks.tags.presence import concepts_of
from picsense.tasks.vectors import NOISE, Indices, Mask, spread, unit

MOST_CLASSES = 2000
EXAMPLES_A_CLASS = 100
PICTURES_AT_ONCE = 5000  # also the sample of unlabelled ones that the classes are fitted to


@dataclass(frozen=True)
class Proposal:
    id: str
    label: str | None
    """None where no class fits."""
    score: float
    """From 0 to 1: how likely the picture is to be of its likeliest class."""


def propose(index: Index, journal: Journal, names: Sequence[str], among: Mask) -> list[Proposal]:
    """Surest first. With no names, the classes are the collection's labels."""
    db = index.store.db
    labelled, labels = filters.values(db, "label", index.assigned_labels())
    classes = _classes(names or sorted(set(labels)))
    examples = [np.unique(labelled[labels == label]) for label in classes]
    if not index.neighbours.embeddings.width:
        raise UsageError("The pictures have no embeddings yet; `picsense run` adds them.")
    if not index.content and (
        bare := [label for label, own in zip(classes, examples, strict=True) if not len(own)]
    ):
        raise UsageError(
            f"Label an example of {bare[0]}; or, to go by its name, `picsense run --features neural`."
        )
    concepts = [concepts_of(text.replace("_", " ")) if index.content else [] for text in classes.values()]
    refusals = [
        np.array(
            list(catalogue.entry_numbers(db, list(by_family(db, journal.facts("refusal", label)))).values()),
            np.intp,
        )
        for label in classes
    ]

    def read(entries: Indices) -> Pictures:
        keys = index.neighbours.keys(entries)
        vectors = index.neighbours.embeddings.get(keys)
        refused = np.column_stack([np.isin(entries, own) for own in refusals])
        tags = NearestTags.read(db, keys, vectors) if index.content else None
        return Pictures.of(unit(vectors), tags, concepts, refused)

    unlabelled = np.flatnonzero(among & ~index.mask(labelled))
    examples = [own[spread(len(own), EXAMPLES_A_CLASS)] for own in examples]
    others = np.union1d(unlabelled[spread(len(unlabelled), PICTURES_AT_ONCE)], np.concatenate(refusals))
    numbers = np.repeat([*range(len(classes)), NOISE], [*map(len, examples), len(others)])
    model = NamedClasses().fit(read(np.concatenate([*examples, others])), numbers)
    proposals, names = [], list(classes)
    for start in range(0, len(unlabelled), PICTURES_AT_ONCE):
        entries = unlabelled[start : start + PICTURES_AT_ONCE]
        chosen, scores = (values.tolist() for values in model.predict(read(entries)))
        for image, number, score in zip(index.neighbours.images(entries), chosen, scores, strict=True):
            proposals.append(Proposal(image, None if number == NOISE else names[number], round(score, 4)))
    return sorted(proposals, key=lambda proposal: (proposal.label is None, -proposal.score))


def _classes(names: Sequence[str]) -> Mapping[str, str]:
    """Each label with its description: `ok=an undamaged bottle`, or the label itself."""
    parts = [[part.strip() for part in name.split("=", 1)] for name in names]
    if not 1 <= len(parts) <= MOST_CLASSES or not all(map(all, parts)):
        raise UsageError(f"Name from 1 to {MOST_CLASSES:,} classes, each as NAME or NAME=DESCRIPTION.")
    return {named[0]: named[-1] for named in parts}
