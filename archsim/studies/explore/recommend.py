"""Picking the front from all designs, the design to recommend from the front, or the nearest miss if it is empty."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from archsim.schema.goal import KEPT_LEAD, NEAR_BEST, Goal, limited, metric_of
from archsim.schema.metrics import loss
from archsim.schema.study import Design, Shortfall
from archsim.studies.explore import pareto
from archsim.studies.explore.costs import Ranges
from archsim.studies.explore.trial_designs import Found

_ALIKE = math.log(1.2)
"""Two designs whose log costs are this close count as the same recommendation."""


def losses(goal: Goal, designs: Sequence[Design]) -> pareto.Points:
    """Return each design's losses. An accuracy is the mean if that is known, and perfect for an untrained design."""
    judged = (design.judged() for design in designs)
    values = ([getattr(design, name) for name in goal.objectives] for design in judged)
    rows = [
        [0 if own is None else loss(name, own) for name, own in zip(goal.objectives, row, strict=True)]
        for row in values
    ]
    return np.array(rows, float).reshape(len(designs), len(goal.objectives))


def rule(goal: Goal) -> Literal["cheapest", "knee", "best"]:
    """Return which design is recommended. Without a minimum accuracy, the cheapest design is seldom useful."""
    if goal.has_floor:
        return "cheapest"
    return "best" if goal.accuracy in goal.objectives else "knee"


def front(goal: Goal, feasible: list[Found]) -> list[Found]:
    """Return the non-dominated designs, starting with the cheapest in the first cost."""
    kept = [feasible[row] for row in pareto.undominated(losses(goal, [found.row for found in feasible]))]
    return sorted(kept, key=lambda found: [loss(name, getattr(found.row, name)) for name in goal.costs])


def worthwhile(goal: Goal, designs: Sequence[Design]) -> list[int]:
    """Return the indices of the designs within ten points of the best accuracy, or of all under a minimum accuracy."""
    if goal.accuracy not in goal.objectives or goal.has_floor:
        return list(range(len(designs)))
    accuracies = [getattr(design.judged(), goal.accuracy) or 0.0 for design in designs]
    return [row for row, accuracy in enumerate(accuracies) if accuracy >= max(accuracies) - NEAR_BEST]


def knee(goal: Goal, designs: Sequence[Design]) -> int:
    """Return the index of the front's bend: the design farthest below the straight line between the front's ends.

    The knee is never the most expensive design, unless the front has no other.
    """
    rows = worthwhile(goal, designs)
    points = losses(goal, [designs[row] for row in rows])
    sums = dict(zip(rows, pareto.scaled(points, points).sum(axis=1).round(9), strict=True))
    costliest = len(designs) - 1
    return min((row for row in rows if row != costliest), key=sums.__getitem__, default=max(costliest - 1, 0))


class Best(NamedTuple):
    place: int
    """The design's index on the front. The other fields are such indices too."""
    competitor: int
    """The design that comes nearest to ruling out this design."""
    contenders: list[int]
    """This design, and those of a different cost that would replace it if a mean moved by less than its noise."""


def best(goal: Goal, front: Sequence[Design], constants: Sequence[float], noises: Sequence[float]) -> Best:
    """Find the cheapest design that no other beats by more than the tolerance plus half of it per doubling of cost.

    Without the second term, one lucky design would decide the answer, however expensive it is. `constants` holds the
    majority-class accuracy of each workload.
    """
    accuracies = np.array([getattr(design.judged(), goal.accuracy) for design in front])
    costs = np.array([loss(goal.costs[0], getattr(design, goal.costs[0])) for design in front])
    values = np.where(_useful(goal, front, constants), accuracies - goal.per_doubling * costs / math.log(2), -np.inf)
    competitor = int(values.argmax())
    margins = (values - values[competitor] + goal.tolerance).round(9)
    place = int(np.argmax(margins >= 0))
    sure = next((row for row in range(competitor) if margins[row] >= noises[row]), competitor)
    near = (row for row in range(sure + 1) if margins[row] > -noises[row])
    return Best(place, competitor, sorted({place, *(row for row in near if abs(costs[row] - costs[place]) > _ALIKE)}))


def _useful(goal: Goal, front: Sequence[Design], constants: Sequence[float]) -> NDArray[np.bool_]:
    """Mark the designs that keep most of the top lead over the majority class on every workload, or come nearest."""
    judged = (design.judged() for design in front)
    parts = [[getattr(own, goal.accuracy) for own in design.by_workload.values() or [design]] for design in judged]
    leads = np.array(parts) - constants
    highest = leads.max(axis=0)
    kept = np.divide(leads, highest, out=np.ones_like(leads), where=highest > 0).min(axis=1).round(9)
    return np.asarray(kept >= min(KEPT_LEAD, kept.max()))


def binding(goal: Goal, fitting: Sequence[Design], front: Sequence[Design]) -> list[str]:
    """Return each constraint whose removal alone would put another design on the front."""
    held, found = losses(goal, [design.judged() for design in front]), set()
    for design in (design.judged() for design in fitting if design.status == "infeasible"):
        if len(missed := goal.missed(dict(design))) == 1 and not (held <= losses(goal, [design])).all(axis=1).any():
            found.add(missed[0])
    return [key for key in goal.constraints if key in found]


def robust(goal: Goal, point: Found, feasible: list[Found]) -> bool:
    """Return whether `point` stays on the front, wherever in their ranges the energy coefficients lie."""
    own = dict(zip(goal.objectives, losses(goal, [point.row])[0], strict=True))
    energies = own.keys() & point.costs.energy_ranges_j.keys()

    def could_beat(competitor: Found) -> bool:
        shared = competitor.row.platform == point.row.platform
        margins = [
            loss(name, competitor.row.means.get(name, getattr(competitor.row, name))) - own[name]
            for name in own.keys() - energies
        ]
        if max(margins, default=0) > 0:
            return False
        ranges = ((competitor.costs.energy_ranges_j[name], point.costs.energy_ranges_j[name]) for name in energies)
        margins += (_least_difference(theirs, ours, shared) for theirs, ours in ranges)
        return bool(max(margins) <= 0 and min(margins) < 0)

    return not any(map(could_beat, feasible))


def _least_difference(first: Ranges, second: Ranges, shared: bool) -> float:
    """Return the smallest possible value of the first design's energy minus the second's.

    Energy is linear in each coefficient, so the extreme lies at one end of each range.
    Designs on one platform share their coefficients; those of two platforms err independently.
    """
    if not shared:
        return sum(low for low, _ in first.values()) - sum(high for _, high in second.values())
    pairs = ((first.get(part, (0, 0)), second.get(part, (0, 0))) for part in first | second)
    return sum(min(ours[0] - theirs[0], ours[1] - theirs[1]) for ours, theirs in pairs)


def shortfall(goal: Goal, fitting: list[Found], others: list[Design]) -> tuple[Shortfall, Found | None]:
    """Return the reason why no design is feasible, and the design that comes nearest."""
    if not fitting:
        status = Counter(design.status for design in others).most_common(1)[0][0]
        first = next(design for design in others if design.status == status)
        constraint, lead = (
            ("fits", "no design fits") if status == "does not fit" else ("failed", "no trial gave a design")
        )
        return Shortfall(
            constraint=constraint, message=f"{lead}; in trial {first.trial}, {first.reason}", nearest=None
        ), None
    judged = {found: dict(found.row.judged()) for found in fitting}
    nearest = min(fitting, key=lambda found: (goal.miss(judged[found]), goal.losses(judged[found])))
    values, overshoots = judged[nearest], goal.overshoots(judged[nearest])
    missed = goal.missed(values)
    never = [key for key in goal.constraints if all(key in goal.missed(each) for each in judged.values())]
    keys = [key for key in goal.constraints if key in {*missed, *binding(goal, [found.row for found in fitting], [])}]

    def limits(named: list[str], joint: str) -> str:
        return f" {joint} ".join(f"{key} = {goal.constraints[key]:g}" for key in named)

    said = [f"no design meets {limits(never, 'or')}"] if never else []
    if rest := [key for key in keys if key not in never]:
        said.append(f"no design meets {limits(rest, 'and')} together with the other constraints")

    def value_of(key: str) -> str:
        name, own = metric_of(key), limited(values, key)
        where = " in training" if own == nearest.row.in_training.get(name) != values[name] else ""
        where += " on its worst workload" if nearest.members and "." not in key else ""
        return f"{'a mean ' if name in nearest.row.means else ''}{key.partition('_')[2]} = {own:.4g}{where}"

    has = " and ".join(map(value_of, missed))
    message = "; ".join([*said, f"the nearest, from trial {nearest.row.trial}, has {has}"])
    return Shortfall(constraint=max(missed, key=overshoots.__getitem__), message=message, nearest=nearest.row), nearest
