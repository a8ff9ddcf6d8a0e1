"""Reading a stage's model as a list of operators and memories, regardless of the primitives that implement them."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from archsim.arith import ceil_div, index_bits
from archsim.targets.circuit.structure.pipeline import Channel
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.fpga.cells import Cells, logic, registers
from archsim.targets.fpga.mapper import Mapper


class Operator(NamedTuple):
    kind: str
    bits: int
    other_bits: int | None = None
    """The bit width of a multiplier's second operand."""


@dataclass(slots=True)
class Listed(Cells):
    """Cells that list operators and memories. `lut` counts the remaining logic, and `dsp` a plug-in's multipliers."""

    units: Counter[Operator | Ram] = field(default_factory=Counter)

    def __add__(self, other: Cells) -> "Listed":
        units = self.units + other.units if isinstance(other, Listed) else self.units
        return Listed(lut=self.lut + other.lut, ff=self.ff + other.ff, dsp=self.dsp + other.dsp, units=units)

    __radd__ = __add__

    def __mul__(self, count: int) -> "Listed":
        units = Counter({unit: own * count for unit, own in self.units.items() if count})
        return Listed(lut=self.lut * count, ff=self.ff * count, dsp=self.dsp * count, units=units)


def _one(unit: Operator | Ram) -> Listed:
    return Listed(units=Counter([unit]))


class Lister(Mapper):
    """A mapper that keeps each operator and memory whole. It takes its latencies from `own`, the design's mapper."""

    def __init__(self, own: Mapper) -> None:
        super().__init__(own.fabric)
        self._own = own

    def read_cycles(self, ram: Ram) -> int:  # type: ignore[override]
        return self._own.read_cycles(ram)

    def counter(self, count: int, flags: int = 2) -> Cells:  # type: ignore[override]
        return logic(index_bits(count))

    def accumulator(self, bits: int, signs: bool = False) -> Cells:  # type: ignore[override]
        return self.subtractor(bits)

    def subtractor(self, bits: int) -> Cells:  # type: ignore[override]
        return _one(Operator("adder", bits)) + registers(bits)

    def as_adder(self, cells: Cells) -> Cells:
        return _one(Operator("adder", round(cells.lut))) + registers(cells.ff)

    def comparator(self, bits: int, chooses: bool = False) -> Cells:  # type: ignore[override]
        return _one(Operator("comparator", bits))

    def multiplier(self, a_bits: int, b_bits: int) -> Cells:  # type: ignore[override]
        return _one(Operator("multiplier", a_bits, b_bits)) + registers(2 * (a_bits + b_bits) - 1)

    def mac(self, a_bits: int, b_bits: int, sum_bits: int) -> Cells:  # type: ignore[override]
        return self.multiplier(a_bits, b_bits) + self.accumulator(sum_bits)

    def cascaded(self, a_bits: int, b_bits: int, sum_bits: int) -> Cells:
        return self.mac(a_bits, b_bits, sum_bits)

    def shift_register(self, cycles: int, bits: int) -> Cells:  # type: ignore[override]
        return registers(bits * ceil_div(cycles, 2))

    def select(self, count: int, bits: int) -> Cells:  # type: ignore[override]
        return _one(Operator("multiplexer", bits)) * (count - 1) + registers(super().select(count, bits).ff)

    def tree(self, count: int, bits: int, limit: int, signs: bool = False) -> Cells:  # type: ignore[override]
        cells: Cells = registers(super().tree(count, bits, limit, signs).ff)
        while count > 1:
            pairs, odd = divmod(count, 2)
            cells += _one(Operator("adder", bits)) * pairs
            count, bits = pairs + odd, min(bits + 1, limit)
        return cells

    def lutram(self, depth: int, bits: int) -> Cells:  # type: ignore[override]
        return _one(Ram(depth, bits))

    def memory(self, ram: Ram) -> Cells:  # type: ignore[override]
        return _one(ram)

    def access(self, ram: Ram) -> Cells:
        """Return no cells, because every access to a memory is counted under the stage that owns it."""
        return Cells()

    def channel(self, spec: Channel) -> Cells:  # type: ignore[override]
        """Return only the FIFO's control logic."""
        return super().channel(replace(spec, width=0))
