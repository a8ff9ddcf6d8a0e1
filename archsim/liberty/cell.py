"""One cell: its pins, and its delay, energy and leakage at an operating point."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any

from archsim.errors import InputError
from archsim.liberty import logic
from archsim.liberty.logic import State
from archsim.liberty.reading import Fault, Group
from archsim.liberty.tables import Point, Source

_SPECIAL = ("dont_use", "pad_cell", "is_pad", "is_level_shifter", "is_isolation_cell", "always_on", "is_macro_cell")


def _any_state(_: State) -> bool:
    return True


@dataclass(frozen=True)
class Cell:
    source: Source
    group: Group

    @property
    def name(self) -> str:
        return self.group.name

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Turn a `Fault` into a one-line error that names the file and the cell."""
        try:
            yield
        except Fault as fault:
            raise InputError(f"{self.source.path}: the cell {self.name:.80} {fault}") from None

    @cached_property
    def pins(self) -> dict[str, Group]:
        return {name: pin for pin in self.group.all("pin") for name in pin.args}

    def directed(self, direction: str) -> list[str]:
        return [name for name, pin in self.pins.items() if pin.text("direction") == direction]

    @property
    def has_buses(self) -> bool:
        return bool(self.group.first("bus") or self.group.first("memory")) or any("[" in name for name in self.pins)

    @property
    def is_ordinary(self) -> bool:
        """Whether synthesis may use it for plain logic."""
        special = any(map(self.group.is_set, _SPECIAL)) or self.has_buses or self.group.text("retention_cell")
        return not special and not any(pin.text("three_state") for pin in self.pins.values())

    @property
    def is_sized(self) -> bool:
        with self.blamed():
            return bool(self.group.number("area"))

    @property
    def area_um2(self) -> float:
        with self.blamed():
            if (area := self.group.number("area")) is None or area <= 0:
                raise Fault("has no area")
        return area

    def capacitance_ff(self, pin: Group) -> float:
        edges = [given for edge in ("rise", "fall") if (given := pin.number(f"{edge}_capacitance"))]
        own = pin.number("capacitance") or (fmean(edges) if edges else None)
        if (capacitance := own or self.source.group.number("default_input_pin_cap")) is None or capacitance <= 0:
            raise Fault(f"has no capacitance on its pin {pin.name:.80}")
        return capacitance * self.source.ff

    @property
    def input_ff(self) -> float:
        with self.blamed():
            return fmean(self.capacitance_ff(self.pins[name]) for name in self.directed("input"))

    def leakage_nw(self) -> float:
        """Return the leakage, assuming that all states of the inputs are equally likely."""
        whole = self.group.number("cell_leakage_power")
        if whole is None:
            whole = self.source.group.number("default_cell_leakage_power") or None
        if not (groups := self.group.all("leakage_power")):
            if whole is None:
                raise Fault("has no leakage_power or cell_leakage_power")
            return whole * self.source.nw
        # The cell's total leakage can stand in for a missing state only if the leakage is not split over supplies.
        otherwise = whole if len(by_supply(groups)) == 1 else None
        by_state = expected(groups, lambda group: group.number("value") or 0.0, self.directed("input"), otherwise)
        return by_state * self.source.nw

    def edge_fj(self, power: Group, point: Point) -> float:
        """Return the mean energy of a rise and a fall, from one `internal_power` group."""
        tables = [power.first(edge) or power.first("power") for edge in ("rise_power", "fall_power")]
        return sum(self.source.lookup(table, point) for table in tables if table) / 2 * self.source.fj

    def input_fj(self, pin: str, point: Point, among: Callable[[State], bool] = _any_state, *over: str) -> float:
        """Return the energy of one edge at an input.

        It is the mean over the states of the other inputs, and of the pins `over`, that `among` accepts.
        """
        others = [name for name in (*self.directed("input"), *over) if name != pin]
        groups = self.pins[pin].all("internal_power")
        return expected(groups, lambda group: self.edge_fj(group, point), others, 0.0, among)

    def output_fj(self, pin: str, point: Point, causes: Sequence[str]) -> float:
        """Return the energy of one edge at an output, averaged over the inputs that can cause it."""
        groups = self.pins[pin].all("internal_power")
        related = [
            [group for group in groups if cause in (group.text("related_pin").split() or [cause])] for cause in causes
        ]
        if not any(
            group.first(edge) for each in related for group in each for edge in ("rise_power", "fall_power", "power")
        ):
            raise Fault(f"has no internal_power table on its pin {pin:.80}")
        return fmean(
            expected(each, lambda group: self.edge_fj(group, point), self.directed("input")) for each in related if each
        )

    def slowest_ns(self, pin: Group, kinds: Sequence[str], point: Point, causes: Sequence[str]) -> float:
        """Return the time from the slowest pin of `causes`, as the mean of the worst rise and the worst fall."""
        times = []
        for cause in causes:
            arcs = [arc for arc in pin.all("timing") if cause in arc.text("related_pin").split()]
            edges = [[table for arc in arcs for table in arc.all(kind)] for kind in kinds]
            if worst := [max(self.source.lookup(table, point) for table in edge) for edge in edges if edge]:
                times.append(fmean(worst))
        if not times:
            raise Fault(f"has no {' or '.join(kinds)} table on its pin {pin.name:.80}")
        return max(times) * self.source.ns

    def setup_ns(self, pin: Group, point: Point) -> float | None:
        """Return the setup time of the worse edge, or None if the pin has no setup table."""
        arcs = [arc for arc in pin.all("timing") if arc.text("timing_type").startswith("setup")]
        tables = [table for arc in arcs for edge in ("rise", "fall") for table in arc.all(f"{edge}_constraint")]
        return max(0.0, *(self.source.lookup(table, point) for table in tables)) * self.source.ns if tables else None

    def figures(self, outputs: Sequence[str], causes: Sequence[str], point: Point) -> dict[str, Any]:
        """Return the fields of a `Gate` that do not concern its inputs, for `outputs` driven by the pins `causes`."""

        def delay_ns(at: Point) -> float:
            return max(self.slowest_ns(self.pins[pin], ("cell_rise", "cell_fall"), at, causes) for pin in outputs)

        slope = (delay_ns(replace(point, load_ff=2 * point.load_ff)) - delay_ns(point)) / point.load_ff
        return {
            "cells": (self.name,),
            "area_um2": self.area_um2,
            "leakage_nw": self.leakage_nw(),
            "internal_fj": fmean(self.output_fj(pin, point, causes) for pin in outputs),
            "delay_ns": delay_ns(point),
            "ns_per_ff": slope,
        }


def expected(
    groups: Sequence[Group],
    value: Callable[[Group], float],
    pins: Sequence[str],
    otherwise: float | None = None,
    among: Callable[[State], bool] = _any_state,
) -> float:
    """Return the mean of `value` over the states of `pins`, summed over the supplies.

    Each group applies in the states that meet its `when` condition. A state that meets no condition uses the
    unconditional group, or else `otherwise`. If there is neither, the state is skipped.
    """
    total = 0.0
    for supply in by_supply(groups):
        conditional = [(logic.parse(group.text("when")), value(group)) for group in supply if group.text("when")]
        always = [value(group) for group in supply if not group.text("when")]
        rest = always or ([] if otherwise is None else [otherwise])
        named = {name for when, _ in conditional for name in when.names}
        tried = [pin for pin in pins if pin in named or among is not _any_state]
        each = [
            [figure for when, figure in conditional if when.can_hold(state)] or rest
            for state in logic.states(tried)
            if among(state)
        ]
        total += fmean([fmean(figures) for figures in each if figures] or [0.0])
    return total


def by_supply(groups: Sequence[Group]) -> list[list[Group]]:
    supplies = defaultdict(list)
    for group in groups:
        supplies[group.text("related_pg_pin")].append(group)
    return list(supplies.values())
