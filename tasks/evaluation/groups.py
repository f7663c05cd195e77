"""What each stage and signal adds to visual groups. An image with no label counts as clutter."""

from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.evaluation.scores import Figure, Findings, ari, coverage
from picsense.tasks.vectors import NOISE, Floats, Indices, unit
from picsense.tasks.visual.bubbles import BregmanBubble
from picsense.tasks.visual.groups import group_images
from picsense.tasks.visual.paper import standardised

SEEDS = range(3)


def ablate_groups(looks: NDArray[Any], paper_features: Floats, gold: Indices) -> Findings:
    count, looks = len(set(gold) - {NOISE}), unit(looks)

    def bubbles(kept: float, rate: float) -> list[Indices]:
        return [
            BregmanBubble(count, n_kept=kept, rate=rate, random_state=seed).fit(looks).labels_
            for seed in SEEDS
        ]

    found = {
        "picsense": [_labels(looks)],
        "on the paper's 168 features": [_labels(standardised(paper_features))],
        "BBC alone, told k": bubbles(0.9, 0.5),
        "BBC without pressurization, told k": bubbles(0.9, 0),
        "k-means, told k": bubbles(1.0, 0),
    }
    measures = {"ARI": ari, "kept": coverage} | ({"clutter dropped": _dropped} if NOISE in gold else {})
    return Findings(
        [
            Figure(method, name, fmean(score(gold, own) for own in runs))
            for method, runs in found.items()
            for name, score in measures.items()
        ]
    )


def _labels(looks: Floats) -> Indices:
    labels = np.full(len(looks), NOISE)
    for number, group in enumerate(group_images(looks).groups):
        labels[group.members] = number
    return labels


def _dropped(gold: Indices, found: Indices) -> float:
    return float((found[gold == NOISE] == NOISE).mean())
