"""Inference as the device is used: choosing its clock, its batch and its idle mode for a rate of queries."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from archsim.schema.device import NO_INPUT
from archsim.schema.result import KernelResult, PhaseResult
from archsim.schema.trace import Trace
from archsim.schema.units import si
from archsim.schema.usage import Usage, UsageResult, pace
from archsim.targets import duty
from archsim.targets.duty import Costed, Duty, Load
from archsim.targets.processor.costing import TRANSFER
from archsim.targets.search import objective
from archsim.targets.search.kinds import kind_of
from archsim.targets.setup import Setup

_RATES_PER_DECADE = 8
_LOWEST_RATE = 1e-3

S = TypeVar("S", bound=Setup)


class Rank(NamedTuple):
    """Less is better, and each field counts for more than those after it."""

    behind_s: float
    """0 if it keeps up."""
    late_s: float
    """The same for all that are in time. If no latency is named it is the batch, so the least that keeps up wins."""
    unasked: bool
    """Whether its idle mode is another than the one asked for."""
    watts: float
    """Rounded, so that of two choices with one power the quicker wins."""
    latency_s: float


def rank(served: Duty, usage: Usage) -> Rank:
    return Rank(
        0 if served.keeps_up else served.interval_s,
        max(served.latency_s, usage.max_latency_s) if usage.max_latency_s else served.load.batch,
        usage.idle not in (None, served.idle),
        float(f"{served.average_power_w:.11e}"),
        served.latency_s,
    )


def serve(load: Load, usage: Usage) -> Duty:
    """With the best of its idle modes."""
    return min(duty.duties(load, usage), key=lambda served: rank(served, usage))


class Service(NamedTuple):
    costed: Costed
    """With the waiting in its result."""
    rank: Rank
    usage: UsageResult


def in_use(setup: Setup, costed: Costed) -> Service:
    """One design at its own clock and batch."""
    served = serve(costed.load, setup.usage)
    result = _with_waiting(setup, costed.result, served)
    return Service(costed._replace(result=result), rank(served, setup.usage), _usage(setup, result, served))


def alternatives(setup: Setup, trace: Trace, first: Costed) -> list[Service]:
    """The design `first` at each clock up to its own, and each batch, in the order of their `Rank`."""
    choices = _choices(setup, trace, first) if setup.usage.queries_per_s else [first]
    ranked = sorted((in_use(setup, costed) for costed in choices), key=lambda each: each.rank)
    services = []
    for each in ranked:
        # The first choice has the user's own keys, so its notes speak of nothing that was pinned here.
        costed = each.costed._replace(notes=[*first.notes, *_notes(setup, each.usage, each.costed.result)])
        if setup.platform.min_clock_mhz and each is not ranked[0]:
            # A processor at its own clock does not name it, and a clock that is not named is chosen again.
            costed = _naming_its_clock(costed)
        services.append(each._replace(costed=costed))
    return services


def _naming_its_clock(costed: Costed) -> Costed:
    hardware = costed.result.hardware | {"clock_mhz": costed.load.clock_mhz}
    return costed._replace(result=costed.result.model_copy(update={"hardware": hardware}))


def power_curve(setup: Setup, trace: Trace, hardware: dict[str, Any]) -> list[tuple[float, float]]:
    """The rates that the design `hardware` can answer in time, each with its least average power."""
    structure = {key: value for key, value in hardware.items() if key not in ("clock_mhz", "batch")}
    setup = pinned(setup, structure)
    loads = [costed.load for costed in _choices(setup, trace, _cost(setup, trace))]
    most, step = max(1 / load.interval_s for load in loads), 10 ** (1 / _RATES_PER_DECADE)
    rates = [_LOWEST_RATE]
    while rates[-1] < most:
        rates.append(rates[-1] * step)

    def best(rate: float) -> Duty:
        usage = setup.usage.model_copy(update={"queries_per_s": rate})
        return min((serve(load, usage) for load in loads), key=lambda served: rank(served, usage))

    duties = {rate: best(rate) for rate in (*rates[:-1], most)}
    return [(rate, each.average_power_w) for rate, each in duties.items() if duty.in_time(each.latency_s, setup.usage)]


def pinned(setup: S, keys: dict[str, Any]) -> S:
    """With these hardware keys of inference, which a design has already been built from."""
    inference = setup.hardware.inference.model_copy(update=keys)
    return replace(setup, hardware=setup.hardware.model_copy(update={"inference": inference}))


def _cost(setup: Setup, trace: Trace) -> Costed:
    return kind_of(setup).choose(setup, "inference", trace)


def _choices(setup: Setup, trace: Trace, first: Costed) -> Iterator[Costed]:
    """`first`; then the same with each batch, and at each halving of the clock, that the user left open.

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
        if keys != own and (costed := _cost(pinned(setup, keys), trace)).result.fits:
            yield costed


def _with_waiting(setup: Setup, result: PhaseResult, served: Duty) -> PhaseResult:
    if served.idle is None:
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
    """Back to back, a transfer hides behind the work on the query before. At a rate it takes its own time."""
    load, time_s, energy_j = served.load, served.interval_s * result.items, sum(served.energy_j.values()) * result.items
    for kernel in result.kernels or ():
        if kernel.name == TRANSFER:
            more_s = max(0, served.busy_share * served.interval_s - load.interval_s) * result.items
            more_j = more_s * (sum(load.awake_w.values()) + sum(load.always_w.values()))
            kernel = kernel.model_copy(update={"time_s": kernel.time_s + more_s, "energy_j": kernel.energy_j + more_j})
        time_s, energy_j = time_s - kernel.time_s, energy_j - kernel.energy_j
        yield kernel
    yield KernelResult(name="waiting", time_s=max(0, time_s), energy_j=max(0, energy_j), bound="rate")


def _usage(setup: Setup, result: PhaseResult, served: Duty) -> UsageResult:
    load, cell, (low_j, high_j) = served.load, setup.usage.cell, result.energy_range_j
    watts = served.average_power_w
    return UsageResult(
        queries_per_s=setup.usage.queries_per_s,
        input=setup.input,
        keeps_up=served.keeps_up,
        busy_share=served.busy_share,
        idle=served.idle,
        clock_mhz=load.clock_mhz,
        average_power_w=watts,
        average_power_range_w=(low_j / result.time_s, high_j / result.time_s),
        busy_power_w=load.power_w,
        max_queries_per_s=1 / load.interval_s,
        battery=cell.title if cell else None,
        battery_life_s=cell.joules / watts if cell and watts else None,
        in_time=duty.in_time(served.latency_s, setup.usage),
    )


def falls_behind(usage: UsageResult) -> str:
    most = si(usage.max_queries_per_s, "queries/s")
    return f"it cannot keep up {pace(usage.queries_per_s)}, as it answers {most} at most"


def _notes(setup: Setup, usage: UsageResult, result: PhaseResult) -> Iterator[str]:
    asked, cell = setup.usage, setup.usage.cell
    if asked.input is None and usage.input == NO_INPUT:
        yield f"{setup.platform.name} has no default_input, so bringing the queries to it is not charged"
    given = setup.hardware.holding("inference")
    freer = ", and fewer pinned hardware keys may help" if given else ""
    if not usage.keeps_up:
        yield f"{falls_behind(usage)}; the bottleneck is {result.bottleneck}{freer}"
        yield "the figures of a design that cannot keep up are those of working without a pause"
        return
    if not usage.in_time:
        yield f"the quickest design found takes {si(result.latency_s, 's')}, which is above usage.max_latency_s{freer}"
    if asked.idle not in (None, usage.idle):
        yield f"this design cannot be {asked.idle} between queries and still answer in time, so it waits {usage.idle}"
    yield from cell.caveats(usage.average_power_w) if cell else ()
