"""What an update costs: learning on the host, and the device's work on the buffered rows."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from archsim.learning.adapt import Adapter
from archsim.run.configuration import NO_HOST
from archsim.run.settings import Config
from archsim.schema.base import Phase
from archsim.schema.drift import DriftSettings
from archsim.schema.platform import Silicon
from archsim.schema.processor import Gpu
from archsim.schema.trace import HostStep, Trace
from archsim.studies.drift.serving import Update, learns_manifold
from archsim.targets.search.kinds import kind_of


class Cost(NamedTuple):
    """An energy and a time. NaN stands for an unknown value."""

    host_j: float
    device_j: float
    time_s: float


@dataclass(frozen=True)
class Rates:
    """The costs of one floating-point operation, of classifying a row, and of retraining on a row for one epoch."""

    flop: Cost
    query: Cost
    visit: Cost
    notes: list[str]


def rates(config: Config, trace: Trace, retrainings: list[NDArray[np.bool_]]) -> Rates:
    """Estimate each phase once. The retraining with the median amount of work represents all retrainings."""
    typical = sorted(retrainings, key=lambda updates: (updates.size, updates.sum()))[len(retrainings) // 2 :][:1]
    traces: dict[Phase, Trace] = {"inference": trace}
    for updates in typical:
        rows = np.bincount(np.arange(updates.shape[1]) % len(trace.class_rows), minlength=len(trace.class_rows))
        traces["retrain"] = replace(trace, updates=updates, class_rows=tuple(rows.tolist()))
    costs = {phase: kind_of(config).choose(config, phase, its) for phase, its in traces.items()}

    def per_item(phase: Phase) -> Cost:
        if phase not in costs:
            return Cost(0, 0, 0)
        result = costs[phase].result
        return Cost(0, result.energy_j / result.items, result.time_s / result.items)

    notes = [note for cost in costs.values() for note in (*(found.message for found in cost.violations), *cost.notes)]
    flop = _flop(config, trace)
    if math.isnan(flop.host_j):
        notes.append(NO_HOST)
    return Rates(flop, per_item("inference"), per_item("retrain"), notes)


def _flop(config: Config, trace: Trace) -> Cost:
    if isinstance(config.platform, Silicon | Gpu):
        if (host := config.platform.host) is None:
            return Cost(math.nan, 0, math.nan)
        seconds = 1e-9 / host.gflops
        return Cost(seconds * host.power_w, 0, seconds)
    # A CPU is its own host. Its rate is read from a first pass that is given a host step of one operation.
    one = replace(trace, host_steps=(HostStep("one operation", 1),))
    own = kind_of(config).choose(config, "train", one).result.host
    assert own is not None and own.energy_j is not None and own.time_s is not None
    return Cost(own.energy_j, 0, own.time_s)


def cost(update: Update, rate: Rates, adapter: Adapter, settings: DriftSettings) -> Cost:
    rows, features = update.sampled, len(adapter.mean)
    flops, checked = 0, 0
    if settings.adapt != "manifold":
        flops, checked = 4 * rows * features, 2 * rows
    if rows and learns_manifold(adapter, settings):
        flops += adapter.manifold_flops(rows)
        checked += len(adapter.held_out)
    counts = [flops, checked * settings.check, 0 if update.retraining is None else update.retraining.size]
    # An update that asks nothing of the host has a known cost, even where the host's rate is unknown.
    flop = rate.flop if flops else Cost(0, 0, 0)
    return Cost(*(np.array(counts, float) @ [flop, rate.query, rate.visit]).tolist())


def mean(costs: list[Cost], seeds: int) -> tuple[float | None, float, float | None]:
    """Return the host's energy, the device's energy and the time of `costs` per seed. None stands for unknown."""
    host_j, device_j, time_s = (np.reshape(costs, (-1, 3)).sum(axis=0) / seeds).tolist()
    return (None, device_j, None) if math.isnan(host_j) else (host_j, device_j, time_s)
