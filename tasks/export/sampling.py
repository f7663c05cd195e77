"""A sample that is shared evenly among the classes, and draws on every visual group of each."""

from collections.abc import Iterable

import numpy as np

from picsense.storage import catalogue, indexing
from picsense.storage.database import Database
from picsense.tasks.vectors import Floats
from picsense.tasks.visual.groups import group_images


def varied_sample(db: Database, classes: Iterable[list[str]], count: int, seed: int) -> set[str]:
    turns = {image: turn for images in classes for turn, image in enumerate(_varied(db, images, seed))}
    return set(sorted(turns, key=turns.__getitem__)[:count])


def _varied(db: Database, images: list[str], seed: int) -> list[str]:
    """In an order of which any first part draws on all visual groups, the large ones less than their share."""
    if not (entries := catalogue.entry_numbers(db, images)):
        return images
    ids = sorted(entries, key=entries.__getitem__)
    grouping = group_images(indexing.entry_vectors(db, "look", np.array(sorted(entries.values()), np.intp)))
    chance = np.random.default_rng(seed)
    turns: Floats = np.full(len(ids), np.inf)
    for group in grouping.groups:
        turns[group.members] = chance.permutation(len(group.members)) / len(group.members) ** 0.5
    retired = [image for image in images if image not in entries]
    return [*(ids[place] for place in np.argsort(turns, kind="stable")), *retired]
