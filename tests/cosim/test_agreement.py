"""The model against the RTL, and that the check can fail."""

import dataclasses
import shutil

import pytest

from archsim.algorithms.levels.stages import Encode
from archsim.run import config, deployment
from archsim.schema.fabric import FpgaFabric
from archsim.targets.circuit.structure.fabrics import fabrics
from archsim.targets.circuit.structure.rows import Quantize
from archsim.targets.circuit.structure.search import Search
from archsim.targets.cosim import bench, queries
from archsim.targets.cosim import checks as run
from archsim.targets.fpga import schedule
from benchmarks.validation import dense
from benchmarks.validation.random_designs import random_case, write_rows

needs_verilator = pytest.mark.skipif(not shutil.which("verilator"), reason="Verilator is not on the PATH")

LEVELS = ("lookhd", "lookhd", "lookhd", "hdc")
QUICK = [(LEVELS, seed) for seed in (0, 2, 6, 15, 18, 26, 28, 34, 40, 57, 58)] + [
    (("manihd",), seed) for seed in (2, 10, 15, 19, 23, 42)
]


@pytest.mark.parametrize(("families", "seed"), QUICK)
def test_amaranths_simulator_agrees(families, seed, tmp_path):
    checked = run.check(random_case(seed, tmp_path, families), "amaranth")
    assert checked.first_mismatch is None
    assert checked.rtl_cycles == checked.model_cycles
    assert min(checked.transfers, checked.values) > 0


@pytest.mark.parametrize("seed", [2, 12, 15, 17, 43])
def test_from_raw_samples_to_class(seed, tmp_path):
    """Between them: each phase, a table in DRAM, chosen statistics, and samples so narrow that gains saturate."""
    case = random_case(seed, tmp_path, ("lookhd", "lookhd", "hdc", "manihd"), front=True)
    assert [stage.name for stage in case.pipeline.stages[:3]] == ["input", "measure", "rescale"]
    assert run.check(case, "amaranth").first_mismatch is None


@pytest.mark.parametrize("seed", [1, 2, 3, 7, 8, 10])
def test_dense_inference_agrees(seed, tmp_path):
    """Between them: each fabric, multiplier and kind of layer, a matrix in DRAM, and a front end."""
    checked = run.check(dense.seeded(seed, tmp_path), "amaranth")
    assert checked.first_mismatch is None
    assert min(checked.transfers, checked.values) > 0


@pytest.mark.parametrize(
    ("families", "seed", "front"),
    [(LEVELS, 2, False), (LEVELS, 18, False), (LEVELS, 28, False), (LEVELS, 15, True), (("manihd",), 34, False)],
)
def test_registered_broadcasts_agree_and_only_add_cycles(families, seed, front, tmp_path):
    direct, registered = (random_case(seed, tmp_path, families, front, each) for each in ("direct", "registered"))
    checked = run.check(registered, "amaranth")
    assert checked.first_mismatch is None
    assert checked.rtl_cycles > direct.design.cycles or registered.design.latency_s > direct.design.latency_s
    assert registered.vectors.expected == direct.vectors.expected


@pytest.mark.parametrize("seed", [2, 4])
def test_dense_inference_agrees_with_registered_broadcasts(seed, tmp_path):
    assert run.check(dense.seeded(seed, tmp_path, "registered"), "amaranth").first_mismatch is None


@needs_verilator
def test_memories_behind_registers_are_filled_over_the_load_bus_in_time(tmp_path, monkeypatch):
    """In reverse, the last write is to the word that the first row, which follows at once, reads first."""
    loads = bench._loads
    monkeypatch.setattr(bench, "_loads", lambda case: reversed(list(loads(case))))
    hardware = {"encoder": "folded", "chunk_lanes": 1, "input_lanes": 1, "broadcast": "registered"}
    case = lookhd_case(tmp_path, "inference", {"dim": 16, "edges": "feature"}, hardware)
    assert case.pipeline[Quantize].memories["edges"].depth > 1
    assert run.check(case, "verilator").ok


def test_one_flipped_bit_of_a_dense_layer_is_caught(tmp_path):
    case = dense.seeded(2, tmp_path)
    case.images["layer1", "bias"][0] ^= 1
    checked = run.check(case, "amaranth")
    assert (checked.ok, checked.cycle_mismatches) == (False, 0)


def made_up_fabric(monkeypatch, read_cycles, dsp_cycles):
    """It has four-input LUTs, other latencies, and tiles so small that most memories span several rows."""
    tables = fabrics()["7series"].model_dump() | {"lut_inputs": 4}
    tables["lutram"] |= {"shapes": [[4, 4]]}
    tables["block_ram"] |= {"one_reader": [[8, 16]], "two_readers": [[16, 8]], "load_bits": 32}
    tables["block_ram"] |= {"read_cycles": read_cycles}
    tables["dsp"] |= {"a_bits": 18, "cycles": dsp_cycles}
    monkeypatch.setitem(fabrics(), "7series", FpgaFabric.model_validate(tables))


@needs_verilator
def test_verilator_agrees(tmp_path):
    assert run.check(random_case(16, tmp_path, LEVELS), "verilator").ok


@needs_verilator
def test_the_load_bus_fills_several_rows_of_block_ram(tmp_path, monkeypatch):
    """Only Verilator's bench uses the bus. Amaranth's simulator starts with its memories filled."""
    made_up_fabric(monkeypatch, read_cycles=2, dsp_cycles=3)
    case = random_case(0, tmp_path, ("manihd",))
    (project,) = (stage for stage in case.pipeline.stages if stage.name == "project")
    assert max(ram.tiling(case.pipeline.fabric).rows for ram in project.memories.values()) > 1
    assert run.check(case, "verilator").ok


def lookhd_case(folder, phase, algorithm, hardware, features=9, platform="kc705"):
    keys = {f"algorithm.{key}": value for key, value in (algorithm | {"epochs": 0}).items()}
    keys |= {f"hardware.{phase}.{key}": value for key, value in hardware.items()}
    rows = write_rows(folder / "rows.npz", features, classes=2, seed=0)
    _, (case,) = deployment.prepare(config.resolve(workload=rows, platform=platform, overrides=keys), [phase], 3)
    return case


@pytest.mark.parametrize(("features", "lanes", "style"), [(3, 3, "registers"), (7, 2, "lutram"), (37, 2, "bram")])
def test_each_features_own_edges(features, lanes, style, tmp_path, monkeypatch):
    """In block RAM they span three rows here, and take several cycles to read."""
    made_up_fabric(monkeypatch, read_cycles=2, dsp_cycles=3)
    hardware = {"encoder": "folded", "input_lanes": lanes, "chunk_lanes": 1}
    case = lookhd_case(tmp_path, "inference", {"dim": 16, "edges": "feature", "levels": 3}, hardware, features)
    assert case.pipeline[Quantize].memories["edges"].style(case.pipeline.fabric) == style
    assert run.check(case, "amaranth").ok


TABLE = {"encoder": "table", "table_memory": "bram"}


@pytest.mark.parametrize(("dim", "window", "lanes", "rows"), [(40, 3, 2, 2), (120, 12, 1, 5)])
def test_a_table_over_several_rows_of_block_ram(dim, window, lanes, rows, tmp_path):
    """Two lanes share each tile in the first design. Five rows take two levels of multiplexers."""
    hardware = TABLE | {"window": window, "chunk_lanes": lanes}
    case = lookhd_case(tmp_path, "inference", {"dim": dim, "chunk": 4}, hardware)
    assert case.pipeline[Encode].memories["table"].tiling(case.pipeline.fabric).rows == rows
    assert run.check(case, "amaranth").ok


def test_counters_that_are_written_over_several_rows_of_block_ram(tmp_path):
    hardware = {"trainer": "sparse-counters", "encode_window": 2, "chunk_lanes": 1}
    case = lookhd_case(tmp_path, "train", {"dim": 2, "chunk": 5}, hardware, features=45)
    (count,) = (stage for stage in case.pipeline.stages if stage.name == "count")
    assert count.counters.tiling(case.pipeline.fabric).rows == 3
    assert run.check(case, "amaranth").ok


def test_products_that_fill_the_dsp48e2(tmp_path):
    hardware = {"encoder": "direct", "chunk_lanes": 1, "window": 2, "accumulators": "dsp"}
    case = lookhd_case(tmp_path, "inference", {"dim": 2, "model_bits": 16}, hardware, features=300, platform="zcu104")
    assert (case.pipeline[Search].path.product_bits, case.pipeline[Search].shares_products) == (27, True)
    assert run.check(case, "amaranth").ok


@pytest.mark.parametrize(
    ("families", "seed", "read_cycles", "dsp_cycles"),
    [(LEVELS, 18, 1, 2), (LEVELS, 28, 3, 4), (LEVELS, 34, 1, 2), (("manihd",), 23, 1, 2), (("manihd",), 42, 3, 4)],
)
def test_model_and_rtl_both_follow_a_made_up_fabric(families, seed, read_cycles, dsp_cycles, tmp_path, monkeypatch):
    made_up_fabric(monkeypatch, read_cycles, dsp_cycles)
    case = random_case(seed, tmp_path, families)
    assert case.pipeline.fabric.lut_inputs == 4
    assert run.check(case, "amaranth").ok


@pytest.mark.parametrize("kind", [Encode, Search])
@pytest.mark.parametrize("cycles", [1, -1])
def test_one_cycle_more_or_less_in_a_modelled_stage_is_caught(kind, cycles, tmp_path, monkeypatch):
    model_of = schedule.model_of

    def mutated(stage, cells):
        model = model_of(stage, cells)
        return dataclasses.replace(model, latency=model.latency + cycles) if type(stage) is kind else model

    monkeypatch.setattr(schedule, "model_of", mutated)
    checked = run.check(random_case(26, tmp_path), "amaranth")
    assert not checked.ok
    assert (checked.first_mismatch.stage, checked.value_mismatches) == (kind.name, 0)


def test_one_flipped_bit_of_the_model_is_caught(tmp_path):
    # No element of a ManiHD query is 0, so every bit of the model counts.
    case = random_case(23, tmp_path, ("manihd",))
    case.images["search", "model"][0] ^= 1
    checked = run.check(case, "amaranth")
    assert not checked.ok
    assert (checked.first_mismatch.stage, checked.cycle_mismatches) == ("search", 0)


@pytest.mark.slow
@pytest.mark.parametrize(("families", "seed"), QUICK)
def test_no_query_is_blamed_in_a_correct_design(families, seed, tmp_path):
    case = random_case(seed, tmp_path, families)
    assert queries.first_wrong_element(case, case.design.cycles) is None
