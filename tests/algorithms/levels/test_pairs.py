"""The encoder's products hold two rows each, which must stay exact at the largest sums."""

import numpy as np
import pytest

from archsim.algorithms.levels.encoder import LevelEncoder


@pytest.mark.parametrize("features", [2047, 2048, 5000])
def test_the_largest_sums_of_either_sign_are_exact(features):
    levels = np.array([[-1, 1], [1, -1]], np.int8)
    encoder = LevelEncoder(np.zeros(1, np.int64), levels, np.ones((features, 2), np.int8), chunk=1)
    ones = np.array([features, 0, features, features, features, 0, 1, features - 1, 7])
    codes = (np.arange(features) < ones[:, None]).astype(np.uint8)
    assert encoder.encode_levels(codes).tolist() == [[2 * count - features, features - 2 * count] for count in ones]
