"""The designs that remain once the user and the preset have fixed their keys."""

import bisect
import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from archsim.arith import ceil_div, index_bits
from archsim.schema.platform import Silicon
from archsim.schema.trace import Trace
from archsim.targets.circuit.structure.family import Family, Point
from archsim.targets.circuit.structure.pipeline import Dram
from archsim.targets.fpga.costing import Design
from archsim.targets.fpga.energy import always_w, dram_j
from archsim.targets.fpga.ports import Ports
from archsim.targets.fpga.terms import Terms

_COARSE_RATIOS = {"fpga": 1.9, "asic": 3.8}
"""The ratio between adjacent sizes in the grid.

It is larger for an ASIC, because static power does not rule out an ASIC's narrow designs.
"""
_HANDOVER_CYCLES = 3
"""The number of cycles for which the quantizer waits between rows."""
_ROUND_TRIP_CYCLES = 24
"""An upper bound on the cycles that a credit takes to come back through any stage."""


@lru_cache(maxsize=1024)
def useful_lanes(extent: int) -> tuple[int, ...]:
    """Return, in ascending order, the fewest lanes that process `extent` items in each number of cycles."""
    lanes = [extent]
    while lanes[-1] > 1:
        lanes.append(ceil_div(extent, ceil_div(extent, lanes[-1] - 1)))
    return tuple(reversed(lanes))


@dataclass(eq=False)
class Space:
    """The designs of one phase. The *leading* keys size the encoder, and the others are set to keep up with it."""

    family: Family
    platform: Silicon
    trace: Trace
    terms: Terms
    variants: list[dict[str, Any]]
    pins: Mapping[str, Any]
    """The fixed sizes and clock. Fixed keys that select a structure have already filtered `variants`."""
    _designs: dict[tuple[Any, ...], Design | None] = field(default_factory=dict)
    _last_was_large: bool = False

    @property
    def _clock_mhz(self) -> float:
        return self.terms.clock_mhz(self.pins.get("clock_mhz", self.platform.clock_mhz))

    def design(self, point: Point) -> Design | None:
        """Build the design for a point. Unless the clock is fixed, it is lowered to what the design reaches."""
        point = {key: value for key, value in point.items() if key != "broadcast"} | {"clock_mhz": self._clock_mhz}
        if (key := tuple(point.items())) not in self._designs:
            self._designs[key] = self._built(point)
        return self._designs[key]

    def _built(self, point: dict[str, Any]) -> Design | None:
        if (pipeline := self.family.build(point)) is None:
            return None
        pinned = {"broadcast": self.pins["broadcast"]} if "broadcast" in self.pins else {}
        design = Design(point | pinned, pipeline, self.platform, self.trace, self.terms)
        design = design.as_keyed() if pinned else design.for_its_size(self._last_was_large)
        self._last_was_large = design.pipeline.fabric.registers_broadcasts
        return design if "clock_mhz" in self.pins else design.within_its_clock()

    def grid(self, variant: Point) -> Iterator[Point]:
        """Return the points of balanced designs of every size, in coarse steps."""
        return (self.balanced(variant, sizes) for sizes in self.sizes(variant))

    def sizes(self, variant: Point) -> tuple[Mapping[str, int], ...]:
        """Return the grid's leading keys. No entry comes after one that is smaller in every key."""
        return _crossed(tuple(self._leaders(variant).items()), _COARSE_RATIOS[self.platform.kind])

    def least_j(self, point: Point) -> float:
        """Return a lower bound on the energy with these leading keys: the encoder's cycles at the constant power."""
        ports = Ports(self.platform, self._clock_mhz, self.terms.link)
        beats = self.family.row_beats(point) * self.trace.items(self.family.phase)
        return always_w(ports, self.terms.boundary) * beats / (ports.clock_mhz * 1e6)

    def widest(self, variant: Point) -> Design | None:
        """Return the design with the most lanes, ignoring fixed keys, so that no word is padded."""
        free = replace(self, pins={}, _designs={})
        return free.design(free.balanced(variant, self.family.extents(variant)))

    def streamed_j(self, variant: Point) -> float:
        """Return a lower bound on the energy that this structure spends on reading its table from DRAM."""
        if "dram" not in variant.values() or (design := self.widest(variant)) is None:
            return 0
        return dram_j(design.tally["words"] * design.pipeline[Dram].bits, design.ports.fpga.energy)

    def neighbours(self, variant: Point, point: Point) -> Iterator[Point]:
        leaders = self._leaders(variant)
        near = [_around(values, point[key]) for key, values in leaders.items()]
        for values in itertools.product(*near):
            yield self.balanced(variant, dict(zip(leaders, values, strict=True)))
        for key, values in self._followers(point).items():
            yield from ({**point, key: value} for value in _around(values, point[key]))

    def _leaders(self, variant: Point) -> dict[str, tuple[int, ...]]:
        axes = {key: self._axis(key, extent) for key, extent in self.family.extents(variant).items()}
        if "encode_window" in axes and "encode_window" not in self.pins and "window" in self.pins:
            axes["encode_window"] = self._axis("window", self.family.dim)
        return axes

    def _followers(self, point: Point) -> dict[str, tuple[int, ...]]:
        extents = {"input_lanes": self.family.features}
        if "accumulators" in point:
            extents["window"] = point["encode_window"]
        return {
            key: self._axis(key, extent) for key, extent in extents.items() if key not in self.family.ignores(point)
        }

    def _axis(self, key: str, extent: int) -> tuple[int, ...]:
        return (min(self.pins[key], extent),) if key in self.pins else useful_lanes(extent)

    def balanced(self, variant: Point, leaders: Point) -> Point:
        point = {**variant, **leaders}
        beats, axes = self.family.row_beats(point), self._followers(point)
        beats = max(beats, self.trace.front.window if self.trace.front else 0)
        if link := self.terms.link:
            # No stage needs to be faster than the link that delivers the rows.
            beats = max(beats, int(self.terms.row_bits * self.platform.clock_mhz / (8000 * link.bandwidth_gb_s)))
        windows = self.family.windows(point)
        per_window = max(1, beats // windows)
        if "window" in axes:
            point["window"] = _at_least(axes["window"], ceil_div(point["encode_window"], per_window))
            per_window = max(per_window, ceil_div(point["encode_window"], point["window"]))
            beats = per_window * windows
        if "input_lanes" in axes:
            lanes = ceil_div(self.family.features, max(1, beats - _HANDOVER_CYCLES))
            point["input_lanes"] = _at_least(axes["input_lanes"], self.family.input_lanes(point, lanes))
        depth = 2 ** index_bits(ceil_div(_ROUND_TRIP_CYCLES, per_window) + 1)
        point["fifo_depth"] = self.pins.get("fifo_depth", depth)
        point["clock_mhz"] = self._clock_mhz
        return point


@lru_cache(maxsize=8)
def _crossed(axes: tuple[tuple[str, tuple[int, ...]], ...], ratio: float) -> tuple[Mapping[str, int], ...]:
    coarse = {key: _coarse(values, ratio) for key, values in axes}
    return tuple(dict(zip(coarse, values, strict=True)) for values in itertools.product(*coarse.values()))


def _coarse(values: tuple[int, ...], ratio: float) -> list[int]:
    kept = [values[-1]]
    for value in reversed(values):
        if value * ratio <= kept[-1]:
            kept.append(value)
    return kept


def _around(values: tuple[int, ...], value: int) -> list[int]:
    """Return `value`, the adjacent values, and two distant ones that escape local minima caused by rounding."""
    at = bisect.bisect_left(values, value)
    far = (bisect.bisect_left(values, value * ratio) for ratio in (0.7, 1.4))
    return [values[index] for index in sorted({at - 1, at, at + 1, *far}) if 0 <= index < len(values)]


def _at_least(values: tuple[int, ...], value: int) -> int:
    return values[min(bisect.bisect_left(values, value), len(values) - 1)]
