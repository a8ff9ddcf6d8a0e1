"""Maps the building blocks of a stage's model to standard cells, using a library's values and the shared factors."""

import math
from functools import lru_cache

from archsim.arith import ceil_div, index_bits
from archsim.schema.fabric import AsicFabric
from archsim.schema.library import Gate
from archsim.targets.asic.factors import FITTED, Factors
from archsim.targets.asic.gates import Gates, Use
from archsim.targets.circuit.structure.pipeline import Channel
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.fpga.cells import Cells, registers
from archsim.targets.fpga.mapper import Mapper

_remembered = lru_cache(maxsize=4096)

LEAST_GATED_BITS = 4
"""A narrower register with an enable has a multiplexer for each bit, and no clock gate."""
_LOADS = 2
"""The inputs that a cell's output is taken to drive."""
_ALL_DIFFER_BITS = 40


def distinct(draws: int, bits: float) -> float:
    """Return the expected number of distinct values among `draws` random values of `bits` bits."""
    if bits >= _ALL_DIFFER_BITS:
        return draws
    return 2.0**bits * -math.expm1(draws * math.log1p(-(0.5**bits))) if bits else min(1, draws)


class GateMapper(Mapper):
    fabric: AsicFabric

    def __init__(self, fabric: AsicFabric, factors: Factors = FITTED) -> None:
        super().__init__(fabric)
        self.library, self.factors = fabric.library, factors
        self._area, self._toggles, self._delay = factors
        library = self.library
        self.gate_ns = (library.nand2.delay_ns + library.xor2.delay_ns) / 2
        """The delay of a typical gate."""
        self.tick_fj = library.flip_flop.clock_fj + 2 * library.net_fj(library.flip_flop.clock_ff)
        """The energy of one clock cycle at one flip-flop."""
        self.gate_tick_fj = library.clock_gate.clock_fj + 2 * library.net_fj(library.clock_gate.clock_ff)
        """The energy of one clock cycle at a clock gate that stays shut."""
        inverts = any(pin.role == "output" and pin.active_low for pin in library.flip_flop.pins.values())
        self.around_flip_flop_um2 = (self._area.buffers + inverts * self._area.inverters) * library.inverter.area_um2
        self._net_fj = library.net_fj(_LOADS * library.nand2.input_ff)

    def toggle_fj(self, cell: Gate) -> float:
        return cell.internal_fj + self._net_fj

    def made_of(self, cell: Gate, count: float, toggles: float, delays: float = 0) -> Gates:
        """Return logic with the area of `count` such cells, and `delays` gate delays on its slowest path."""
        return Gates(
            um2=count * cell.area_um2, fj=count * toggles * self.toggle_fj(cell), path_ns=delays * self.gate_ns
        )

    def nands(self, count: float) -> Gates:
        return self.made_of(self.library.nand2, count, self._toggles.logic)

    def muxes(self, bits: int) -> Gates:
        return self.nands(bits * self._area.mux)

    def xors(self, bits: int) -> Gates:
        return self.made_of(self.library.xor2, bits, self._toggles.logic)

    def enabled(self, bits: int) -> Gates:
        """Return a register with an enable."""
        if bits < LEAST_GATED_BITS:
            return self.muxes(bits) + registers(bits)
        return Gates(ff=bits, enabled=bits, clock_gates=1)

    @_remembered
    def adder(self, bits: int) -> Cells:
        delays = self._delay.adder * math.log2(1 + bits)
        # The lowest bit takes no carry, so it is half an adder.
        return self.made_of(self.library.xor2, max(0, bits - 0.5) * self._area.adder, self._toggles.adder, delays)

    @_remembered
    def gate(self, inputs: int) -> Cells:
        return self.nands(max(0, inputs - 1) * 0.7)

    @_remembered
    def counter(self, count: int, flags: int = 2) -> Cells:
        bits = index_bits(count)
        return self.enabled(bits) + self.xors(bits) + self.nands(2 * bits) + self.gate(bits) * flags

    @_remembered
    def accumulator(self, bits: int, signs: bool = False) -> Cells:
        return self.adder(bits + signs) + self.nands(bits) + self.xors(bits * signs) + self.enabled(bits)

    @_remembered
    def subtractor(self, bits: int) -> Cells:
        return self.adder(bits) + registers(bits)

    @_remembered
    def comparator(self, bits: int, chooses: bool = False) -> Cells:
        delays = (self._delay.choice if chooses else self._delay.adder) * math.log2(1 + bits)
        return self.made_of(self.library.nand2, bits * self._area.comparator, self._toggles.logic, delays)

    def array_of_adders(self, a_bits: int, b_bits: int) -> Gates:
        delays = self._delay.product * math.log2(a_bits + b_bits)
        return self.made_of(self.library.xor2, a_bits * b_bits * self._area.product, self._toggles.product, delays)

    def _product(self, a_bits: int, b_bits: int) -> Gates:
        """Return a multiplier with registers for its operands and its result."""
        return self.array_of_adders(a_bits, b_bits) + registers(2 * (a_bits + b_bits) - 1)

    def cleared(self, bits: int) -> Cells:
        return self.nands(bits) + registers(bits)

    def as_adder(self, cells: Cells) -> Cells:
        return self.adder(round(cells.lut)) + registers(cells.ff)

    def functions(self, count: float, inputs: int) -> Gates:
        return self.nands(count * self._area.truth * 2**inputs / max(1, inputs))

    @_remembered
    def truth_table(self, inputs: int, outputs: int) -> Cells:
        return self.functions(outputs, inputs) + registers(outputs)

    @_remembered
    def multiplier(self, a_bits: int, b_bits: int) -> Cells:
        return self._product(a_bits, b_bits) + registers(a_bits + b_bits - 1)

    @_remembered
    def mac(self, a_bits: int, b_bits: int, sum_bits: int) -> Cells:
        return self._product(a_bits, b_bits) + self.accumulator(sum_bits)

    def cascaded(self, a_bits: int, b_bits: int, sum_bits: int) -> Cells:
        return self._product(a_bits, b_bits) + self.subtractor(sum_bits)

    @_remembered
    def holder(self, parts: int, bits: int, wraps: bool) -> Cells:
        shifted = parts if wraps and parts > 1 else parts - 1
        return self.muxes(shifted * bits) + self.enabled(shifted * bits) + self.enabled((parts - shifted) * bits)

    @_remembered
    def select(self, count: int, bits: int) -> Cells:
        cells: Cells = self.muxes((count - 1) * bits)
        while count > 1:
            count = ceil_div(count, self._ways)
            cells += registers(count * bits)
        return cells

    @_remembered
    def tree(self, count: int, bits: int, limit: int, signs: bool = False) -> Cells:
        cells: Cells = Gates()
        while count > 1:
            (pairs, odd), wider = divmod(count, 2), min(bits + 1, limit)
            node = self.adder(bits + signs) + self.xors((bits + 1) * signs) + registers(wider + signs)
            cells += node * pairs + registers(odd * (bits + signs))
            count, bits = pairs + odd, wider
        return cells

    @_remembered
    def lutram(self, depth: int, bits: int) -> Cells:
        """Return an array of flip-flops in which each active cycle writes one word and reads another."""
        return self.array(depth, bits) + self.reader(depth, bits) + Gates(fj=self.write_fj(depth, bits))

    def array(self, depth: int, bits: int, banks: int = 1) -> Gates:
        """Return flip-flops with a clock gate for each bank of each word. Only a write takes energy."""
        words = depth * banks
        is_gated = bits >= LEAST_GATED_BITS * banks
        around = self.nands(2 * words * (words > 1)) + self.muxes(0 if is_gated else depth * bits)
        return Gates(ff=depth * bits, stored=depth * bits, clock_gates=words * is_gated, um2=around.um2)

    def write_fj(self, depth: int, bits: int) -> float:
        """Return a write's energy. Half of the bits toggle, and each of them drives a flip-flop of every word."""
        flip_flop = self.library.flip_flop
        word_fj = bits * (self.tick_fj + self.toggle_fj(flip_flop) / 2)
        return word_fj + depth * (bits * self.library.net_fj(flip_flop.input_ff) / 2 + self.gate_tick_fj)

    def reader(self, depth: int, bits: int) -> Gates:
        """Return the multiplexer that selects one word of an array."""
        delays = self._delay.read * math.log2(depth * bits) * (depth > 1)
        return self.made_of(self.library.nand2, (depth - 1) * bits * self._area.read, self._toggles.read, delays)

    def table(self, depth: int, width: int) -> Gates:
        """Return the logic and register of a table of random constants. Equal columns are built once."""
        columns = round(distinct(width, depth) * (1 - 2 * 0.5**depth))
        bits = max(2, depth * columns)
        count, delays = self._area.constant * bits / math.log2(bits), self._delay.read * math.log2(bits)
        return self.made_of(self.library.nand2, count, self._toggles.constant, delays) + registers(columns)

    @_remembered
    def read_cycles(self, ram: Ram) -> int:
        return int(ram.depth > 1) if ram.style(self.fabric) == "constant" else super().read_cycles(ram)

    @_remembered
    def memory(self, ram: Ram) -> Cells:
        return Gates(memories=(Use(ram),))

    def access(self, ram: Ram) -> Cells:
        return Gates(memories=(Use(ram, borrowed=True),))

    @_remembered
    def channel(self, spec: Channel) -> Cells:
        level = self.counter(spec.depth + 1, flags=1)
        if spec.guard:
            return level
        if spec.depth == 1 or not spec.width:
            return level * 2 + self.enabled(spec.width)
        return level * 2 + self.counter(spec.depth, flags=1) * 2 + self.lutram(spec.depth, spec.width)
