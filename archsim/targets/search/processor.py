"""Selects the program for a CPU or a GPU, and explains a program that does not fit."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from archsim.schema.base import PHASES, Phase
from archsim.schema.device import InputLink
from archsim.schema.goal import Score
from archsim.schema.hardware import Objective, Refusal, unused
from archsim.schema.processor import Cpu, Processor
from archsim.schema.result import Violation
from archsim.schema.trace import Trace
from archsim.schema.units import si, two_digits
from archsim.targets.duty import Costed
from archsim.targets.processor import instructions, library
from archsim.targets.processor.costing import Program
from archsim.targets.processor.front_end import with_front
from archsim.targets.processor.work import Plan
from archsim.targets.search import objective as objectives
from archsim.targets.search.objective import Aim, Figures
from archsim.targets.search.remedies import as_options, freeings, halvings
from archsim.targets.setup import Setup

_BATCHES = (1, 4, 16, 64, 256, 1024)
_WORTHWHILE = 1.01
"""A larger batch delays every answer, so it is chosen only if it reduces the energy by more than this factor."""
_NAMES = {"memory_bytes": "memory", "ram_bytes": "RAM", "flash_bytes": "flash"}


def refusals(setup: Setup, trace: Trace) -> Iterator[Refusal]:
    """Yield the user-set keys that would have no effect."""
    if not setup.algorithm.offers().programs:
        yield Refusal("platform", f"{setup.algorithm.name} has no cost model for processors")
        return
    assert isinstance(setup.platform, Processor)
    if reason := instructions.mismatch(setup.platform):
        yield Refusal("platform", reason)
        return
    held = {phase: _fixed_keys(setup, phase)[1] for phase in PHASES if trace.items(phase)}
    where = f"{setup.algorithm.name} on {setup.platform.name} with the other keys given"
    for phase, key, value in setup.hardware.unheld(held):
        if phase:
            yield unused(phase, key, value, f"the {phase} phase of {where}")
        else:
            hint = f"; set platform.{key}" if key in type(setup.platform).model_fields else ""
            yield unused(None, key, value, where + hint)


def front(setup: Setup, trace: Trace, score: Callable[[Costed], Score]) -> list[Costed]:
    """Return the Pareto front, which is a single program because a processor has no structure to trade for energy."""
    return [run(setup, "inference", trace)]


def constrained(setup: Setup, trace: Trace, score: Callable[[Costed], Score]) -> Costed:
    return front(setup, trace, score)[0]


def on_request(setup: Setup, trace: Trace, phase: Phase = "inference") -> list[dict[str, Any]]:
    programs = setup.algorithm.programs()
    unasked = list(filter(programs.unasked, programs.variants(phase)))
    return [variant for variant in programs.variants(phase) if unasked and variant not in unasked]


def misfit(setup: Setup, phase: Phase, trace: Trace) -> str | None:
    violations = run(setup, phase, trace).violations
    return violations[0].message if violations else None


def run(setup: Setup, phase: Phase, trace: Trace) -> Costed:
    program = _select(setup, phase, trace)
    notes, asked = setup.algorithm.programs().notes(trace), _fixed_keys(setup, phase)[1].get("batch", 0)
    if program.point.get("batch", asked) < asked:
        notes.append(
            f"{phase}: hardware.batch is {program.point['batch']}, not {asked}, as the phase has only that many rows"
        )
    result = program.result(trace.items(phase))
    if phase == "inference":
        joules = {**result.energy_breakdown_j, "input": result.energy_breakdown_j.get("input", 0.0)}
        result = result.model_copy(update={"energy_breakdown_j": joules})
    notes += [*_smaller(setup, phase, trace, program), *instructions.notes(program.device)]
    batches = _batches(setup, result.items, asked) if "batch" in program.point else ()
    load = program.load(result)
    peak_w = program.device.energy.static_w + program.device.active_w + sum(load.always_w.values())
    return Costed(result, list(_violations(setup, phase, trace, program)), notes, replace(load, peak_w=peak_w), batches)


def _unasked(setup: Setup, phase: Phase, trace: Trace) -> Iterator[tuple[dict[str, Any], Program]]:
    """Yield each variant that is chosen only if the user names it, such as a folded model, with its program."""
    for variant in on_request(setup, trace, phase):
        own = setup.hardware.of(phase).model_copy(update=variant)
        named = replace(setup, hardware=setup.hardware.model_copy(update={phase: own}))
        yield {f"hardware.{phase}.{key}": value for key, value in variant.items()}, _select(named, phase, trace)


def _smaller(setup: Setup, phase: Phase, trace: Trace, program: Program) -> Iterator[str]:
    """On a microcontroller, yield a note for each variant from `_unasked` that would halve the energy."""
    if not program.device.memory.read_only:
        return
    for keys, other in _unasked(setup, phase, trace):
        if not other.excess and other.energy_j < program.energy_j / 2:
            times = two_digits(program.energy_j / other.energy_j)
            yield (
                f"{as_options(keys)} gives the same answers with {si(other.memory_bytes, 'B')} of memory "
                f"instead of {si(program.memory_bytes, 'B')}, and with {times} times less energy for the computation"
            )


def _fixed_keys(
    setup: Setup, phase: Phase, without: tuple[str, ...] = ()
) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """Return the remaining variants and the fixed keys: the user's keys, and then the preset's where they agree."""
    programs = setup.algorithm.programs()
    variants, values = programs.variants(phase), dict[str, Any]()
    for table in (setup.hardware, setup.preset_hardware):
        given = table.holding(phase)
        for key in ("trainer", "encoder", "encodings", "batch"):
            if key not in given or key in values or key in without:
                continue
            if key == "batch" and programs.is_batched(phase):
                values[key] = given[key]
            elif kept := [variant for variant in variants if variant.get(key) == given[key]]:
                variants, values[key] = kept, given[key]
    # A preset's clock is meant for an FPGA, so it is ignored, as is any clock at which this device cannot run.
    device = setup.platform
    assert isinstance(device, Processor)
    clock_mhz = setup.hardware.of(phase).clock_mhz or setup.hardware.clock_mhz
    if clock_mhz and device.min_clock_mhz and device.min_clock_mhz <= clock_mhz <= device.clock_mhz:
        values["clock_mhz"] = clock_mhz
    return list(filter(programs.unasked, variants)) or variants, values


def _batches(setup: Setup, rows: int, fixed: int | None) -> tuple[int, ...]:
    """Return the batch sizes to try. A microcontroller takes one row at a time, as it has no cache for a batch."""
    assert isinstance(setup.platform, Processor)
    if fixed or setup.platform.memory.read_only:
        return (min(fixed or 1, rows),)
    return tuple(sorted({min(size, rows) for size in _BATCHES}))


def _select(setup: Setup, phase: Phase, trace: Trace, without: tuple[str, ...] = ()) -> Program:
    """Return the best program for the objective, among those that fit or else come nearest to fitting."""
    assert isinstance(setup.platform, Processor)
    points, values = _fixed_keys(setup, phase, without)
    if setup.algorithm.programs().is_batched(phase):
        batches = _batches(setup, trace.items(phase), values.get("batch"))
        # At a query rate, `service` tries the larger batches, because the time that they take to fill matters.
        batches = batches[:1] if phase == "inference" and setup.usage.queries_per_s else batches
        points = [point | {"batch": batch} for batch in batches for point in points]
    device = setup.platform
    if "clock_mhz" in values:
        device = device.at(values["clock_mhz"])
        points = [point | {"clock_mhz": values["clock_mhz"]} for point in points]
    quick = setup.simulation.model_copy(update={"fast_forward": True})
    programs = [
        Program(
            point,
            _plan(setup, phase, trace, point),
            device,
            quick,
            _feed(setup) if phase == "inference" else None,
        )
        for point in points
    ]
    least = min(program.excess for program in programs)
    best = _best([program for program in programs if program.excess == least], objectives.of(setup, phase))
    return best if setup.simulation.fast_forward else replace(best, simulation=setup.simulation)


def _feed(setup: Setup) -> InputLink | None:
    """Return the input link. It is free if the processor reads a sensor, as `duty.Readings` counts those samples."""
    if setup.link and setup.reads_sensor:
        return setup.link.model_copy(update={"bandwidth_gb_s": math.inf, "pj_per_bit": 0})
    return setup.link


def _best(programs: list[Program], objective: Objective) -> Program:
    """Return the best program. Leaving memory unused has no benefit, so `balanced` is the same as `energy`."""
    if Aim(objective).follows_energy:
        enough = min(program.energy_j for program in programs) * _WORTHWHILE
        return min(
            (program for program in programs if program.energy_j <= enough),
            key=lambda program: (program.point.get("batch", 0), program.energy_j, program.time_s),
        )

    def figures(program: Program) -> Figures:
        return Figures(program.energy_j, program.time_s, program.memory_bytes)

    def find(aim: Aim, _: Program | None) -> Program:
        return min(programs, key=lambda program: aim.order(figures(program)))

    return objectives.pursue(objective, find, figures)


def _plan(setup: Setup, phase: Phase, trace: Trace, point: dict[str, Any]) -> Plan:
    """Return the plan of the generated C if its costs are known, and otherwise an estimate of tuned code."""
    programs = setup.algorithm.programs()
    if isinstance(setup.platform, Cpu):
        known = library.plan(setup.platform, programs, phase, trace, point, setup.algorithm.input_bits)
        if known:
            return known
    return with_front(programs.plan(phase, trace, point), phase, trace, point.get("batch", trace.batch))


def _violations(setup: Setup, phase: Phase, trace: Trace, program: Program) -> Iterator[Violation]:
    if not program.excess:
        return
    remedy = _remedy(setup, phase, trace)
    advice = "no hardware keys were found with which it fits, so choose a smaller model"
    if remedy:
        advice = f"it fits with {as_options(remedy)}"
    for resource, (needed, available) in program.demands.items():
        if needed > available:
            size = f"{needed:,}" if needed < 1e15 else f"{needed:.3g}"
            message = f"{phase} needs {size} bytes of {_NAMES[resource]} and {setup.platform.name} has {available:,}"
            yield Violation(
                phase=phase,
                resource=resource,
                needed=needed,
                available=available,
                remedy=remedy,
                message=f"{message}; {advice}",
            )


def _remedy(setup: Setup, phase: Phase, trace: Trace) -> dict[str, Any] | None:
    """Return the smallest change with which the phase fits: one fixed key, all of them, a variant, or the dimension."""
    fixed = _fixed_keys(setup, phase)[1]
    for without in freeings(list(fixed)):
        freed = _select(setup, phase, trace, without)
        if not freed.excess:
            return {f"hardware.{phase}.{key}": freed.point[key] for key in without if freed.point[key] != fixed[key]}
    for keys, other in _unasked(setup, phase, trace):
        if not other.excess:
            return keys
    for dim, smaller in halvings(setup):
        layers = (*trace.layers[:-1], *(replace(last, outputs=dim) for last in trace.layers[-1:]))
        if not _select(smaller, phase, replace(trace, layers=layers)).excess:
            return {"algorithm.dim": dim}
    return None
