# amaranth: UnusedElaboratable=no
"""The parts that only an ASIC has: tables of constants, arrays of flip-flops, SRAM macros and clock gates."""

from collections.abc import Collection
from typing import Any

from amaranth.hdl import Cat, Const, Instance, Mux, Signal
from amaranth.lib.memory import Memory

from archsim import templates
from archsim.schema.fabric import AsicFabric
from archsim.schema.library import Library as Cells
from archsim.schema.library import Macro
from archsim.targets.circuit.rtl.circuit import Circuit, unit
from archsim.targets.circuit.structure.ram import Ram


def constants(c: Circuit, ram: Ram) -> None:
    """Build a memory as a table of constants.

    A single word needs no register, and merges with the logic that reads it.
    """
    for reader in range(ram.readers):
        if ram.depth == 1:
            c.output(f"word{reader}", Const(c.contents[0] if c.contents else 0, ram.width))
        else:
            address = c.input(f"address{reader}", ram.address_bits)
            word = c.place(unit(_table, ram.depth, ram.width), contents=c.contents, address=address)["word"]
            c.output(f"word{reader}", *word)


def _table(c: Circuit, depth: int, width: int) -> None:
    word = Signal(width, name="entry")
    with c.m.Switch(c.input("address", range(depth))):
        for address, value in enumerate(c.contents):
            with c.m.Case(address):
                c.drive(word, value)
    c.output("word", c.register(word), 1)


def _words(c: Circuit, depth: int, width: int) -> None:
    c.m.submodules.words = words = Memory(shape=width, depth=depth, init=c.contents)
    write, read = words.write_port(), words.read_port(domain="comb")
    c.drive(Cat(write.en, write.data), Cat(c.input("write"), c.input("data", width)))
    c.drive(Cat(write.addr, read.addr), Cat(c.input("write_address", range(depth)), c.input("address0", range(depth))))
    c.wake(write.en)
    c.output("word", read.data)


def flip_flops(c: Circuit, depth: int, width: int) -> None:
    """Build a memory from flip-flops, which are clocked only while a word is being written."""
    words = unit(_words, depth, width)
    ports = {name: c.input(name, len(port)) for name, port in c.library.prototype(words).inputs.items()}
    c.output("word0", c.register(c.place(words, contents=c.contents, own_clock=True, **ports)["word"].bits), 1)


def macro(c: Circuit, depth: int, macro_width: int, width: int, readers: int) -> None:
    """Instantiate one SRAM macro in Verilog, and use `width` of its bits.

    Each port is clocked only while it is selected.

    The first port writes. The last reader has the last port, and with two readers the first shares the first port.
    """
    assert isinstance(c.fabric, AsicFabric)
    tile, write, read_at = c.fabric.tile(depth, macro_width), c.input("write"), c.fabric.block_ram.read_cycles
    c.macros.add(tile.name)
    selects, addresses = [write], [c.input("address0" if readers == 2 else "write_address", range(depth))]
    if readers == 2 or not tile.dual:
        selects[0] = write | c.input("read0")
        addresses[0] = Mux(write, addresses[0], c.input("address0", range(depth)))
    if tile.dual:
        selects.append(c.input(f"read{readers - 1}"))
        addresses.append(c.input(f"address{readers - 1}", range(depth)))
    words = [Signal(tile.width, name=f"read_word{port}") for port in range(len(selects))]
    ports = {"i_write": write, "i_data": Cat(c.input("data", width), Const(0, tile.width - width))}
    for port, (select, address, word) in enumerate(zip(selects, addresses, words, strict=True)):
        ports |= {f"i_clk{port}": c.gated_clock(select, f"port{port}"), f"i_select{port}": select}
        ports |= {f"i_address{port}": address, f"o_word{port}": word}
    c.m.submodules.sram = Instance(f"{c.library.prefix}_{tile.name}", **ports)
    for reader, word in enumerate(words[-readers:]):
        c.output(f"word{reader}", c.delay(word[:width], read_at - 1), read_at)


def verilog(prefix: str, cells: Cells, macros: Collection[str]) -> str:
    """Return the Verilog modules that wrap the library's clock gate and the `macros` that a design uses."""
    text = _render("clock_gate.v", prefix=prefix, gate=cells.clock_gate)
    for each in (each for each in cells.macros if each.cell in macros):
        text += _render("macro.v", prefix=prefix, macro=each, wires=_wires(each))
        text += f"`ifndef SYNTHESIS\n{macro_model(each, f'{prefix}_{each.cell}_model')}`endif\n"
    return text


def macro_model(macro: Macro, module: str) -> str:
    """Return a Verilog simulation model of the macro, with the macro's own pins."""
    ports: list[dict[str, str]] = [{} for _ in macro.ports]
    for name, pin in macro.pins.items():
        ports[pin.port][pin.role] = "~" * pin.active_low + name
    return _render("macro_model.v", module=module, macro=macro, ports=ports)


def _wires(macro: Macro) -> dict[str, str]:
    """Return the expression that each pin is connected to.

    Write masks enable every bit, and any port after the second is idle.
    """
    wires = {}
    for name, pin in macro.pins.items():
        own = {"clock": "clk", "select": "select", "read": "select", "address": "address", "data_out": "word"}
        joined = {role: f"{wire}{pin.port}" for role, wire in own.items() if pin.port < 2}
        if pin.port == 0:
            joined |= {"write": "write", "read": "(select0 & ~write)", "data_in": "data"}
            joined["mask"] = f"{{{pin.bits}{{1'b1}}}}"
        idle = "" if pin.role == "data_out" else f"{pin.bits}'b0"
        wires[name] = "~" * pin.active_low + joined.get(pin.role, idle)
    return wires


def _render(template: str, **values: Any) -> str:
    """Render a template. The cell library's names need no escaping, because its schema allows only plain names."""
    return templates.environment("archsim.targets.circuit.rtl").get_template(f"{template}.j2").render(values)
