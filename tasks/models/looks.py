"""Picture vectors from DINOv2 (Oquab et al., 2023)."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.models.cache import model_folder
from picsense.tasks.models.catalogue import DINOV2
from picsense.tasks.models.runtime import DIMENSIONS, Encoder

SIDE = 224  # pixels; a multiple of the model's 14-pixel patch


class LookEncoder:
    """Works on the calling thread, and is thread-safe: give each core its own pictures."""

    dimensions = DIMENSIONS

    def __init__(self, side: int = SIDE, quantised: bool = True) -> None:
        self.side = side
        self.model = replace(DINOV2, size=side, quantised=quantised)
        self._encoder = Encoder(model_folder(self.model))

    def encode(self, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Unit vectors (n, dimensions) of RGB pictures (n, side, side, 3)."""
        return np.array([self._encoder(picture) for picture in pixels], np.float32).reshape(-1, DIMENSIONS)
