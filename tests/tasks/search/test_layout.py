import numpy as np
import pytest

from picsense.tasks.search.layout import lay_out


def island(random, size, looks=6):
    """Unit vectors around a few centres, and the centre of each."""
    kinds = random.integers(looks, size=size)
    vectors = random.normal(size=(looks, 48))[kinds] + 0.4 * random.normal(size=(size, 48))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32), kinds


@pytest.mark.parametrize("seed", range(8))
def test_every_picture_has_a_cell_of_its_own_and_islands_do_not_touch(seed):
    random = np.random.default_rng(seed)
    sizes = random.choice([1, 2, 3, 5, 17, 90], random.integers(1, 12))
    islands = lay_out([island(random, size)[0] for size in sizes])

    assert [len(cells) for cells in islands] == sizes.tolist()
    cells, owners = np.concatenate(islands), np.repeat(range(len(sizes)), sizes)
    assert len(np.unique(cells, axis=0)) == len(cells)
    assert cells.min(axis=0).tolist() == [0, 0]
    touching = np.abs(cells[:, None] - cells).max(axis=2) <= 1
    assert (owners[:, None] == owners)[touching].all()


def test_like_pictures_lie_side_by_side():
    vectors, kinds = island(np.random.default_rng(0), 600)
    [cells] = lay_out([vectors])

    beside = np.abs(cells[:, None] - cells).sum(axis=2) == 1
    assert (kinds[:, None] == kinds)[beside].mean() > 0.85  # one in six by chance


def test_the_same_pictures_give_the_same_map():
    vectors, _ = island(np.random.default_rng(0), 50)
    assert np.array_equal(lay_out([vectors])[0], lay_out([vectors])[0])


def test_identical_pictures_and_none():
    [cells] = lay_out([np.ones((9, 4), np.float32) / 2])
    assert len(np.unique(cells, axis=0)) == 9
    assert lay_out([]) == []
