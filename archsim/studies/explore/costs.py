"""The hardware designs of one training, as a study stores them."""

from typing import Any

from pydantic import Field

from archsim.schema.base import PHASES, Frozen
from archsim.schema.goal import Goal
from archsim.schema.result import PhaseResult
from archsim.schema.trace import Trace
from archsim.targets.duty import energy_range_j
from archsim.targets.search import metrics, use
from archsim.targets.search.designs import Choice, search
from archsim.targets.search.kinds import kind_of
from archsim.targets.setup import Setup

_TRAINING = "training_energy_j"

Ranges = dict[str, tuple[float, float]]
"""The low and high end of each part of an energy that one coefficient governs."""


class Costs(Frozen):
    hardware: dict[str, dict[str, Any]]
    """The hardware keys of each phase that was estimated."""
    metrics: dict[str, float]
    energy_ranges_j: dict[str, Ranges]
    """For each metric that rises and falls with an energy, that energy's parts."""
    in_training: dict[str, float] = Field(default_factory=dict)
    """For each of the goal's budgets, the most that a phase of training takes."""


def designs(setup: Setup, trace: Trace, goal: Goal) -> list[Costs] | str:
    """Return the non-dominated designs, or the reason why none keeps up with the rate or has a battery life.

    The training phases are estimated only if the goal depends on them.
    """
    setup = setup.on(trace)
    found = search(setup, trace, goal, PHASES if goal.uses(_TRAINING) or goal.budgets else ("inference",))
    reasons = [_rejection(goal, choice) for choice in found]
    usable = [_costs(setup, goal, choice) for choice, reason in zip(found, reasons, strict=True) if not reason]
    return usable or reasons[0]


def _rejection(goal: Goal, choice: Choice) -> str:
    assert choice.usage is not None
    if not choice.usage.keeps_up:
        return use.falls_behind(choice.usage)
    if goal.uses("battery_life_s") and choice.usage.battery_life_s is None:
        return f"it has no battery life, as {choice.usage.battery_shortfall or 'it has no battery'}"
    return ""


def _costs(setup: Setup, goal: Goal, choice: Choice) -> Costs:
    assert choice.usage is not None
    results = choice.results
    inference = results["inference"]
    ranges = {"energy_per_query_j": _ranges(setup, [inference], inference.items)}
    if rate := choice.usage.queries_per_s:
        # The ranges are in watts, as two designs may have different rates. The power of the parts beside the chip does
        # not depend on the chip's coefficients.
        watts = {kind: (low * rate, high * rate) for kind, (low, high) in ranges["energy_per_query_j"].items()}
        others_w = choice.usage.average_power_w - inference.energy_j / inference.time_s
        ranges |= dict.fromkeys(("average_power_w", "battery_life_s"), watts | {"others": (others_w, others_w)})
    delayed = ranges["energy_per_query_j"].items()
    latency_s = inference.latency_s
    ranges["energy_delay_js"] = {kind: (low * latency_s, high * latency_s) for kind, (low, high) in delayed}
    training = [result for phase, result in results.items() if phase != "inference"]
    if training and goal.uses(_TRAINING):
        ranges[_TRAINING] = _ranges(setup, training, 1)
    taken = [_taken(setup, result) for result in training]
    return Costs(
        hardware={phase: result.hardware for phase, result in results.items() if result.hardware},
        metrics=metrics.costs(
            setup.platform, results if _TRAINING in ranges else {"inference": inference}, choice.usage
        ),
        energy_ranges_j=ranges,
        in_training={name: max(each[name] for each in taken) for name in goal.budgets if taken and name in taken[0]},
    )


def _taken(setup: Setup, phase: PhaseResult) -> dict[str, float]:
    """Return what a phase uses of each budget that its platform has."""
    measures = kind_of(setup).metrics if phase.resources else {}
    resources = {name: measure(setup.platform, phase) for name, measure in measures.items()}
    return resources | {"power_w": phase.energy_j / phase.time_s}


def needs_every_update(goal: Goal) -> bool:
    """Return whether the goal's costs depend on the individual updates of a training, which a study does not store."""
    return goal.uses(_TRAINING) or "power_w" in goal.budgets


def _ranges(setup: Setup, phases: list[PhaseResult], items: int) -> Ranges:
    kinds = dict.fromkeys(kind for phase in phases for kind in phase.energy_breakdown_j)
    joules = {kind: sum(phase.energy_breakdown_j.get(kind, 0) for phase in phases) / items for kind in kinds}
    return {kind: energy_range_j({kind: joules[kind]}, setup.platform.factors()) for kind in kinds}
