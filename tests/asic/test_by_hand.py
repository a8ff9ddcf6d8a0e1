"""An ASIC's figures for blocks that can be counted by hand, in a library of round numbers."""

import itertools
from collections import Counter

import pytest

from archsim.run.config import resolve
from archsim.schema.library import Library
from archsim.targets.asic import inventory
from archsim.targets.asic.factors import Area, Delay, Factors, Toggles
from archsim.targets.asic.gating import clocked_cycles
from archsim.targets.asic.mapper import distinct
from archsim.targets.asic.memories import memory
from archsim.targets.asic.merging import MergingMapper
from archsim.targets.circuit.structure.pipeline import Channel, Input, Output, Pipeline
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.circuit.structure.rows import Gather
from archsim.targets.circuit.structure.standard_cells import fabric_of
from archsim.targets.fpga.cells import Cells, registers


def library():
    """At 1 V with no capacitance, a toggle costs a cell's internal energy alone."""
    table = resolve(platform="sky130").platform.library.model_dump()
    for name, um2 in {"inverter": 1, "nand2": 2, "nor2": 2, "xor2": 5, "flip_flop": 10, "clock_gate": 7}.items():
        table[name] |= {"area_um2": um2, "internal_fj": um2, "leakage_nw": um2, "input_ff": 0, "delay_ns": 0.1}
    table["flip_flop"] |= {"clock_fj": 20, "clock_ff": 0}
    table["clock_gate"] |= {"clock_fj": 3, "clock_ff": 0}
    table["macros"][0].update(area_um2=1000, read_pj=2, write_pj=3)
    return Library.model_validate(table | {"volts": 1})


def mapper(memories="flip-flops"):
    area = Area(*[1] * len(Area._fields))._replace(adder=3, buffers=0, stage=0, channel=0)
    factors = Factors(area, Toggles(*[0.5] * len(Toggles._fields)), Delay(*[1] * len(Delay._fields)))
    return MergingMapper(fabric_of(library(), memories, learns=False), factors)


def test_a_tree_has_an_adder_and_a_register_for_each_pair():
    tree = mapper().tree(4, 3, 10)
    # Two adders of 3 bits and one of 4. The lowest bit of each is half an adder, and a bit is 3 XOR gates.
    assert (tree.ff, tree.um2, tree.fj) == (2 * 4 + 5, 8.5 * 3 * 5, 8.5 * 3 * 5 / 2)


def test_plain_cells_add_to_gates_from_either_side():
    gates = mapper().accumulator(8)
    assert Cells(lut=2, ff=3) + gates == gates + Cells(lut=2, ff=3)
    assert ((registers(3) + gates) * 2).um2 == 2 * gates.um2 > 0


def test_a_memory_of_flip_flops_has_a_gate_for_each_word_and_clocks_one():
    own = memory(Ram(8, 16, loaded=False, written=True), mapper())
    assert (own.gates.ff, own.gates.stored, own.gates.clock_gates) == (8 * 16 + 16, 8 * 16, 8 + 1)
    assert own.write_fj == 16 * 20 + 8 * 10 + 8 * 3


def test_a_read_clocks_one_row_of_macros():
    own = memory(Ram(600, 100, written=True), mapper("sram"))
    assert (own.macros, own.macro_read_fj, own.macro_write_fj) == (3 * 2, 2 * 2000, 2 * 3000)


def test_a_constant_word_takes_nothing():
    assert memory(Ram(1, 64), mapper("constants")).gates.um2 == 0


@pytest.mark.parametrize(("draws", "bits"), [(1, 2), (3, 1), (4, 2)])
def test_the_mean_number_of_different_values(draws, bits):
    sizes = [len(set(values)) for values in itertools.product(range(2**bits), repeat=draws)]
    assert distinct(draws, bits) == pytest.approx(sum(sizes) / len(sizes))


def test_many_trees_behind_constant_weights_share_their_first_adders():
    cells = mapper("constants")
    trees = cells.tree(2, 4, 10) * 1000
    wired = trees + cells.merged_trees(Ram(1, 2000), 1, 1000, 2, 4, 10, False, True)
    # Of 0, a, b and a + b, three need a register and one an adder.
    assert (wired.ff, wired.um2) == (3 * 5, pytest.approx(cells.adder(4).um2))
    assert (trees + mapper().merged_trees(Ram(1, 2000), 1, 1000, 2, 4, 10, False, True)).um2 == trees.um2


def test_an_accumulator_of_one_term_is_only_a_register():
    cells = mapper()
    plain = cells.accumulator(8) + cells.merged_accumulator(8)
    assert (plain.ff, plain.um2) == (8, pytest.approx(0))
    # To negate the term, it keeps nine half adders, each of one XOR gate. The lowest bit counts half.
    negating = cells.accumulator(8, signs=True) + cells.merged_accumulator(8, signs=True)
    assert negating.um2 == pytest.approx(8.5 * 5)


@pytest.mark.parametrize(
    ("memories", "depth", "kept_bits", "xors_per_bit"),
    [("flip-flops", 1, 8, 3), ("constants", 1, 8, 1), ("constants", 2, 8, 2), ("flip-flops", 1, 4, 2)],
)
def test_an_adder_shrinks_if_its_bias_is_constant_or_its_sum_is_dropped(memories, depth, kept_bits, xors_per_bit):
    """A whole bit is 3 XOR gates. A bit with a constant operand is 1, and so is a bit that only passes on a carry."""
    cells = mapper(memories)
    left = cells.adder(8) + cells.merged_bias(Ram(depth, 8), 8, kept_bits)
    assert left.um2 == pytest.approx(7.5 * xors_per_bit * 5)


@pytest.mark.parametrize("copies", [1, 26, 1000])
def test_two_wired_weights_need_no_adder_however_many_classes_share_them(copies):
    cells, ram = mapper("constants"), Ram(1, 8 * copies)
    pairs = cells.tree(2, 5, 10, signs=True) * copies + cells.merged_trees(ram, 4, copies, 2, 5, 10, True, False)
    left = pairs + cells.merged_weights(ram, 4, copies, 2)
    assert left.um2 == pytest.approx(0, abs=1e-6) and 0 < left.ff < pairs.ff
    assert mapper().merged_weights(ram, 4, copies, 2).um2 == 0


def test_a_row_register_has_its_clock_only_in_a_beat():
    block = inventory.of_stage(Gather(features=16, lanes=1, input_bits=8, tag_bits=0), mapper())
    (beat,) = block.beats
    assert (beat.clock, beat.shifting) == (128 * 20, 128 * 10 / 2)
    assert block.tick_fj < 6 * 20


@pytest.mark.parametrize(("input_cycles", "expected"), [(80, 80 + 5 * 3), (160, 160 + 5 * 3), (8000, 80 + 80 * 3)])
def test_a_stage_is_clocked_in_its_beats_and_while_they_drain(input_cycles, expected):
    """Five rows of 16 words, with a latency of 3. Behind a slow link, each word drains alone."""
    stages = Input(8), Gather(16, 1, 8, 0), Output(8)
    channels = Channel("features", "input", 2, 8), Channel("rows", "gather", 1)
    pipeline = Pipeline("inference", stages, channels, mapper().fabric)
    activity = Counter(input=input_cycles, features=80, gather=80, output=5)
    assert clocked_cycles(pipeline, {"input": 1, "gather": 3, "output": 1}, activity, 5, 10_000)["gather"] == expected
