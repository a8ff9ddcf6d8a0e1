"""The folded table against the encoder and search that it replaces."""

import numpy as np
import pytest

import archsim
from archsim.algorithms.levels.fold import fold
from archsim.run import config, functional

SMALL = {"algorithm.dim": 211, "algorithm.epochs": 2}


@pytest.mark.parametrize(
    ("algorithm", "keys"),
    [
        ("lookhd", {}),
        ("lookhd-paper", {"algorithm.chunk": 7, "algorithm.model_bits": 1}),
        ("hdc", {"algorithm.model_bits": 16}),
        ("lookhd-trained", {"algorithm.model_bits": 1, "algorithm.epochs": 2}),
    ],
)
def test_the_exact_table_gives_the_searchs_own_scores(algorithm, keys):
    resolved = config.resolve(algorithm=algorithm, overrides=SMALL | keys)
    run = functional.run(resolved.workload, resolved.algorithm)
    model, x = run.trained.model, run.dataset.test.x
    bits = resolved.algorithm.entry_bits(model.memory.datapath)
    folded = fold(model.encoder, model.centre, model.memory, 64, None)
    assert np.array_equal(folded.scores(model.encoder.quantize(model.scaler(x))), model.memory.scores(model.queries(x)))
    assert np.abs(folded.table).max() < 2 ** (bits - 1)


@pytest.mark.parametrize("platform", ["arty-a7-35", "cortex-a53"])
def test_a_narrowed_table_is_what_is_tested_costed_and_saved(platform, tmp_path):
    def simulate(bits, out=None):
        overrides = SMALL | {"algorithm.epochs": 0, "algorithm.classes_per_vector": 1, "algorithm.fold_bits": bits}
        return archsim.simulate(platform=platform, overrides=overrides, out=out)

    narrow, wide = simulate(2, tmp_path), simulate(16)
    assert narrow.accuracy.confusion != wide.accuracy.confusion
    # The table, a bias of 9 bits for each class, and 3 edges for each feature.
    assert narrow.model_bytes == 64 * 4 * 10 * 2 // 8 + 12 + 64 * 3
    assert narrow.phases["inference"].hardware["encoder"] == "folded"
    assert narrow.phases["inference"].energy_j < wide.phases["inference"].energy_j
    test = functional.load(config.resolve().workload, 0).test
    assert np.mean(np.array(archsim.predict(tmp_path, test.x).predictions, int) == test.y) == narrow.accuracy.test
