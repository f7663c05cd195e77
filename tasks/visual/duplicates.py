"""The stage that finds families of near-duplicates. It works on new pictures, and the families that they touch."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picsense.storage import duplicates as stored
from picsense.storage.draft import Draft
from picsense.storage.duplicates import Comparison
from picsense.storage.embeddings import Embeddings, image_of
from picsense.storage.families import Pair, applied_splits, journal_splits
from picsense.storage.journal import Journal
from picsense.storage.segments import Keys
from picsense.tasks.choices import Strictness
from picsense.tasks.stage import Counts, Stage, Work
from picsense.tasks.threads import in_threads
from picsense.tasks.visual.align import align_sketches, turn_to_fit
from picsense.tasks.visual.compare import TOLERANCES, Content, Tolerance, Verdict, compare
from picsense.tasks.visual.families import best_copies
from picsense.tasks.visual.fidelity import Candidate, best_copy
from picsense.tasks.visual.neighbours import close_pairs
from picsense.tasks.visual.sketch import SKETCH_SIDE, close_fingerprints

BATCH = 100_000  # pictures or pairs in memory at once
NEIGHBOURS = 4
LEAST_COSINE = 0.6
LEAST_SKETCH_CORRELATION = 0.9
OPEN_PICTURES = 128


@dataclass(frozen=True)
class DuplicateParameters:
    strictness: Strictness = "normal"
    """How much a copy may differ: see `TOLERANCES`."""


def split_pairs(draft: Draft) -> list[Pair]:
    return sorted(journal_splits(Journal(draft.layout.folder)))


def _update(work: Work[DuplicateParameters]) -> Counts:
    draft = work.draft
    stored.forget_unkept(draft)
    embedded = Embeddings(draft.db)
    keys, fingerprints, blank, compared, outdated = stored.kept_pictures(draft)
    new = ~compared
    new[outdated] |= embedded.has(keys[outdated])
    pairs = _candidates(embedded, keys[~blank], fingerprints[~blank], np.flatnonzero(new[~blank]))
    judge = _Judge(draft, TOLERANCES[work.parameters.strictness])
    for start in range(0, len(pairs), BATCH):
        work.report(start, len(pairs))
        aligning = _aligning(draft, pairs[start : start + BATCH])
        judge.same([(image_of(first), image_of(second)) for first, second in aligning])

    splits = split_pairs(draft)
    images = list(map(image_of, keys[new]))
    touched = {*images, *chain.from_iterable(set(splits) ^ applied_splits(draft.db))}
    matches = stored.linked(draft, touched)
    best_of = _families(draft, judge, matches, splits)
    stored.save_families(draft, touched.union(*matches), best_of, splits)
    stored.mark_compared(draft, images, embedded.has(keys[new]))
    return {"pictures": len(images), "copies": len(best_of)}


def _candidates(
    embedded: Embeddings, keys: Keys, fingerprints: NDArray[np.int64], new: NDArray[np.intp]
) -> Keys:
    """(pairs, 2): the new pictures with those that are near them by fingerprint or by embedding."""
    found = [np.zeros((0, 2), np.uint64)]
    for start in range(0, len(new), BATCH):
        batch = new[start : start + BATCH]
        found.append(keys[close_fingerprints(fingerprints, batch)])
        found.append(close_pairs(embedded, keys[batch], keys, NEIGHBOURS, LEAST_COSINE))
    return np.unique(np.sort(np.concatenate(found), axis=1), axis=0)


def _aligning(draft: Draft, pairs: Keys) -> Keys:
    """The pairs whose stored sketches line up, which spares most others the opening of their files."""
    keys, places = np.unique(pairs, return_inverse=True)
    sketches = stored.sketches(draft.db, keys).reshape(-1, SKETCH_SIDE, SKETCH_SIDE)

    def correlations(part: NDArray[np.intp]) -> NDArray[np.float64]:
        fixed, moving = sketches[part.T]
        best = align_sketches(fixed, moving)[1]
        turns, turned = turn_to_fit(fixed, moving)
        best[turns > 0] = np.maximum(best[turns > 0], align_sketches(fixed[turns > 0], turned[turns > 0])[1])
        return best

    found = np.concatenate(list(in_threads(correlations, np.array_split(places, 64))))
    return pairs[found >= LEAST_SKETCH_CORRELATION]


def _families(
    draft: Draft, judge: _Judge, matches: dict[Pair, Comparison], splits: list[Pair]
) -> dict[str, str]:
    copies = stored.copies(draft, set(chain.from_iterable(matches)))
    candidates = {copy.id: Candidate(copy, draft.files) for copy in copies}
    marked = {match.marked for match in matches.values()}
    apart = defaultdict(set)
    for first, second in splits:
        apart[first].add(second)
        apart[second].add(first)

    def best_among(images: list[str]) -> str:
        return best_copy([candidates[image] for image in images], marked)

    return best_copies(matches, best_among, judge.same, apart)


class _Judge:
    """Compares thumbnails, and no pair twice in the life of a collection."""

    def __init__(self, draft: Draft, tolerance: Tolerance) -> None:
        self._draft, self._tolerance = draft, tolerance
        self._content = lru_cache(OPEN_PICTURES)(self._read)

    def same(self, pairs: Sequence[Pair]) -> list[bool]:
        known = stored.comparisons(self._draft, pairs)
        unknown = [pair for pair in pairs if pair not in known]
        found = dict(zip(unknown, in_threads(self._compare, unknown), strict=True))
        stored.add_comparisons(self._draft, found)
        known |= found
        return [known[pair].same for pair in pairs]

    def _compare(self, pair: Pair) -> Comparison:
        first, second = pair
        verdict = compare(self._content(first), self._content(second), self._tolerance)
        marked = {Verdict.FIRST_MARKED: first, Verdict.SECOND_MARKED: second}.get(verdict)
        return Comparison(verdict is not Verdict.DIFFERENT, marked)

    def _read(self, image: str) -> Content:
        with Image.open(self._draft.files.thumbnail(image), formats=["JPEG"]) as thumbnail:
            return Content.of(thumbnail)


DUPLICATES = Stage(
    "duplicates",
    _update,
    inputs=["kept", "embeddings", split_pairs],
    outputs=["duplicates"],
    version=2,
    parameters=DuplicateParameters,
    reset=stored.forget_comparisons,
)
