"""The three clustering algorithms as scikit-learn estimators.

The algorithms themselves do not import scikit-learn, which takes longer to load than a search takes.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from picsense.tasks.senses import klines
from picsense.tasks.topics import chameleon
from picsense.tasks.visual import bubbles

FLOATS = [np.float64, np.float32]


class KLines(klines.KLines, ClusterMixin, BaseEstimator):
    __doc__ = klines.KLines.__doc__

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        return super().fit(validate_data(self, X, dtype=FLOATS, ensure_min_samples=self.n_clusters))

    def predict(self, X: ArrayLike) -> NDArray[np.intp]:
        check_is_fitted(self)
        return super().predict(validate_data(self, X, dtype=FLOATS, reset=False))


class BregmanBubble(bubbles.BregmanBubble, ClusterMixin, BaseEstimator):
    __doc__ = bubbles.BregmanBubble.__doc__

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        return super().fit(validate_data(self, X, dtype=FLOATS, ensure_min_samples=self.n_clusters))


class Chameleon(chameleon.Chameleon, ClusterMixin, BaseEstimator):
    __doc__ = chameleon.Chameleon.__doc__

    def fit(self, X: Any, y: object = None) -> Self:
        affinities = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        check_non_negative(affinities, "Chameleon")
        return super().fit(affinities)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags
