import numpy as np
import pytest
from archsim_record.encoder import draw

from archsim.plugin.testing import AlgorithmContract


class TestRecord(AlgorithmContract):
    algorithm = "record"


@pytest.mark.parametrize("features", [6, 7])
def test_the_encoder_is_its_definition(features):
    rng = np.random.default_rng(0)
    encoder, inputs = draw(features, 41, 5, 8, rng), rng.integers(0, 256, (30, features), np.uint16)
    votes = (encoder.levels[inputs.astype(int) * 5 // 256] * encoder.ids).sum(axis=1)
    assert np.array_equal(encoder(inputs), np.where(votes == 0, encoder.ties, np.sign(votes)))


def test_the_lowest_and_highest_levels_are_orthogonal():
    levels = draw(3, 1000, 11, 8, np.random.default_rng(0)).levels.astype(int)
    assert (levels @ levels[0]).tolist() == pytest.approx(range(1000, -1, -100), abs=2)
