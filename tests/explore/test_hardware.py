"""The hardware front under one setting, against trying every design."""

import itertools

import numpy as np
import pytest

from archsim.run import functional
from archsim.run.config import override, resolve, to_toml
from archsim.run.configuration import evaluate
from archsim.schema.goal import Goal
from archsim.studies.explore import study_file, trial_job
from archsim.studies.explore.costs import designs
from archsim.studies.explore.planning import plan
from archsim.studies.explore.trial_designs import Found, rows
from archsim.targets.search.designs import misfit
from archsim.targets.search.fpga import selection as fpga
from archsim.targets.search.fpga.space import useful_lanes

PINS = {"hardware.encoder": "direct", "hardware.accumulators": "lut", "hardware.fifo_depth": 8}


@pytest.fixture(scope="module")
def small(tmp_path_factory, write_rows):
    path = write_rows(tmp_path_factory.mktemp("rows") / "blobs.npz")
    config = resolve(workload=path, overrides={"algorithm.dim": 16, "algorithm.chunk": 2, **PINS})
    trace = functional.assumed(config.workload, config.algorithm).trace
    space, results = fpga.space(config, "inference", trace), []
    for wide, lanes, inputs in itertools.product(useful_lanes(16), useful_lanes(3), useful_lanes(6)):
        for window in useful_lanes(wide):
            sizes = {"encode_window": wide, "chunk_lanes": lanes, "window": window, "input_lanes": inputs}
            results.append(space.design({**space.variants[0], **sizes, "fifo_depth": 8, "clock_mhz": 200}).result())
    return config, trace, np.array([(result.latency_s, result.resources.lut) for result in results])


def test_the_front_comes_within_its_resolution_of_every_design(small):
    config, trace, everything = small
    found = designs(config, trace, Goal(objectives=["latency_s", "lut"]))
    front = np.array([(costs.metrics["latency_s"], costs.metrics["lut"]) for costs in found])
    assert 3 < len(front) < len(everything) / 8
    assert all((front <= 1.06 * design).all(axis=1).any() for design in everything)


def test_the_energy_delay_product_steers_the_hardware(small):
    config, trace, _ = small

    def product(goal):
        metrics = designs(config, trace, goal)[0].metrics
        assert metrics["energy_delay_js"] == metrics["energy_per_query_j"] * metrics["latency_s"]
        return metrics["energy_delay_js"]

    least, of_the_smallest = product(Goal(objectives=["energy_delay_js"])), product(Goal(objectives=["lut"]))
    assert 4 * least < of_the_smallest
    assert product(Goal(objectives=["lut"], constraints={"max_energy_delay_js": 2 * least})) <= 2 * least


def test_a_constraint_steers_the_hardware(small):
    config, trace, everything = small
    limit = float(np.median(everything[:, 0]))
    (costs,) = designs(config, trace, Goal(objectives=["lut"], constraints={"max_latency_s": limit}))
    assert costs.metrics["latency_s"] <= limit
    assert costs.metrics["lut"] == everything[everything[:, 0] <= limit, 1].min()


def test_a_setting_whose_training_does_not_fit_is_refused_though_its_inference_does(small):
    config, trace, _ = small
    assert misfit(config, trace) is None
    huge = {"algorithm.levels": 64, "algorithm.chunk": 6, "hardware.train.trainer": "counters"}
    config = override(resolve(workload=config.workload.path), huge | {"algorithm.dim": 16})
    assert misfit(config, functional.assumed(config.workload, config.algorithm).trace).startswith("train needs")


@pytest.mark.parametrize(
    ("algorithm", "overrides"),
    [
        ("lookhd", {"hardware.encoder": ["table", "folded"]}),
        ("lookhd-paper", {"objectives": ["training_energy_j"]}),
        ("manihd", {"algorithm.factored": True}),
    ],
)
def test_a_config_file_simulates_to_the_numbers_of_its_design(small, tmp_path, algorithm, overrides):
    (tmp_path / "study.toml").write_text("[space]\nalgorithm.dim = 8\nalgorithm.epochs = 0")
    given = {"workload": small[0].workload.path, "algorithms": [algorithm]}
    made = plan(study_file.read(str(tmp_path / "study.toml"), given, overrides), ())
    (setting,) = made.space.settings()
    targets = {key: target.config for key, target in made.keyed_targets(algorithm).items()}
    dataset = functional.run(made.base.workload, made.base.algorithm).dataset
    job = trial_job.Job(made.base.workload, made.algorithm(setting), made.study, targets)
    record = trial_job.run(job, dataset)
    assert record == trial_job.run(trial_job.Job(**vars(job) | {"learned": record.learned}), dataset)
    found = list(rows(made, 0, setting, record))
    assert [type(item) for item in found] == [Found] * len(targets)
    for item in found:
        (tmp_path / "design.toml").write_text(to_toml(item.tables(None)))
        result = evaluate(resolve(tmp_path / "design.toml"))
        inference, row = result.phases["inference"], item.row
        assert result.fits
        assert (inference.hardware, inference.latency_s) == (row.hardware, row.latency_s)
        assert inference.energy_j / inference.items == row.energy_per_query_j
        assert (result.accuracy.validation, result.model_bytes) == (row.validation_accuracy, row.model_bytes)
        assert row.training_energy_j in (None, result.phases["train"].energy_j)
        assert row.hardware.get("encoder") == row.settings.get("hardware.encoder", row.hardware.get("encoder"))
