"""A model that is compiled into logic. Flip-flops and latencies are those of the RTL, and LUTs are counted by hand."""

from dataclasses import dataclass

import numpy as np
import pytest

import archsim.targets.asic.chip  # noqa: F401 (this registers the mapper of an ASIC)
from archsim.run.config import resolve
from archsim.schema.constants import ConstantMatrix
from archsim.targets.circuit.structure.logic.netlist import ONE, ZERO, Builder
from archsim.targets.circuit.structure.logic.stage import Logic
from archsim.targets.circuit.structure.standard_cells import fabric_of
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.stages import model_of
from tests.fpga.circuits_by_hand import (
    ICE40,
    REGISTERED,
    XILINX,
    built,
    circuit_of,
    fabric_id,
    modelled,
    simulated_latency,
)

# 4 features of 3 bits, and 3 classes.
MATRIX = ConstantMatrix(3, np.array([1, -2, 4]), np.array([[3, -5, 1], [7, 2, -6], [-1, 4, 5], [6, -3, 2]]))


def compiled(lanes, threshold=None):
    return Logic(4, lanes, 3, 0, MATRIX, threshold)


@pytest.mark.parametrize(
    ("lanes", "threshold", "fabric"),
    [(4, None, XILINX), (2, None, XILINX), (1, 5, XILINX), (1, None, ICE40), (4, 5, REGISTERED)],
    ids=fabric_id,
)
def test_the_flip_flops_and_the_latency_are_those_of_the_rtl(lanes, threshold, fabric):
    stage = compiled(lanes, threshold)
    assert modelled(stage, fabric).ff == built(circuit_of(stage), fabric)["ff"]
    assert model_of(stage, mapper(fabric)).latency == simulated_latency(stage, fabric)


@pytest.mark.parametrize("lanes", [1, 2])
def test_a_row_of_several_words_with_registered_broadcasts_has_the_latency_of_the_rtl(lanes):
    assert model_of(compiled(lanes), mapper(REGISTERED)).latency == simulated_latency(compiled(lanes), REGISTERED)


@pytest.mark.parametrize(
    ("lanes", "fabric", "luts", "flip_flops", "shifting"),
    [
        # One word is the whole row, which the logic reads from the FIFO. One LUT joins `valid` and `credit`.
        (4, XILINX, 1, 0, 0),
        (4, REGISTERED, 1, 0, 0),
        # All words but the last shift through a register, and a counter counts them. Its first and last value each
        # gate the handshake, for which the model allows 3 LUTs.
        (2, XILINX, 1 + 1 + 3, 6 + 1, 6),
        (1, XILINX, 1 + 2 + 3, 9 + 2, 9),
        # The word and the register's enable come a cycle later, and the counter registers its two flags.
        (2, REGISTERED, 1 + (1 + 2) + 3, 6 + (1 + 2) + 6 + 1, 6),
    ],
    ids=fabric_id,
)
def test_what_works_in_every_active_cycle(lanes, fabric, luts, flip_flops, shifting):
    cells = model_of(compiled(lanes), mapper(fabric)).parts["logic"]
    assert (cells.lut, cells.ff, cells.shifting) == (luts, flip_flops, shifting)


@dataclass(frozen=True)
class Drawn(Logic):
    """A stage whose netlist is drawn by hand. Its constants only set the scores to 4 bits without a sign."""

    def netlist(self, fabric):
        builder = Builder(4, fabric.lut_inputs)
        a, b, c, d = builder.row
        not_a, not_c = a + 1, c + 1
        differ, all_set = builder.gate((a, b), 0b0110), builder.gate((a, b, c), 0b1000_0000)
        total = builder.adder(ZERO, [(differ, not_c), (all_set + 1, ONE), (not_c, d)], 4)
        return builder.netlist([total, (differ, not_a, ZERO, ONE)])


@pytest.mark.parametrize(
    ("fabric", "luts"),
    [
        # Two gates, an adder of 3 places, and a comparator and a multiplexer of 4 bits.
        (XILINX, 2 + 3 + (4 * 0.64 + 0.6) + 4),
        # An iCE40 also pays 1.4 LUTs for the adder's chain, and 0.65 to invert each of the two signals `c` and
        # `all_set`. The adder's other operands are constant or plain.
        (ICE40, 2 + (3 + 1.4 + 2 * 0.65) + (4 * 1.76 + 1) + 4),
    ],
    ids=fabric_id,
)
def test_a_netlist_that_is_drawn_by_hand(fabric, luts):
    stage = Drawn(2, 2, 2, 0, ConstantMatrix(2, np.array([0, 0]), np.array([[3, 1], [2, 1]])))
    # The gates are ready at cycle 1, the sum at 2 and the best class at 3. The adder's `c` and `d` wait one cycle, and
    # the second score's `differ` and `a` wait one and two.
    nodes, delays, best, valid = 2 + 4, (1 + 1) + (1 + 2), 4 + 1, 3
    model = model_of(stage, mapper(fabric))
    row = model.parts["results"]
    assert (row.lut, row.ff, model.latency) == pytest.approx((luts, nodes + delays + best + valid, 4))
    assert row.ff == built(circuit_of(stage), fabric)["ff"]


def test_the_threshold_is_compiled_into_the_logic():
    # For 3 classes, the runner-up takes 3 multiplexers and a comparator. The confidence takes a subtractor, and its
    # comparison with a constant two LUTs.
    plain, doubting = (model_of(compiled(4, threshold), mapper(XILINX)) for threshold in (None, 5))
    bits = compiled(4).sum_bits
    added = doubting.parts["results"].lut - plain.parts["results"].lut
    assert (bits, added) == pytest.approx((8, 3 * 8 + (8 * 0.64 + 0.6) + 8 + 2))


def test_the_note_says_what_a_new_model_needs():
    asic = fabric_of(resolve(platform="sky130").platform.library, "smallest", learns=False)
    for fabric, needed in ((XILINX, "bitstream"), (asic, "chip")):
        note = model_of(compiled(4), mapper(fabric)).note
        assert note == f"the model is compiled into logic, so a new model needs a new {needed}"
