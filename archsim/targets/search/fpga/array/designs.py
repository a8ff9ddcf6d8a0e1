"""Estimating the training of a network on an array, with the same engine and energies as other designs."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from archsim.arith import ceil_div, index_bits
from archsim.schema.base import Phase
from archsim.schema.platform import Fpga, Silicon
from archsim.schema.result import Violation
from archsim.schema.trace import Layer, Trace
from archsim.targets.circuit.structure.family import Point
from archsim.targets.circuit.structure.front_end import Rescale, source_stages
from archsim.targets.circuit.structure.pipeline import Channel, Dram, Input, Output, Pipeline
from archsim.targets.circuit.timing.program import block
from archsim.targets.duty import Costed
from archsim.targets.fpga import clock, dram_controller, part, schedule, shortages
from archsim.targets.fpga.costing import Design
from archsim.targets.fpga.ports import Ports
from archsim.targets.fpga.schedule import Schedule
from archsim.targets.fpga.terms import Terms
from archsim.targets.search import objective
from archsim.targets.search.fpga.array.costs import Feed, Steps, reads_in_flight
from archsim.targets.search.fpga.array.stages import TRAINING_BITS, MacArray
from archsim.targets.search.fpga.choose import LUT_SHARE
from archsim.targets.search.fpga.figures import figures, for_estimates, simulated
from archsim.targets.search.objective import Aim, Figures, Order
from archsim.targets.setup import Setup

KEYS = ("multipliers", "matrix_memory", "feature_lanes", "component_lanes", "clock_mhz")
_FINE = 4
"""The number of sizes that are tried per doubling, near a promising design."""
_KEPT = 3


@dataclass(frozen=True, eq=False)
class ArrayDesign(Design):
    @cached_property
    def schedule(self) -> Schedule:
        array, trace = self.pipeline[MacArray], self.trace
        front = None
        if rescale := self.pipeline.find(Rescale):
            measured = schedule.Steps(self.pipeline, self.ports).row
            assert measured is not None
            front = Feed(measured, rescale, self.models[rescale.name].latency)
        steps = Steps(array, self.ports, self.models[array.name].latency, front)
        rows = sum(trace.class_rows)
        (full, rest), batch = divmod(rows, array.batch), steps.descent(array.batch)
        epoch = block(block(batch, repeat=full), steps.descent(rest) if rest else None)
        epochs = block(epoch, repeat=trace.items(self.pipeline.phase) // rows)
        return Schedule(block(epochs, steps.trained(self.pipeline[Output].bits)), batch)

    @cached_property
    def rough_cycles(self) -> int:
        """A quick estimate for ranking only: the slowest stage's cycles, plus draining and filling the array."""
        activity, latency = self.activity, self.models[MacArray.name].latency
        fed = max(activity[Input.name], activity[Rescale.name])
        busy = activity[MacArray.name] + activity["drained"] * latency, fed, activity[Dram.name]
        return max(busy) + min(busy[:2]) // activity["rows"] + latency

    @cached_property
    def excess(self) -> float:
        """A penalty that is 0 with room to route, and grows if the design is crowded, over budget or too large."""
        share = max(needed / max(available, 0.5) for needed, available in self.demands.values())
        if not self.fits:
            return 2 + share
        if self.over_budget:
            return 1 + self.over_budget
        return share if self.lut_share > LUT_SHARE else 0

    @cached_property
    def tally(self) -> Counter[str]:
        return self.activity


def run(setup: Setup, phase: Phase, trace: Trace) -> Costed:
    given = setup.preset_keys(phase) | setup.hardware.holding(phase)
    pins = {key: given[key] for key in KEYS if key in given}
    if not part.device(setup).dram:
        pins.pop("matrix_memory", None)  # this key is a preset's, as the user's has been rejected
    if not isinstance(setup.platform, Fpga):
        pins.pop("multipliers", None)  # this key is for inference, as an ASIC's array has only one kind
    design = _select(setup, phase, trace, pins)
    violations = [] if design.fits else list(_violations(setup, design, pins))
    return design.costed(setup.simulation.fast_forward, violations, _notes(design, pins))


def _select(setup: Setup, phase: Phase, trace: Trace, pins: dict[str, Any]) -> ArrayDesign:
    """Choose the best array for the objective, from a coarse grid and then from sizes near the grid's best."""

    @cache
    def built(items: tuple[tuple[str, Any], ...]) -> ArrayDesign:
        design = array_design(setup, phase, trace, dict(items))
        return design if "clock_mhz" in pins else design.within_its_clock()

    @cache
    def estimate(design: ArrayDesign) -> Figures:
        return figures(design, design.rough_cycles, design.energy(design.rough_cycles))

    def ranked(aim: Aim, points: Iterable[dict[str, Any]]) -> list[ArrayDesign]:
        designs = list(dict.fromkeys(built(tuple(point.items())) for point in points))
        least = min(design.excess for design in designs)
        return sorted((design for design in designs if design.excess == least), key=lambda d: aim.order(estimate(d)))

    def refined(aim: Aim) -> list[ArrayDesign]:
        coarse = ranked(aim, _points(setup, trace, pins, {}))[:_KEPT]
        return ranked(aim, (point for design in coarse for point in _points(setup, trace, pins, design.point)))

    def find(aim: Aim, leader: ArrayDesign | None) -> ArrayDesign:
        def rank(design: ArrayDesign) -> Order:
            return design.excess, *aim.order(simulated(design)), design.cycles, design.chip.logic

        if leader is None:
            return min(refined(aim)[:_KEPT], key=rank)
        rough = for_estimates(aim, leader, estimate(leader))
        ahead = (design for design in refined(rough) if rough.order(estimate(design)) < rough.order(estimate(leader)))
        return next((design for design in ahead if rank(design) < rank(leader)), leader)

    return objective.pursue(objective.of(setup, phase), find, simulated)


def _points(setup: Setup, trace: Trace, pins: dict[str, Any], near: Point) -> Iterator[dict[str, Any]]:
    platform = part.device(setup)
    most = _most_multipliers(platform, trace.layers[0])
    extents = {
        "feature_lanes": max(layer.inputs for layer in trace.layers),
        "component_lanes": max(layer.outputs for layer in trace.layers),
    }
    memories = ["bram", "dram"] if platform.dram else ["bram"]
    axes: dict[str, list[Any]] = {
        key: [near[key]] if near else values
        for key, values in (("multipliers", list(most)), ("matrix_memory", memories))
    }
    axes |= {key: _sizes(extent, near.get(key)) for key, extent in extents.items()}
    axes["clock_mhz"] = [platform.clock_mhz]
    axes |= {key: [min(value, extents.get(key, value))] for key, value in pins.items()}
    fewest = min(axes["feature_lanes"]) * min(axes["component_lanes"])
    for values in itertools.product(*axes.values()):
        point = dict(zip(axes, values, strict=True))
        if point["feature_lanes"] * point["component_lanes"] <= max(fewest, most[point["multipliers"]]):
            yield point


def _most_multipliers(platform: Silicon, first: Layer) -> dict[str, float]:
    """Return an upper bound on the multipliers of each kind that fit the platform."""
    if isinstance(platform, Fpga):
        return {"dsp": platform.budget.dsp, "lut": platform.budget.lut // (first.input_bits * first.weight_bits)}
    return {"dsp": platform.budget.area_mm2 * 1e6 / (TRAINING_BITS**2 * platform.library.full_adder.area_um2)}


def _sizes(extent: int, near: int | None) -> list[int]:
    """Return lane counts that waste little: about one per doubling, or several within a doubling of `near`."""
    steps = range(-extent.bit_length(), 1) if near is None else (step / _FINE for step in range(-_FINE, _FINE + 1))
    wanted = (min(extent, math.ceil((near or extent) * 2**step)) for step in steps)
    return sorted({ceil_div(extent, ceil_div(extent, lanes)) for lanes in wanted} | {near or 1})


def array_design(setup: Setup, phase: Phase, trace: Trace, point: dict[str, Any]) -> ArrayDesign:
    platform, layers = part.device(setup), trace.layers
    array = MacArray(
        layers,
        point["feature_lanes"],
        point["component_lanes"],
        point["multipliers"],
        streamed=point["matrix_memory"] == "dram",
        batch=min(trace.batch, sum(trace.class_rows)),
    )
    weight_bits = TRAINING_BITS * sum((layer.inputs + 1) * layer.outputs for layer in layers)
    class_bits = index_bits(layers[-1].outputs)
    stages, channels = source_stages(trace.front, array.feature_lanes, layers[0].input_bits, tag_bits=0, depth=2)
    channels += [Channel("rows", stages[-1].name, 2), Channel("results", Output.name, 16, class_bits)]
    stages.append(array)
    if array.streamed:
        depth = reads_in_flight(array, Ports(platform, point["clock_mhz"]))
        stages.insert(-1, Dram(array.all_tiles * array.parts, array.word_bits))
        channels.append(Channel("words", array.name, depth, array.word_bits))
    stages.append(Output(weight_bits))
    pipeline = Pipeline(phase, tuple(stages), tuple(channels), part.fabric(setup, phase))
    return ArrayDesign(point, pipeline, platform, trace, Terms.of(setup, phase, trace))


def _violations(setup: Setup, design: ArrayDesign, pins: dict[str, Any]) -> Iterator[Violation]:
    phase, remedy = design.pipeline.phase, None
    if pins and (freed := _select(setup, phase, design.trace, {})).fits:
        remedy = {f"hardware.{phase}.{key}": freed.point[key] for key in pins if freed.point[key] != pins[key]}
    return shortages.violations(design, remedy, "no array was found that fits")


def _notes(design: ArrayDesign, pins: dict[str, Any]) -> Iterator[str]:
    phase = design.pipeline.phase
    yield from part.notes(design.platform, phase)
    yield (
        "training runs on a multiply-add array that is not checked against RTL, and is estimated in "
        f"{TRAINING_BITS}-bit fixed point although the weights were learned in floating point"
    )
    for key, value in pins.items():
        if design.point[key] != value:
            yield f"{phase}: hardware.{key} is {design.point[key]}, not {value}, because more lanes would be unused"
    if design.fits and design.lut_share > LUT_SHARE:
        yield f"{phase}: the array takes over {LUT_SHARE:.0%} of the LUTs, so timing may not close"
    if not isinstance(design.platform, Fpga):
        yield from design.chip.notes(design.fits)
    elif design.fits:
        yield from clock.size_notes(design.pipeline, design.fpga.resources)
    yield from dram_controller.notes(design.pipeline, design.platform)
