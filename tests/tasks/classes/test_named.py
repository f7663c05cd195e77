import numpy as np

from picsense.tasks.classes.named import NamedClasses, Pictures
from picsense.tasks.vectors import NOISE, unit

KINDS = np.repeat(np.arange(4), 20)


def pictures(odds, refused=()):
    """Four kinds of picture and two classes, whose names give each kind these odds."""
    chance = np.random.default_rng(0)
    embeddings = unit(np.eye(64)[KINDS] + 0.08 * chance.standard_normal((len(KINDS), 64)))
    odds, refusals = np.array(odds, np.float32)[KINDS], np.zeros((len(KINDS), 2), bool)
    refusals[list(refused), 0] = True
    return Pictures(embeddings, 0.08 + odds / 200, odds, refusals)


def sorted_kinds(pictures, examples=None):
    labels = np.full(len(KINDS), NOISE)
    for picture, label in (examples or {}).items():
        labels[picture] = label
    found = NamedClasses().fit(pictures, labels).predict(pictures)[0]
    return [set(found[kind == KINDS].tolist()) for kind in range(4)]


def test_names_alone_sort_pictures_and_leave_the_rest_out():
    assert sorted_kinds(pictures([[4, -6], [-6, 4], [-6, -6], [-8, -8]])) == [{0}, {1}, {NOISE}, {NOISE}]


def test_one_refusal_takes_out_the_pictures_like_it():
    odds = [[5, -6], [-6, 4], [1, -6], [-8, -8]]
    assert sorted_kinds(pictures(odds))[2] == {0}
    assert sorted_kinds(pictures(odds, refused=[40])) == [{0}, {1}, {NOISE}, {NOISE}]


def test_examples_teach_a_class_whose_name_says_nothing():
    unnamed = pictures([[-8, -8]] * 4)
    assert sorted_kinds(unnamed) == [{NOISE}] * 4
    examples = {40: 0, 41: 0, 42: 0, 60: 1, 61: 1, 62: 1}
    assert sorted_kinds(unnamed, examples) == [{NOISE}, {NOISE}, {0}, {1}]
