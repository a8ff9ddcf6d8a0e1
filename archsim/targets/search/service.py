"""Chooses the clock, the batch size and the idle mode of inference for a query rate."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from archsim.schema.result import KernelResult, PhaseResult
from archsim.schema.trace import Trace
from archsim.schema.usage import Usage, UsageResult
from archsim.targets import duty, whole_device
from archsim.targets.duty import Costed, Duty, Load
from archsim.targets.processor.costing import TRANSFER
from archsim.targets.search import objective, use
from archsim.targets.search.kinds import kind_of
from archsim.targets.setup import Setup
from archsim.targets.whole_device import WholeDevice

S = TypeVar("S", bound=Setup)


class Rank(NamedTuple):
    """A sort key for the ways to run a design. The lowest is the best, and earlier fields take precedence."""

    behind_s: float
    """The interval between queries, or 0 if the design keeps up."""
    late_s: float
    """The latency, raised to the limit so that all designs that meet the limit tie.

    Without a limit it is the batch size, so that the smallest batch that keeps up wins.
    """
    unasked: bool
    """Whether the idle mode differs from `usage.idle`."""
    unsupplied: bool
    """Whether the battery cannot supply the device."""
    watts: float
    """The whole device's average power. It is rounded, so that the faster of two equal choices wins."""
    latency_s: float


def rank(served: Duty, usage: Usage, device: WholeDevice | None = None) -> Rank:
    draw = device.draw(served) if device else None
    return Rank(
        0 if served.keeps_up else served.interval_s,
        max(served.latency_s, usage.max_latency_s) if usage.max_latency_s else served.load.batch,
        usage.idle not in (None, served.idle),
        bool(draw and draw.shortfall),
        float(f"{draw.average_w if draw else served.average_power_w:.11e}"),
        served.latency_s,
    )


def serve(load: Load, usage: Usage, device: WholeDevice | None = None) -> Duty:
    """Return the duty cycle of the design in its best idle mode."""
    duties = duty.duties(load, usage, device.intake if device else None)
    return min(duties, key=lambda served: rank(served, usage, device))


class Service(NamedTuple):
    costed: Costed
    """The estimate, whose result includes the idle time."""
    rank: Rank
    usage: UsageResult


def in_use(setup: Setup, costed: Costed) -> Service:
    """Return one design's estimate at the query rate, without changing its clock or batch size."""
    device = whole_device.of(setup)
    served = serve(costed.load, setup.usage, device)
    result = _with_waiting(setup, costed.result, served)
    usage = use.figures(setup, device, served)
    return Service(costed._replace(result=result), rank(served, setup.usage, device), usage)


def alternatives(setup: Setup, trace: Trace, first: Costed) -> list[Service]:
    """Return the design `first` at each clock up to its own and at each batch size, ordered by `Rank`."""
    choices = choices_of(setup, trace, first) if setup.usage.queries_per_s else [first]
    ranked = sorted((in_use(setup, costed) for costed in choices), key=lambda each: each.rank)
    services = []
    for each in ranked:
        # Use the notes of `first`, which has only the user's keys, so that no note mentions a key that was fixed here.
        costed = each.costed._replace(notes=[*first.notes, *use.notes(setup, each.usage, each.costed.result)])
        if setup.platform.min_clock_mhz and each is not ranked[0]:
            # A processor at its default clock has no `clock_mhz` key. Add the key, or a later run of this design would
            # choose the clock again.
            costed = _naming_its_clock(costed)
        services.append(each._replace(costed=costed))
    return services


def _naming_its_clock(costed: Costed) -> Costed:
    hardware = costed.result.hardware | {"clock_mhz": costed.load.clock_mhz}
    return costed._replace(result=costed.result.model_copy(update={"hardware": hardware}))


def pinned(setup: S, keys: dict[str, Any]) -> S:
    """Return a copy of `setup` with these inference keys fixed. They come from a design, so they are not validated."""
    inference = setup.hardware.inference.model_copy(update=keys)
    return replace(setup, hardware=setup.hardware.model_copy(update={"inference": inference}))


def cost(setup: Setup, trace: Trace) -> Costed:
    return kind_of(setup).choose(setup, "inference", trace)


def choices_of(setup: Setup, trace: Trace, first: Costed) -> Iterator[Costed]:
    """Yield `first`, and then that design at each batch size and each halving of the clock that the user left open.

    A design that is chosen for its throughput keeps its clock.
    """
    yield first
    if not first.result.fits:
        return
    given, own = setup.hardware.holding("inference"), first.result.hardware
    clocks: list[dict[str, Any]] = [{}]
    clock_mhz, lowest = first.load.clock_mhz, setup.platform.min_clock_mhz
    is_free = "clock_mhz" not in given and objective.of(setup, "inference") != "throughput"
    while is_free and lowest and clock_mhz / 2 >= lowest:
        clock_mhz /= 2
        clocks.append({"clock_mhz": clock_mhz})
    batches = [{"batch": size} for size in first.batches] or [{}]
    for keys in (own | batch | clock for batch in batches for clock in clocks):
        if keys != own and (costed := cost(pinned(setup, keys), trace)).result.fits:
            yield costed


def _with_waiting(setup: Setup, result: PhaseResult, served: Duty) -> PhaseResult:
    if served.idle is None and not served.readings.seconds:
        return result.model_copy(update={"energy_breakdown_j": result.energy_breakdown_j | {"idle": 0.0}})
    joules = {kind: amount * result.items for kind, amount in served.energy_j.items()}
    time_s, energy_j = served.interval_s * result.items, sum(joules.values())
    changed = {
        "time_s": time_s,
        "latency_s": served.latency_s,
        "throughput_per_s": 1 / served.interval_s,
        "energy_j": energy_j,
        "energy_range_j": duty.energy_range_j(joules, setup.platform.factors()),
        "energy_breakdown_j": joules,
        "kernels": result.kernels and list(_kernels(result, served)),
    }
    return result.model_copy(update=changed)


def _kernels(result: PhaseResult, served: Duty) -> Iterator[KernelResult]:
    """Yield the kernels at a query rate, followed by the kernel `waiting`.

    With queries back to back, a transfer overlaps the work on the previous query. At a query rate it takes additional
    time, which includes the reads of a sensor.
    """
    load, time_s, energy_j = served.load, served.interval_s * result.items, sum(served.energy_j.values()) * result.items
    for kernel in result.kernels or ():
        if kernel.name == TRANSFER:
            more_s = max(0, served.busy_share * served.interval_s - load.interval_s) * result.items
            more_j = more_s * (sum(load.awake_w.values()) + sum(load.always_w.values()))
            more_j += (served.readings.work_j + served.readings.bus_j) / load.batch * result.items
            kernel = kernel.model_copy(update={"time_s": kernel.time_s + more_s, "energy_j": kernel.energy_j + more_j})
        time_s, energy_j = time_s - kernel.time_s, energy_j - kernel.energy_j
        yield kernel
    yield KernelResult(name="waiting", time_s=max(0, time_s), energy_j=max(0, energy_j), bound="rate")
