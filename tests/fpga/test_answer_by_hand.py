"""The logic that finds the best class, the runner-up and the answer "unknown".

Flip-flops and latencies are those of the RTL. LUTs are counted by hand from `rtl/answer.py` and the dense `rtl.py`.
"""

import pytest
from amaranth.hdl import Const, signed, unsigned

from archsim.algorithms.dense.stages import Decide
from archsim.targets.circuit.rtl.answer import answer, two_largest
from archsim.targets.circuit.rtl.circuit import Library, unit
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.stages import model_of
from archsim.targets.fpga.stages.answer import answering, judging, two_best
from tests.fpga.circuits_by_hand import REGISTERED, XILINX, built, circuit_of, fabric_id, modelled, simulated_latency

CELLS = mapper(XILINX)
BITS = 10
COMPARE = 7
"""The LUTs of a comparator of 10 bits, which test_cells_by_hand.py checks."""


@pytest.mark.parametrize("count", [2, 3, 4, 5, 6, 7, 10, 11])
def test_the_tree_has_the_flip_flops_and_the_depth_of_its_rtl(count):
    tree = unit(two_largest, count, signed(BITS))
    cells, cycles = two_best(CELLS, count, BITS)
    assert (cells.ff, cycles) == (built(tree, XILINX)["ff"], Library(XILINX).fresh(tree).outputs["second"].at)


@pytest.mark.parametrize(
    ("count", "comparators", "word_multiplexers", "index_bits"),
    [
        # A node of the first level compares once, and picks the winner and the loser.
        (2, 1, 2, 0),
        # A later node also compares the loser with the winner's runner-up, and picks the larger. It picks the winner's
        # index too, which has a bit for each earlier level. The third value has no runner-up to pick.
        (3, 1 + 2, 2 + 3, 1),
        # Here both sides have a runner-up, which takes a fourth multiplexer.
        (4, 2 + 2, 2 * 2 + 4, 1),
        (5, 2 + 2 + 2, 2 * 2 + 4 + 3, 1 + 2),
        (6, 3 + 2 + 2, 3 * 2 + 4 + 4, 1 + 2),
        (7, 3 + 2 * 2 + 2, 3 * 2 + (4 + 3) + 4, 2 * 1 + 2),
    ],
)
def test_the_luts_of_the_tree(count, comparators, word_multiplexers, index_bits):
    cells, _ = two_best(CELLS, count, BITS)
    picked_bits = word_multiplexers * BITS + index_bits
    assert (cells.lut, cells.paired) == pytest.approx((comparators * COMPARE + picked_bits, picked_bits))
    assert cells.widest_choice == BITS


def test_a_constant_threshold_needs_neither_a_register_nor_a_comparator():
    # The subtractor has a LUT per bit. A comparison of 10 bits with a constant fits two LUTs of 6 inputs.
    (loaded, _), (constant, _) = judging(CELLS, 5, BITS), judging(CELLS, 5, BITS, constant=True)
    assert (loaded.lut, constant.lut) == pytest.approx((BITS + COMPARE, BITS + 2))
    assert loaded.ff - constant.ff == BITS
    assert loaded.widest_choice == 0


def result_word(c, classes, doubts):
    threshold = Const(3, BITS) if doubts else None
    c.output("word", *answer(c, c.input("scores", classes * BITS), unsigned(BITS), c.input("valid"), threshold, BITS))


@pytest.mark.parametrize("doubts", [False, True])
@pytest.mark.parametrize("classes", [2, 5])
def test_the_result_word_has_the_flip_flops_and_the_depth_of_its_rtl(classes, doubts):
    word = unit(result_word, classes, doubts)
    cells, cycles = answering(CELLS, classes, BITS, doubts, constant=True)
    assert (cells.ff, cycles) == (built(word, XILINX)["ff"], Library(XILINX).fresh(word).outputs["word"].at)
    # By default, the threshold is in a register.
    assert answering(CELLS, classes, BITS, doubts)[0].ff - cells.ff == (BITS if doubts else 0)


@pytest.mark.parametrize(
    ("classes", "lanes", "doubts", "fabric"),
    [
        *((*shape, doubts, XILINX) for shape in [(2, 1), (5, 1), (2, 2), (5, 5), (7, 3)] for doubts in (False, True)),
        (7, 3, True, REGISTERED),
    ],
    ids=fabric_id,
)
def test_deciding_has_the_flip_flops_and_the_latency_of_its_rtl(classes, lanes, doubts, fabric):
    stage = Decide(classes, lanes, BITS, 0, doubts)
    assert modelled(stage, fabric).ff == built(circuit_of(stage), fabric)["ff"]
    assert model_of(stage, mapper(fabric)).latency == simulated_latency(stage, fabric)


@pytest.mark.parametrize(("classes", "lanes", "constant_bits"), [(4, 2, 1), (12, 4, 2)])
def test_lanes_that_are_a_power_of_two_count_the_passed_classes_without_their_low_bits(classes, lanes, constant_bits):
    # The count grows by `lanes`, so the RTL's lowest bits stay 0, and synthesis removes them.
    stage = Decide(classes, lanes, BITS, 0, doubts=True)
    assert modelled(stage, XILINX).ff == built(circuit_of(stage), XILINX)["ff"] - constant_bits
    assert model_of(stage, CELLS).latency == simulated_latency(stage, XILINX)


HANDSHAKE = 2
"""The model's own allowance, which only test_recorded.py can judge."""
KEEPING = COMPARE + 1
"""A register that keeps the largest value so far needs a comparator and an enable."""


@pytest.mark.parametrize(
    ("classes", "lanes", "best_only", "runner_up"),
    [
        # Both scores come at once. The runner-up takes one more multiplexer.
        (2, 2, COMPARE + BITS, BITS),
        # Counters of 3 bits give the cycle, with a test for its end, and the passed classes. For the runner-up, a
        # multiplexer picks each cycle's loser, and a second register keeps the largest of those.
        (5, 1, (3 + 1) + KEEPING + 3, BITS + KEEPING),
        # Counters of 2 bits, and a node for the two lanes. That node's loser is compared with the cycle's loser.
        (8, 2, 2 + (COMPARE + BITS) + KEEPING + 2, BITS + BITS + (COMPARE + BITS) + KEEPING),
        # With three lanes, the passed classes have 3 bits, and an adder joins them to the lane's index. Both nodes of
        # the tree pick their loser, and the second also compares it with the first node's.
        (
            7,
            3,
            (2 + 1) + (2 * (COMPARE + BITS) + 1) + KEEPING + 3 + 3,
            (2 * BITS + COMPARE + BITS) + BITS + (COMPARE + BITS) + KEEPING,
        ),
    ],
)
def test_the_luts_of_deciding(classes, lanes, best_only, runner_up):
    plain, doubting = (model_of(Decide(classes, lanes, BITS, 0, doubts), CELLS).parts for doubts in (False, True))
    assert {name: cells.lut for name, cells in plain.items()} == pytest.approx({"decide": HANDSHAKE + best_only})
    # The confidence is subtracted and compared with the threshold only once for each result.
    assert {name: cells.lut for name, cells in doubting.items()} == pytest.approx(
        {"decide": HANDSHAKE + best_only + runner_up, "results": BITS + COMPARE}
    )
    assert plain["decide"].widest_choice == BITS
