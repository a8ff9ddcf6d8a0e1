"""Small stages, counted by hand from their circuits in `hdl/` and in each algorithm's `rtl`.

They settle what Yosys's recorded counts leave open: a plug-in's stage, shapes at the edge of a branch, latencies, and
the activity in which each primitive works. Building blocks come from the mapper, which test_cells_by_hand.py checks.
The few LUTs of each stage's handshake are the model's own allowance, which only test_recorded.py can judge.
"""

from dataclasses import astuple, replace

import pytest

from archsim.algorithms.levels.stages import Count, Encode, Lookup, Weigh
from archsim.algorithms.manihd.stages import Reduce
from archsim.learning.datapath import Datapath
from archsim.plugin._encoder.description import EncoderStage, Step, Table
from archsim.plugin._encoder.stages import Sum
from archsim.schema.trace import Layer
from archsim.targets.circuit.structure.bundle import Bundle
from archsim.targets.circuit.structure.fabrics import fabrics
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.circuit.structure.search import Search, Update
from archsim.targets.fpga.cells import Cells, logic, registers
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.stages import model_of

CELLS = mapper(fabrics()["7series"])


def check(stage, latency, write_latency=0, **parts):
    model = model_of(stage, CELLS)
    assert (model.latency, model.write_latency) == (latency, write_latency)
    assert {name: astuple(cells) for name, cells in model.parts.items()} == {
        name: pytest.approx(astuple(cells)) for name, cells in parts.items()
    }


def held(groups, bits):
    """The row shifts through a LUT and a flip-flop for each of its bits."""
    return CELLS.holder(groups, bits, wraps=True) + Cells(shifting=2 * groups * bits)


# 7 features of 8 bits in 3 groups of 3 lanes, and 118 dimensions in 24 windows of 5. Both end with padding.
TERM = Step(cycles=2, lut=12, ff=20, dsp=1, tables={"weights": Table(bits=2, per_feature=True), "levels": Table()})
FINISH = Step(cycles=3, lut=4, ff=6, tables={"offsets": Table(bits=3)})
SUM = Sum(2, 56, 24, 24, False, EncoderStage(term=TERM, term_bits=10, finish=FINISH), 118, 7, 3, 5, 9, lambda: None)


def test_a_plug_ins_stage():
    # The 72 words of weights are block RAM, so operands are there at cycle 2. Terms follow at 4, their sum at 6, the
    # total at 7, the element at 10, its register at 11, and the queue at 12.
    dimension = Cells(lut=12, ff=20, dsp=1, dsp_fill=1) * 3 + Cells(lut=2 * 10)  # two lanes can be cleared
    dimension += CELLS.tree(3, 10, 13) + CELLS.accumulator(13)
    control = CELLS.counter(3) + CELLS.counter(24) + CELLS.counter(72) + Cells(lut=4 + 3)
    row = held(3, 24) + registers(2 + 24)
    # Every memory is read in every beat, even the offsets, which are used once a window.
    memories = CELLS.memory(Ram(72, 5 * 3 * 2)) + CELLS.memory(Ram(24, 5)) + CELLS.memory(Ram(24, 5 * 3))
    # The window's 5 bits wait until 6 to ask for offsets, and the tag's 2 from 1 until 11. Five flags wait: last group,
    # first group, valid, last window, and the window's end.
    delays = registers(5 * 6 + 2 * 10 + 4 + 6 + 6 + 10 + 11)
    windows = Cells(lut=4, ff=6 + 9) * 5
    check(SUM, 12, encode=dimension * 5 + control + row + memories + delays, windows=windows)


def test_a_plug_ins_stage_without_tables_or_padding():
    # The held row is there at cycle 1, and the steps take nothing. The sum is at 3, the total at 4, its register at 5.
    bare = EncoderStage(term=Step(cycles=0), term_bits=10, finish=Step(cycles=0))
    stage = replace(SUM, described=bare, dim=120, features=9, row_bits=72)
    beat = (CELLS.tree(3, 10, 14) + CELLS.accumulator(14)) * 5 + CELLS.counter(3) + CELLS.counter(24) + Cells(lut=4)
    beat += held(3, 24) + registers(2) + registers(2 * 4 + 3 + 3 + 5)
    check(stage, 6, encode=beat, windows=registers(5 * 9))


def written(words, bits, loaded=False):
    return CELLS.memory(Ram(words, bits, loaded=loaded, written=True))


@pytest.mark.parametrize(("windows", "address", "read"), [(1, 0, 1), (6, 3, 1), (100, 7, 2)])
def test_bundling(windows, address, read):
    # The query and `first` wait for the old sum. The address, `valid` and `last` wait a cycle more, for the new one.
    waiting = registers((5 * 4 + 1) * read + (address + 2) * (read + 1))
    beat = logic(5 * 9) + written(windows, 5 * 9) + CELLS.counter(windows) + waiting + Cells(lut=3)
    check(Bundle(5, windows, 4, 9), read + 2, read + 2, bundle=beat)


def test_a_search_by_hamming_distance():
    # 8 lanes are counted in runs of 3, 3 and 2, at 2 bits each, by cycle 2. Two adder levels bring the sum to 4, the
    # score to 5, and the best of 3 classes to 7. A window is 3 slices, and a query 6.
    path = Datapath(dim=48, classes=3, per_vector=1, query_bits=1, model_bits=1, master_bits=12)
    beat = (logic(3 * 2) + CELLS.tree(3, 2, 8) + CELLS.accumulator(9)) * 3 + CELLS.memory(Ram(6, 8 * 3))
    beat += CELLS.holder(3, 8, wraps=False) + CELLS.counter(3) + CELLS.counter(6) + Cells(lut=5)
    beat += registers(4 + 4 + 7)  # valid, first, and the query's end
    check(Search(path, 8, 24, "lut", False, 25), 8, search=beat, results=CELLS.best(3, 9))


@pytest.mark.parametrize(
    ("query_bits", "per_vector", "accumulators", "operands"),
    [
        # A query of one bit is +1, 0 or -1 to a DSP, and a stored weight of 6 bits stands for an odd number of 7.
        (1, 1, "dsp", 3 * [(2, 7)]),
        (5, 1, "lut", 3 * [(5, 7)]),
        # The one vector's product has 11 bits, and each class multiplies it by its key.
        (5, 3, "dsp", [(5, 7)] + 3 * [(11, 2)]),
    ],
)
def test_the_operands_of_a_lanes_dsps(query_bits, per_vector, accumulators, operands):
    path = Datapath(dim=8, classes=3, per_vector=per_vector, query_bits=query_bits, model_bits=6, master_bits=12)
    beat = model_of(Search(path, 4, 4, accumulators, False, 25), CELLS).parts["search"]
    assert (beat.dsp, beat.dsp_fill) == pytest.approx((4 * len(operands), 4 * sum(a * b for a, b in operands) / 450))


# 3 classes with a vector each, queries of 1 bit and weights of 2, searched 4 dimensions at a time.
def retraining(beats):
    path = Datapath(dim=4 * beats, classes=3, per_vector=1, query_bits=1, model_bits=2, master_bits=12)
    return Search(path, 4, 4, "lut", True, 25)


@pytest.mark.parametrize(("beats", "score", "flags"), [(1, 6, 7), (2, 7, 3 + 3 + 7 + 1)])
def test_a_search_for_retraining(beats, score, flags):
    # Weights come at cycle 1, their sum at 3 and the score at 4. It is lowered at 5, and the best is known at 7. With
    # one beat, every beat is the first and the last, so one flag serves for valid, first, end and the slice's address.
    beat = (CELLS.tree(4, 3, score, signs=True) + CELLS.accumulator(score, signs=True)) * 3
    beat += registers(4) + CELLS.counter(beats) + written(beats, 4 * 3 * 2, loaded=True) + Cells(lut=5 + 2)
    beat += registers(6 * 7 + flags)  # the tag is a class, a step and the batch's end
    beat += logic(1) + CELLS.counter(4) + registers(2)  # `started`, and the slot in which the query is kept
    verdict = logic(3 * (score + 1)) + registers(score - 1) + CELLS.best(3, score)
    check(retraining(beats), 8, search=beat, verdicts=verdict)


@pytest.mark.parametrize(("beats", "waiting"), [(1, 2), (2, 4 + 1)])
def test_updating(beats, waiting):
    # The query is read at cycle 1, shifted by 3 into a step of 9 bits, and written back at 6. The flags and the
    # address wait that long. With one beat, `first` and `last` need no flags.
    shifter = Cells(lut=2 + 9 - 3, ff=5 + 9)
    element = logic(2 + 9) + Cells(lut=13 - 2, ff=13 + 1) + logic(12) + Cells(lut=1)  # change, sum, saturation
    work = (shifter + element * 3) * 4 + written(beats, 4 * 3 * 12, loaded=True)
    work += (logic(3) + registers(3)) * 2 + registers(3 + 1)  # the vectors that gain and lose, and the shift
    control = CELLS.counter(beats) + CELLS.counter(4) + registers(6 * waiting) + Cells(lut=1 + 2 + 8)
    check(Update(retraining(beats)), 1, 7, update=control, updating=work, search=written(4 * beats, 4))


# 6 chunks of 2 features and 4 levels, in 3 groups of 2 lanes; 5 of 35 dimensions at a time. The table is block RAM.
LOOKUP = Lookup(features=12, levels=4, chunk=2, dim=35, lanes=2, window=5, bound=True)
COUNT = Count(2, 24, 8, 1, False, LOOKUP, class_rows=20, sparse=False)


def test_counting():
    # The row is held at cycle 1, the address at 2, the count at 3 and the raised count at 4, which is readable at 5.
    lane = written(48, 5) + logic(6 + 5 + 1) + registers(2 * (6 + 2))
    row = held(3, 8) + registers(2)
    wiping = CELLS.counter(64) + registers(3)
    check(COUNT, 5, 5, count=lane * 2 + row + wiping + CELLS.counter(3) + Cells(lut=5) + registers(2 + 4 + 3))


def test_weighing_waits_for_a_table_that_is_slower_than_the_counters():
    # The address is there at cycle 1, the count at 2 and the table's word at 3. The DSPs sum at 6 and have their
    # totals at 7, which the two lanes' adder joins at 8.
    lane = (logic(2) + CELLS.multiplier(6, 3)) * 5 + CELLS.memory(Ram(7 * 4, 5))
    lane += registers(5 * 2 + 2)  # the count waits for the signed element, and the group for the table
    control = CELLS.counter(48) + CELLS.counter(7) + Cells(lut=3 + 6 + 6)
    control += registers(6 + 6 + 8 + 3 + 1 + 3 * 2)  # valid, first, the two ends, `clearing`, and the window
    beat = lane * 2 + CELLS.memory(Ram(7 * 16, 5 * 2)) + control
    check(Weigh(COUNT), 9, 4, weigh=beat, results=CELLS.tree(2, 9, 10) * 5)


def test_encoding_from_a_streamed_table_keeps_the_tag():
    # The word and the tag are registered at cycle 1. Elements have their signs at 2 and their total at 3, which is
    # biased at 4. Totals have 5 bits.
    lookup = replace(LOOKUP, lanes=1)
    lane = logic(2) + CELLS.accumulator(5) + Cells(lut=5, ff=7)
    beat = lane * 5 + CELLS.counter(6) + CELLS.counter(7) + CELLS.counter(42) + Cells(lut=4 + 2)
    beat += registers(5 * 2 + 3) + CELLS.memory(Ram(42, 5))
    beat += registers(2 + 2 + 4 + 3 * 2 + 3 * 3)  # valid, first, the end, the window and the tag
    check(Encode(3, 24, 4, 7, True, lookup, "dram", 7, 6), 5, encode=beat + CELLS.memory(Ram(7, 5 * 7)))


def test_a_projection_that_is_shifted_and_clipped():
    # Weights come at cycle 1 and totals at 4, which 3 lanes join at 6. The biased sum is at 7, and is clipped at 8.
    layer = Layer(inputs=6, outputs=10, input_bits=8, weight_bits=6, sum_bits=19, shift=4, output_bits=7)
    beat = CELLS.multiplier(9, 7) * (3 * 5) + CELLS.counter(2) * 2 + CELLS.counter(4) + Cells(lut=4 + 2)
    beat += held(2, 24) + CELLS.memory(Ram(4, 3 * 5 * 6))
    beat += registers(3 + 3 + 8 + 5)  # valid, first, the end and the window
    output = CELLS.tree(3, 16, 19) + Cells(lut=19, ff=15) + Cells(lut=7 + 2, ff=7)
    stage = Reduce(0, 48, 24, 2, False, layer, 3, 5, False, 25)
    check(stage, 9, reduce=beat + CELLS.memory(Ram(2, 5 * 19)), components=output * 5)
