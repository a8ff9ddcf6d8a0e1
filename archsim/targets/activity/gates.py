"""Converting a cell's model, which Yosys has lowered to gates, into truth tables and registers on one clock."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.errors import InputError

Module = Mapping[str, Any]
"""A module of Yosys's JSON."""
Column = NDArray[np.uint8]

_GATES: dict[str, tuple[str, Callable[..., Any]]] = {
    "$_NOT_": ("A", lambda a: 1 - a),
    "$_AND_": ("AB", np.bitwise_and),
    "$_OR_": ("AB", np.bitwise_or),
    "$_XOR_": ("AB", np.bitwise_xor),
    "$_XNOR_": ("AB", lambda a, b: 1 - (a ^ b)),
    "$_MUX_": ("ABS", lambda a, b, s: np.where(s, b, a)),
}
_MOST_INPUTS = 10
"""A cell with no more inputs than this, such as a LUT or a carry chain, becomes one table for each output."""


@dataclass
class Gates:
    """The truth tables and registers of one module.

    Nets 0 and 1 are the constants. A table's first input is the lowest bit of its index.
    """

    nets: int
    names: dict[str, list[int]] = field(default_factory=dict)
    tables: list[tuple[Sequence[int], int, Column]] = field(default_factory=list)
    """The inputs, the output and the values of each table. One bit of a memory's read port is a table too."""
    registers: list[tuple[int, int, int]] = field(default_factory=list)
    """The input, the output and the initial value of each register."""
    writes: list[tuple[int, int, int, int]] = field(default_factory=list)
    """The memory writes, by bit.

    Each has an enable net, a data net, the table whose index is the address, and the table that is written.
    """
    enables: list[int] = field(default_factory=list)
    """The enable net of each clocked memory port."""

    def net(self) -> int:
        self.nets += 1
        return self.nets - 1


def nets_of(bits: Sequence[int | str]) -> list[int]:
    """Return the net numbers of Yosys's bits. Yosys writes constants as strings, and an unknown bit becomes 0."""
    return [bit if isinstance(bit, int) else int(bit == "1") for bit in bits]


def named(module: Module) -> Gates:
    """Return a module's named nets, without any logic."""
    names = {name: nets_of(wire["bits"]) for name, wire in module["netnames"].items()}
    return Gates(1 + max((net for nets in names.values() for net in [1, *nets]), default=1), names)


def gates(module: Module) -> Gates:
    made, first = named(module), dict[int, int]()
    for name, wire in module["netnames"].items():
        first.update(zip(made.names[name], nets_of(wire["attributes"].get("init", "")[::-1]), strict=False))
    for cell in module["cells"].values():
        kind, pins = cell["type"], {pin: nets_of(bits) for pin, bits in cell["connections"].items()}
        if kind in _GATES:
            inputs, function = _GATES[kind]
            made.tables.append(([pins[pin][0] for pin in inputs], pins["Y"][0], function(*_columns(len(inputs)))))
        elif kind in ("$_DFF_P_", "$_DFF_N_"):
            made.registers.append((pins["D"][0], pins["Q"][0], first.get(pins["Q"][0], 0)))
        elif kind == "$mem_v2":
            _memory(made, cell["parameters"], pins)
        elif kind != "$scopeinfo":
            raise InputError(f"toggles cannot be counted in a netlist that contains a {kind} cell; leave out --power")
    if not made.writes:
        _collapse(made, [net for port in module["ports"].values() for net in nets_of(port["bits"])])
    return made


def _columns(inputs: int) -> list[Column]:
    """Return the value of each input in every row of a truth table."""
    return [(np.arange(1 << inputs) >> bit & 1).astype(np.uint8) for bit in range(inputs)]


def _memory(made: Gates, given: Mapping[str, str], pins: Mapping[str, list[int]]) -> None:
    width, size, bits = (int(given[key], 2) for key in ("WIDTH", "SIZE", "ABITS"))
    words = np.zeros((1 << bits, width), np.uint8)
    words[:size] = np.reshape(nets_of(given["INIT"][::-1]), (size, width))
    readers = []
    for port, enable in enumerate(pins["RD_EN"]):
        clocked = given["RD_CLK_ENABLE"][-1 - port] == "1"
        made.enables += [enable] * clocked
        for bit, output in enumerate(pins["RD_DATA"][port * width : (port + 1) * width]):
            readers.append((bit, len(made.tables)))
            word = made.net() if clocked else output
            made.tables.append((pins["RD_ADDR"][port * bits : (port + 1) * bits], word, words[:, bit]))
            if clocked:
                made.tables.append(([output, word, enable], held := made.net(), _GATES["$_MUX_"][1](*_columns(3))))
                made.registers.append((held, output, 0))
    for port in range(int(given["WR_PORTS"], 2)):
        low, address = port * width, len(made.tables)
        made.tables.append((pins["WR_ADDR"][port * bits : (port + 1) * bits], made.net(), np.zeros_like(words[:, 0])))
        made.enables.append(pins["WR_EN"][low])
        made.writes += [(pins["WR_EN"][low + bit], pins["WR_DATA"][low + bit], address, one) for bit, one in readers]


def _collapse(made: Gates, ports: Sequence[int]) -> None:
    drivers = {output: (inputs, values) for inputs, output, values in made.tables}
    free = sorted({net for inputs, _ in drivers.values() for net in inputs} - drivers.keys() - {0, 1})
    if len(free) > _MOST_INPUTS:
        return
    rows = np.arange(1 << len(free))
    known: dict[int, Any] = {0: rows * 0, 1: rows * 0 + 1} | dict(zip(free, _columns(len(free)), strict=True))

    def column(net: int) -> Any:
        if net not in known:
            inputs, values = drivers[net]
            known[net] = values[sum(column(each) << place for place, each in enumerate(inputs))]
        return known[net]

    made.tables = []
    for output in drivers.keys() & {*ports, *(net for net, *_ in made.registers)}:
        values = column(output)
        # An input that changes nothing is dropped, as it might seem to close a loop through a carry chain.
        used = [bit for bit in range(len(free)) if (values != values[rows ^ 1 << bit]).any()]
        kept = rows[rows & ~sum(1 << bit for bit in used) == 0]
        made.tables.append(([free[bit] for bit in used], output, values[kept]))
