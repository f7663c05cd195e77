"""What part of a query matches, and how the parts combine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from picsense.tasks.vectors import Floats, Indices, Mask


@dataclass(frozen=True)
class Matches:
    """One value an entry in each mask."""

    found: Mask
    """The results: pictures that show the thing, or whose own text names it."""
    near: Mask
    """The results, and the pictures that only lie near the words."""
    scores: Callable[[Indices], Floats]
    """Of some entries. A large collection has too many to score them all for each part of a query."""
    complete: bool = True
    """False where only the most promising pictures were looked at, and more would have matched."""

    @classmethod
    def unscored(cls, found: Mask) -> Self:
        return cls(found, found, lambda entries: np.zeros(len(entries), np.float32))

    @property
    def mentions(self) -> Mask:
        return self.near & ~self.found

    def __and__(self, other: Matches) -> Matches:
        return self._joined(other, self.found & other.found, self.near & other.near)

    def __or__(self, other: Matches) -> Matches:
        return self._joined(other, self.found | other.found, self.near | other.near)

    def _joined(self, other: Matches, found: Mask, near: Mask) -> Matches:
        def scores(entries: Indices) -> Floats:
            return (self.scores(entries) + other.scores(entries)) * near[entries]

        return Matches(found, near, scores, self.complete and other.complete)

    def found_first(self, chosen: Mask) -> Matches:
        """The `chosen` as results, with those that were results before them ahead."""
        lead = 2 * self.scores(np.flatnonzero(self.near)).max(initial=0) + 1
        return Matches(
            chosen, chosen, lambda some: self.scores(some) + lead * self.found[some], self.complete
        )
