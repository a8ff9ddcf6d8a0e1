"""The entry point of the hardware search, which finds the Pareto-optimal designs for a setup, a trace and a goal."""

import math
import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from archsim.schema.base import PHASES, Phase
from archsim.schema.goal import Goal, Score
from archsim.schema.metrics import ACCURACIES
from archsim.schema.result import PhaseResult
from archsim.schema.trace import Trace
from archsim.schema.usage import UsageResult
from archsim.targets.duty import Costed
from archsim.targets.search import metrics, service
from archsim.targets.search.kinds import kind_of
from archsim.targets.search.service import Service
from archsim.targets.setup import Setup

ONLY_INFERENCE = "with --set usage.learning=host, only inference must fit"

_QUERY = "energy_per_query_j"
_NOT_OF_INFERENCE = (*ACCURACIES, "model_bytes", "training_energy_j")
_BEHIND = 1000
"""The penalty for not keeping up with the query rate, which outweighs missing any constraint."""
_NO_LIFE_J = 1e-12


class Choice(NamedTuple):
    """A design for each phase that was asked for and that the device runs."""

    phases: dict[Phase, Costed]
    """The costs of each phase. At a query rate, the result of inference includes the idle time."""
    usage: UsageResult | None
    """The result for the device in use, or None if inference was not asked for."""

    @property
    def results(self) -> dict[Phase, PhaseResult]:
        return {phase: costed.result for phase, costed in self.phases.items()}


def search(setup: Setup, trace: Trace, goal: Goal, phases: Sequence[Phase] = PHASES) -> list[Choice]:
    """Return the Pareto front under `goal`. If no design meets the constraints or the rate, return the nearest.

    The goal decides between the inference designs. Each phase is a separate design, so all the choices share the same
    training designs, which are chosen for `hardware.objective` within the goal's budgets.
    """
    setup = setup.on(trace)
    budgeted = replace(setup, budgets=tuple(goal.budgets.items()))
    running = [phase for phase in setup.phases if phase in phases and trace.items(phase)]
    training: dict[Phase, Costed] = {
        phase: kind_of(setup).choose(budgeted, phase, trace) for phase in running if phase != "inference"
    }
    if "inference" not in running:
        return [Choice(training, None)]
    found = _inference(setup, trace, hardware_goal(goal))
    return [Choice({**training, "inference": each.costed}, each.usage) for each in found]


def best(setup: Setup, trace: Trace, phases: Sequence[Phase] = PHASES) -> Choice:
    """Return the design for a single run: the first result of a search whose only objective is energy."""
    return search(setup, trace, Goal(objectives=[_QUERY]), phases)[0]


def misfit(setup: Setup, trace: Trace) -> str | None:
    """Return why some phase has no design that fits, or None if all fit. This is much faster than a search."""
    for phase in reversed(setup.phases):
        if trace.items(phase) and (reason := kind_of(setup).misfit(setup, phase, trace)):
            return reason if phase == "inference" else f"{reason}; {ONLY_INFERENCE}"
    return None


def hardware_goal(goal: Goal) -> Goal:
    """Return the part of `goal` that decides between the inference designs of one model. The default is energy."""
    limits = {key: limit for key, limit in goal.constraints.items() if not key.endswith(_NOT_OF_INFERENCE)}
    objectives = [name for name in goal.objectives if name not in _NOT_OF_INFERENCE]
    return Goal(objectives=objectives or [_QUERY], constraints=limits)


def asks_only_for_energy(queries_per_s: float | None, goal: Goal) -> bool:
    """Return whether a `hardware_goal` leaves the trade-off of energy, size and speed to `hardware.objective`.

    At a query rate, the average power and the battery life both follow from the energy per query.
    """
    return set(goal.objectives) <= ({_QUERY, "average_power_w", "battery_life_s"} if queries_per_s else {_QUERY})


def _inference(setup: Setup, trace: Trace, goal: Goal) -> list[Service]:
    kind = kind_of(setup)
    score = partial(_score, setup, goal)
    if not asks_only_for_energy(setup.usage.queries_per_s, goal):
        structures = kind.front(setup, trace, score)
    elif goal.constraints:
        structures = [kind.constrained(setup, trace, score)]
    else:
        structures = [kind.choose(setup, "inference", trace)]
    return [each for first in structures for each in _worthwhile(setup, trace, goal, first)]


def _metrics(setup: Setup, served: Service) -> dict[str, float]:
    values = metrics.costs(setup.platform, {"inference": served.costed.result}, served.usage)
    if served.usage.battery_shortfall:
        # This value is far shorter than any real battery life, but still ranks a design with less power higher.
        values["battery_life_s"] = _NO_LIFE_J / served.usage.average_power_w
    return values


def _score(setup: Setup, goal: Goal, costed: Costed) -> Score:
    served = service.in_use(setup, costed)
    values = _metrics(setup, served)
    if served.usage.keeps_up:
        return goal.miss(values), goal.losses(values)
    too_slow_by = (setup.usage.queries_per_s or 1) / served.usage.max_queries_per_s
    return _BEHIND + math.log(too_slow_by), goal.losses(values)


def _worthwhile(setup: Setup, trace: Trace, goal: Goal, first: Costed) -> list[Service]:
    """Return the non-dominated clocks and batch sizes of one design that meet the constraints, or come nearest."""
    scored, only_energy = [], asks_only_for_energy(setup.usage.queries_per_s, goal)
    for each in service.alternatives(setup, trace, first):
        values = _metrics(setup, each)
        rank = each.rank
        feasibility = rank.behind_s, goal.miss(values), rank.late_s, rank.unasked, only_energy and rank.unsupplied
        # The idle mode and the clock are chosen for the whole device's power, not only for the energy per query.
        losses = goal.losses(values | {_QUERY: rank.watts} if only_energy and setup.usage.queries_per_s else values)
        scored.append((feasibility, [round(loss, 9) for loss in losses], each))
    scored.sort(key=lambda entry: entry[:2])
    kept: list[tuple[list[float], Service]] = []
    for feasibility, losses, each in scored:
        dominated = any(all(map(operator.le, other, losses)) for other, _ in kept)
        if feasibility == scored[0][0] and not dominated:
            kept.append((losses, each))
    return [each for _, each in kept]
