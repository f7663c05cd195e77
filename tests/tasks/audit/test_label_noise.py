import numpy as np
import pytest

from picsense.tasks.audit.evidence import Evidence, EvidenceParameters
from picsense.tasks.audit.examine import WRONG
from picsense.tasks.audit.label_noise import LabelNoise
from picsense.tasks.audit.outliers import Outliers
from picsense.tasks.vectors import NOISE


def blobs(sizes, seed=0):
    chance = np.random.default_rng(seed)
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return 3 + chance.normal(size=(len(sizes), 48))[truth] + chance.normal(size=(len(truth), 48)) * 0.7, truth


def judge(vectors, labels, **parameters):
    return LabelNoise(EvidenceParameters(**parameters)).judge(vectors, labels, np.ones(len(labels), bool))


@pytest.mark.parametrize("landmarks", [64, 1024])
@pytest.mark.parametrize("sizes", [[60, 60], [30] * 8, [200, 40, 8]])
def test_wrong_labels_are_found_and_mended(sizes, landmarks):
    vectors, truth = blobs(sizes)
    labels, wrong = truth.copy(), np.arange(0, len(truth), 25)
    labels[wrong] = (truth[wrong] + 1) % len(sizes)
    scores, suggested = judge(vectors, labels, landmarks=landmarks)
    assert np.flatnonzero(scores > WRONG).tolist() == wrong.tolist()
    assert (suggested[wrong] == truth[wrong]).all()


def test_a_sample_of_a_large_dataset_teaches_as_well():
    vectors, truth = blobs([900, 900, 12])
    labels = np.where(np.arange(len(truth)) % 25, truth, (truth + 1) % 2)
    scores, suggested = LabelNoise(examples=200).judge(vectors, labels, np.ones(len(labels), bool))
    assert (np.where(scores > WRONG, suggested, labels) == truth).all()


def test_a_class_of_several_looks_is_not_doubted():
    vectors, looks = blobs([80, 80, 80, 12])
    assert judge(vectors, looks % 2)[0].max() < WRONG


@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.9, 0.1], [0.1] * 10])
def test_labels_that_do_not_show_are_not_doubted(shares):
    labels = np.random.default_rng(1).choice(len(shares), 300, p=shares)
    assert judge(blobs([100] * 3)[0], labels)[0].max() < WRONG


def test_a_pictures_own_label_is_no_evidence():
    vectors, truth = blobs([20] * 3)
    first, changed = np.array([0]), np.append(2, truth[1:])
    one, other = (
        Evidence(vectors, labels, 3, None, EvidenceParameters()).of(first) for labels in (truth, changed)
    )
    assert np.allclose(one[:2], other[:2], atol=1e-3)
    unknown = Evidence(vectors, np.append(NOISE, truth[1:]), 3, None, EvidenceParameters()).of(first)
    assert np.allclose(one[:2], unknown[:2], atol=0.1)


def test_a_stranger_in_a_class_is_an_outlier():
    vectors, truth = blobs([40, 40, 1])
    assert np.flatnonzero(Outliers().scores(vectors, truth % 2) > 0.5).tolist() == [80]
