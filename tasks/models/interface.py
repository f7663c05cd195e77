"""What every model offers. Light to import, as collections record and compare models' names."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

type Vectors = NDArray[np.float32]
type Report = Callable[[int, int | None], object]


class Model[Item](Protocol):
    """Turns pictures or texts into vectors. It loads on first use, and any number of threads may share it."""

    @property
    def name(self) -> str: ...

    @property
    def revision(self) -> str:
        """With the name, all that decides the vectors. Those of two revisions must never be mixed."""

    @property
    def width(self) -> int: ...

    def install(self, report: Report | None = None) -> object:
        """Fetch what `embed` would on first use, reporting megabytes done and in all."""

    def embed(self, batch: Sequence[Item]) -> Vectors:
        """Unit vectors (items, width). An item's vector does not depend on the others in its batch."""


def identity[Item](model: Model[Item]) -> str:
    """What a collection records beside the model's vectors."""
    return f"{model.name}@{model.revision}"
