"""A design that uses DRAM must leave room for its controller."""

import tomllib

import pytest

import archsim
from archsim import catalog
from archsim.run.config import resolve
from archsim.schema.platform import Fpga
from archsim.targets.fpga import dram_controller
from archsim.targets.search.fpga.choose import LUT_SHARE

_HDC = {"algorithm.dim": 16, "window": 4, "encode_window": 4, "fifo_depth": 4, "accumulators": "lut"}
_TABLE = _HDC | {"encoder": "table", "chunk_lanes": 1, "input_lanes": 2}
_ARRAY = {"feature_lanes": 2, "component_lanes": 2, "multipliers": "dsp"}
_PROJECTION = _HDC | {"feature_lanes": 2, "input_lanes": 2, "multipliers": "lut", "matrix_memory": "bram"}
CASES = {
    "streamed": ("lookhd", "inference", _TABLE | {"table_memory": "dram"}, 4288),
    "on the chip": ("lookhd", "inference", _TABLE | {"table_memory": "bram"}, 0),
    "kept": ("manihd", "retrain", _HDC | {"algorithm.epochs": 1, "encodings": "keep"}, 4288),
    "recomputed": ("manihd", "retrain", _PROJECTION | {"algorithm.epochs": 1, "encodings": "recompute"}, 0),
    "array": ("linear", "train", _ARRAY | {"algorithm.epochs": 1, "matrix_memory": "dram"}, 4288),
}


def without_figures(name, **changes):
    table = tomllib.loads(catalog.locate("platform", name).read_text("utf-8"))
    del table["format_version"], table["dram"]["controller"]
    for key, value in changes.items():
        table[key] = table[key] | value if isinstance(value, dict) else value
    return Fpga.model_validate(table)


@pytest.mark.parametrize("case", CASES)
def test_a_design_fits_only_with_room_for_the_controller_that_it_needs(shaped, case, monkeypatch):
    monkeypatch.setattr("archsim.targets.search.fpga.selection._remedy", lambda *_: None)
    algorithm, phase, keys, controller_ff = CASES[case]

    def with_flip_flops(count):
        return shaped(keys | {"platform.budget.ff": count}, algorithm=algorithm, platform="arty-a7-35", phases=(phase,))

    costed = with_flip_flops(41_600).phases[phase]
    own = sum(stage.resources.ff for stage in costed.stages if stage.resources)
    assert costed.resources.ff == own
    assert with_flip_flops(own + controller_ff).fits
    (violation,) = with_flip_flops(own + controller_ff - 1).violations
    assert (violation.resource, violation.needed) == ("ff", own + controller_ff)
    assert ("flip-flops, with 4,288 for the DRAM's controller, and" in violation.message) == bool(controller_ff)
    assert "UART" not in violation.message


def test_a_file_without_the_figures_is_charged_a_controller(shaped, tmp_path, monkeypatch):
    monkeypatch.setattr("archsim.targets.search.fpga.selection._remedy", lambda *_: None)
    before, _, rest = catalog.locate("platform", "arty-a7-35").read_text("utf-8").partition("[dram.controller]")
    path = tmp_path / "mine.toml"
    path.write_text(before.replace('"arty-a7-35"', '"mine"') + rest[rest.index("[energy]") :], "utf-8")
    result = shaped(CASES["streamed"][2] | {"platform.budget.lut": 5000}, platform=path, phases=("inference",))
    assert "controller" not in result.config["platform"]["dram"]
    assert "LUTs, with 5,140 for the DRAM's controller, and mine has 5,000" in result.violations[0].message


@pytest.mark.parametrize("name", ["kc705", "arty-a7-35", "arty-a7-100", "pynq-z2", "zcu104"])
def test_a_saved_board_without_the_figures_gets_nearly_its_own(name):
    own, assumed = resolve(platform=name).platform.dram.controller, dram_controller.of(without_figures(name))
    assert (assumed.lut, assumed.lutram, assumed.ff) == pytest.approx((own.lut, own.lutram, own.ff), rel=0.04)


@pytest.mark.parametrize(("lut", "ff"), [(4756, 4126), (5250, 4392)])
def test_the_assumed_controller_is_near_reports_that_did_not_set_it(lut, ff):
    """Vivado's, for 16-bit MIGs in Gralerfics/hdmi_ddr3_fragment_shader_proj and Xinyang-ZHANG/DDR3_test on GitHub."""
    assumed = dram_controller.of(without_figures("arty-a7-100", part="xc7a200tfbg484-2"))
    assert (assumed.lut, assumed.ff) == pytest.approx((lut, ff), rel=0.1)


def test_the_assumed_controller_suits_the_part_and_the_memory():
    assert dram_controller.of(without_figures("arty-a7-35", budget={"lutram": 0})).lutram == 0
    assert 0 < dram_controller.of(without_figures("arty-a7-35", dram={"bandwidth_gb_s": 0.2})).lut < 2000
    assert dram_controller.of(without_figures("kc705", dram={"burst_bytes": 4096})).lut < 16_081


@pytest.mark.parametrize("budget", [8000, 9000])
def test_a_chosen_design_leaves_room_for_the_controller(shaped, budget):
    keys = {"objective": "energy", "encoder": "table", "table_memory": "dram", "platform.budget.lut": budget}
    keys |= {"platform.dram.bandwidth_gb_s": 100, "platform.dram.burst_bytes": 128}
    chosen = shaped(keys, features=64, classes=10, platform="arty-a7-35", phases=("inference",)).phases["inference"]
    assert chosen.fits
    assert chosen.resources.lut + 5134 <= LUT_SHARE * budget


def test_a_table_of_designs_counts_it_so_that_streaming_does_not_pass_for_small():
    keys = {
        "algorithm.epochs": 1,
        "algorithm.epoch_rows": 0,
        "hardware.feature_lanes": 1,
        "hardware.component_lanes": 1,
    }
    streamed = archsim.simulate(algorithm="linear", overrides=keys | {"hardware.matrix_memory": "dram"})
    swept = archsim.sweep(algorithms=["linear"], overrides=keys | {"hardware.matrix_memory": ["bram", "dram"]}, jobs=1)
    on_chip, in_dram = (row.lut for row in swept.rows)
    controller = streamed.config["platform"]["dram"]["controller"]
    assert on_chip < controller["lut"] == in_dram - streamed.phases["inference"].resources.lut
