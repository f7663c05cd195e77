import numpy as np
import pytest

from picsense.tasks.vectors import joined, unit, without


def test_joined_parts_count_by_their_weights_and_a_missing_one_by_none():
    rows = joined([np.array([[5.0, 0], [0, 1], [0, 0]]), np.array([[2.0], [9], [3]])], [3, 1])
    assert rows @ rows[0] == pytest.approx([1, 0.25, 0.5])


def test_a_row_of_zeros_has_nothing_in_common_with_the_others():
    rows = unit(np.array([[1, 1], [1, -1], [0, 0]], np.int8))
    assert np.allclose(without(rows, np.array([rows[0, 0], 0])), [[0, 1], [0, -1], [0, 0]])
