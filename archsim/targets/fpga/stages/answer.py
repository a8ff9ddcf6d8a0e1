"""The logic that turns a row's scores into its result word. Each function returns cells and a latency."""

from functools import partial

from archsim.arith import index_bits
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.fpga.cells import MUX_INPUTS, Cells, registers
from archsim.targets.fpga.mapper import Mapper


def two_best(cells: Mapper, count: int, bits: int) -> tuple[Cells, int]:
    """Model a registered tree that finds the two largest of two or more values, and the index of the largest."""
    picked = partial(cells.truth_table, MUX_INPUTS)
    total, last_index, last_is_alone = Cells(), 0, True
    levels, choice = index_bits(count), cells.comparator(bits, chooses=True) + picked(bits)
    for level in range(levels):
        pairs, odd = divmod(count, 2)
        total += (choice + picked(bits + level) + registers(1)) * pairs
        if level:
            # The winner's runner-up is selected, and is compared with the loser a cycle later, while the winner waits.
            plain = last_is_alone and not odd
            total += picked(bits) * (pairs - plain) + registers(bits) * plain
            total += (choice + registers(bits + level + 1)) * pairs
        total += registers((bits * (2 - last_is_alone) + last_index) * (2 if level else 1)) * odd
        if not odd:
            last_index, last_is_alone = level + 1, False
        count = pairs + odd
    return total, 2 * levels - 1


def judging(cells: Mapper, classes: int, bits: int, constant: bool = False) -> tuple[Cells, int]:
    """Model the confidence and its comparison with the threshold, which is in a register unless `constant`."""
    comparing = cells.gate(bits) if constant else cells.comparator(bits) + cells.memory(Ram(1, bits))
    return cells.subtractor(bits) + comparing + registers(bits + 1 + 2 * index_bits(classes)), 2


def answering(cells: Mapper, classes: int, bits: int, doubts: bool, constant: bool = False) -> tuple[Cells, int]:
    """Model the logic from scores that all arrive in one cycle to the result word."""
    if not doubts:
        return cells.best(classes, bits), index_bits(classes)
    (tree, ranked_after), (judge, judged_after) = (
        two_best(cells, classes, bits),
        judging(cells, classes, bits, constant),
    )
    return tree + judge, ranked_after + judged_after
