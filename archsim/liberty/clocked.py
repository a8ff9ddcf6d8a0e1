"""Finding and characterizing a library's flip-flop and clock gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from archsim.errors import InputError
from archsim.liberty import logic
from archsim.liberty.cell import Cell
from archsim.liberty.gates import Figures, joined
from archsim.liberty.logic import State
from archsim.liberty.reading import Fault
from archsim.liberty.tables import Point

_ATTRIBUTES = {"ff": ("clocked_on", "next_state"), "latch": ("enable", "data_in")}
_GATE_ROLES = {"clock": "clock", "enable": "enable", "out": "output", "test": "test"}


@dataclass(frozen=True)
class _Store:
    """A flip-flop or a latch with one data input."""

    cell: Cell
    clock: str
    clock_is_low: bool
    data: str
    output: str
    inverts: bool
    resets: dict[str, bool]
    """Its asynchronous inputs, each with the level at which it does nothing."""

    def figures(self, point: Point) -> Figures:
        cell = self.cell

        def at_rest(state: State) -> bool:
            return all(state[pin] == level for pin, level in self.resets.items())

        def steady(state: State) -> bool:
            return at_rest(state) and state[self.output] == (state[self.data] != self.inverts)

        with cell.blamed():
            if not cell.pins[self.clock].first("internal_power") and cell.group.first("ff"):
                raise Fault(f"has no internal_power table on its pin {self.clock:.80}")
            if (setup_ns := cell.setup_ns(cell.pins[self.data], point)) is None:
                raise Fault(f"has no setup table on its pin {self.data:.80}")
            # A latch is transparent, so its output also changes with its data input.
            figures = cell.figures(
                [self.output], [self.clock] if cell.group.first("ff") else [self.clock, self.data], point
            )
            return figures | {
                "internal_fj": figures["internal_fj"] + cell.input_fj(self.data, point, at_rest),
                "input_ff": cell.capacitance_ff(cell.pins[self.data]),
                "clock_ff": cell.capacitance_ff(cell.pins[self.clock]),
                "clock_fj": 2 * cell.input_fj(self.clock, point, steady, self.output),
                "setup_ns": setup_ns,
            }


def flip_flop(cells: Sequence[Cell], point: Point) -> Figures:
    """Return the values of the smallest rising-edge flip-flop. Any set or reset input is left unused."""
    stores = [store for cell in cells if (store := _store(cell, "ff")) and not store.clock_is_low]
    if not stores:
        raise InputError("the Liberty files have no usable rising-edge D flip-flop; name every file of the library")
    store = min(stores, key=lambda store: (store.cell.area_um2, store.cell.input_ff, store.cell.name))
    pins: dict[str, Any] = {
        store.clock: {"role": "clock"},
        store.data: {"role": "data"},
        store.output: {"role": "output", "active_low": store.inverts},
    }
    pins |= {pin: {"role": "unused", "active_low": level} for pin, level in store.resets.items()}
    return store.figures(point) | {"pins": pins}


def clock_gate(cells: Sequence[Cell], gates: dict[str, Figures], point: Point, volts: float) -> Figures:
    """Return the values of the smallest integrated clock gate for a rising edge.

    If the library has none, build one from an AND gate and a latch or flip-flop. `gates` must include the flip-flop.
    """
    if integrated := [(cell, roles) for cell in cells if (roles := _gate_pins(cell))]:
        cell, roles = min(integrated, key=lambda each: (each[0].area_um2, each[0].input_ff, each[0].name))
        with cell.blamed():
            return _integrated(cell, roles, point)
    latches = [store for cell in cells if (store := _store(cell, "latch")) and not store.inverts]
    latches = [store for store in latches if store.cell.is_sized]
    store = min(latches, key=lambda each: (not each.clock_is_low, each.cell.area_um2, each.cell.name), default=None)
    latch, gate, inverter = store.figures(point) if store else gates["flip_flop"], gates["and2"], gates["inverter"]
    if store and store.clock_is_low:
        beside, clock_ff, clock_fj = [latch], latch["clock_ff"], latch["clock_fj"]
    else:
        beside, clock_ff = [latch, inverter], inverter["input_ff"]
        clock_fj = latch["clock_fj"] + 2 * inverter["internal_fj"] + latch["clock_ff"] * volts**2
    return joined([gate], beside, 1, point, volts) | {
        "input_ff": latch["input_ff"],
        "clock_ff": clock_ff + gate["input_ff"],
        "clock_fj": clock_fj,
        "setup_ns": latch["delay_ns"],
    }


def _integrated(cell: Cell, roles: dict[str, str], point: Point) -> Figures:
    clock, enable, output = roles["clock"], roles["enable"], roles["output"]

    def closed(state: State) -> bool:
        return not any(state.values())

    return cell.figures([output], [clock], point) | {
        "input_ff": cell.capacitance_ff(cell.pins[enable]),
        "clock_ff": cell.capacitance_ff(cell.pins[clock]),
        "clock_fj": 2 * cell.input_fj(clock, point, closed, output),
        "setup_ns": cell.setup_ns(cell.pins[enable], point) or 0.0,
        "pins": {pin: {"role": role} for role, pin in roles.items()},
    }


def _gate_pins(cell: Cell) -> dict[str, str]:
    """Return the pins by role, or nothing unless the cell is a rising-edge clock gate with no other input."""
    if not cell.group.text("clock_gating_integrated_cell").startswith("latch_posedge"):
        return {}
    roles = {
        role: name
        for word, role in _GATE_ROLES.items()
        for name, pin in cell.pins.items()
        if pin.is_set(f"clock_gate_{word}_pin")
    }
    is_whole = roles.keys() >= {"clock", "enable", "output"} and set(cell.directed("input")) <= set(roles.values())
    return roles if is_whole else {}


def _store(cell: Cell, kind: str) -> _Store | None:
    group = cell.group.first(kind)
    if group is None or cell.group.text("clock_gating_integrated_cell") or not all(map(group.text, _ATTRIBUTES[kind])):
        return None
    with cell.blamed():
        clock, data = (logic.parse(group.text(attribute)).literal() for attribute in _ATTRIBUTES[kind])
        resets = [logic.parse(text).literal() for name in ("clear", "preset") if (text := group.text(name))]
        functions = {pin: cell.pins[pin].text("function") for pin in cell.directed("output")}
        outputs = {pin: logic.parse(text).literal() for pin, text in functions.items() if text}
    if clock is None or data is None:
        return None
    levels = dict(filter(None, resets))
    # The group's second name is the inverse of its first.
    stored = [
        (data[1] ^ literal[1] ^ (literal[0] != group.name), pin)
        for pin, literal in outputs.items()
        if literal and literal[0] in group.args
    ]
    if not stored or set(cell.directed("input")) != {clock[0], data[0], *levels}:
        return None
    inverts, output = min(stored)
    return _Store(cell, clock[0], clock[1], data[0], output, inverts, levels)
