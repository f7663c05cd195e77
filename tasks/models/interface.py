"""What every model offers. Light to import, as collections record and compare models' names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.Image import Image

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


@dataclass(frozen=True)
class Models:
    pictures: Model[Image]
    """Takes thumbnails."""
    queries: Model[str] | None = None
    """Puts short texts in the pictures' space."""
    sentences: Callable[[Sequence[str]], Model[str] | None] = lambda languages: None
    """The model that compares passages in these languages with each other."""
    text_gate: Path | None = None
    """The weights that tell from an embedding whether a picture holds text. With none, there is no OCR."""


def identity[Item](model: Model[Item]) -> str:
    """What a collection records beside the model's vectors."""
    return f"{model.name}@{model.revision}"
