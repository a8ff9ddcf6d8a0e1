"""The building blocks that only Lattice parts have, against their RTL or counted by hand.

An iCE40's DSP multiplies 16 x 16 bits and holds its own registers. An ECP5's multiplies 18 x 18 bits and holds none.
"""

import pytest
from amaranth.hdl import signed

from archsim.targets.circuit.rtl.arithmetic import mac, multiply
from archsim.targets.circuit.rtl.circuit import unit
from archsim.targets.circuit.rtl.control import channel
from archsim.targets.circuit.rtl.memory import place_ram
from archsim.targets.circuit.structure.pipeline import Channel
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.fpga import inventory
from archsim.targets.fpga.cells import Cells, logic, registers
from archsim.targets.fpga.mapper import mapper
from tests.fpga.circuits_by_hand import ECP5, ICE40, XILINX, built, fabric_id

CELLS = mapper(ICE40)


def operands(c, a_bits, b_bits):
    return c.input("a", signed(a_bits)), c.input("b", signed(b_bits))


def product(c, a_bits, b_bits):
    c.output("product", *multiply(c, *operands(c, a_bits, b_bits), a_bits + b_bits - 1))


def running_sum(c, a_bits, b_bits):
    c.output("total", *mac(c, *operands(c, a_bits, b_bits), 50))


@pytest.mark.parametrize(
    ("fabric", "a_bits", "b_bits"),
    [
        *((ICE40, *bits) for bits in [(5, 9), (16, 16), (17, 9), (9, 31), (32, 9), (24, 20)]),
        # On an ECP5, the totals agree only with two DSPs. The RTL also registers the sign bit of each unsigned piece's
        # product, and omits the top bit of the highest product.
        *((ECP5, *bits) for bits in [(19, 9), (9, 24)]),
    ],
    ids=fabric_id,
)
def test_a_multiplier_has_the_dsps_and_the_flip_flops_of_its_rtl(fabric, a_bits, b_bits):
    cells = mapper(fabric).multiplier(a_bits, b_bits)
    assert {"dsp": cells.dsp, "ff": cells.ff} == built(unit(product, a_bits, b_bits), fabric)


@pytest.mark.parametrize(("fabric", "a_bits", "b_bits"), [(ICE40, 24, 20), (ECP5, 5, 9), (ECP5, 18, 18)], ids=fabric_id)
def test_a_multiplier_that_accumulates_has_the_dsps_and_the_flip_flops_of_its_rtl(fabric, a_bits, b_bits):
    cells = mapper(fabric).mac(a_bits, b_bits, 50)
    assert {"dsp": cells.dsp, "ff": cells.ff} == built(unit(running_sum, a_bits, b_bits), fabric)


@pytest.mark.parametrize(
    ("fabric", "a_bits", "b_bits", "added_bits", "carry_chain", "full_dsps"),
    [
        (ICE40, 16, 8, 0, 0, 0.5),
        # The lower piece has 15 bits, so the two products overlap in all but the lowest 15 of the result's 32 bits.
        (ICE40, 24, 8, 32 - 15, 32, 0.75),
        (ECP5, 9, 27, 36 - 17, 36, 0.75),
    ],
    ids=fabric_id,
)
def test_the_products_of_two_dsps_are_added_in_luts(fabric, a_bits, b_bits, added_bits, carry_chain, full_dsps):
    # A full adder is a LUT for its sum and a LUT for its carry.
    cells = mapper(fabric).multiplier(a_bits, b_bits)
    assert (cells.lut, cells.widest_add, cells.dsp_fill) == (2 * added_bits, carry_chain, full_dsps)


def table(c, ram):
    load = {name: c.input(name, 16) for name in ("load", "load_bank", "load_address", "load_data")}
    c.output("word", *place_ram(c, ram, [c.input("address", ram.address_bits)], **load))


@pytest.mark.parametrize("ram", [Ram(2, 9), Ram(4, 20)], ids=["one bank", "two banks"])
def test_a_small_memory_has_the_flip_flops_of_its_rtl(ram):
    assert CELLS.memory(ram).ff == built(unit(table, ram), ICE40)["ff"]


@pytest.mark.parametrize("depth", [2, 5])
def test_a_fifo_has_the_flip_flops_of_its_rtl(depth):
    spec = Channel("words", "stage", depth, 9)
    assert CELLS.channel(spec).ff == built(unit(channel, spec), ICE40)["ff"]


@pytest.mark.parametrize(("depth", "luts_per_bit"), [(2, 1), (3, 2), (4, 2), (5, 3), (7, 4), (16, 10)])
def test_the_luts_that_read_and_write_a_memory_of_flip_flops(depth, luts_per_bit):
    # One LUT of four inputs picks one of 2 words, and two LUTs pick one of 4. So 5 words are a pick of 4 and a pick of
    # 2, 7 words are two picks of 4, and 16 words are five. Each word also has a write enable.
    assert CELLS.lutram(depth, 7) == Cells(lut=7 * luts_per_bit + depth, ff=7 * depth)


def test_a_delay_is_made_of_flip_flops_if_no_lut_can_shift():
    # Delays of 1 to 9 cycles take 5 registers on average.
    assert CELLS.shift_register(9, 7) == mapper(ECP5).shift_register(9, 7) == Cells(ff=5 * 7)


def test_block_ram_that_is_read_during_a_write_needs_a_bypass():
    # One tile of 256 x 16, and the register after it. The write's word, address and enable wait a cycle. A read
    # compares its 8 address bits with the waiting ones, in 5 LUTs and one for the enable, and registers the outcome
    # and the waiting word. A multiplexer then picks that word or the tile's. The model allows one LUT for control.
    ram = Ram(200, 12, loaded=False, written=True)
    bypassed = CELLS.memory(ram)
    reads_first = ICE40.block_ram.model_copy(update={"reads_first": True})
    plain = mapper(ICE40.model_copy(update={"block_ram": reads_first})).memory(ram)
    assert (plain.ff, plain.bram, plain.bram_ports) == (12, 1, 2)
    assert (bypassed.ff - plain.ff, bypassed.lut - plain.lut) == ((12 + 8 + 1) + (1 + 12), (5 + 1) + 12 + 1)


@pytest.mark.parametrize(("fabric", "luts"), [(ICE40, 4 + 6 + 5 + 3), (XILINX, 4 + 6)], ids=fabric_id)
def test_a_flip_flop_without_logic_fills_a_logic_cell_of_an_ice40(fabric, luts):
    parts = [("a", "often", Cells(lut=4) + logic(6) + registers(5)), ("a", "seldom", registers(3))]
    assert inventory.total(parts, fabric).lut == luts
