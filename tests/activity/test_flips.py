"""The statistic of the rows that the fast model's toggles follow."""

import numpy as np
import pytest

import archsim
from archsim.schema.trace import flip_share


def test_the_share_by_hand():
    # Neighbours differ in 2 and 1 of their 2 bits, and the outer two in 1.
    assert flip_share(np.array([[0, 3, 1]], np.uint8), bits=2) == pytest.approx((3 / 4 + 1 / 2) / 2)
    assert flip_share(np.array([[0, 0x0FFF], [5, 5]], np.uint16), bits=12) == 0.5
    assert flip_share(np.zeros((4, 1), np.uint8), bits=8) is None


@pytest.mark.parametrize(
    ("algorithm", "keys"),
    [("lookhd", {"algorithm.dim": 16, "hardware.chunk_lanes": 1}), ("linear", {"hardware.component_lanes": 1})],
)
def test_rows_of_like_features_take_less_energy_than_noise(tmp_path, algorithm, keys):
    rng, logic_j, pinned = np.random.default_rng(0), [], {}
    for columns in (1, 64):
        path = tmp_path / f"{columns}.npz"
        np.savez(path, x=np.broadcast_to(rng.random((60, columns)), (60, 64)), y=np.arange(60) % 2)
        overrides = keys | {"algorithm.epochs": 1, "usage.learning": "host"} | pinned
        phase = archsim.simulate(workload=path, algorithm=algorithm, overrides=overrides).phases["inference"]
        pinned = {f"hardware.inference.{key}": value for key, value in phase.hardware.items()}
        logic_j.append(phase.energy_breakdown_j["logic"])
    assert logic_j[0] < 0.9 * logic_j[1]
