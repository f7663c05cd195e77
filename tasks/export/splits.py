"""Dealing each class's pictures out to the splits. A picture stays where an earlier export put it."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, repeat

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
    """The new pictures of a class go to the splits that have less than their share of it."""
    dealt: dict[str, str] = {}
    bounds = np.cumsum(shares) / sum(shares)
    for images in classes:
        dealt |= {image: earlier[image] for image in images if image in earlier}
        held = Counter(dealt[image] for image in images if image in dealt)
        due = np.bincount(np.searchsorted(bounds * len(images), np.arange(len(images)) + 0.5))
        places = chain.from_iterable(
            repeat(split, int(count) - held[split]) for split, count in zip(SPLITS, due, strict=False)
        )
        new = sorted(
            (image for image in images if image not in dealt), key=lambda image: shuffle_key(seed, image)
        )
        dealt.update(zip(new, places, strict=False))
    return dealt
