"""Pictures that line up closely with one in another split, although they are in no family with it.

Families are formed with caution, since a wrong join hides a picture. A recoloured, framed or tightly cropped copy
may so stay apart, and still spoil a test.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from PIL import Image

from picsense.storage import duplicates
from picsense.storage.embeddings import Embeddings, image_of, keys_of
from picsense.storage.snapshots import Snapshot
from picsense.tasks.threads import in_threads
from picsense.tasks.visual.align import align_sketches
from picsense.tasks.visual.compare import LEAST_CORRELATION, Content, line_up
from picsense.tasks.visual.neighbours import close_pairs
from picsense.tasks.visual.sketch import SKETCH_SIDE


@dataclass(frozen=True)
class Lookalikes:
    neighbours: int = 3
    least_cosine: float = 0.85
    least_correlation: float = 0.97

    def across(self, snapshot: Snapshot, splits: Mapping[str, str], train: str) -> dict[str, str]:
        """For pictures outside `train`, the one that each lines up with.

        One that lines up with several is passed over: in a dataset from a fixed camera, all do.
        """
        stored, found = Embeddings(snapshot.db), [np.zeros((0, 2), np.uint64)]
        keys, names = keys_of(list(splits)), np.array(list(splits.values()))
        for split in set(splits.values()) - {train}:
            own = names == split
            found.append(close_pairs(stored, keys[own], keys[~own], self.neighbours, self.least_cosine))
        if not len(pairs := np.concatenate(found)):
            return {}
        keys, places = np.unique(pairs, return_inverse=True)
        sketches = duplicates.sketches(snapshot.db, keys).reshape(-1, SKETCH_SIDE, SKETCH_SIDE)
        rough = in_threads(lambda part: align_sketches(*sketches[part.T])[1], np.array_split(places, 64))
        likely = [
            tuple(map(image_of, pair)) for pair in pairs[np.concatenate(list(rough)) >= LEAST_CORRELATION]
        ]

        def content(image: str) -> Content:
            with Image.open(snapshot.files.thumbnail(image), formats=["JPEG"]) as thumbnail:
                return Content.of(thumbnail)

        correlations = in_threads(lambda pair: line_up(*map(content, pair))[1], likely)
        close = [
            pair for pair, one in zip(likely, correlations, strict=True) if one >= self.least_correlation
        ]
        uses = Counter(image for image, _ in close)
        return {image: other for image, other in close if uses[image] == 1}
