"""The resources and latency of each building block of a stage.

The counts follow from structure, such as one LUT per adder operand bit and one flip-flop per result bit. Everything
that differs between FPGA families comes from the `Fabric`. reports/validation.md compares the counts with Yosys.

The tests compare each stage with counts that were recorded from Yosys. After a change to the RTL, record them again
with `python -m benchmarks.validation stages`.
"""

from functools import cache, lru_cache, singledispatch

from archsim.arith import ceil_div, index_bits
from archsim.schema.fabric import Fabric
from archsim.targets.circuit.structure.broadcast import BITS_PER_COPY, TILES_PER_COPY, lanes_per_copy
from archsim.targets.circuit.structure.pipeline import Channel
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.fpga.cells import MUX_INPUTS, Cells, logic, registers
from archsim.targets.fpga.savings import Savings

_remembered = lru_cache(maxsize=4096)
"""For methods of a mapper. There is one mapper for each fabric, so keeping it alive costs nothing."""

_SHORT_CHAIN = 2
"""A counter of up to this many bits needs no carry chain."""


class Mapper(Savings):
    """Building blocks in one fabric's primitives. Every stage model is given one, as `cells`.

    `cells.tree(4, 8, 10) + cells.memory(ram)` is a tree that adds four 8-bit terms, and a memory.
    """

    def __init__(self, fabric: Fabric) -> None:
        self.fabric = fabric
        self.dsp_cycles = fabric.dsp.cycles
        """The cycles from a DSP's operands to its product or sum."""
        self.registered = int(fabric.registers_broadcasts)
        """1 in a design that registers its broadcasts, and otherwise 0."""
        self._select_bits = fabric.select_bits
        self._ways = 1 << fabric.select_bits

    @_remembered
    def gate(self, inputs: int) -> Cells:
        """Return the cells of one function of many inputs, such as a comparison with a constant."""
        return Cells(lut=ceil_div(inputs - 1, self.fabric.lut_inputs - 1) if inputs > 1 else 0)

    @_remembered
    def counter(self, count: int, flags: int = 2) -> Cells:
        """Return the cells of a counter that wraps at `count`.

        A large design also registers the `flags` that mark the counter's first and last value.
        """
        bits = index_bits(count)
        marks = logic(flags * self.registered * (count > 1))
        return logic(bits) + self.gate(bits) * (count != 1 << bits) + self._chain(bits) * (bits > _SHORT_CHAIN) + marks

    def _chain(self, bits: int) -> Cells:
        return Cells(lut=self.fabric.carry.chain_luts, widest_add=bits)

    @_remembered
    def accumulator(self, bits: int, signs: bool = False) -> Cells:
        """Return the cells of an accumulator that can be cleared. With `signs`, it can also subtract its term."""
        return logic(bits) + Cells(lut=bits * (signs + self.fabric.carry.operand_luts_per_bit)) + self._chain(bits)

    @_remembered
    def subtractor(self, bits: int) -> Cells:
        """Return the cells of a subtractor and its register."""
        return logic(bits) + Cells(lut=bits * self.fabric.carry.operand_luts_per_bit) + self._chain(bits)

    @_remembered
    def comparator(self, bits: int, chooses: bool = False) -> Cells:
        """Return the cells of a comparator. With `chooses`, its outcome selects a word within the same cycle."""
        carry = self.fabric.carry
        luts = carry.compare_luts_per_bit * bits + carry.compare_luts
        return Cells(lut=luts, widest_add=bits, widest_choice=bits * chooses)

    @_remembered
    def multiplier(self, a_bits: int, b_bits: int) -> Cells:
        """Return the cells of a DSP multiplier for two signed operands, with its registers."""
        if self.fabric.dsp.holds == "everything":
            return self._dsps(a_bits, b_bits)
        return self._dsps(a_bits, b_bits) + registers(a_bits + b_bits - 1)

    @_remembered
    def mac(self, a_bits: int, b_bits: int, sum_bits: int) -> Cells:
        """Return the cells of a multiplier that has an accumulator in place of its last register."""
        if self.fabric.dsp.holds == "everything":
            return self._dsps(a_bits, b_bits)
        return self._dsps(a_bits, b_bits) + self.accumulator(sum_bits)

    def cascaded(self, a_bits: int, b_bits: int, sum_bits: int) -> Cells:
        """Return the cells of a multiplier that adds its product to the previous multiplier's sum."""
        return self.multiplier(a_bits, b_bits)

    def truth_table(self, inputs: int, outputs: int) -> Cells:
        """Return the cells of registered bits that are functions of the same inputs, which must fit one LUT."""
        return logic(outputs)

    def cleared(self, bits: int) -> Cells:
        """Return the cells of a register that a flag can clear. An FPGA's flip-flops need no extra logic for that."""
        return registers(bits)

    def as_adder(self, cells: Cells) -> Cells:
        """Mark each LUT of `cells` as one bit of an adder, so that an ASIC builds an adder."""
        return cells

    def _dsps(self, a_bits: int, b_bits: int) -> Cells:
        """Return one DSP for each pair of operand pieces, and the adders that combine their products."""
        dsp = self.fabric.dsp
        count, across = dsp.limbs(a_bits) * dsp.limbs(b_bits), a_bits * dsp.limbs(b_bits) + b_bits * dsp.limbs(a_bits)
        cells = Cells(dsp=count, dsp_fill=a_bits * b_bits / (dsp.a_bits * dsp.b_bits))
        # Each further product takes a row of full adders, at two LUTs a bit.
        cells += Cells(lut=2 * (a_bits + b_bits - dsp.a_bits + 1), widest_add=a_bits + b_bits) * (count - 1)
        return cells + registers(a_bits + b_bits + across) if dsp.holds == "nothing" else cells

    @_remembered
    def holder(self, parts: int, bits: int, wraps: bool) -> Cells:
        """Return the cells of a register that is loaded at once and then outputs its parts in turn."""
        shifted = parts if wraps and parts > 1 else parts - 1
        held = logic(shifted * bits) + registers((parts - shifted) * bits)
        if not self.registered:
            return held
        columns = ceil_div(bits, ceil_div(BITS_PER_COPY, parts))
        return held + Cells(lut=3, ff=columns * (1 + (parts > 1)))

    @_remembered
    def enables(self, bits: int) -> Cells:
        """Return the registers that copy the enable of a register of this bit width."""
        return registers(self.registered * ceil_div(bits, BITS_PER_COPY))

    @_remembered
    def copies(self, bits: int, lanes: int) -> int:
        """Return the number of registers that hold a signal of this bit width, which is broadcast to `lanes`."""
        return ceil_div(lanes, lanes_per_copy(bits)) if self.registered else 1

    @_remembered
    def broadcast(self, bits: int, cycles: int, lanes: int) -> Cells:
        """Return the cells of a delay line whose last register is copied for the lanes."""
        return registers(bits * (cycles - 1 + self.copies(bits, lanes)) if cycles else 0)

    @_remembered
    def shift_register(self, cycles: int, bits: int) -> Cells:
        """Return the cells of a delay of up to `cycles`, made of LUTs if the fabric allows it.

        Otherwise the delay uses registers, for the average length of half of `cycles`.
        """
        if depth := self.fabric.lutram and self.fabric.lutram.shift_depth:
            return Cells(lutram=bits * ceil_div(cycles, depth), ff=bits)
        return registers(bits * ceil_div(cycles, 2))

    def select_cycles(self, count: int) -> int:
        return ceil_div(index_bits(count), self._select_bits)

    @_remembered
    def select(self, count: int, bits: int) -> Cells:
        """Return the cells that select one of `count` words, with one LUT per bit in each registered level."""
        cells, ways = Cells(), self._ways
        while count > 1:
            # A word that is left over alone needs a register, but no multiplexer.
            cells += logic(ceil_div(count - 1, ways) * bits) + registers(bits * (count % ways == 1))
            count = ceil_div(count, ways)
        return cells

    @_remembered
    def skew(self, count: int) -> Cells:
        """Return the registers that delay the index of `select`, whose upper bits are needed later."""
        return registers(sum(bit // self._select_bits for bit in range(index_bits(count))))

    @_remembered
    def tree(self, count: int, bits: int, limit: int, signs: bool = False) -> Cells:
        """Return the cells of a registered adder tree of at most `limit` bits. With `signs`, nodes can subtract."""
        cells, carry = Cells(), self.fabric.carry
        while count > 1:
            (pairs, odd), wider = divmod(count, 2), min(bits + 1, limit)
            subtracting = carry.subtract_luts + carry.operand_luts_per_bit * bits if signs else 0
            node = Cells(lut=bits + subtracting, ff=wider + signs, paired=bits) + self._chain(wider)
            cells += node * pairs + registers(odd * (bits + signs))
            count, bits = pairs + odd, wider
        return cells

    @_remembered
    def best(self, count: int, bits: int) -> Cells:
        """Return the cells of a registered tree that finds the largest of `count` values and its index."""
        cells, last_index = Cells(), 0
        for level in range(index_bits(count)):
            pairs, odd = divmod(count, 2)
            node = self.comparator(bits, chooses=True) + self.truth_table(MUX_INPUTS, bits + level) + registers(1)
            cells += node * pairs + registers(bits + last_index) * odd
            count, last_index = pairs + odd, last_index if odd else level + 1
        return cells

    @_remembered
    def lutram(self, depth: int, bits: int) -> Cells:
        """Return the cells of distributed RAM, in the shallowest shape that fits or in several rows of the deepest."""
        if (group := self.fabric.lutram) is None:
            # Two four-input LUTs choose among four words.
            return Cells(lut=-(-2 * (depth - 1) // 3) * bits + depth, ff=depth * bits)
        words, width = next((shape for shape in group.shapes if depth <= shape[0]), group.shapes[-1])
        rows = ceil_div(depth, words)
        choosing = ceil_div(rows - 1, self._ways - 1) * bits + rows * (rows > 1)
        return Cells(lut=choosing, lutram=group.luts * rows * ceil_div(bits, width))

    @_remembered
    def in_block_ram(self, ram: Ram) -> bool:
        return ram.style(self.fabric) == "bram"

    @_remembered
    def read_cycles(self, ram: Ram) -> int:
        """Return the cycles from an address to its word, including the multiplexer after several rows of tiles."""
        style = ram.style(self.fabric)
        if style == "bram":
            return self._tile_cycles + self.registered + self.select_cycles(ram.tiling(self.fabric).rows)
        return 1 + self.registered if style == "lutram" else 0

    @property
    def _tile_cycles(self) -> int:
        return self.fabric.block_ram.read_cycles + self.registered

    @_remembered
    def memory(self, ram: Ram) -> Cells:
        """Return the cells of a memory, with its ports and its connection to the load bus."""
        style, banks = ram.style(self.fabric), ram.banks(self.fabric)
        cells = self.gate(index_bits(banks) + 1 + ram.written) * banks
        if ram.loaded and ram.written:
            cells += Cells(lut=ram.width + ram.address_bits)
        if self.registered:
            cells += self._port_registers(ram)
        if style == "registers":
            return cells + registers(ram.width)
        if style == "bram":
            return cells + self._tiles(ram, banks)
        bus = self.fabric.block_ram.load_bits
        words = self.lutram(ram.depth, bus) * (banks - 1) + self.lutram(ram.depth, ram.width - bus * (banks - 1))
        return cells + (registers(ram.width) + words) * ram.readers

    def access(self, ram: Ram) -> Cells:
        """Return cells that add only the energy of accessing a memory that another stage owns."""
        return Cells(bram_ports=self.memory(ram).bram_ports)

    def _load_bits(self, ram: Ram) -> int:
        return index_bits(ram.banks(self.fabric)) + ram.address_bits + min(ram.width, self.fabric.block_ram.load_bits)

    def pool(self, ram: Ram, count: int) -> Cells:
        """Return the cells of `count` identical memories, with the load-bus registers that pooled ones share."""
        shared = self.registered * ram.pooled * ceil_div(count, TILES_PER_COPY) * self._load_bits(ram)
        return self.memory(ram) * count + Cells(ff=shared, resting=shared)

    def _port_registers(self, ram: Ram) -> Cells:
        """Return the registers of the load bus, and those of each group of tiles or banks."""
        style, banks = ram.style(self.fabric), ram.banks(self.fabric)
        data = min(ram.width, self.fabric.block_ram.load_bits)
        loading = ram.loaded * (1 if ram.pooled else 1 + self._load_bits(ram))
        if style == "registers":
            return Cells(ff=loading, resting=loading)
        rows, pieces, copies, address_bits, reads = 1, banks, ram.readers, ram.address_bits, 0
        if style == "bram":
            tiling = ram.tiling(self.fabric)
            rows, pieces, copies = tiling.rows, tiling.rows * tiling.columns, tiling.copies
            address_bits, reads = min(address_bits, index_bits(tiling.depth)), 1 + tiling.dual
        groups = ceil_div(pieces, TILES_PER_COPY)
        reading = copies * (groups * address_bits + reads * max(rows, groups))
        words = rows * ram.width if ram.written else groups * data
        writing = (
            0 if ram.writes_from_its_pool(self.fabric) else copies * (groups * address_bits + rows * banks + words)
        )
        return Cells(ff=loading + reading + writing, resting=loading + (0 if ram.written else writing))

    def _tiles(self, ram: Ram, banks: int) -> Cells:
        tiling, block = ram.tiling(self.fabric), self.fabric.block_ram
        rows, ports = tiling.rows, tiling.columns * (ram.readers + ram.written)
        cells = Cells(bram=tiling.tiles / block.tiles_per_block, bram_ports=ports / block.tiles_per_block)
        reader = registers(rows * ram.width * (self._tile_cycles - 1))
        reader += registers(index_bits(rows) * (self._tile_cycles + self.registered))
        reader += self.select(rows, ram.width) + self.skew(rows)
        if rows > 1:
            reader += Cells(lut=rows)
            cells += Cells(lut=rows * banks)
        if ram.written and not block.reads_first:
            # The write waits for a cycle, and a read of its address then takes the word from those registers.
            cells += (registers(2 * ram.width + ram.address_bits) + logic(2) + self.gate(2 * ram.address_bits)) * rows
            reader += Cells(lut=rows * ram.width, paired=rows * ram.width)
        if tiling.dual:
            cells += Cells(lut=ram.readers // 2 * (index_bits(tiling.depth) + 2 * rows * tiling.columns))
        return cells + reader * ram.readers

    @_remembered
    def channel(self, spec: Channel) -> Cells:
        """Return the cells of a FIFO: its counters of credits and of words, and its storage."""
        level = logic(spec.depth.bit_length()) + self.gate(spec.depth.bit_length())
        level += logic(self.registered * (spec.depth > 1))
        if spec.guard:
            return level
        levels = level * 2 + Cells(lut=self.registered + spec.relays)
        if spec.depth == 1 or not spec.width:
            return levels + registers(spec.width)
        return levels + self.counter(spec.depth, flags=1) * 2 + self.lutram(spec.depth, spec.width)


@singledispatch
def new_mapper(fabric: Fabric) -> Mapper:
    """Create the mapper for a fabric. A kind of fabric that is not made of LUTs registers a subclass."""
    return Mapper(fabric)


@cache
def mapper(fabric: Fabric) -> Mapper:
    return new_mapper(fabric)
