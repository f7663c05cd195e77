"""Two-Way-Merging: the block weights that give the best mean average precision. Each label is a query."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from picsense.storage.records import BLOCKS
from picsense.storage.snapshots import Snapshot
from picsense.tasks.evaluation.scores import FOLDS, Figure, Findings, precisions
from picsense.tasks.index.links import block_weights
from picsense.tasks.search.matching import Index
from picsense.tasks.text.words import BREAK, split_words
from picsense.tasks.vectors import Floats, Indices, Mask

FACTORS = np.linspace(0.1, 0.9, 9)  # no block is silenced, as labels never cover every kind of query

Trial = tuple[Floats, Mask, int]  # (matching images, blocks) of ntf; which of them are relevant; how many are


def learn_block_weights(snapshot: Snapshot, by_label: dict[str, Indices]) -> Findings:
    index = Index(snapshot)
    trials = [_trial(index, label, relevant) for label, relevant in by_label.items()]
    folds = min(FOLDS, len(trials))
    learnt = [
        two_way_merging([t for n, t in enumerate(trials) if n % folds != fold]) for fold in range(folds)
    ]
    held_out = fmean(mean_average_precision([trial], learnt[n % folds]) for n, trial in enumerate(trials))
    in_use = block_weights(snapshot.db)
    fixed = {
        "weights in use": np.array([in_use[block] for block in BLOCKS]),
        "equal weights": np.ones(len(BLOCKS)),
        **{f"{block} alone": row for block, row in zip(BLOCKS, np.eye(len(BLOCKS)), strict=True)},
    }
    figures = [Figure("learnt, cross-validated", "MAP", held_out)]
    figures += [
        Figure(name, "MAP", mean_average_precision(trials, weights)) for name, weights in fixed.items()
    ]
    return Findings(
        figures, {"block_weights": dict(zip(BLOCKS, two_way_merging(trials).round(4).tolist(), strict=True))}
    )


def two_way_merging(trials: Sequence[Trial]) -> Floats:
    """Neighbouring nodes merge level by level, so a block's weight is the product of the factors on its path."""
    nodes = list(np.eye(trials[0][0].shape[1]))
    while len(nodes) > 1:
        merged = [
            max(
                (factor * left + (1 - factor) * right for factor in FACTORS),
                key=lambda w: mean_average_precision(trials, w),
            )
            for left, right in zip(nodes[::2], nodes[1::2], strict=False)
        ]
        nodes = merged + nodes[2 * len(merged) :]
    return nodes[0]


def mean_average_precision(trials: Sequence[Trial], weights: Floats) -> float:
    def average_precision(ntf: Floats, is_relevant: Mask, relevant: int) -> float:
        ttf = ntf @ weights
        return float(
            precisions(is_relevant[np.argsort(-ttf, kind="stable")[: np.count_nonzero(ttf)]]).sum() / relevant
        )

    return fmean(average_precision(*trial) for trial in trials)


def _trial(index: Index, label: str, relevant: Indices) -> Trial:
    words = [word for word in split_words(label) if word != BREAK and not index.lexicon.is_stop_word(word)]
    ntf = sum(
        (index.written.block_frequencies(index.lexicon.terms([word])) for word in words),
        np.zeros((index.size, len(BLOCKS))),
    )
    matching = np.flatnonzero(ntf.any(axis=1))
    return ntf[matching], np.isin(matching, relevant), len(relevant)
