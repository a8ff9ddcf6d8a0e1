"""`hardware.model=constant`, from a config to RTL."""

import numpy as np
import pytest

import archsim
from archsim.errors import InputError
from archsim.reporting import study, sweep_report
from archsim.run import functional
from archsim.run.config import resolve
from archsim.run.configuration import evaluate
from archsim.targets.cosim import checks, tools
from benchmarks.logic.random_designs import random_case
from benchmarks.validation.random_designs import write_rows

CONSTANT = {"hardware.model": "constant"}
SMALL = {
    "lookhd": {"algorithm": {"dim": 64, "epochs": 1, "levels": 3}},
    "linear": {"algorithm": {"epochs": 1, "input_bits": 4, "model_bits": 3}},
    "lookhd-logic": {"algorithm": {"epochs": 2, "class_chunks": 2}},
}


@pytest.fixture
def rows(tmp_path):
    return write_rows(tmp_path / "rows.npz", 7, 3, 0, rows_a_class=40)


@pytest.mark.parametrize("seed", [0, 1, 2, 5, 6, 7, 9, 13])
def test_the_rtl_has_the_models_values_and_cycles(seed):
    check = checks.check(random_case(seed), "amaranth")
    assert check.ok and check.values, check.first_mismatch


@pytest.mark.parametrize(("name", "keys"), [("lookhd", {}), ("lookhd", {"algorithm.fold_bits": 3}), ("linear", {})])
def test_it_changes_costs_and_no_value(rows, name, keys):
    options = {"workload": rows, "algorithm": name}
    config = resolve(**options, overrides=SMALL[name] | keys | CONSTANT)
    run = functional.run(config.workload, config.algorithm)
    x = np.random.default_rng(0).normal(size=(300, 7))
    scores = config.algorithm.constants(run).scores(run.scaler(x))
    assert np.array_equal(scores.argmax(axis=1), run.classifier.predict(x))
    if (name, keys) == ("lookhd", {}):
        assert np.array_equal(scores, run.core.memory.scores(run.core.queries(x)))
    result, stored = evaluate(config), resolve(**options, overrides=SMALL[name] | keys | {"hardware.model": "stored"})
    assert result.accuracy == evaluate(stored, ("inference",)).accuracy
    used = result.phases["inference"].resources
    assert (used.dsp, used.bram36, result.phases["train"]) == (0, 0, None)


def test_it_answers_a_query_in_every_cycle(rows):
    keys = SMALL["lookhd-logic"] | {"hardware.objective": "throughput", "usage.input": "none"}
    inference = archsim.simulate(workload=rows, algorithm="lookhd-logic", overrides=keys).phases["inference"]
    assert inference.cycles == round(inference.latency_s * 200e6) + inference.items - 1


@pytest.mark.parametrize(
    ("name", "keys", "words"),
    [
        ("lookhd", CONSTANT | {"usage.learning": "device"}, "cannot learn on the device; set usage.learning=host"),
        ("lookhd-logic", {"usage.learning": "device"}, "set usage.learning=host"),
        ("manihd", CONSTANT, "manihd cannot be compiled into logic"),
        ("mlp", CONSTANT, "mlp cannot be compiled into logic"),
        ("lookhd-logic", {"hardware.model": "stored"}, "always compiled into logic"),
        ("lookhd", CONSTANT | {"hardware.encoder": "direct"}, "hardware.encoder=direct does not apply"),
        ("linear", CONSTANT | {"hardware.feature_lanes": 2}, "hardware.feature_lanes=2 does not apply"),
        ("lookhd-logic", {"algorithm.levels": 4}, "an address of 12 bits"),
    ],
)
def test_what_cannot_be_logic_is_refused(rows, name, keys, words):
    with pytest.raises(InputError, match=words):
        archsim.simulate(workload=rows, algorithm=name, overrides=keys)


def test_without_rows_only_the_tables_of_lookhd_logic_can_be_assumed():
    shape = {"workload": {"name": "shape", "features": 20, "classes": 4, "train_rows": 100, "test_rows": 10}}
    assert evaluate(resolve(shape, algorithm="lookhd-logic")).phases["inference"].resources.lut > 4 * 12 * 2
    with pytest.raises(InputError, match="no rows to train one on"):
        evaluate(resolve(shape, algorithm="linear", overrides=CONSTANT))


def test_a_saved_run_is_compiled_checked_and_traced_without_its_data(rows, tmp_path):
    stored = archsim.simulate(workload=rows, algorithm="linear", overrides=SMALL["linear"], out=tmp_path / "a")
    rows.unlink()
    compiled = archsim.simulate(tmp_path / "a", overrides=CONSTANT, out=tmp_path / "b")
    assert compiled.accuracy == stored.accuracy
    assert archsim.verify(tmp_path / "b", queries=4, simulator="amaranth").ok
    archsim.rtl(tmp_path / "b", out=tmp_path / "rtl")
    assert "load_" not in (tmp_path / "rtl" / "inference" / "README.md").read_text(encoding="utf-8")


def test_the_explorer_finds_logic_where_it_is_best(rows, tmp_path):
    keys = {"algorithm.epochs": 1, "algorithm.features": "all", "objectives": ["latency_s", "validation_accuracy"]}
    options = {"workload": rows, "algorithm": "linear-trained", "trials": 2, "jobs": 1, "out": tmp_path / "study"}
    found = archsim.explore("logic", overrides=keys, **options)
    assert {design.settings["hardware.model"] for design in found.designs} == {"stored", "constant"}
    assert {design.hardware.get("model") for design in found.front} == {"constant"}
    assert "robust" not in study.figure_columns(found, found.front)
    assert "nergy" not in " ".join([study.cost_legend(found), *study.table_legend(found)])


def test_a_sweep_shows_the_luts_of_each_setting(rows):
    keys = {"algorithm.epochs": 1, "algorithm.class_chunks": [2, 8]}
    found = archsim.sweep(workloads=[rows], algorithms=["lookhd-logic"], overrides=keys)
    few, many = (row.lut for row in found.rows)
    assert few < many
    assert [row[-1] for row in sweep_report.table(found).rows] == [f"{few:,}", f"{many:,}"]


@pytest.mark.skipif(not tools.find("yosys"), reason="Yosys is not installed")
def test_yosys_counts_its_luts_and_times_them_on_a_part_without_memories_in_use():
    """An iCE40 UltraPlus takes over a nanosecond for a LUT, and as long for a flip-flop."""
    check = checks.check(random_case(7), "amaranth", synthesize=True)
    assert check.model_resources.lut == pytest.approx(check.synth_resources.lut, rel=0.15)
    assert 3e-9 < check.logic_delay_s < 20e-9
