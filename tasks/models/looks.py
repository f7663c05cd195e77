"""Picture vectors from DINOv2 (Oquab et al., 2023)."""

import numpy as np
from numpy.typing import NDArray

from picsense.tasks.models.cache import model_folder
from picsense.tasks.models.catalogue import DINOV2, ModelId
from picsense.tasks.models.runtime import DIMENSIONS, Encoder


class LookEncoder:
    """Works on the calling thread, and is thread-safe: give each core its own pictures."""

    dimensions = DIMENSIONS

    def __init__(self, model: ModelId = DINOV2) -> None:
        self.side = model.size
        self._encoder = Encoder(model_folder(model))

    def encode(self, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Unit vectors (n, dimensions) of RGB pictures (n, side, side, 3)."""
        return np.array([self._encoder(picture) for picture in pixels], np.float32).reshape(-1, DIMENSIONS)
