"""The duty cycle of a device at a query rate: its busy time, its idle mode and its energy per query.

Queries arrive evenly spaced, so one period represents them all:

    arrival                 answer                              arrival
       │ wake │ take in, work │            wait                    │

A sensor whose buffer is shorter than the hop also wakes the device during the wait, each time that the buffer fills.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from archsim.arith import ceil_div
from archsim.schema.device import RUNNING, Wait
from archsim.schema.result import PhaseResult, Violation
from archsim.schema.usage import Usage

_ROUNDING = 1 + 1e-9


@dataclass(frozen=True)
class Load:
    """One design at one clock frequency, with queries back to back.

    Energies and powers are keyed by their kind, such as `static`.
    """

    clock_mhz: float
    interval_s: float
    """The time from one query to the next."""
    latency_s: float
    """The latency of a batch on an otherwise idle device."""
    energy_j: Mapping[str, float]
    """The energy per query, including its share of `awake_w` and `always_w`."""
    awake_w: Mapping[str, float]
    """The power that is drawn while the clock runs, whether or not there is work."""
    always_w: Mapping[str, float]
    """The power that is drawn in every idle mode."""
    idle_modes: Mapping[str, Wait] = field(default_factory=dict)
    """The idle modes other than `running`."""
    batch: int = 1
    peak_w: float | None = None
    """A processor's power with every core working, which also applies while it reads a sensor. None for a circuit."""
    forgets: tuple[str, ...] = ()
    """The idle modes in which the device loses the samples that it has collected."""

    @property
    def power_w(self) -> float:
        return sum(self.energy_j.values()) / self.interval_s


class Intake(NamedTuple):
    """The way in which a device reads a recording's samples from a sensor."""

    samples: int
    """The number of new samples per query."""
    fifo_samples: int
    holds_window: bool
    needs_clock: bool
    read_cycles: int
    """A processor's cycles for each read of the sensor."""
    sample_cycles: int
    """A processor's cycles to scale all the channels of one sample."""
    sample_s: float
    sample_j: float
    """The time and the energy of one sample on the bus."""


class Readings(NamedTuple):
    """The sensor reads for one batch of queries. Without a sensor to read, the device wakes once per batch."""

    wakings: int = 1
    seconds: float = 0
    work_j: float = 0
    """The energy of the reads. Like `bus_j`, it excludes the power that is drawn whenever the clock runs."""
    bus_j: float = 0
    bus_s: float = 0

    @classmethod
    def of(cls, load: Load, intake: Intake | None) -> "Readings":
        if intake is None:
            return cls()
        samples = intake.samples * load.batch
        count = ceil_div(samples, intake.fifo_samples)
        if load.peak_w is None:
            # An FPGA's pipeline takes in the samples as part of its work.
            return cls(count)
        cycles = count * intake.read_cycles + samples * intake.sample_cycles
        work_s, bus_s = cycles / (load.clock_mhz * 1e6), samples * intake.sample_s
        work_w = load.peak_w - sum(load.awake_w.values()) - sum(load.always_w.values())
        return cls(count, work_s + bus_s, work_s * work_w, samples * intake.sample_j, bus_s)


class Duty(NamedTuple):
    """One design at one query rate, in one idle mode."""

    load: Load
    readings: Readings
    keeps_up: bool
    idle: str | None
    busy_share: float
    latency_s: float
    interval_s: float
    energy_j: dict[str, float]
    """The energy per query, including the idle time."""
    waking: Wait | None = None
    """The power, wake-up time and wake-up energy of the idle mode."""

    @property
    def average_power_w(self) -> float:
        return sum(self.energy_j.values()) / self.interval_s

    @property
    def shortest_interval_s(self) -> float:
        return self.load.interval_s + self.readings.seconds / self.load.batch

    @property
    def wakings_per_s(self) -> float:
        return self.readings.wakings / (self.interval_s * self.load.batch)

    @property
    def awake_share(self) -> float:
        return self.busy_share + (self.waking.wake_s * self.wakings_per_s if self.waking else 0)

    @property
    def parts_w(self) -> dict[str, float]:
        """The average power, broken down by activity."""
        readings, awake_w = self.readings, sum(self.load.awake_w.values())
        period_s = self.interval_s * self.load.batch
        watts = {kind: joules / self.interval_s for kind, joules in self.energy_j.items()}
        wake_w = self.waking.wake_j * self.wakings_per_s if self.waking else 0
        parts = {
            "input": watts.get("input", 0) + awake_w * readings.bus_s / period_s,
            "waking": wake_w + (readings.work_j + awake_w * (readings.seconds - readings.bus_s)) / period_s,
            "waiting": max(0, watts["idle"] - wake_w),
        }
        if "board" in watts:
            parts["board"] = watts["board"]
        return {"classifier": max(0, self.average_power_w - sum(parts.values()))} | parts


def keeps_up(interval_s: float, queries_per_s: float | None) -> bool:
    return interval_s * (queries_per_s or 0) <= _ROUNDING


def in_time(latency_s: float, usage: Usage) -> bool:
    return not (usage.queries_per_s and usage.max_latency_s) or latency_s <= usage.max_latency_s


def duties(load: Load, usage: Usage, intake: Intake | None = None) -> list[Duty]:
    """Return a duty cycle for each idle mode from which the device can wake in time for every read of its sensor."""
    readings = Readings.of(load, intake)
    shortest_s = load.interval_s + readings.seconds / load.batch
    if usage.queries_per_s is None or not keeps_up(shortest_s, usage.queries_per_s):
        joules = _awake(load, readings, shortest_s, shortest_s) | {"idle": 0.0}
        return [Duty(load, readings, usage.queries_per_s is None, None, 1.0, load.latency_s, shortest_s, joules)]
    period_s = max(1 / usage.queries_per_s, shortest_s) * load.batch
    busy_s = min(period_s, max(load.latency_s, load.interval_s * load.batch) + readings.seconds)
    modes = {RUNNING: Wait.model_construct(power_w=sum(load.awake_w.values()), wake_s=0, wake_j=0)}
    for name, mode in load.idle_modes.items():
        has_time = busy_s < period_s and busy_s + readings.wakings * mode.wake_s <= period_s
        if has_time and _keeps_sampling(load, name, intake):
            modes[name] = mode
    return [_waiting(load, readings, name, mode, busy_s, period_s) for name, mode in modes.items()]


def _keeps_sampling(load: Load, mode: str, intake: Intake | None) -> bool:
    if intake is None:
        return True
    return not intake.needs_clock and (intake.holds_window or mode not in load.forgets)


def _awake(load: Load, readings: Readings, busy_s: float, interval_s: float) -> dict[str, float]:
    """Return the energy per query without the idle mode, for a device that is busy for `busy_s` of `interval_s`."""
    joules = dict(load.energy_j)
    for powers, seconds in ((load.awake_w, busy_s), (load.always_w, interval_s)):
        for kind, watts in powers.items():
            joules[kind] = joules.get(kind, 0) + watts * max(0, seconds - load.interval_s)
    if readings.seconds:
        joules["active"] = joules.get("active", 0) + readings.work_j / load.batch
        joules["input"] = joules.get("input", 0) + readings.bus_j / load.batch
    return joules


def _waiting(load: Load, readings: Readings, name: str, mode: Wait, busy_s: float, period_s: float) -> Duty:
    interval_s = period_s / load.batch
    joules = _awake(load, readings, busy_s / load.batch, interval_s)
    joules["idle"] = (mode.power_w * (period_s - busy_s) + readings.wakings * mode.wake_j) / load.batch
    # The first query of a batch waits for the others. Only the last sensor read delays the answer.
    latency_s = (load.batch - 1) * interval_s + mode.wake_s + readings.seconds / readings.wakings + load.latency_s
    return Duty(load, readings, True, name, busy_s / period_s, latency_s, interval_s, joules, mode)


class Costed(NamedTuple):
    """A platform's cost estimate for one phase."""

    result: PhaseResult
    violations: list[Violation]
    notes: list[str]
    load: Load
    batches: tuple[int, ...] = ()
    """The values of `hardware.batch` that are left to choose from."""


def energy_range_j(joules: Mapping[str, float], factors: Mapping[str, float]) -> tuple[float, float]:
    """Return the total energy with every kind at the low end of its uncertainty range, and with all at the high end."""
    spent = [(amount, factors[kind]) for kind, amount in joules.items() if amount]
    low_j = sum((amount / factor for amount, factor in spent), 0.0)
    high_j = sum((amount * factor for amount, factor in spent), 0.0)
    return low_j, high_j
