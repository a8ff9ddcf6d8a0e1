"""Selecting a configuration's design on an FPGA or an ASIC, and explaining any failure to fit."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Protocol, runtime_checkable

from archsim.schema.base import PHASES, Phase
from archsim.schema.device import Platform
from archsim.schema.goal import Score
from archsim.schema.hardware import Objective, Refusal, dotted_key
from archsim.schema.platform import Fpga
from archsim.schema.result import PhaseResult, Resources
from archsim.schema.trace import Trace
from archsim.schema.usage import Usage
from archsim.targets import asic, duty  # noqa: F401 (importing `asic` registers its chip and its mapper)
from archsim.targets.circuit.structure.family import Family
from archsim.targets.circuit.structure.logic.stage import LogicFamily
from archsim.targets.duty import Costed
from archsim.targets.fpga import dram_controller, part, shortages
from archsim.targets.fpga.costing import Design
from archsim.targets.fpga.terms import Terms
from archsim.targets.search import objective as objectives
from archsim.targets.search.fpga import pareto, pins
from archsim.targets.search.fpga.choose import LUT_SHARE, choose
from archsim.targets.search.fpga.pins import pin
from archsim.targets.search.fpga.space import Space
from archsim.targets.search.remedies import freeings, halvings
from archsim.targets.setup import Setup

_SAMPLE_BATCHES = 20
"""The number of batches on which retraining designs are compared. The chosen design then runs all the batches."""

_WORTHWHILE = 0.95

_NO_REMEDY = "no other hardware keys or dimension were found that fit; try a smaller algorithm.features"


@dataclass(frozen=True)
class Backend:
    """The functions that choose and build the designs of one kind of algorithm on an FPGA or an ASIC."""

    refusals: Callable[[Setup, Trace], Iterable[Refusal]]
    """Rejects the hardware keys that would have no effect."""
    run: Callable[[Setup, Phase, Trace], Costed]
    """Chooses the keys that were left out, and estimates the design's costs."""
    build: Callable[[Setup, Phase, Trace, dict[str, Any]], Design | None]
    """Builds the design that has exactly the given keys, or returns None if there is none."""
    pipelined: tuple[Phase, ...] = PHASES
    """The phases whose designs are the algorithm's `pipelines`. Only those can have RTL."""


@runtime_checkable
class _OwnBackend(Protocol):
    def fpga_backend(self) -> Backend: ...


def backend(setup: Setup) -> Backend:
    """Return the backend for a setup. An algorithm supplies a backend if some of its designs are not `pipelines`."""
    if setup.is_constant:
        return _COMPILED
    return setup.algorithm.fpga_backend() if isinstance(setup.algorithm, _OwnBackend) else PIPELINED


def refusals(setup: Setup, trace: Trace) -> Iterator[Refusal]:
    if not setup.algorithm.offers().pipelines:
        yield Refusal(
            "platform", f"{setup.algorithm.name} has no FPGA stage; choose a processor, as with -p cortex-a53"
        )
        return
    yield from part.refusals(setup)
    yield from _other_models(setup)
    yield from backend(setup).refusals(setup, trace)


def _other_models(setup: Setup) -> Iterator[Refusal]:
    offered, name = setup.algorithm.offers().models, setup.algorithm.name
    for phase, key, value in setup.hardware.entries():
        if key == "model" and value not in offered:
            reason = f"{name} is always compiled into logic, so hardware.model cannot be {value}"
            if value == "constant":
                reason = f"{name} cannot be compiled into logic; leave out hardware.model"
            yield Refusal(dotted_key(phase, key), reason)


def run(setup: Setup, phase: Phase, trace: Trace) -> Costed:
    return backend(setup).run(setup, phase, trace)


def front(setup: Setup, trace: Trace, score: Callable[[Costed], Score]) -> list[Costed]:
    if "inference" not in backend(setup).pipelined:
        return [run(setup, "inference", trace)]
    found = pareto.front(space(setup, "inference", trace), score)
    return [design.costed(setup.simulation.fast_forward) for design in found]


def constrained(setup: Setup, trace: Trace, score: Callable[[Costed], Score]) -> Costed:
    if "inference" not in backend(setup).pipelined:
        return run(setup, "inference", trace)
    designs, objective = space(setup, "inference", trace), objectives.of(setup, "inference")
    return pareto.best(designs, score, objective, choose(designs, objective)).costed(setup.simulation.fast_forward)


def on_request(setup: Setup, trace: Trace) -> list[dict[str, Any]]:
    if "inference" not in backend(setup).pipelined:
        return []
    family = _family(setup, "inference", trace)
    return [variant for variant in family.variants() if not family.unasked(variant)]


def misfit(setup: Setup, phase: Phase, trace: Trace) -> str | None:
    if phase not in backend(setup).pipelined:
        violations = run(setup, phase, trace).violations
        return violations[0].message if violations else None
    nearest = pareto.overflow(space(setup, phase, trace.sample(1)))
    return next(shortages.violations(nearest, None, "")).message if nearest else None


def _needed(name: str, platform: Platform, phase: PhaseResult) -> float:
    """Return the use of one resource, including the controller of a design that streams from DRAM."""
    assert isinstance(platform, Fpga)
    count: float = getattr(phase.resources, name)
    if "dram" in phase.hardware.values():
        count += getattr(dram_controller.of(platform), name)
    return count


def _resource(name: str, _platform: Platform, phase: PhaseResult) -> float:
    count: float = getattr(phase.resources, name)
    return count


def _chip_share(platform: Platform, phase: PhaseResult) -> float:
    """Return the largest fraction that a design uses of any resource."""
    assert isinstance(platform, Fpga)
    budget = {name: max(getattr(platform.budget, name), 0.5) for name in Resources.model_fields}
    return float(max(_needed(name, platform, phase) / available for name, available in budget.items()))


METRICS: dict[str, Callable[[Platform, PhaseResult], float]] = {
    **{name: partial(_needed, name) for name in ("lut", "ff", "dsp", "bram36")},
    "chip_share": _chip_share,
}
ASIC_METRICS: dict[str, Callable[[Platform, PhaseResult], float]] = {
    name: partial(_resource, name) for name in ("area_mm2", "ff")
}


def _refusals(setup: Setup, trace: Trace) -> Iterator[Refusal]:
    phases = (phase for phase in backend(setup).pipelined if trace.items(phase))
    return pins.refusals(setup, {phase: _family(setup, phase, trace) for phase in phases})


def _family(setup: Setup, phase: Phase, trace: Trace) -> Family:
    pipelines = LogicFamily if setup.is_constant else setup.algorithm.pipelines
    return pipelines(phase, trace, part.fabric(setup, phase))


def _run(setup: Setup, phase: Phase, trace: Trace) -> Costed:
    design = select(setup, phase, trace)
    violations = [] if design.fits else shortages.violations(design, _remedy(setup, design), _NO_REMEDY)
    return design.costed(setup.simulation.fast_forward, violations, _notes(setup, design))


def select(setup: Setup, phase: Phase, trace: Trace, without: tuple[str, ...] = ()) -> Design:
    """Choose the phase's design. The keys in `without` are chosen too, even if they were set."""
    objective = objectives.of(setup, phase)
    if phase == "retrain":
        return replace(choose(space(setup, phase, trace.sample(_SAMPLE_BATCHES), without), objective), trace=trace)
    designs = space(setup, phase, trace, without)
    design = choose(designs, objective)
    if phase != "inference" or not design.fits:
        return design
    return _fast_enough(setup.on(trace).usage, designs, objective, design)


def _fast_enough(usage: Usage, designs: Space, objective: Objective, design: Design) -> Design:
    """Return `design`, or the best design for `objective` that meets the rate and latency if it does not.

    If no design meets them, a faster one is returned only if it is substantially faster.
    """
    rate = usage.queries_per_s
    if not design.keeps_up(rate):
        faster = choose(replace(designs, terms=replace(designs.terms, queries_per_s=rate), _designs={}), objective)
        if not faster.keeps_up(rate) and objective != "energy":
            faster = choose(designs, "throughput")
        if faster.keeps_up(rate) or faster.cycles < _WORTHWHILE * design.cycles:
            design = faster
    if not (usage.max_latency_s and design.keeps_up(rate)) or duty.in_time(design.latency_s, usage):
        return design

    def score(costed: Costed) -> Score:
        load = costed.load
        late_s = 0 if duty.in_time(load.latency_s, usage) else load.latency_s
        return late_s if duty.keeps_up(load.interval_s, rate) else math.inf, [math.log(sum(load.energy_j.values()))]

    quicker = pareto.best(designs, score, objective, design)
    better = duty.in_time(quicker.latency_s, usage) or quicker.latency_s < _WORTHWHILE * design.latency_s
    return quicker if better and quicker.keeps_up(rate) else design


def space(setup: Setup, phase: Phase, trace: Trace, without: tuple[str, ...] = ()) -> Space:
    designs = _family(setup, phase, trace)
    pinned = pin(setup, designs, without)
    whole = Space(designs, part.device(setup), trace, Terms.of(setup, phase, trace), pinned.variants, pinned.values)
    # Drop the structures that stream a table which is too large even for the DRAM.
    held = [variant for variant in pinned.variants if not _overflows_dram(whole, variant)]
    return replace(whole, variants=held or pinned.variants)


def _overflows_dram(space: Space, variant: dict[str, Any]) -> bool:
    design = space.widest(variant) if "dram" in variant.values() else None
    needed, available = design.demands.get("dram_bytes", (0, 0)) if design else (0, 0)
    return needed > available


def _remedy(setup: Setup, design: Design) -> dict[str, Any] | None:
    """Return the smallest change found that makes the phase fit: one fixed key, several, or the dimension."""
    phase, trace = design.pipeline.phase, design.trace
    pinned = pin(setup, _family(setup, phase, trace)).values
    too_fast = operator.gt(*design.demands["clock_mhz"])
    keys = tuple(key for key in pinned if key != "clock_mhz")
    if too_fast and "clock_mhz" in pinned:
        lowered = design.within_its_clock()
        if lowered.fits:
            return {f"hardware.{phase}.clock_mhz": lowered.point["clock_mhz"]}
        keys = ("clock_mhz", *keys)
    for without in freeings(keys):
        freed = select(setup, phase, trace, without)
        if freed.fits:
            point = {"window": freed.point.get("encode_window", pinned.get("window")), **freed.point}
            return {
                f"hardware.{phase}.{key}": point[key] for key in without if point.get(key, pinned[key]) != pinned[key]
            }
    # A constant model cannot be tried at another dimension, because its constants would have to be trained again.
    for dim, smaller in () if setup.is_constant else halvings(setup):
        if select(smaller, phase, trace).fits:
            return {"algorithm.dim": dim}
    return None


def _notes(setup: Setup, design: Design) -> Iterator[str]:
    phase = design.pipeline.phase
    yield from part.notes(design.platform, phase)
    for key, value in setup.hardware.holding(phase).items():
        if isinstance(value, int) and design.point.get(key, value) < value:
            yield f"{phase}: hardware.{key} is {design.point[key]}, not {value}, because more lanes would be unused"
    if design.fits and design.lut_share > LUT_SHARE:
        yield f"{phase}: more than {LUT_SHARE:.0%} of the LUTs are used, so timing may not close"
    yield from design.chip.notes(design.fits)
    clock_mhz, own_mhz = design.ports.clock_mhz, design.platform.clock_mhz
    pinned_mhz = pin(setup, _family(setup, phase, design.trace)).values.get("clock_mhz")
    wanted_mhz = pinned_mhz or own_mhz
    if clock_mhz == design.terms.clock_mhz(wanted_mhz) and not math.isclose(clock_mhz, wanted_mhz):
        yield f"{phase}: the clock is {clock_mhz:g} MHz, as the board cannot make {wanted_mhz:g} MHz"
    elif clock_mhz < own_mhz and not pinned_mhz and isinstance(design.platform, Fpga):
        yield f"{phase}: the clock is {clock_mhz:g} MHz, as this design cannot reliably reach {own_mhz:g} MHz"
    elif clock_mhz < own_mhz <= design.allowed_mhz and not design.keeps_up(setup.usage.queries_per_s or math.inf):
        yield (
            f"the clock is fixed at {clock_mhz:g} MHz, below the platform's clock; "
            f"use --set hardware.clock_mhz={own_mhz:g} to raise it"
        )
    yield from (f"{phase}: {model.note}" for model in design.models.values() if model.note)
    if not setup.algorithm.offers().rtl:
        yield f"{setup.algorithm.name} has no circuit, so the cycles and resources of its stage are not checked"
    yield from dram_controller.notes(design.pipeline, design.platform)


def _build(setup: Setup, phase: Phase, trace: Trace, point: dict[str, Any]) -> Design | None:
    """Rebuild the design of a stored result, or return None if its keys do not describe a pipeline."""
    family = _family(setup, phase, trace)
    variants = [variant for variant in family.variants() if variant.items() <= point.items()]
    if not any({*family.extents(variant), "fifo_depth", "clock_mhz"} <= point.keys() for variant in variants):
        return None
    if (pipeline := family.build(point)) is None:
        return None
    return Design(point, pipeline, part.device(setup), trace, Terms.of(setup, phase, trace)).as_keyed()


PIPELINED = Backend(_refusals, _run, _build)
"""The backend that chooses among the algorithm's `pipelines`."""
_COMPILED = replace(PIPELINED, pipelined=("inference",))
