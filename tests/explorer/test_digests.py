import hashlib

import pytest

from archsim.config import resolve
from archsim.evaluate import functional
from archsim.explorer.digests import TRAINING_REVISION

MODELS = {
    1: {"hdc": "9be89ce6e3f3", "lookhd": "1224563c4d39", "lookhd-paper": "19d6b8ac4c3c", "manihd": "7f99c1614d0d"},
}
"""What each revision learns from `digits`. Add a line for a new revision; never change one."""


@pytest.mark.parametrize("preset", MODELS[TRAINING_REVISION])
def test_a_change_to_training_raises_the_revision(preset):
    # A fitted manifold would depend on the machine's LAPACK.
    keys = {"algorithm.dim": 257, "algorithm.epochs": 2} | (
        {"algorithm.projection": "none"} if preset == "manihd" else {}
    )
    config = resolve(algorithm=preset, overrides=keys)
    master = functional.run(config.workload, config.algorithm).trained.model.memory.master
    assert hashlib.sha256(repr(master.tolist()).encode()).hexdigest()[:12] == MODELS[TRAINING_REVISION][preset]
