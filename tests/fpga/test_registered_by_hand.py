"""The registers that a large design adds around its memories, against the RTL and counted by hand."""

import pytest

from archsim.targets.circuit.rtl.circuit import unit
from archsim.targets.circuit.rtl.memory import _memory
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.fpga.cells import Cells
from archsim.targets.fpga.mapper import mapper
from tests.fpga.circuits_by_hand import REGISTERED, built

CELLS = mapper(REGISTERED)
MEMORIES = {
    "one word": Ram(1, 9),
    "distributed, two readers": Ram(20, 150, readers=2),
    "distributed, written": Ram(20, 9, loaded=False, written=True),
    "distributed, pooled": Ram(20, 9, pooled=True),
    "block, loaded and written": Ram(65, 100, written=True),
    "block, two readers": Ram(1024, 18, readers=2),
    "block, three rows": Ram(1536, 36),
    "block, two groups of tiles": Ram(65, 216 + 72),
}


@pytest.mark.parametrize("ram", MEMORIES.values(), ids=MEMORIES)
def test_a_memory_has_the_flip_flops_of_its_rtl(ram):
    assert CELLS.memory(ram).ff == built(unit(_memory, ram), REGISTERED)["ff"]


@pytest.mark.parametrize(
    ("ram", "resting"),
    [
        # The load bus's enable and data have a register.
        (Ram(1, 9), 1 + 9),
        # So has its address. The write port has another register for all three, which only the bus uses.
        (Ram(20, 9), 2 * (1 + 5 + 9)),
        (Ram(20, 9, written=True), 1 + 5 + 9),
        (Ram(20, 9, loaded=False, written=True), 0),
    ],
)
def test_the_registers_that_only_the_load_bus_changes_rest(ram, resting):
    assert CELLS.memory(ram).resting == resting


def test_six_pooled_memories_share_the_registers_of_the_load_bus():
    # Seven memories need two copies of the address and the data. Each has its own enable.
    ram, shared = Ram(20, 9, pooled=True), 2 * (5 + 9)
    pool = CELLS.pool(ram, 7)
    assert (pool.ff, pool.resting) == (7 * CELLS.memory(ram).ff + shared, 7 + shared)


def test_shares_of_the_cells_add_up_and_the_widest_chains_do_not():
    one = Cells(paired=1, widest_add=9, widest_choice=2, shifting=3, resting=4)
    other = Cells(paired=5, widest_add=6, widest_choice=8, shifting=7, resting=8)
    for total in (one * 10 + other, other + one * 10):
        assert (total.paired, total.shifting, total.resting) == (15, 37, 48)
        assert (total.widest_add, total.widest_choice) == (9, 8)
    assert ((one * 0).widest_add, (one * 0).widest_choice) == (0, 0)
