import numpy as np
import pytest
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from picsense import BregmanBubble
from picsense.tasks.visual import groups
from picsense.tasks.visual.groups import group_images


def planted(seed, sizes=(40, 30, 20), noise=6, spread=0.6, dimensions=64):
    chance = np.random.default_rng(seed)
    labels = np.repeat(np.arange(len(sizes) + 1), [*sizes, noise])
    points = chance.normal(size=(len(sizes) + 1, dimensions))[labels] + spread * chance.normal(
        size=(len(labels), dimensions)
    )
    points[labels == len(sizes)] = 2 * chance.normal(size=(noise, dimensions))
    return points, np.where(labels == len(sizes), -1, labels)


@pytest.mark.parametrize("seed", range(5))
def test_keeping_every_point_is_k_means(seed):
    points = np.random.default_rng(seed).normal(size=(200, 5))
    ours = BregmanBubble(6, n_kept=200, init=points[:6]).fit(points)
    theirs = KMeans(6, init=points[:6], n_init=1, tol=0).fit(points)
    assert (ours.labels_ == theirs.labels_).all()
    assert np.allclose(ours.cluster_centers_, theirs.cluster_centers_)


@pytest.mark.parametrize("seed", range(5))
def test_keeps_exactly_s_points_and_leaves_out_the_noise(seed):
    points, labels = planted(seed)
    assert (clone(BregmanBubble(3, n_kept=90, init=points[[0, 40, 70]])).fit_predict(points) == labels).all()


@pytest.mark.parametrize("anchors", [3000, 60])
@pytest.mark.parametrize("seed", range(3))
def test_k_and_s_are_read_from_the_data(seed, anchors, monkeypatch):
    monkeypatch.setattr(groups, "ANCHORS", anchors)
    points, labels = planted(seed)
    grouping, found = group_images(points), np.full(len(points), -1)
    for number, group in enumerate(grouping.groups):
        found[group.members] = number
    assert len(grouping.groups) == 3
    assert adjusted_rand_score(labels, found) > 0.93
    assert found[0] == 0  # the largest is the most important


@pytest.mark.parametrize("size", [0, 1, 2, 7, 30])
@pytest.mark.parametrize("count", [None, 1, 3])
def test_identical_pictures_are_each_placed_once_with_finite_importance(size, count):
    grouping = group_images(np.ones((size, 8)), count)
    assert sorted([*grouping.outliers, *(at for group in grouping.groups for at in group.members)]) == list(
        range(size)
    )
    assert all(np.isfinite(group.importance) for group in grouping.groups)


def test_a_count_is_met_and_the_most_typical_comes_first():
    points, _ = planted(0)
    grouping = group_images(points, 5)
    assert len(grouping.groups) == 5
    members = points[grouping.groups[0].members]
    members /= np.linalg.norm(members, axis=1, keepdims=True)
    assert (np.diff(np.linalg.norm(members - members.mean(axis=0), axis=1)) >= -1e-6).all()


@pytest.mark.parametrize("seed", range(3))
def test_spare_dimensions_change_no_group(seed):
    points, _ = planted(seed)
    narrow, wide = (group_images(rows) for rows in (points, np.pad(points, [(0, 0), (0, 320)])))
    assert [set(group.members) for group in wide.groups] == [set(group.members) for group in narrow.groups]
    assert [group.importance for group in wide.groups] == pytest.approx(
        [group.importance for group in narrow.groups], rel=0.01
    )


@pytest.mark.parametrize("originals", [1, 2, 3])
def test_many_copies_of_a_few_pictures_make_a_group_of_each(originals):
    looks = np.random.default_rng(0).integers(-20, 20, (originals, 384), np.int8)
    grouping = group_images(np.repeat(looks, 192 // originals, axis=0))
    assert [len(group.members) for group in grouping.groups] == [192 // originals] * originals
