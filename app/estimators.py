"""The three clustering algorithms as scikit-learn estimators.

The algorithms themselves do not import scikit-learn, which takes longer to load than a search takes.
"""

from sklearn.base import BaseEstimator, ClusterMixin

from picsense.tasks.senses import klines
from picsense.tasks.topics import chameleon
from picsense.tasks.visual import bubbles


class KLines(klines.KLines, ClusterMixin, BaseEstimator):
    __doc__ = klines.KLines.__doc__


class BregmanBubble(bubbles.BregmanBubble, ClusterMixin, BaseEstimator):
    __doc__ = bubbles.BregmanBubble.__doc__


class Chameleon(chameleon.Chameleon, ClusterMixin, BaseEstimator):
    __doc__ = chameleon.Chameleon.__doc__
