"""One study over several workloads. A setting is the same for all of them, and each gets hardware of its own.

A design's costs are the geometric means over the workloads, and its accuracy is the arithmetic mean.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from statistics import fmean, geometric_mean
from typing import Any

import numpy as np

from archsim.errors import InputError, nearest
from archsim.run.config import resolve
from archsim.schema.goal import Goal, metric_of
from archsim.schema.metrics import ACCURACIES, METRICS, loss
from archsim.schema.study import Design, Study, file_of
from archsim.schema.usage import shared_rate
from archsim.studies.explore import pareto
from archsim.studies.explore.costs import Costs, Ranges
from archsim.studies.explore.input_keys import FEATURES
from archsim.studies.explore.plan import Plan
from archsim.studies.explore.planning import plan
from archsim.studies.explore.space import Space
from archsim.studies.explore.trial_designs import Found, standing

_MOST_DESIGNS = 64
"""The limit for one setting on one target. Every combination of the workloads' hardware is a design."""
_WHOLE = ("model_bytes", "lut", "ff", "dsp")


def planned(study: Study, insisted: Collection[str], data: Any = None, typed: Collection[str] = ()) -> Plan:
    """Plan a study of one workload or of several. The arguments are those of `plan`."""
    given = study.workloads or [study.workload]
    names = _names(study, given) if data is None else [study.workload]
    study = study.model_copy(update={"constraints": _named_exactly(study.constraints, names)})
    members = [plan(_of_one(study, *each), insisted, data, typed) for each in zip(given, names, strict=True)]
    return members[0] if len(members) == 1 else _joined(study, members)


def _names(study: Study, given: list[str]) -> list[str]:
    if len(given) == 1 and not any("." in key for key in study.constraints):
        return given
    names = [resolve(workload=each).workload.name for each in given]
    words = [file_of("", name) for name in names]
    for name, word in zip(names, words, strict=True):
        if words.count(word) > 1:
            raise InputError(f"two of the study's workloads are named {name}; leave one out, or rename its file")
    return names


def _named_exactly(constraints: dict[str, float], names: list[str]) -> dict[str, float]:
    """Correct the letter case of the workload names in the constraints."""
    exact, known = {}, {name.lower(): name for name in names}
    for key, limit in constraints.items():
        kind, dot, workload = key.partition(".")
        if dot and workload.lower() not in known:
            raise InputError(f"constraints.{key} names no workload of the study; {nearest(workload, names)}")
        exact[f"{kind}.{known[workload.lower()]}" if dot else key] = limit
    return exact


def _of_one(study: Study, given: str, name: str) -> Study:
    """Return the study of one workload. If two constraints limit the same metric, the stricter one applies."""
    limits: dict[str, list[float]] = {}
    for key, limit in study.constraints.items():
        kind, _, workload = key.partition(".")
        if workload in ("", name):
            limits.setdefault(kind, []).append(limit)
    own = {kind: (max if METRICS[metric_of(kind)].maximise else min)(each) for kind, each in limits.items()}
    return study.model_copy(update={"workload": given, "workloads": [], "constraints": own})


def _joined(study: Study, members: list[Plan]) -> Plan:
    """Join the workloads' plans. The space is that of the workload with the most features."""
    widest = max(members, key=lambda member: max(member.offered.counts.values(), default=0))
    names = [name for name in widest.space.axes if all(name in member.space.axes for member in members)]
    if not names:
        raise InputError("no algorithm of the study runs on all of its workloads; explore them one by one")
    axes = {name: dict(widest.space.axes[name]) for name in names}
    for name, member in ((name, member) for name in names for member in members):
        axes[name] |= {key: values for key, values in member.space.axes[name].items() if key not in axes[name]}

    def in_the_space(member: Plan) -> Plan:
        lacking = {(name, key) for name in names for key in axes[name] if key not in member.space.axes[name]}
        return replace(member, space=Space(axes), lacking=frozenset(each for each in lacking if each[1] != FEATURES))

    common = [note for note in widest.notes if all(note in member.notes for member in members)]
    own = [f"{each.base.workload.name}: {note}" for each in members for note in each.notes if note not in common]
    constraints = study.constraints
    if latency := widest.base.usage.max_latency_s:
        constraints = constraints | {"max_latency_s": min(latency, constraints.get("max_latency_s", latency))}
    whole = widest.study.model_copy(update={"workloads": study.workloads, "constraints": constraints})
    constant = fmean(member.constant_accuracy for member in members)
    return replace(
        in_the_space(widest),
        study=whole,
        constant_accuracy=constant,
        notes=common + own,
        members=tuple(map(in_the_space, members)),
    )


def combined(goal: Goal, rows: Mapping[str, Sequence[Found | Design]]) -> list[Found | Design]:
    """Combine one trial's designs across workloads. A target has a design only if every workload has one on it."""
    targets: dict[str, dict[str, list[Found | Design]]] = {}
    for workload, items in rows.items():
        for item in items:
            row = item.row if isinstance(item, Found) else item
            if row.platform is None:
                return [row.model_copy(update={"reason": f"on {workload}, {row.reason}"})]
            targets.setdefault(repr((row.platform, row.settings)), {}).setdefault(workload, []).append(item)
    designs: list[Found | Design] = []
    for own in targets.values():
        lacks = [(workload, item) for workload, items in own.items() for item in items if isinstance(item, Design)]
        if lacks:
            workload, row = lacks[0]
            designs.append(row.model_copy(update={"reason": f"on {workload}, {row.reason}"}))
        elif len(own) == len(rows):
            fitting = {workload: [item for item in items if isinstance(item, Found)] for workload, items in own.items()}
            designs += (_together(goal, members) for members in _combinations(goal, fitting))
    return designs


def _combinations(goal: Goal, fitting: dict[str, list[Found]]) -> list[dict[str, Found]]:
    """Return the choices of one design per workload whose geometric means are not dominated."""
    chosen: list[dict[str, Found]] = [{}]
    for workload, designs in fitting.items():
        chosen = [members | {workload: found} for members in chosen for found in designs]
        sums = [
            [sum(loss(name, getattr(found.row, name)) for found in each.values()) for name in goal.costs]
            for each in chosen
        ]
        kept = pareto.undominated(np.array(sums))
        places = np.linspace(0, len(kept) - 1, min(len(kept), _MOST_DESIGNS)).round().astype(int)
        chosen = [chosen[kept[place]] for place in places]
    return chosen


def _together(goal: Goal, members: dict[str, Found]) -> Found:
    first, *_ = parts = list(members.values())
    figures = {name: _mean(name, [getattr(found.row, name) for found in parts]) for name in METRICS}
    ranges = {
        name: _ranges(name, parts)
        for name in first.costs.energy_ranges_j
        if all(name in found.costs.energy_ranges_j for found in parts)
    }
    whole = replace(first, costs=Costs(hardware={}, metrics={}, energy_ranges_j=ranges))
    most = {name: max(found.row.in_training.get(name, 0) for found in parts) for name in goal.budgets}
    most = {name: figure for name, figure in most.items() if any(name in found.row.in_training for found in parts)}
    rate = shared_rate(found.row.queries_per_s for found in parts)
    whole = whole.with_members(members).with_row(hardware={}, in_training=most, queries_per_s=rate, **figures)
    return whole.with_row(**standing(goal, dict(whole.row)))


def _mean(name: str, values: list[Any]) -> float | None:
    """Return a metric's mean over the workloads. A count can be 0, so 1 is added before and subtracted after."""
    if None in values:
        return None
    if name in ACCURACIES:
        return fmean(values)
    offset = METRICS[name].offset
    mean = max(geometric_mean([value + offset for value in values]) - offset, 0)
    return round(mean) if name in _WHOLE else mean


def _ranges(name: str, parts: list[Found]) -> Ranges:
    """Combine the energy ranges. As in a geometric mean, every workload has the same weight."""
    basis = "average_power_w" if name == "battery_life_s" else name
    joules = [getattr(found.row, basis) for found in parts]
    mean, ranges = geometric_mean(joules), Ranges()
    for found, own in zip(parts, joules, strict=True):
        for kind, (low, high) in found.costs.energy_ranges_j[name].items():
            lows, highs = ranges.get(kind, (0, 0))
            ranges[kind] = lows + low * mean / own / len(parts), highs + high * mean / own / len(parts)
    return ranges
