"""`hardware.objective` on an FPGA, against trying every design."""

import itertools
from typing import NamedTuple

import pytest

from archsim.run import functional
from archsim.run.config import resolve
from archsim.schema.goal import Goal
from archsim.targets.search.designs import best, search
from archsim.targets.search.fpga.array.designs import array_design
from archsim.targets.search.fpga.selection import space
from archsim.targets.search.fpga.space import useful_lanes

OBJECTIVES = ("energy", "balanced", "area", "throughput")
NEAR = 1.03
"""The search may miss the very best design by this factor."""
LOOKHD = {"algorithm.dim": 24, "algorithm.chunk": 3, "hardware.encoder": "direct", "hardware.fifo_depth": 8}
SMALL_PART = {"platform.budget.dsp": 30, "platform.energy.static_w": 0.002, "platform.energy.clock_manager_w": 0}
"""Few DSPs, and so little standing power that small designs come near the least energy."""


class Tried(NamedTuple):
    joules: float
    seconds: float
    size: float
    latency_s: float


def tried(result, config):
    shares = (getattr(result.resources, key) / getattr(config.platform.budget, key) for key in ("lut", "ff", "dsp"))
    size = sum(shares) + result.resources.bram36 / config.platform.budget.bram36
    return Tried(result.energy_j / result.items, result.time_s / result.items, size, result.latency_s)


def check(objective, ours, everything):
    least_j, least_s = min(each.joules for each in everything), min(each.seconds for each in everything)
    if objective == "energy":
        assert ours.joules <= NEAR * least_j
        return
    if objective == "balanced":
        assert ours.joules <= 1.15 * NEAR * least_j
        everything = [each for each in everything if each.joules <= 1.15 * least_j]
    if objective == "throughput":
        assert ours.seconds <= 1.01 * NEAR * least_s
        everything = [each for each in everything if each.seconds <= 1.01 * least_s]
    assert ours.size <= NEAR * min(each.size for each in everything)


@pytest.fixture(scope="module")
def setup(tmp_path_factory):
    path = tmp_path_factory.mktemp("shape") / "shape.toml"
    path.write_text("features = 6\nclasses = 3\ntrain_rows = 30\ntest_rows = 40\n")

    def make(algorithm, keys):
        config = resolve(workload=path, algorithm=algorithm, overrides=SMALL_PART | {"usage.input": "none"} | keys)
        return config, functional.assumed(config.workload, config.algorithm).trace

    return make


@pytest.fixture(scope="module")
def pipelines(setup):
    config, trace = setup("lookhd", LOOKHD)
    designs, found = space(config, "inference", trace), []
    for variant, wide, lanes, inputs in itertools.product(designs.variants, useful_lanes(24), (1, 2), useful_lanes(6)):
        for window in useful_lanes(wide):
            sizes = {"encode_window": wide, "chunk_lanes": lanes, "window": window, "input_lanes": inputs}
            design = designs.design(variant | sizes | {"fifo_depth": 8})
            found += [tried(design.result(), config)] if design.fits else []
    return found


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_pipeline_is_the_best_of_all(setup, pipelines, objective):
    config, trace = setup("lookhd", LOOKHD | {"hardware.objective": objective})
    check(objective, tried(best(config, trace, ["inference"]).results["inference"], config), pipelines)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_at_a_rate_it_is_the_best_of_those_that_keep_up(setup, pipelines, objective):
    interval_s = 1.6 * min(each.seconds for each in pipelines)
    config, trace = setup("lookhd", LOOKHD | {"hardware.objective": objective, "usage.queries_per_s": 1 / interval_s})
    choice = best(config, trace, ["inference"])
    assert choice.usage.keeps_up
    ours = space(config, "inference", trace).design(choice.results["inference"].hardware).result()
    check(objective, tried(ours, config), [each for each in pipelines if each.seconds <= interval_s])


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_under_a_studys_constraint_it_is_the_best_of_those_that_meet_it(setup, pipelines, objective):
    limit_s = 1.2 * min(each.latency_s for each in pipelines)
    config, trace = setup("lookhd", LOOKHD | {"hardware.objective": objective})
    goal = Goal(objectives=["energy_per_query_j"], constraints={"max_latency_s": limit_s})
    ours = tried(search(config, trace, goal, ["inference"])[0].results["inference"], config)
    assert ours.latency_s <= limit_s
    check(objective, ours, [each for each in pipelines if each.latency_s <= limit_s])


def test_an_array_is_the_best_of_all(setup):
    keys = {"algorithm.hidden": 8, "algorithm.epochs": 1, "hardware.matrix_memory": "bram"}
    config, trace = setup("mlp", keys)
    everything = []
    for kind, inputs, outputs in itertools.product(("dsp", "lut"), useful_lanes(8), useful_lanes(8)):
        point = {"multipliers": kind, "matrix_memory": "bram", "feature_lanes": inputs, "component_lanes": outputs}
        design = array_design(config, "train", trace, point | {"clock_mhz": 200.0}).within_its_clock()
        everything += [tried(design.result(), config)] if design.fits else []
    for objective in OBJECTIVES:
        config, trace = setup("mlp", keys | {"hardware.train.objective": objective})
        check(objective, tried(best(config, trace, ["train"]).results["train"], config), everything)


def test_a_rate_that_the_link_cannot_bring_does_not_make_the_design_large(shaped):
    def luts(keys):
        result = shaped(keys | {"algorithm.dim": 200}, features=64, platform="arty-a7-35", phases=("inference",))
        return result.phases["inference"].resources.lut

    assert luts({"objective": "area", "usage.queries_per_s": 1e8}) <= luts({"objective": "throughput"})


def test_the_default_design_for_digits_is_a_fraction_of_the_part_and_near_the_least_energy():
    configs = resolve(), resolve(overrides={"hardware.objective": "energy"})
    trace = functional.assumed(configs[0].workload, configs[0].algorithm).trace
    default, least = (best(config, trace, ["inference"]).results["inference"] for config in configs)
    assert default.resources.lut <= 50_000 and default.resources.lut < least.resources.lut
    assert least.energy_j < default.energy_j <= 1.15 * least.energy_j
