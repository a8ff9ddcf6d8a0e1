"""Each building block's primitives in the 7 series, counted by hand."""

from dataclasses import fields

import pytest

from archsim.run.config import resolve
from archsim.targets.circuit.structure.fabrics import fabrics
from archsim.targets.circuit.structure.pipeline import Channel
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.fpga import inventory
from archsim.targets.fpga.cells import Cells
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.ports import Ports

FABRIC = fabrics()["7series"]
CELLS = mapper(FABRIC)

BLOCKS = [
    # A LUT takes 6 inputs, and each further one 5 more.
    *(("gate", (inputs,), Cells(lut=luts)) for inputs, luts in {0: 0, 1: 0, 2: 1, 6: 1, 7: 2, 11: 2, 12: 3}.items()),
    # Only a count that is no power of two needs a test for its end.
    ("counter", (1,), Cells()),
    ("counter", (8,), Cells(lut=3, ff=3)),
    ("counter", (100,), Cells(lut=7 + 2, ff=7)),
    ("accumulator", (9,), Cells(lut=9, ff=9)),
    ("accumulator", (9, True), Cells(lut=18, ff=9)),
    ("comparator", (10,), Cells(lut=6.4 + 0.6)),
    ("multiplier", (5, 9), Cells(dsp=1, dsp_fill=45 / 450)),
    # A part needs a multiplexer if another shifts into it.
    ("holder", (1, 7, True), Cells(ff=7)),
    ("holder", (2, 7, True), Cells(lut=14, ff=14)),
    ("holder", (3, 7, False), Cells(lut=14, ff=21)),
    ("shift_register", (33, 7), Cells(lutram=14, ff=7)),
    # 9 words become 3, of which one passes alone, and then 1. 6 words become 2.
    ("select", (9, 7), Cells(lut=(2 + 1) * 7, ff=(3 + 1) * 7)),
    ("select", (6, 7), Cells(lut=(2 + 1) * 7, ff=(2 + 1) * 7)),
    # Of 5 index bits, two are needed at once, two a cycle later, and one after two.
    ("skew", (32,), Cells(ff=2 * 1 + 1 * 2)),
    # 5 terms of 4 bits: two adders and a register, then one of each at 5 bits, then an adder that stays at 6.
    ("tree", (5, 4, 6), Cells(lut=2 * 4 + 5 + 6, ff=(2 * 5 + 4) + (6 + 5) + 6)),
    ("tree", (5, 4, 6, True), Cells(lut=19 + 4 * 1.4, ff=31 + 6)),
    # 5 values of 10 bits: four comparisons, whose indices grow to 1, 1, 2 and 3 bits. The fifth value waits twice.
    ("best", (5, 10), Cells(lut=4 * (7 + 10) + (0 + 0 + 1 + 2), ff=4 * 10 + (1 + 1 + 2 + 3) + 2 * 10)),
    # With 6, it is the third pair's winner that waits, with its index.
    ("best", (6, 10), Cells(lut=5 * (7 + 10) + (1 + 2), ff=5 * 10 + (3 + 2 + 3) + 11)),
    # Four LUTs hold 32 x 6 or 64 x 3 bits. Each row has an enable, and 5 rows take two LUTs a bit to choose from.
    ("lutram", (32, 7), Cells(lutram=2 * 4)),
    ("lutram", (33, 7), Cells(lutram=3 * 4)),
    ("lutram", (128, 7), Cells(lut=7 + 2, lutram=2 * 12)),
    ("lutram", (256, 7), Cells(lut=7 + 4, lutram=4 * 12)),
    ("lutram", (300, 7), Cells(lut=2 * 7 + 5, lutram=5 * 12)),
    # Memories. The load bus writes 72 bits at a time, and each such bank has an enable if there are several.
    ("memory", (Ram(1, 9),), Cells(ff=9)),
    ("memory", (Ram(1, 150),), Cells(lut=3, ff=150)),
    ("memory", (Ram(1, 72 * 32),), Cells(lut=32, ff=72 * 32)),
    ("memory", (Ram(20, 150, readers=3),), Cells(lut=3, lutram=3 * (12 + 12 + 1) * 4, ff=3 * 150)),
    ("memory", (Ram(20, 150, loaded=False, written=True),), Cells(lut=1, lutram=25 * 4, ff=150)),
    # The bus and the datapath share the write port, through a multiplexer on its word and address.
    ("memory", (Ram(64, 9, written=True),), Cells(lut=1 + 9 + 6, lutram=3 * 4, ff=9)),
    # Three tiles of 512 x 36, each half a block and followed by a register.
    ("memory", (Ram(65, 100),), Cells(lut=2, ff=100, bram=1.5, bram_ports=1.5)),
    ("memory", (Ram(65, 100, loaded=False, written=True),), Cells(lut=1, ff=100, bram=1.5, bram_ports=3)),
    # Five rows of three. Each row has a read enable, a register, and a write enable for each of 2 banks. The 3 bits
    # that choose a row wait 2 cycles, the top one 3, for multiplexers of 5 words to 2 to 1.
    (
        "memory",
        (Ram(2560, 108),),
        Cells(lut=2 + 5 + 5 * 2 + 2 * 108, ff=5 * 108 + 3 * 2 + 1 + 3 * 108, bram=7.5, bram_ports=1.5),
    ),
    # Two rows of one tile take one multiplexer, whose index waits 2 cycles.
    ("memory", (Ram(32768, 1),), Cells(lut=2 + 2 + 1, ff=2 + 2 + 1, bram=1, bram_ports=0.5)),
    # Five readers take three copies of two tiles of 1024 x 18. In the two copies that serve a pair, one port is shared
    # with the bus: 10 address bits, and two enables a tile.
    ("memory", (Ram(1024, 36, readers=5),), Cells(lut=2 * (10 + 2 * 2), ff=5 * 36, bram=3, bram_ports=5)),
    # Queues. A level of 0 to 5 is 3 bits and a test; data needs a second level, two pointers and the words.
    ("channel", (Channel("c", "s", 5, guard=True),), Cells(lut=4, ff=3)),
    ("channel", (Channel("c", "s", 5),), Cells(lut=2 * 4, ff=2 * 3)),
    ("channel", (Channel("c", "s", 1, 9),), Cells(lut=2, ff=2 + 9)),
    ("channel", (Channel("c", "s", 2, 9),), Cells(lut=2 * 3 + 2, lutram=8, ff=2 * 2 + 2)),
    ("channel", (Channel("c", "s", 5, 9),), Cells(lut=4 * 4, lutram=8, ff=4 * 3)),
]


def primitives(cells):
    return [getattr(cells, each.name) for each in fields(cells) if each.compare]


@pytest.mark.parametrize(("block", "arguments", "expected"), BLOCKS)
def test_a_building_block(block, arguments, expected):
    assert primitives(getattr(CELLS, block)(*arguments)) == pytest.approx(primitives(expected))


def test_cells_add_and_multiply_kind_by_kind():
    assert Cells(1, 2, 3, 4, 5, 6, 7) * 10 + Cells(7, 6, 5, 4, 3, 2, 1) == Cells(17, 26, 35, 44, 53, 62, 71)


def test_slower_block_ram_has_more_registers():
    block_ram = FABRIC.block_ram.model_copy(update={"read_cycles": 4})
    slow = mapper(FABRIC.model_copy(update={"block_ram": block_ram}))
    assert (slow.read_cycles(Ram(65, 30)), slow.memory(Ram(65, 30)).ff) == (4, 3 * 30)


def test_the_cycles_of_a_read():
    # A register, distributed RAM, one row of block RAM, and then a cycle for each level of four-way multiplexers.
    depths = {1: 0, 2: 1, 64: 1, 65: 2, 512: 2, 3 * 512: 3, 5 * 512: 4}
    assert {depth: CELLS.read_cycles(Ram(depth, 36)) for depth in depths} == depths


@pytest.mark.parametrize(
    ("ram", "shape", "rows", "columns", "copies"),
    [
        # Two tiles either way, so the shape that needs no multiplexer wins.
        (Ram(1024, 36), (1024, 18), 1, 2, 1),
        # Three rows of one tile, rather than four tiles in one row.
        (Ram(1536, 36), (512, 36), 3, 1, 1),
        # Eight tiles rather than nine in one row: 36 more multiplexer inputs are worth less than a tile.
        (Ram(4096, 36), (2048, 9), 2, 4, 1),
        # Three rows of 6 take 7 tiles fewer than one row of 25, which is worth the two readers' 400 more inputs.
        (Ram(3072, 100, readers=2), (1024, 18), 3, 6, 1),
        (Ram(512, 36, readers=3), (512, 36), 1, 1, 3),
        (Ram(512, 18, readers=2), (1024, 18), 1, 1, 1),
    ],
)
def test_the_tiles_of_a_memory(ram, shape, rows, columns, copies):
    tiling = ram.tiling(FABRIC)
    assert ((tiling.depth, tiling.width), tiling.rows, tiling.columns, tiling.copies) == (shape, rows, columns, copies)


def test_luts_are_rounded_once_for_each_stage():
    parts = [("a", "x", Cells(1.3, 4, 5, 6, 0.5)), ("b", "x", Cells(lut=2.4)), ("a", "y", Cells(1.3, 8, 1, 2, 1))]
    assert dict(inventory.total(parts, CELLS.fabric)) == {
        "lut": 3 + 2 + 12,
        "lutram": 12,
        "ff": 6,
        "dsp": 8,
        "bram36": 1.5,
    }


def test_the_pace_of_the_streams_and_the_dram():
    # At 200 MHz, the KC705's 12.8 GB/s are 64 bytes a cycle, which is also a burst. Its DRAM's latency is 150 ns.
    ports = Ports(resolve(platform="kc705").platform, 200)
    words = (1, 512, 513, 512 * 2000, 512 * 2000 + 1)
    assert [ports.stream_interval(bits) for bits in words] == [1, 1, 2, 2000, 2001]
    assert [ports.dram_interval(bits) for bits in words] == [1, 1, 2, 2000, 2001]
    assert [ports.burst_bytes(bits) for bits in words[:3]] == [64, 64, 128]
    assert ports.dram_latency == 30
