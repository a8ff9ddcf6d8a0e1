"""How far a design exceeds a study's budgets.

The natural logarithms of the factors by which it exceeds them are summed, and a sum s gives s / (1 + s). So one budget
that is exceeded by a factor of e gives 1/2, and two give 2/3.
"""

from dataclasses import replace
from math import e

import pytest

from archsim.run.config import resolve
from archsim.targets.circuit.rtl.circuit import unit
from archsim.targets.circuit.rtl.top import top
from archsim.targets.circuit.structure.bundle import Bundle
from archsim.targets.circuit.structure.pipeline import Channel, Input, Output, Pipeline
from archsim.targets.fpga.terms import Terms
from tests.fpga.circuits_by_hand import XILINX, built
from tests.fpga.designs_by_hand import deciding, linear

# At 100 MHz, the clock network's 1,000 pJ per cycle are 0.1 W. Every design then draws 0.6 W, and the board 9 W more.
ENERGY = dict.fromkeys(("lut_pj", "ff_pj", "dsp_pj", "bram36_pj", "clock_manager_w"), 0)
ENERGY |= {"static_w": 0.5, "clock_pj": 1000, "board_w": 9}
KC705 = resolve(platform="kc705", overrides={"platform": {"energy": ENERGY}}).platform


def within(boundary="chip", **budgets):
    return Terms(boundary, budgets=tuple(budgets.items()))


def three_dsps(terms, **part):
    platform = KC705.model_copy(update={"budget": KC705.budget.model_copy(update=part)})
    return linear(platform, terms, features=6, classes=2, lanes=3)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        (within(), 0),
        (within(dsp=3, power_w=0.61), 0),
        (within(dsp=3 / e), 1 / 2),
        (within(dsp=3 / e**0.25), 0.25 / 1.25),
        (within(power_w=0.6 / e), 1 / 2),
        (within("board", power_w=9.6 / e**3), 3 / 4),
        (within(dsp=3 / e, power_w=0.6 / e), 2 / 3),
        # Room in one budget does not make up for another.
        (within(dsp=3 / e, power_w=60), 1 / 2),
        # The design has no block RAM, and an FPGA has no area in mm2.
        (within(bram36=0, area_mm2=0), 0),
    ],
)
def test_the_excess_of_a_design_with_three_dsps(terms, expected):
    assert three_dsps(terms).over_budget == pytest.approx(expected, rel=1e-9)


def test_a_budget_of_zero_is_exceeded_further_than_any_other():
    assert three_dsps(within(dsp=0.001)).over_budget < three_dsps(within(dsp=0)).over_budget < 1


def test_the_share_of_the_chip_is_that_of_the_scarcest_resource():
    # 3 of 12 DSPs are a quarter of the part, and no other resource comes near that. The design needs no block RAM.
    assert three_dsps(within(chip_share=0.25), dsp=12, bram36=0).over_budget == 0
    assert three_dsps(within(chip_share=0.25 / e), dsp=12, bram36=0).over_budget == pytest.approx(1 / 2)


def test_a_resource_that_the_part_lacks_is_scarcer_than_one_of_which_it_has_one():
    lacking, scarce = (three_dsps(within(chip_share=1), dsp=dsps).over_budget for dsps in (0, 1))
    assert 0 < scarce < lacking < 1


def test_the_dram_controller_counts_against_a_budget():
    # This pipeline adds up encodings that were kept in DRAM.
    stages = Input(8, 2, "windows"), Bundle(2, 3, 4, 9), Output(18)
    writes = Channel("writes", "bundle", 8, guard=True)
    channels = Channel("windows", "input", 4, 10), writes, Channel("results", "output", 4, 18)
    pipeline = Pipeline("train", stages, channels, XILINX)
    flip_flops = built(unit(top, pipeline), XILINX)["ff"] + KC705.dram.controller.ff
    design = replace(deciding(KC705, within(ff=flip_flops / e)), pipeline=pipeline)
    assert design.over_budget == pytest.approx(1 / 2, rel=1e-9)
