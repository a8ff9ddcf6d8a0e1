"""The power supply: the converter that feeds each part, its losses, and the battery's current limits."""

from collections.abc import Mapping
from typing import NamedTuple

from archsim.schema.battery import CONVERTERS, Cell, ConverterKind
from archsim.schema.device import Supply
from archsim.schema.units import si
from archsim.schema.usage import Usage

_WORTH_A_BUCK = 1.25
"""A part is connected directly to a cell whose voltage is at most this many times the part's voltage."""


class Rail(NamedTuple):
    """The supply rail of one part."""

    kind: ConverterKind
    volts: float
    gain: float = 1
    """The part's power relative to that at its nominal voltage. A direct connection keeps the current the same."""
    efficiency: float = 1
    quiescent_w: float = 0
    problem: str | None = None
    """The reason why this converter cannot provide the voltage."""

    def from_cell_w(self, watts: float) -> float:
        """Return the battery power for a load of `watts` at its nominal voltage, without the quiescent power."""
        return watts * self.gain / self.efficiency


def rail(name: str, supply: Supply | None, cell: Cell, usage: Usage) -> Rail:
    """Return a part's rail. A part of unknown voltage gets a buck converter, unless the user names another."""
    kind = usage.converter or (_suited(supply, cell) if supply else "buck")
    supply = supply or Supply(volts=cell.volts)
    problem = None if _can_feed(kind, supply, cell) else _problem(name, kind, supply, cell)
    if kind == "direct":
        return Rail(kind, cell.volts, gain=max(1, cell.volts / supply.volts), problem=problem)
    converter = CONVERTERS[kind]
    efficiency = min(1, supply.volts / cell.volts)
    if converter.efficiency:
        efficiency = usage.converter_efficiency or converter.efficiency
    quiescent_a = converter.quiescent_a if usage.converter_quiescent_a is None else usage.converter_quiescent_a
    return Rail(kind, supply.volts, 1, efficiency, quiescent_a * cell.volts, problem)


def rails(supplies: Mapping[str, Supply | None], cell: Cell, usage: Usage) -> dict[str, Rail]:
    """Return the rail of each part. The first of `supplies` is the chip's, to which `usage.converter` applies.

    Another part shares the chip's rail if it has no supply of its own. Otherwise it gets a suitable converter, unless
    `usage.converter` is `direct`.
    """
    (chip, own), *others = supplies.items()
    found = {chip: rail(chip, own, cell, usage)}
    free = usage if usage.converter == "direct" else usage.model_copy(update={"converter": None})
    for name, supply in others:
        found[name] = rail(name, supply, cell, free) if supply else found[chip]._replace(gain=1)
    return found


def quiescent_w(fed: Mapping[str, Rail]) -> float:
    """Return the quiescent power of all converters. Parts with the same voltage share a converter."""
    return sum({(each.kind, each.volts): each.quiescent_w for each in fed.values()}.values())


def overload(cell: Cell, average_w: float, peak_w: float) -> str | None:
    """Return the reason why the battery cannot deliver these powers, or None if it can."""
    for watts, limit_a, when in ((peak_w, cell.peak_a, "at its peak"), (average_w, cell.steady_a, "on average")):
        if limit_a and watts / cell.volts > limit_a:
            needed, most = si(watts / cell.volts, "A"), si(limit_a, "A")
            return f"the device draws {needed} {when}, and {cell.title} gives {most}"
    return None


def _suited(supply: Supply, cell: Cell) -> ConverterKind:
    if supply.takes(cell.volts) and cell.volts <= _WORTH_A_BUCK * supply.volts:
        return "direct"
    return "buck" if cell.volts > supply.volts else "boost"


def _can_feed(kind: ConverterKind, supply: Supply, cell: Cell) -> bool:
    if kind == "direct":
        return supply.takes(cell.volts)
    return cell.volts <= supply.volts if kind == "boost" else cell.volts >= supply.volts


def _problem(name: str, kind: ConverterKind, supply: Supply, cell: Cell) -> str:
    needed = f"{supply.volts:g} V"
    if kind == "direct" and supply.min_v and supply.max_v:
        needed = f"{supply.min_v:g} to {supply.max_v:g} V"
    return f"{name} needs {needed}, which {CONVERTERS[kind].title} cannot give from {cell.volts:g} V"
