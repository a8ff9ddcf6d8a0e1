"""The AXI4-Lite registers, and the logic that connects them to the load bus."""

import math

from amaranth.hdl import Cat, Const, Mux, Signal

from archsim.arith import ceil_div, index_bits
from archsim.targets.circuit.rtl.arithmetic import any_of, function
from archsim.targets.circuit.rtl.axi_ports import LITE_BITS, REGISTERS, STATUS, Wrapper
from archsim.targets.circuit.rtl.axi_read import ADDRESS_BITS, PAGE_BITS
from archsim.targets.circuit.rtl.circuit import Bits, Circuit, fit
from archsim.targets.circuit.rtl.control import counter

_ADDRESS_BITS = 12
_SLAVE_ERROR = 0b10


def _looked_up(c: Circuit, memory: Bits, values: list[int]) -> Bits:
    """Return the entry of `values` for the selected memory.

    It arrives one cycle after the selection. That is safe, because no write can follow a selection so soon.
    """
    return c.register(function(memory, values)) if any(values) else Const(0, 1)


def _loader(c: Circuit, wrapper: Wrapper, memory: Bits, address: Bits, runs: Bits, restarts: Bits) -> Bits:
    """Move `wdata` into the selected memory while `runs` is set, and return a flag for the last cycle.

    The load bus is not a multiple of 32 bits wide, so each cycle moves a slice whose width divides both.
    """
    memories, bank_bits = wrapper.memories, wrapper.pipeline.fabric.block_ram.load_bits
    bits = math.gcd(LITE_BITS, bank_bits)
    last_slices = [ceil_div(each.ram.width, bits) - 1 for each in memories]
    place, bank = c.state(range(max(last_slices) + 1)), c.state(range(max(last_slices) * bits // bank_bits + 1))
    ends_word = c.wire(place == _looked_up(c, memory, last_slices))
    source = counter(c, LITE_BITS // bits, runs, ends_word)
    slot = counter(c, bank_bits // bits, runs | restarts, ends_word | restarts)
    stores = c.wire(runs & (slot.last | ends_word))
    c.set(place, Mux(ends_word | restarts, 0, place + 1), runs | restarts)
    c.set(bank, Mux(ends_word | restarts, 0, bank + 1), stores | restarts)
    c.set(address, address + 1, runs & ends_word)

    moved = c.wire(c.input("wdata", LITE_BITS).word_select(source.value, bits))
    slots = [c.register(moved, enable=runs & (slot.value == index)) for index in range(bank_bits // bits)]
    c.output("load_data", Cat(slots))
    c.output("load_address", c.register(address))
    c.output("load_bank", c.register(fit(bank, max(1, len(bank)))))
    c.output("load_memory", _looked_up(c, memory, [each.place for each in memories]))
    for stage in dict.fromkeys(each.stage for each in memories):
        chosen = _looked_up(c, memory, [each.stage == stage for each in memories])
        c.output(f"load_{stage}", c.flag(c.wire(stores & chosen), 1))
    return source.last | ends_word


def registers(c: Circuit, wrapper: Wrapper) -> None:
    """Build the registers. A write is carried out while it waits on the bus, and is acknowledged afterwards."""
    depths = [each.ram.depth for each in wrapper.memories]
    memory, address = c.state(max(1, index_bits(len(depths)))), c.state(max(depths, default=1).bit_length())
    faults, page = c.state(len(STATUS) - 1), c.state(ADDRESS_BITS - PAGE_BITS, reset=False)
    depth, value = _looked_up(c, memory, depths), c.input("wdata", LITE_BITS)
    readable = {"status": Cat(c.input("idle"), faults), "memory": memory, "address": address}
    allowed = {
        "status": Const(1),
        "memory": value < len(depths),
        "address": value < depth,
        "data": c.input("idle") & (address < depth),
    }
    if wrapper.dram:
        readable["dram_base"], allowed["dram_base"] = Cat(Const(0, PAGE_BITS), page), value[:PAGE_BITS] == 0

    decides, loads, accepts, responds = (c.state(1) for _ in range(4))
    starts = c.wire(c.input("awvalid") & c.input("wvalid") & ~Cat(decides, loads, accepts, responds).any())
    whole = c.input("wstrb", LITE_BITS // 8).all()
    writes = {
        name: c.flag(c.wire(starts & whole & _names(c, "awaddr", name) & allows), 1) for name, allows in allowed.items()
    }
    loaded = Signal(name="loaded")
    c.set(decides, starts)
    c.set(loads, writes["data"] | loads & ~loaded)
    c.set(accepts, decides & ~writes["data"] | loads & loaded)
    c.set(responds, accepts | responds & ~c.input("bready"))
    c.output("awready", accepts)
    c.output("wready", accepts)
    c.output("bvalid", responds)
    c.output("bresp", c.register(Mux(any_of(list(writes.values())), 0, _SLAVE_ERROR), 2, decides))
    c.output("paused", writes["data"] | loads | accepts)

    c.set(faults, faults & ~Mux(writes["status"], value[1 : len(STATUS)], 0) | c.input("raised", len(faults)))
    c.set(memory, value, writes["memory"])
    restarts = c.wire(writes["memory"] | writes["address"])
    c.set(address, Mux(writes["memory"], 0, value), restarts)
    c.drive(loaded, _loader(c, wrapper, memory, address, loads, restarts) if depths else 1)
    if wrapper.dram:
        c.set(page, value[PAGE_BITS:], writes["dram_base"])
        c.output("base_page", page)
    _reads(c, readable)


def _names(c: Circuit, port: str, register: str) -> Bits:
    return c.input(port, _ADDRESS_BITS)[2:] == REGISTERS[register] >> 2


def _reads(c: Circuit, readable: dict[str, Bits]) -> None:
    responds, named = c.state(1), {name: c.wire(_names(c, "araddr", name)) for name in readable}
    moves = c.wire(c.input("arvalid") & ~responds)
    c.set(responds, moves | responds & ~c.input("rready"))
    c.output("arready", ~responds)
    c.output("rvalid", responds)
    value = any_of([Mux(named[name], bits, 0) for name, bits in readable.items()])
    c.output("rdata", c.register(value, LITE_BITS, moves))
    c.output("rresp", c.register(Mux(any_of(list(named.values())), 0, _SLAVE_ERROR), 2, moves))
