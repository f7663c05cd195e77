"""The step that finds families of near-duplicates, doing work only for the pictures that are new."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from picsense.storage import duplicates as stored
from picsense.storage.draft import Draft
from picsense.storage.duplicates import Keys, Pair
from picsense.storage.embeddings import Embeddings, image_of
from picsense.tasks.threads import in_threads
from picsense.tasks.visual.align import align_sketches
from picsense.tasks.visual.compare import Content, same_picture
from picsense.tasks.visual.families import best_copies
from picsense.tasks.visual.neighbours import close_pairs
from picsense.tasks.visual.sketch import SKETCH_SIDE, close_fingerprints

BATCH = 100_000  # pictures or pairs in memory at once
NEIGHBOURS = 4
LEAST_COSINE = 0.6
LEAST_SKETCH_CORRELATION = 0.9
OPEN_PICTURES = 128


def find_duplicates(draft: Draft) -> None:
    """Bring the table `duplicates` and the neighbour index up to date with the table `kept`."""
    stored.forget_unkept(draft)
    keys, fingerprints, blank, new = stored.kept_pictures(draft)
    candidates = [keys[~blank][close_fingerprints(fingerprints[~blank], new[~blank])]]
    for batch in _batches(keys[new & ~blank]):
        candidates.append(close_pairs(Embeddings(draft.db), batch, keys, NEIGHBOURS, LEAST_COSINE))
    pairs = np.unique(np.sort(np.concatenate(candidates), axis=1), axis=0)
    judge = _Judge(draft)
    for batch in _batches(pairs[~np.isin(pairs, keys[blank]).any(axis=1)]):
        judge.compare([(image_of(first), image_of(second)) for first, second in _aligning(draft, batch)])
    matches = [pair for pair, same in judge.verdicts.items() if same]
    copies = stored.copies(draft, {image for pair in matches for image in pair})
    best_of = best_copies(copies, matches, judge.compare)
    stored.save_duplicates(draft, judge.new_verdicts, best_of)


def _batches(keys: Keys) -> Iterator[Keys]:
    return (keys[start : start + BATCH] for start in range(0, len(keys), BATCH))


def _aligning(draft: Draft, pairs: Keys) -> NDArray[np.uint64]:
    """The pairs whose stored sketches line up, which spares most others the opening of their files."""
    keys, places = np.unique(pairs, return_inverse=True)
    sketches = stored.sketches(draft, keys).reshape(-1, SKETCH_SIDE, SKETCH_SIDE)
    correlations = in_threads(lambda part: align_sketches(sketches, part)[1], np.array_split(places, 64))
    return pairs[np.concatenate(list(correlations)) >= LEAST_SKETCH_CORRELATION]


class _Judge:
    """Compares thumbnails, and no pair twice in the life of a collection."""

    def __init__(self, draft: Draft) -> None:
        self._files = draft.files
        self._content = lru_cache(OPEN_PICTURES)(self._read)
        self.verdicts = stored.comparisons(draft)
        self.new_verdicts: dict[Pair, bool] = {}

    def compare(self, pairs: Sequence[Pair]) -> list[bool]:
        if unknown := [pair for pair in pairs if pair not in self.verdicts]:
            found = dict(zip(unknown, in_threads(self._same, unknown), strict=True))
            self.verdicts |= found
            self.new_verdicts |= found
        return [self.verdicts[pair] for pair in pairs]

    def _same(self, pair: Pair) -> bool:
        return same_picture(*map(self._content, pair))

    def _read(self, image: str) -> Content:
        with Image.open(self._files.thumbnail(image), formats=["JPEG"]) as thumbnail:
            return Content.of(thumbnail)
