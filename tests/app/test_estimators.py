import pytest
from sklearn.utils.estimator_checks import check_estimator

from picsense import BregmanBubble, Chameleon, KLines

TAKES_AFFINITIES = {"check_clustering": "it gives points, where Chameleon takes affinities"}


@pytest.mark.parametrize(
    ("estimator", "inapplicable"), [(KLines(2), {}), (BregmanBubble(2), {}), (Chameleon(2), TAKES_AFFINITIES)]
)
def test_scikit_learn_accepts_the_estimators(estimator, inapplicable):
    check_estimator(estimator, expected_failed_checks=inapplicable, on_skip=None)
