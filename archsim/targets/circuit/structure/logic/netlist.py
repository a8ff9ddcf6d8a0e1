"""A netlist of LUTs and adders, each followed by a register, and its builder.

A *signal* is the output of one register, and has a number. A *bit* is twice the number of a signal, plus 1 if it is
inverted. Signal 0 is always 0, so the bits 0 and 1 are the two constants.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

ZERO, ONE = 0, 1


class Gate(NamedTuple):
    """One LUT. Its output is the bit of `table` that its inputs select. The first input is the lowest address bit."""

    inputs: tuple[int, ...]
    table: int
    outputs: tuple[int]


class Adder(NamedTuple):
    """One carry chain. Its inputs are the carry, and then two bits for each place from the lowest."""

    inputs: tuple[int, ...]
    outputs: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Netlist:
    row: tuple[int, ...]
    """The netlist's input bits."""
    nodes: tuple[Gate | Adder, ...]
    """The gates and adders, in topological order."""
    scores: tuple[tuple[int, ...], ...]
    """The bits of each class's score, from the lowest."""
    cycles: tuple[int, ...]
    """For each signal, the number of registers between the row and that signal. An early input is delayed."""

    def cycle(self, bit: int) -> int:
        return self.cycles[bit >> 1]

    @cached_property
    def depth(self) -> int:
        """The cycle in which all the scores are ready."""
        return max(1, *(self.cycle(bit) for score in self.scores for bit in score))


class Builder:
    """Builds a netlist. It merges equal gates, and omits any gate that only passes on an input."""

    def __init__(self, row_bits: int, lut_inputs: int) -> None:
        self.lut_inputs = lut_inputs
        self._cycles = [0] * (1 + row_bits)
        self._nodes: list[Gate | Adder] = []
        self._gates: dict[tuple[tuple[int, ...], int], int] = {}
        self.row = tuple(range(2, 2 * row_bits + 2, 2))

    def function(self, inputs: Sequence[int], of_row: Callable[[int], int]) -> int:
        """Add a gate and return its output, which is `of_row` of the binary number that `inputs` form."""
        return self.gate(inputs, sum(of_row(row) << row for row in range(1 << len(inputs))))

    def gate(self, inputs: Sequence[int], table: int) -> int:
        """Add a truth table and return its output. A table that exceeds one LUT is split across multiplexers."""
        inputs, table = _simplified(tuple(inputs), table)
        if len(inputs) <= 1:
            return inputs[0] + (table & 1) if inputs else table
        if len(inputs) > self.lut_inputs:
            return self._split(inputs, table)
        if (inputs, table) not in self._gates:
            (output,) = self._outputs(inputs, 1)
            self._nodes.append(Gate(inputs, table, (output,)))
            self._gates[inputs, table] = output
        return self._gates[inputs, table]

    def _split(self, inputs: tuple[int, ...], table: int) -> int:
        selects = min(len(inputs) - self.lut_inputs, 2 if self.lut_inputs == 6 else 1)
        rows = 1 << len(inputs) - selects
        parts = [self.gate(inputs[:-selects], (table >> part * rows) % (1 << rows)) for part in range(1 << selects)]
        return self.function([*parts, *inputs[-selects:]], lambda row: row >> (row >> len(parts)) & 1)

    def adder(self, carry: int, pairs: Sequence[Sequence[int]], width: int) -> tuple[int, ...]:
        """Add an adder, and return the lowest `width` bits of the sum of `carry` and the pair of bits at each place."""
        inputs = (carry, *(bit for pair in pairs for bit in pair))
        self._nodes.append(Adder(inputs, outputs := self._outputs(inputs, width)))
        return outputs

    def _outputs(self, inputs: Iterable[int], count: int) -> tuple[int, ...]:
        first = 2 * len(self._cycles)
        self._cycles += [1 + max(self._cycles[bit >> 1] for bit in inputs)] * count
        return tuple(range(first, first + 2 * count, 2))

    def netlist(self, scores: Sequence[Sequence[int]]) -> Netlist:
        """Return the netlist, without the nodes on which no score depends."""
        needed, kept = {bit >> 1 for score in scores for bit in score}, []
        for node in reversed(self._nodes):
            if any(bit >> 1 in needed for bit in node.outputs):
                needed.update(bit >> 1 for bit in node.inputs)
                kept.append(node)
        return Netlist(self.row, tuple(reversed(kept)), tuple(map(tuple, scores)), tuple(self._cycles))


def _simplified(inputs: tuple[int, ...], table: int) -> tuple[tuple[int, ...], int]:
    """Return an equivalent gate that has no constant, inverted, repeated or unused input."""
    plain = tuple(dict.fromkeys(bit & ~1 for bit in inputs if bit > ONE))
    if plain != inputs:
        table = _rewired(table, _rows(_sources(inputs, plain), len(plain)))
    masks = _where_clear(len(plain))
    used = tuple(bit for place, bit in enumerate(plain) if (table >> (1 << place) ^ table) & masks[place])
    if used != plain:
        table = _rewired(table, _rows(_sources([bit if bit in used else ZERO for bit in plain], used), len(used)))
    return used, table


def _sources(inputs: Sequence[int], plain: tuple[int, ...]) -> tuple[int, ...]:
    """Return `inputs`, with each signal renumbered by its position in `plain`, counting from 1."""
    return tuple(bit if bit <= ONE else 2 * (plain.index(bit & ~1) + 1) + (bit & 1) for bit in inputs)


@cache
def _rows(sources: tuple[int, ...], count: int) -> tuple[int, ...]:
    """Return the truth table's row that `sources` select, for each combination of values of `count` signals."""
    return tuple(
        sum((2 * values >> (source >> 1) ^ source) % 2 << place for place, source in enumerate(sources))
        for values in range(1 << count)
    )


def _rewired(table: int, rows: tuple[int, ...]) -> int:
    return sum((table >> old & 1) << new for new, old in enumerate(rows))


@cache
def _where_clear(count: int) -> tuple[int, ...]:
    """Return a mask for each of `count` inputs, which marks the truth table's rows in which that input is 0."""
    return tuple(sum(1 << row for row in range(1 << count) if not row >> place & 1) for place in range(count))
