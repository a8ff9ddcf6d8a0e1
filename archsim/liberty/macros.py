"""SRAM macros: their ports, and the energy of a read and of a write.

Liberty says which buses hold an address and data, if the macro has a `memory` group. What the other pins do follows
only from their names.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from archsim.liberty import logic
from archsim.liberty.cell import Cell, by_supply, expected
from archsim.liberty.gates import Figures
from archsim.liberty.reading import Fault, Group
from archsim.liberty.tables import Point

_FOR_TESTS = re.compile(r"(?i)bist|test|scan")
_ADDRESS = re.compile(r"[rw]?(a|ad|adr|addr|address)[ab]?")
_MASK = re.compile(r".*mask.*|(bm|be|bwe|bw|wm|wem|we)[nb]?[ab]?")
_CONTROLS = {
    "select": re.compile(r"(ce|cs|me)[nb]?[ab]?|en"),
    "write": re.compile(r"(g?we|wr)[nb]?[ab]?|wr?_?en|write"),
    "read": re.compile(r"(re|rd)[nb]?[ab]?|rd?_?en|read"),
}
_EDGES = ("rising_edge", "falling_edge")


@dataclass(frozen=True)
class _Signal:
    """A pin or a bus."""

    name: str
    bits: int
    groups: tuple[Group, ...]
    """The signal's Liberty groups. For a bus, these are the bus and then its pins."""

    def text(self, attribute: str) -> str:
        return next(filter(None, (group.text(attribute) for group in self.groups)), "")

    def holder(self, kind: str) -> Group:
        """Return the first of the signal's groups that has a statement of this kind, or else its first group."""
        return next((group for group in self.groups if group.first(kind)), self.groups[0])

    @property
    def clocks(self) -> set[str]:
        return {arc.text("related_pin") for arc in self.holder("timing").all("timing")}

    def address(self, kind: str) -> str:
        return found.text("address") if (found := self.holder(kind).first(kind)) else ""

    @property
    def word(self) -> str:
        """The signal's name without its port letter, port number or direction."""
        return re.sub(r"^([ab]|r?w?\d)_|_(in|i|[ab])$|\d+$", "", self.name.lower())


@dataclass(frozen=True)
class _Port:
    clock: _Signal
    address: _Signal
    data_in: _Signal | None
    data_out: _Signal | None
    mask: _Signal | None
    controls: dict[str, _Signal]

    @property
    def kind(self) -> str:
        return "r" * bool(self.data_out) + "w" * bool(self.data_in)

    def roles(self) -> dict[str, _Signal]:
        own = {role: getattr(self, role) for role in ("clock", "address", "data_in", "data_out", "mask")}
        return {role: signal for role, signal in own.items() if signal} | self.controls


def macro(cell: Cell, point: Point) -> Figures | None:
    """Return the fields of a `Macro`, or None if the cell is not a synchronous RAM."""
    memory = cell.group.first("memory")
    if memory and memory.text("type") == "rom":
        return None
    with cell.blamed():
        signals = list(_signals(cell))
        ports = sorted(_ports(signals), key=lambda port: ("rw", "w", "r").index(port.kind))
        reader = next((port for port in ports if port.data_out), None)
        if reader and ports[0].data_in:
            return _figures(cell, signals, ports, reader, point)
        if memory:
            raise Fault("is a memory, but lacks an address bus, a write bus or a read bus that is timed to a clock")
    return None


def _figures(cell: Cell, signals: list[_Signal], ports: list[_Port], reader: _Port, point: Point) -> Figures:
    data_out = reader.data_out
    assert data_out is not None
    writer, output = ports[0], data_out.holder("timing")
    if not reader.clock.holder("internal_power").first("internal_power"):
        raise Fault(f"has no internal_power table on its pin {reader.clock.name:.80}")
    if (setup_ns := cell.setup_ns(reader.address.holder("timing"), point)) is None:
        raise Fault(f"has no setup table on its bus {reader.address.name:.80}")
    # WEN means "write enable" in some libraries, and "write enable, not" in others. A selected macro draws more energy,
    # so the polarity that gives a read more energy is the right one.
    is_low = not any("read" in port.controls for port in ports)
    is_low = max((is_low, not is_low), key=lambda low: _clock_fj(cell, reader, "read", low, point))

    def access_pj(port: _Port, action: str, data: _Signal | None) -> float:
        buses_fj = sum(bus.bits * _edge_fj(cell, bus, point) for bus in (port.address, data) if bus)
        return (_clock_fj(cell, port, action, is_low, point) + buses_fj / 2) / 1000

    return {
        "cell": cell.name,
        "words": _words(cell.name, reader.address.bits, data_out.bits),
        "bits": data_out.bits,
        "ports": tuple(port.kind for port in ports),
        "area_um2": cell.area_um2,
        "leakage_nw": cell.leakage_nw(),
        "read_pj": access_pj(reader, "read", data_out),
        "write_pj": access_pj(writer, "write", writer.data_in),
        "idle_pj": _clock_fj(cell, writer, "idle", is_low, point) / 1000,
        "input_ff": cell.capacitance_ff(reader.address.holder("capacitance")),
        "clock_ff": cell.capacitance_ff(reader.clock.holder("capacitance")),
        "delay_ns": cell.slowest_ns(output, ("cell_rise", "cell_fall"), point, [reader.clock.name]),
        "falling_edge": any(arc.text("timing_type") == "falling_edge" for arc in output.all("timing")),
        "setup_ns": setup_ns,
        "min_period_ns": _min_period_ns(cell, reader.clock.groups[0], point),
        "pins": _pins(signals, ports, is_low),
    }


def _words(name: str, address_bits: int, bits: int) -> int:
    """Return the macro's depth in words.

    Liberty gives only the width of the address, so a depth that is not a power of two is taken from the name.
    """
    most = 1 << min(address_bits, 31)
    sizes = [(int(one), int(other)) for one, other in re.findall(r"(\d+)x(\d+)", name.lower())]
    depths = [depth for size in sizes for depth, width in (size, size[::-1]) if width == bits]
    return next((depth for depth in depths if most // 2 < depth < most), most)


def _is_low(signal: _Signal, ending_n_is_low: bool) -> bool:
    return bool(re.search(r"(e|s|w|_)b[ab]?$|_n$", signal.word)) or (
        ending_n_is_low and bool(re.search(r"(ce|cs|me|we|re|be|bw)n[ab]?$", signal.word))
    )


def _clock_fj(cell: Cell, port: _Port, action: str, is_low: bool, point: Point) -> float:
    """Return the energy of one clock cycle: of the costliest matching state for an access, else of the cheapest."""
    active = {"select": action != "idle", "write": action == "write", "read": action == "read"}
    known = {signal.name: active[role] != _is_low(signal, is_low) for role, signal in port.controls.items()}
    if port.mask:
        known |= {f"{port.mask.name}[{bit}]": not _is_low(port.mask, is_low) for bit in range(port.mask.bits)}
    pick: Callable[[Sequence[float]], float] = min if action == "idle" else max
    total = 0.0
    for supply in by_supply(port.clock.holder("internal_power").all("internal_power")):
        held = [group for group in supply if (when := group.text("when")) and logic.parse(when).can_hold(known)]
        groups = held or [group for group in supply if not group.text("when")]
        total += pick([cell.edge_fj(group, point) for group in groups] or [0.0])
    return 2 * total


def _edge_fj(cell: Cell, bus: _Signal, point: Point) -> float:
    return expected(bus.holder("internal_power").all("internal_power"), lambda group: cell.edge_fj(group, point), [])


def _min_period_ns(cell: Cell, clock: Group, point: Point) -> float:
    arcs = [arc for arc in clock.all("timing") if arc.text("timing_type") == "minimum_period"]
    tables = [table for arc in arcs for table in arc.children if table.kind.endswith("_constraint")]
    return (
        max([clock.number("min_period") or 0.0, *(cell.source.lookup(table, point) for table in tables)])
        * cell.source.ns
    )


def _pins(signals: list[_Signal], ports: list[_Port], is_low: bool) -> dict[str, Any]:
    """Return the macro's pins, or nothing if it is unusable because ports share a pin or no pin starts a write."""
    used = [(signal, role, index) for index, port in enumerate(ports) for role, signal in port.roles().items()]
    writes = "write" in ports[0].controls or (ports[0].kind == "w" and "select" in ports[0].controls)
    if not writes or len({signal.name for signal, _, _ in used}) < len(used):
        return {}
    names = {signal.name for signal, _, _ in used}
    used += [(each, "unused", 0) for each in signals if each.name not in names and each.text("direction") == "input"]
    return {
        signal.name: {
            "role": role,
            "bits": signal.bits,
            "active_low": role in (*_CONTROLS, "mask", "unused") and _is_low(signal, is_low),
            "port": index,
        }
        for signal, role, index in used
    }


def _signals(cell: Cell) -> Iterator[_Signal]:
    for bus in cell.group.all("bus"):
        kinds = [*cell.group.all("type"), *cell.source.group.all("type")]
        if (kind := next((each for each in kinds if each.name == bus.text("bus_type")), None)) is None:
            raise Fault(f"has the bus {bus.name:.80}, whose bus_type is not defined")
        bits = kind.number("bit_width") or abs((kind.number("bit_from") or 0) - (kind.number("bit_to") or 0)) + 1
        if not 1 <= bits <= 65_536:
            raise Fault(f"has the bus {bus.name:.80}, of {bits:g} bits")
        yield _Signal(bus.name, int(bits), (bus, *bus.all("pin")))
    # Some libraries list each bit of a bus as a pin.
    for name, bits in Counter(name.partition("[")[0] for name in cell.pins).items():
        yield _Signal(name, bits, tuple(pin for each, pin in cell.pins.items() if each.partition("[")[0] == name))


def _ports(signals: list[_Signal]) -> Iterator[_Port]:
    """Yield a port for each address bus."""
    by_name = {signal.name: signal for signal in signals if not _FOR_TESTS.search(signal.name)}
    inputs = [signal for signal in by_name.values() if signal.text("direction") == "input"]
    outputs = [signal for signal in by_name.values() if signal.text("direction") == "output" and signal.bits > 1]
    declared = {signal.address(kind) for signal in by_name.values() for kind in ("memory_read", "memory_write")}
    buses = [signal for signal in inputs if signal.bits > 1]
    addresses = [bus for bus in buses if bus.name in declared or _ADDRESS.fullmatch(bus.word)]
    for address in addresses:
        if (clock := next((by_name[name] for name in sorted(address.clocks) if name in by_name), None)) is None:
            continue
        own = [signal for signal in inputs if clock.name in signal.clocks and signal not in addresses]
        written = [bus for bus in own if bus.bits > 1 and bus.address("memory_write") in ("", address.name)]
        read = [
            bus
            for bus in outputs
            if bus.address("memory_read") in ("", address.name)
            and any(
                arc.text("related_pin") == clock.name and arc.text("timing_type") in _EDGES
                for arc in bus.holder("timing").all("timing")
            )
        ]
        mask = next((bus for bus in written if _MASK.fullmatch(bus.word)), None)
        data_in = max((bus for bus in written if bus is not mask), key=lambda bus: bus.bits, default=None)
        data_out = max(read, key=lambda bus: bus.bits, default=None)
        controls = {
            role: signal
            for role, pattern in _CONTROLS.items()
            for signal in reversed(own)
            if signal.bits == 1 and pattern.fullmatch(signal.word)
        }
        if data_in or data_out:
            yield _Port(clock, address, data_in, data_out, mask, controls)
