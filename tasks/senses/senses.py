"""A query's senses: groups of key phrases, each with its results."""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from picsense.tasks.naming.labeller import SENSES, SENSES_OF_TEXT, Label, Labeller
from picsense.tasks.senses.assignment import assign, merge
from picsense.tasks.senses.phrases import MAX_OVERLAP, Phrases
from picsense.tasks.senses.results import Results
from picsense.tasks.senses.spectral import group_phrases
from picsense.tasks.text.candidates import least_holders
from picsense.tasks.vectors import NOISE, Floats, Indices, sums, unit

MOST_FACETS = 2  # phrases besides the first
LEAST_SHARE = 0.1  # of the sense, for a further phrase
LEAST_FLUENCY = -1.5
LEAST_PRECISION = 0.5  # of a further phrase's results, the share in its sense
LEAST_NEWS = 0.5  # and the share that the further phrases before it do not hold


@dataclass(frozen=True)
class KeyPhrase:
    text: str
    members: Indices  # results, in rank order


@dataclass(frozen=True)
class Sense:
    label: str
    importance: float
    members: Indices  # results, in rank order; each is under at least one phrase
    phrases: list[KeyPhrase]


def sense_labels(results: Results, phrases: Phrases, distances: Floats) -> Indices:
    """Each result's sense, largest first, or NOISE."""
    if not len(phrases):
        return np.full(len(results), NOISE)
    centres = unit(sums(phrases.centres, group_phrases(distances)))
    return merge(results.vectors, assign(results.vectors, centres), results.senses)


def labeller_of(results: Results) -> Labeller:
    return SENSES_OF_TEXT if results.looks is None else SENSES


def find_senses(results: Results, phrases: Phrases, distances: Floats) -> list[Sense]:
    """Senses by importance. A result is in at most one."""
    labels = sense_labels(results, phrases, distances)
    clusters = [np.flatnonzero(labels == number) for number in range(labels.max(initial=NOISE) + 1)]
    names, labeller = results.names, labeller_of(results)
    if not results.senses:
        least = least_holders(len(results))
        clusters = [own for own in labeller.join_namesakes(names, clusters) if len(own) >= least]
    named = labeller(names, clusters, results.plain_name if len(clusters) == 1 or names.plain.any() else "")
    used = {names.text(name) for label in named for name in label.names[:1]}
    senses = [_with_phrases(phrases, *pair, used) for pair in zip(clusters, named, strict=True)]
    return sorted(senses, key=lambda sense: -sense.importance)


def _with_phrases(phrases: Phrases, members: Indices, label: Label, used: set[str]) -> Sense:
    """The label's first name is the first phrase, which also takes the results that hold no other."""
    names, holds = phrases.names, phrases.holders[:, members] > 0
    sizes, fluency = holds.sum(axis=1), names.fluency[phrases.numbers]
    is_facet = (
        (sizes >= max(2, LEAST_SHARE * len(members)))
        & (sizes <= MAX_OVERLAP * len(members))
        & (sizes > LEAST_PRECISION * phrases.shared.diagonal())
        & (fluency > LEAST_FLUENCY)
    )
    facets: list[KeyPhrase] = []
    covered = np.zeros(len(members), bool)
    for place in np.flatnonzero(is_facet)[np.argsort(-(2 * np.log(sizes[is_facet]) + fluency[is_facet]))]:
        is_new = (holds[place] & ~covered).sum() >= LEAST_NEWS * sizes[place]
        if len(facets) < MOST_FACETS and is_new and phrases.text(place) not in used:
            facets.append(KeyPhrase(phrases.text(place), members[holds[place]]))
            covered |= holds[place]
    first = KeyPhrase(label.text, members[~covered | (names.plain[members] >= 0.5)])
    if label.names:
        holders = names.truth[[label.names[0]]].toarray()[0, members] >= 0.5
        first = KeyPhrase(names.text(label.names[0]), members[holders | ~covered])
    own = sorted((one for one in (first, *facets) if len(one.members)), key=lambda one: -len(one.members))
    return Sense(label.text, fmean(len(phrase.members) for phrase in own), members, own)
