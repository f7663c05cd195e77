"""Dealing each class's pictures out to the splits. A picture stays where an earlier export put it."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

SPLITS = ("train", "validation", "test")
TRAINING = re.compile(r"train", re.IGNORECASE)


def training_split(splits: Iterable[str]) -> str:
    """As the user spells it."""
    return min(filter(TRAINING.match, splits), default=SPLITS[0])


def shuffle_key(seed: object, image: str) -> bytes:
    return hashlib.sha256(f"{seed} {image}".encode()).digest()


def scheme_of(shares: Sequence[float], seed: int) -> str:
    """The same for all settings that ask for the same splits."""
    return " ".join([str(seed), *(f"{share / sum(shares):.6f}" for share in [*shares, 0, 0][:3])])


def deal(
    classes: Iterable[list[str]], shares: Sequence[float], seed: int, earlier: Mapping[str, str]
) -> dict[str, str]:
    """The new pictures of a class go to the splits that have less than their share of it.

    What rounding leaves over goes to the split that is owed most by the classes so far, or many small classes
    would all round the same way. Every class is trained on.
    """
    dealt: dict[str, str] = {}
    owed = np.zeros(len(shares))
    for images in classes:
        dealt |= {image: earlier[image] for image in images if image in earlier}
        before = Counter(dealt[image] for image in images if image in dealt)
        held = np.array([before[split] for split in SPLITS[: len(shares)]])
        due = np.round(np.divide(shares, sum(shares)) * len(images), 6)
        sizes = np.maximum(held, due.astype(int))
        sizes[0] = max(sizes[0], shares[0] > 0)
        while sizes.sum() < len(images):
            sizes[np.where(sizes < due, owed + due - sizes, -np.inf).argmax()] += 1
        owed += due - sizes
        new = sorted(
            (image for image in images if image not in dealt), key=lambda image: shuffle_key(seed, image)
        )
        dealt.update(zip(new, np.repeat(SPLITS[: len(shares)], sizes - held).tolist(), strict=False))
    return dealt
