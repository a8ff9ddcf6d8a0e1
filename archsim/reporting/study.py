"""A study's designs in words."""

from collections.abc import Iterator
from statistics import fmean, stdev

from archsim.reporting import power_parts
from archsim.reporting.units import count
from archsim.schema.goal import KEPT_LEAD
from archsim.schema.metrics import ACCURACIES, ACCURACY, AREA, BALANCED, LIFE, METRICS
from archsim.schema.peripherals import PERIPHERALS
from archsim.schema.study import Design, Exploration, FrontPoint
from archsim.schema.units import ESTIMATED, area, duration, percent, si, two_digits

_AT_A_RATE = ("energy_per_query_j", "average_power_w", "battery_life_s", "busy_share")
"""The metrics shown at a query rate. The chip's energy distinguishes designs when the sensor dominates power."""
_MOST_DIGITS_ADDED = 2
_LARGE_MAJORITY = 0.4
"""With a smaller majority class, the lead over it seldom limits the recommendation."""


def quantity(name: str, value: float | None, more_digits: int = 0) -> str:
    """Format a metric's value with its unit."""
    unit = METRICS[name].unit
    if value is None:
        return "none" if unit == LIFE else ""
    if unit == LIFE or name == "busy_share":
        return duration(value, more_digits) if unit == LIFE else percent(value)
    if unit == AREA:
        return area(value, more_digits)
    return f"{value:.{1 + more_digits}%}" if unit == "%" else si(value, unit, more_digits) if unit else count(value)


def _told_apart(name: str, values: list[float | None], is_objective: bool) -> list[str]:
    """Format values, adding digits to an objective if rounding would make a design look dominated."""
    for more_digits in range(_MOST_DIGITS_ADDED + 1):
        texts = [quantity(name, value, more_digits) for value in values]
        if not is_objective or len(set(texts)) == len({value and f"{value:.9g}" for value in values}):
            break
    return texts


def short_key(key: str) -> str:
    """Return a key without its table's name, which only a sensor's or a radio's key keeps."""
    table, _, name = key.partition(".")
    return key if table in PERIPHERALS else name


def describe(design: Design) -> str:
    keys = (f"{short_key(key)}={value}" for key, value in design.settings.items())
    return " ".join([design.algorithm, *keys, f"on {design.platform}"])


def shown(exploration: Exploration) -> list[str]:
    """Return the metrics that the study uses, and at a query rate also those of power and battery life."""
    rated = _AT_A_RATE if any(exploration.rates) else ()
    return [name for name in METRICS if exploration.study.uses(name) or name in rated]


def _shows_energy(exploration: Exploration) -> bool:
    """Return whether any metric that is shown depends on the energy coefficients."""
    return any(METRICS[name].unit in (*ESTIMATED, LIFE) for name in shown(exploration))


def cost_legend(exploration: Exploration) -> str:
    estimated = "Energy is an estimate" if _shows_energy(exploration) else "Costs are estimates"
    said = f"{estimated}, {exploration.conditions()}."
    if exploration.battery:
        said += f" {power_parts.legend(exploration.front, exploration.whole_device)}"
    return said


def label(exploration: Exploration, name: str) -> str:
    return f"life on {exploration.battery}" if METRICS[name].unit == LIFE else METRICS[name].label


def figures(exploration: Exploration, design: Design) -> dict[str, str]:
    """Return the metrics that are shown, by label. An accuracy is the mean by which the design was judged."""
    values = {name: getattr(design.judged(), name) for name in shown(exploration)}
    averaged = design.means if exploration.study.seeds > 1 or exploration.repeated_over == "folds" else {}
    return {
        ("mean " if name in averaged else "") + label(exploration, name): quantity(name, value)
        for name, value in values.items()
        if value is not None
    }


def repeated(point: FrontPoint, name: str) -> list[float]:
    """Return a validation accuracy for each seed or fold."""
    return point.balanced_by_seed if name == BALANCED else point.validation_by_seed


def figure_columns(exploration: Exploration, points: list[FrontPoint]) -> dict[str, list[str]]:
    """Return the metric columns of the table of the Pareto front."""
    costs = (name for name in shown(exploration) if name not in ACCURACIES)
    objectives, columns = exploration.study.objectives, {}
    for name in costs:
        values = [getattr(point, name) for point in points]
        columns[label(exploration, name)] = _told_apart(name, values, name in objectives)
    for name in exploration.study.budgets:
        if any(values := [point.in_training.get(name) for point in points]):
            columns[f"{label(exploration, name)} in training"] = [quantity(name, value) for value in values]
    columns |= accuracy_columns(exploration, points)
    if _shows_energy(exploration):
        columns["robust"] = ["yes" if point.robust else "no" for point in points]
    return columns


def accuracy_columns(exploration: Exploration, points: list[FrontPoint]) -> dict[str, list[str]]:
    """Return the accuracy columns. All are means over seeds or folds, except the config file's test accuracy."""

    def spreads(lists: list[list[float]], means: list[str]) -> list[str]:
        pairs = zip(means, lists, strict=True)
        return [f"{mean} ± {100 * stdev(scores):.1f}" if len(scores) > 1 else mean for mean, scores in pairs]

    def judged(name: str) -> list[str]:
        lists = [repeated(point, name) for point in points]
        means = [fmean(own) if own else getattr(point, name) for point, own in zip(points, lists, strict=True)]
        return spreads(lists, _told_apart(name, means, name in exploration.study.objectives))

    columns, steering = {"validation": judged(ACCURACY)}, exploration.study.accuracy
    if exploration.study.uses(BALANCED):
        columns["balanced"] = judged(BALANCED)
    for workload in points[0].by_workload if points else ():
        own = (getattr(point.by_workload[workload].judged(), steering) for point in points)
        columns[f"on {workload}"] = [quantity(steering, mean) for mean in own]
    columns["test"] = [quantity(ACCURACY, point.test_accuracy) for point in points]
    tests = [point.test_by_seed for point in points]
    means = [quantity(ACCURACY, fmean(scores)) if len(scores) > 1 else "" for scores in tests]
    columns[f"test, {exploration.repeats}"] = spreads(tests, means)
    if len(set(map(len, tests))) > 1:
        columns[exploration.repeated_over] = [str(len(scores)) for scores in tests]
    return columns


def table_legend(exploration: Exploration) -> list[str]:
    said = []
    if _shows_energy(exploration):
        said.append("A robust design stays on the Pareto front across the uncertainty range of the energy model.")
    if exploration.study.uses(BALANCED):
        said.append("Balanced accuracy is the mean recall of the classes, on validation rows.")
    if any(len(point.test_by_seed) > 1 for point in exploration.front):
        said.append(f"A value with ± is the mean over {exploration.repeats}, with the standard deviation in points.")
    if exploration.study.workloads:
        said.append("A cost is the geometric mean over the workloads, and an accuracy the arithmetic mean.")
    said += _on_best(exploration)
    if majorities := _majorities(exploration):
        scores = (f"{share:.1%}" + (f" on {name}" if name else "") for name, share in majorities.items())
        said.append(f"Always answering the majority class scores {', '.join(scores)}.")
    return said


def _majorities(exploration: Exploration) -> dict[str, float]:
    """Return the majority-class accuracy by workload name. The name is empty if there is only one workload."""
    points = (exploration.front[0].by_workload or {"": exploration.front[0]}) if exploration.front else {}
    return {name: point.majority_accuracy for name, point in points.items() if point.majority_accuracy}


def _on_best(exploration: Exploration) -> Iterator[str]:
    study = exploration.study
    if exploration.tolerance is None:
        return
    accuracy, cost = METRICS[study.accuracy].label, METRICS[study.costs[0]]
    points, step = two_digits(100 * exploration.tolerance), "halving" if cost.maximise else "doubling"
    unit = "point" if points == "1" else "points"
    said = f"Best is the cheapest design whose {accuracy} is within {points} {unit} of every other design's."
    if not exploration.per_doubling:
        yield said
        return
    extra = f"{100 * exploration.per_doubling:g} points"
    yield f"{said} That margin grows by {extra} for each {step} of the other design's {cost.label}."
    if max(_majorities(exploration).values(), default=0) > _LARGE_MAJORITY:
        where = ", on each workload if any design does" if study.workloads else ""
        yield f"Best also keeps {KEPT_LEAD:.0%} of the highest accuracy's lead over the majority class{where}."
    if len(exploration.contenders) > 1:
        costs = [getattr(exploration.front[place], study.costs[0]) for place in exploration.contenders]
        low, high = (quantity(study.costs[0], end(costs)) for end in (min, max))
        yield f"Within the noise, best could be any of {len(costs)} designs from {low} to {high}."
