import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from picsense import KLines
from picsense.tasks.senses.spectral import group_phrases


@pytest.mark.parametrize("seed", range(8))
def test_recovers_planted_lines(seed):
    chance = np.random.default_rng(seed)
    lines, labels = np.linalg.qr(chance.normal(size=(6, 4))).Q.T, chance.integers(4, size=200)
    along = chance.uniform(0.5, 5, 200) * chance.choice([-1, 1], 200)
    fitted = KLines(4).fit(lines[labels] * along[:, None] + chance.normal(0, 0.03, (200, 6)))
    assert adjusted_rand_score(labels, fitted.labels_) == 1
    assert np.abs(fitted.lines_ @ lines.T).max(axis=0) == pytest.approx(1, abs=0.001)


@pytest.mark.parametrize("count", [1, 3, 7])
def test_the_number_of_lines_is_read_from_the_distances(count):
    labels = np.repeat(np.arange(count), 5)
    assert adjusted_rand_score(labels, group_phrases(np.where(labels[:, None] == labels, 0.0, 1.0))) == 1
