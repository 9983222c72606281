import numpy as np
import pytest

from auditor.verify.maps import gain, lean


def hot_at(row, column):
    grid = np.zeros((6, 8))
    grid[row, column] = 0.8
    return grid


@pytest.mark.parametrize(("direction", "expected"), [("left of", 1), ("right of", -1), ("above", -1), ("below", 1)])
def test_rows_run_down_and_columns_across(direction, expected):
    assert lean(hot_at(5, 0), hot_at(1, 6), direction) == pytest.approx(expected, abs=0.01)


def test_two_maps_that_are_alike_lean_nowhere():
    grid = np.random.default_rng(0).random((6, 8))
    assert lean(grid, grid, "left of") == pytest.approx(0)


def test_words_gain_only_where_their_thing_is():
    noun = hot_at(2, 2)
    assert gain(noun + hot_at(2, 2) / 8, noun) == pytest.approx(0.1, abs=0.01)
    assert gain(noun + hot_at(5, 7), noun) == pytest.approx(0, abs=0.01)
