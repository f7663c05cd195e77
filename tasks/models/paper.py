"""HiCluster's 168 features of colour and texture, as a model that needs no download."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from picsense.tasks.models.interface import Models, Report, Vectors

if TYPE_CHECKING:
    from PIL.Image import Image


class PaperFeatures:
    name = "paper"
    revision = "1"
    width = 168

    def install(self, report: Report | None = None) -> None:
        """There is nothing to fetch."""

    def embed(self, batch: Sequence[Image]) -> Vectors:
        from picsense.tasks.visual import paper  # loads numba

        features = [paper.paper_features(paper.square_of(picture)) for picture in batch]
        return paper.standardised(np.array(features, np.float32).reshape(-1, self.width))


MODELS = Models(PaperFeatures())
