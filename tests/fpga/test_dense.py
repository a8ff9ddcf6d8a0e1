from dataclasses import replace

import pytest

from archsim import InputError
from archsim.config import resolve
from archsim.evaluate.configuration import evaluate
from archsim.schema.workload import Workload

ARRAY = {"feature_lanes": 4, "component_lanes": 3, "multipliers": "dsp", "matrix_memory": "bram"}


def costed(name, hardware, phase="inference", platform="kc705", features=61, **algorithm):
    fast = algorithm.pop("fast", True)
    overrides = {"hardware": hardware, "algorithm": algorithm, "simulation.fast_forward": fast}
    shape = Workload(name="shape", features=features, classes=5, train_rows=21, test_rows=11)
    result = evaluate(
        replace(resolve(algorithm=name, platform=platform, overrides=overrides), workload=shape), (phase,)
    )
    return result, result.phases[phase]


def busy(phase, name):
    return next(stage.busy for stage in phase.stages if stage.name == name)


def test_inference_by_hand():
    result, phase = costed("mlp", ARRAY, hidden=7)
    beats = 16 * 3 + 2 * 2
    assert (phase.resources.dsp, busy(phase, "array"), busy(phase, "input")) == (12, 11 * beats, 11 * 16)
    # Between the layers the array drains: a read, the DSP's 3 registers, a cascade of 4, the bias and the ReLU.
    assert phase.cycles - round(phase.latency_s * 200e6) == 10 * (beats + 10)
    assert any("not checked against RTL" in note for note in result.notes)


def test_training_by_hand():
    result, phase = costed("mlp", ARRAY, "retrain", hidden=7, batch=8, epochs=3, epoch_rows=0)
    rows, (first, second) = result.data.train_rows, (16 * 3, 2 * 2)
    epoch = rows * (2 * first + 3 * second + 3 * 2) + -(-rows // 8) * 2 * (first + second)
    assert busy(phase, "array") == 3 * epoch


@pytest.mark.parametrize("memory", ["bram", "dram"])
@pytest.mark.parametrize("phase", ["train", "inference"])
def test_the_fast_forward_is_exact(phase, memory):
    hardware = ARRAY | {"matrix_memory": memory}
    fast, slow = (costed("mlp", hardware, phase, features=9, hidden=4, batch=4, fast=f)[1] for f in (True, False))
    assert fast == slow


def test_weights_that_overflow_the_chip_stream_no_faster_than_the_dram():
    _, phase = costed("mlp", {}, platform="arty-a7-35", features=1000, hidden=400)
    assert (phase.fits, phase.hardware["matrix_memory"], phase.bottleneck) == (True, "dram", "dram")
    assert 0.7 * 1.33e9 < phase.throughput_per_s * 1005 * 400 <= 1.34e9


def test_the_chosen_array_beats_others_that_fit():
    _, chosen = costed("linear", {})
    for lanes in (1, 7, 31, 61):
        assert chosen.energy_j <= costed("linear", {"feature_lanes": lanes})[1].energy_j * 1.02


def test_too_many_dsps_do_not_fit_and_the_remedy_does():
    hardware = ARRAY | {"feature_lanes": 61, "component_lanes": 16}
    (violation,) = costed("mlp", hardware, hidden=16)[0].violations
    assert (violation.resource, violation.needed, violation.available) == ("dsp", 976, 840)
    remedy = {key.removeprefix("hardware."): value for key, value in violation.remedy.items()}
    assert costed("mlp", hardware | remedy, hidden=16)[0].fits


@pytest.mark.parametrize("key", ["window", "inference.batch"])
def test_keys_of_other_designs_are_refused(key):
    with pytest.raises(InputError, match=f"hardware.{key}=4 does not apply to linear"):
        costed("linear", {key: 4})
