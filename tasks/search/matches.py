"""What part of a query matches, and how the parts combine."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.vectors import Mask


@dataclass(frozen=True)
class Matches:
    """One value an entry in each array."""

    found: Mask
    """The results: pictures that show the thing, or whose own text names it."""
    near: Mask
    """The results, and the pictures that only lie near the words."""
    scores: NDArray[np.float32]
    complete: bool = True
    """False where only the most promising pictures were looked at, and more would have matched."""

    @classmethod
    def unscored(cls, found: Mask) -> Self:
        return cls(found, found, np.zeros(len(found), np.float32))

    @property
    def mentions(self) -> Mask:
        return self.near & ~self.found

    def __and__(self, other: Matches) -> Matches:
        near, complete = self.near & other.near, self.complete and other.complete
        return Matches(self.found & other.found, near, (self.scores + other.scores) * near, complete)

    def __or__(self, other: Matches) -> Matches:
        complete = self.complete and other.complete
        return Matches(self.found | other.found, self.near | other.near, self.scores + other.scores, complete)
