from dataclasses import replace

import pytest

from archsim import InputError
from archsim.run import functional
from archsim.run.config import resolve
from archsim.run.configuration import evaluate
from archsim.run.replay import timeline
from archsim.schema.goal import Goal
from archsim.schema.workload import Workload
from archsim.studies.explore.costs import designs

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
    result, phase = costed("mlp", ARRAY | {"objective": "energy"}, hidden=7)
    # The first layer takes 16 x 3 beats, in which one multiplier gets through the second's 7 x 5 weights.
    assert (phase.resources.dsp, busy(phase, "layer1"), busy(phase, "layer2")) == (12 + 1, 11 * 48, 11 * 35)
    assert phase.cycles - round(phase.latency_s * 200e6) == 10 * 48
    assert not any("not checked" in note for note in result.notes)


def test_a_layer_with_all_its_outputs_at_once_holds_no_row():
    _, phase = costed("linear", ARRAY | {"component_lanes": 5})
    assert [stage.name for stage in phase.stages] == ["input", "layer1", "decide", "output"]
    assert phase.cycles - round(phase.latency_s * 200e6) == 10 * 16


def test_the_keys_size_the_largest_layer():
    _, phase = costed("mlp", ARRAY | {"matrix_memory": "dram"}, features=3, hidden=[8, 30])
    assert [stage.name for stage in phase.stages][3:7] == ["gather2", "fetch", "dram", "layer2"]
    assert busy(phase, "layer2") == 11 * 2 * 10 >= max(busy(phase, "layer1"), busy(phase, "layer3"))


def test_the_other_layers_take_luts_when_a_pinned_one_takes_every_dsp():
    _, phase = costed("mlp", ARRAY | {"feature_lanes": 9, "component_lanes": 10}, platform="arty-a7-35")
    assert (phase.fits, phase.resources.dsp, phase.hardware["other_multipliers"]) == (True, 90, "lut")


@pytest.mark.parametrize(("name", "keys"), [("linear", {}), ("mlp", {"hidden": 32})])
def test_small_networks_fit_the_smallest_part(name, keys):
    assert costed(name, {}, platform="icebreaker", **keys)[1].fits


def test_the_explorer_gets_a_front_of_sizes():
    config = resolve(algorithm="linear", platform="icebreaker", overrides={"usage.input": "none"})
    trace = functional.assumed(config.workload, config.algorithm).trace
    found = designs(config, trace, Goal(objectives=["latency_s", "lut"]))
    latencies = [each.metrics["latency_s"] for each in sorted(found, key=lambda each: each.metrics["lut"])]
    assert latencies == sorted(latencies, reverse=True)
    assert latencies[0] > 4 * latencies[-1]


def test_stored_keys_that_are_no_pipelines_are_not_replayed():
    result, phase = costed("linear", ARRAY)
    assert timeline(result, "inference", range(20))
    released = phase.model_copy(update={"hardware": ARRAY | {"clock_mhz": 200}})
    with pytest.raises(InputError, match="cannot be replayed"):
        timeline(result.model_copy(update={"phases": {"inference": released}}), "inference", range(20))


def test_training_by_hand():
    result, phase = costed("mlp", ARRAY, "retrain", hidden=7, batch=8, epochs=3, epoch_rows=0)
    rows, (first, second) = result.data.train_rows, (16 * 3, 2 * 2)
    epoch = rows * (2 * first + 3 * second + 3 * 2) + -(-rows // 8) * 2 * (first + second)
    assert busy(phase, "array") == 3 * epoch
    assert any("not checked against RTL" in note for note in result.notes)


@pytest.mark.parametrize("memory", ["bram", "dram"])
@pytest.mark.parametrize("phase", ["train", "inference"])
def test_the_fast_forward_is_exact(phase, memory):
    hardware = ARRAY | {"matrix_memory": memory}
    fast, slow = (costed("mlp", hardware, phase, features=9, hidden=4, batch=4, fast=f)[1] for f in (True, False))
    assert fast == slow


def test_weights_that_overflow_the_chip_stream_no_faster_than_the_dram():
    _, phase = costed("mlp", {}, platform="arty-a7-100", features=3000, hidden=400)
    assert (phase.fits, phase.hardware["matrix_memory"], phase.bottleneck) == (True, "dram", "dram")
    assert 0.7 * 1.33e9 < phase.throughput_per_s * 3000 * 400 <= 1.34e9


def test_the_chosen_design_beats_others_that_fit():
    _, chosen = costed("linear", {})
    for lanes in (1, 7, 31, 61):
        assert chosen.energy_j <= costed("linear", {"feature_lanes": lanes})[1].energy_j * 1.02


def test_too_many_dsps_do_not_fit_and_the_remedy_does():
    hardware = ARRAY | {"feature_lanes": 61, "component_lanes": 16}
    (violation,) = costed("mlp", hardware, hidden=16)[0].violations
    assert (violation.resource, violation.needed, violation.available) == ("dsp", 976, 840)
    remedy = {key.removeprefix("hardware."): value for key, value in violation.remedy.items()}
    assert costed("mlp", hardware | remedy, hidden=16)[0].fits


@pytest.mark.parametrize("key", ["window", "inference.batch", "train.fifo_depth"])
def test_keys_of_other_designs_are_refused(key):
    with pytest.raises(InputError, match=f"hardware.{key}=4 does not apply to linear"):
        costed("linear", {key: 4})
