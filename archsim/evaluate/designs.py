"""Many designs under one training: whether any fits, and those worth having."""

from typing import Any

from archsim.evaluate.configuration import KINDS
from archsim.fpga import front
from archsim.fpga import selection as fpga
from archsim.fpga.energy import Energy
from archsim.schema.base import PHASES, Frozen, Phase
from archsim.schema.config import Config
from archsim.schema.platform import Fpga
from archsim.schema.result import PhaseResult, Resources
from archsim.schema.study import ACCURACIES, METRICS, Goal
from archsim.schema.trace import Trace

_QUERY, _TRAINING = "energy_per_query_j", "training_energy_j"
_NOT_OF_INFERENCE = (*ACCURACIES, "model_bytes", _TRAINING)

Ranges = dict[str, tuple[float, float]]
"""The low and high end of each part of an energy that one coefficient governs."""


class Costs(Frozen):
    hardware: dict[str, dict[str, Any]]
    """Of the phases that were costed."""
    metrics: dict[str, float]
    energy_ranges_j: dict[str, Ranges]


def hardware_goal(goal: Goal) -> Goal:
    """What decides between the inference designs of one training. Energy does, if nothing else is asked."""
    limits = {key: limit for key, limit in goal.constraints.items() if not key.endswith(_NOT_OF_INFERENCE)}
    objectives = [name for name in goal.objectives if name not in _NOT_OF_INFERENCE]
    return Goal(objectives=objectives or [_QUERY], constraints=limits)


def misfit(config: Config, trace: Trace) -> str | None:
    """Why some phase has no design that fits; None if all have one."""
    for phase in (phase for phase in reversed(PHASES) if trace.items(phase)):
        if not _has_space(config):
            if violations := KINDS[config.platform.kind].run(config, phase, trace).violations:
                return violations[0].message
        elif nearest := front.overflow(fpga.space(config, phase, trace.sample(1))):
            resource, (needed, available) = max(nearest.demands.items(), key=lambda d: d[1][0] / max(d[1][1], 0.5))
            return f"{phase} needs {needed:.6g} {resource} and {config.platform.name} has {available:.6g}"
    return None


def designs(config: Config, trace: Trace, goal: Goal) -> list[Costs]:
    """The front of inference designs. Each phase is its own bitstream, so all share the best for training."""
    phases: list[Phase] = [
        phase for phase in PHASES if phase != "inference" and goal.uses(_TRAINING) and trace.items(phase)
    ]
    training = {phase: KINDS[config.platform.kind].run(config, phase, trace).result for phase in phases}
    return [_costs(config, inference, training) for inference in _inference(config, trace, hardware_goal(goal))]


def _has_space(config: Config) -> bool:
    """Otherwise the platform's own choice is the one design."""
    return isinstance(config.platform, Fpga) and config.algorithm.fpga_backend() is fpga.PIPELINED


def _inference(config: Config, trace: Trace, goal: Goal) -> list[PhaseResult]:
    if not _has_space(config) or goal == Goal(objectives=[_QUERY]):
        return [KINDS[config.platform.kind].run(config, "inference", trace).result]

    def score(figures: front.Figures) -> front.Score:
        metrics = _metrics(config, figures)
        return goal.miss(metrics), goal.losses(metrics)

    found = front.front(fpga.space(config, "inference", trace), score)
    return [design.result(config.simulation.fast_forward) for design in found]


def _costs(config: Config, inference: PhaseResult, training: dict[Phase, PhaseResult]) -> Costs:
    metrics, ranges = (
        _metrics(config, front.figures(inference)),
        {_QUERY: _ranges(config, [inference], inference.items)},
    )
    if training:
        metrics[_TRAINING] = sum(phase.energy_j for phase in training.values())
        ranges[_TRAINING] = _ranges(config, list(training.values()), 1)
    results: dict[Phase, PhaseResult] = {**training, "inference": inference}
    hardware = {str(phase): result.hardware for phase, result in results.items() if result.hardware}
    return Costs(hardware=hardware, metrics=metrics, energy_ranges_j=ranges)


def _metrics(config: Config, inference: front.Figures) -> dict[str, float]:
    metrics = {name: value for name, value in inference._asdict().items() if name in METRICS}
    if isinstance(config.platform, Fpga):
        used = {key: getattr(inference.resources, key) for key in Resources.model_fields}
        shares = (count / getattr(config.platform.budget, key) for key, count in used.items() if count)
        metrics |= {key: count for key, count in used.items() if key in METRICS} | {"chip_share": max(shares)}
    return metrics


def _ranges(config: Config, phases: list[PhaseResult], items: int) -> Ranges:
    if not isinstance(config.platform, Fpga):
        low, high = (sum(phase.energy_range_j[end] for phase in phases) / items for end in (0, 1))
        return {"total": (low, high)}
    kinds = dict.fromkeys(kind for phase in phases for kind in phase.energy_breakdown_j)
    joules = {kind: sum(phase.energy_breakdown_j.get(kind, 0) for phase in phases) / items for kind in kinds}
    return {kind: Energy({kind: joules[kind]}, {}).range_j(config.platform.uncertainty) for kind in kinds}
