"""Learning from a set's marks which other images belong in it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from picsense.storage import catalogue, indexing, postings
from picsense.storage.database import Database
from picsense.tasks.curation.marks import Marks
from picsense.tasks.vectors import Floats, Indices, Mask, joined, spread, unit, without
from picsense.tasks.visual.groups import smoothed

if TYPE_CHECKING:
    from picsense.tasks.visual.neighbours import Neighbours

POOL = 2000  # unmarked images that are ranked
EXAMPLES = 400  # of the kept, and of the rejected
PROBES = 8
BACKGROUND = 1000
CENTRING = 0.95
MEANING_WEIGHT = 0.5
WIDTH = 0.2  # of the Gaussian kernel, in cosine distance
RIDGE = 0.03
REJECTION = 0.3
LIKELY = 0.5
STRAY = 0.2  # of the likeness that a kept image usually has to the others
LEAST_FOR_STRAYS = 4  # kept images


@dataclass(frozen=True)
class Suggestion:
    id: str
    score: float
    """Near 1 for an image like the kept ones, near 0 for one like none, and below 0 like the rejected."""
    likely: bool


def suggest(db: Database, neighbours: Neighbours, marks: Marks) -> list[Suggestion]:
    """The unmarked images nearest to the kept ones, best first."""
    kept, rejected = (
        np.array(list(catalogue.entry_numbers(db, ids).values()), np.intp)
        for ids in (marks.kept, marks.rejected)
    )
    if not len(kept):
        return []
    kept.sort()
    rejected.sort()
    shown = postings.shown_entries(db)
    pool = shown if len(shown) <= POOL else _near(db, neighbours, kept)
    pool = np.setdiff1d(pool, np.concatenate([kept, rejected]))
    examples = [marked[spread(len(marked), EXAMPLES)] for marked in (kept, rejected)]
    entries = np.unique(np.concatenate([pool, *examples]))
    vectors = smoothed(_vectors(db, entries, shown[spread(len(shown), BACKGROUND)]))
    scores = likeness(vectors, *(np.isin(entries, marked) for marked in examples))
    ids = indexing.entry_images(db, entries)
    unmarked = np.flatnonzero(np.isin(entries, pool))
    ranked = unmarked[np.argsort(-scores[unmarked], kind="stable")]
    return [
        Suggestion(ids[place], round(float(scores[place]), 4), bool(scores[place] >= LIKELY))
        for place in ranked
    ]


def _near(db: Database, neighbours: Neighbours, kept: Indices) -> Indices:
    probes = indexing.entry_vectors(db, "look", kept[spread(len(kept), PROBES)])
    count = (POOL + min(len(kept), 10 * POOL)) // len(probes)
    near = np.setdiff1d(np.concatenate([neighbours.nearest(probe, count)[0] for probe in probes]), kept)
    return near[spread(len(near), POOL)]


def _vectors(db: Database, entries: Indices, background: Indices) -> Floats:
    """Looks and meanings, less what the whole collection has in common."""
    parts = []
    for name in ("look", "meaning"):
        own, usual = (unit(indexing.entry_vectors(db, name, rows)) for rows in (entries, background))
        parts.append(without(own, CENTRING * usual.mean(axis=0)))
    return joined(parts, [1, MEANING_WEIGHT])


def likeness(vectors: Floats, is_kept: Mask, is_rejected: Mask) -> Floats:
    """Kernel ridge regression on 1 for the kept and -REJECTION for the rejected.

    A kept image that is unlike the others may be a slip, and would bring all its kind with it. It counts for so
    little that they are ranked, but not likely.
    """
    is_marked = is_kept | is_rejected
    kernel = np.exp((vectors @ vectors[is_marked].T - 1) / WIDTH)
    kept = is_kept[is_marked]
    targets = np.where(kept, 1.0, -REJECTION)
    if kept.sum() >= LEAST_FOR_STRAYS:
        support = kernel[is_kept][:, kept].sum(axis=1) - 1
        targets[kept] = np.where(support < STRAY * np.median(support), LIKELY / 2, 1)
    return kernel @ np.linalg.solve(kernel[is_marked] + RIDGE * np.eye(len(targets)), targets)
