"""A study's designs in words."""

from statistics import fmean, stdev

from archsim.reporting.units import count
from archsim.schema.metrics import ACCURACIES, ACCURACY, BALANCED, LIFE, METRICS
from archsim.schema.study import Design, Exploration, FrontPoint
from archsim.schema.units import duration, percent, si


def quantity(name: str, value: float | None) -> str:
    """A metric as people read it."""
    if value is None:
        return ""
    unit = METRICS[name].unit
    if unit == LIFE or name == "busy_share":
        return duration(value) if unit == LIFE else percent(value)
    return f"{value:.1%}" if unit == "%" else si(value, unit) if unit else count(value)


def describe(design: Design) -> str:
    keys = (f"{key.partition('.')[2]}={value}" for key, value in design.settings.items())
    return " ".join([design.algorithm, *keys, f"on {design.platform}"])


def shown(exploration: Exploration) -> list[str]:
    """The metrics that the study uses, and at a rate those that its user will ask for."""
    rated = ("average_power_w", "battery_life_s", "busy_share") if exploration.queries_per_s else ()
    return [name for name in METRICS if exploration.study.uses(name) or name in rated]


def _shows_energy(exploration: Exploration) -> bool:
    """Whether a figure that is shown rests on the energy coefficients."""
    return any(METRICS[name].unit in ("J", "W", LIFE) for name in shown(exploration))


def cost_legend(exploration: Exploration) -> str:
    estimated = "Energy is an estimate" if _shows_energy(exploration) else "Costs are estimates"
    return f"{estimated}, {exploration.conditions()}."


def label(exploration: Exploration, name: str) -> str:
    return f"life on {exploration.battery}" if METRICS[name].unit == LIFE else METRICS[name].label


def figures(exploration: Exploration, design: Design) -> dict[str, str]:
    """The metrics that are shown, by their labels. An accuracy is the mean by which the design was judged."""
    values = {name: getattr(design.judged(), name) for name in shown(exploration)}
    averaged = design.means if exploration.study.seeds > 1 or exploration.repeated_over == "folds" else {}
    return {
        ("mean " if name in averaged else "") + label(exploration, name): quantity(name, value)
        for name, value in values.items()
        if value is not None
    }


def repeated(point: FrontPoint, name: str) -> list[float]:
    """An accuracy on validation rows, for each seed or fold."""
    return point.balanced_by_seed if name == BALANCED else point.validation_by_seed


def figure_columns(exploration: Exploration, points: list[FrontPoint]) -> dict[str, list[str]]:
    """The columns of a table of the front that follow its settings."""
    costs = (name for name in shown(exploration) if name not in ACCURACIES)
    columns = {label(exploration, name): [quantity(name, getattr(point, name)) for point in points] for name in costs}
    columns |= accuracy_columns(exploration, points)
    if _shows_energy(exploration):
        columns["robust"] = ["yes" if point.robust else "no" for point in points]
    return columns


def accuracy_columns(exploration: Exploration, points: list[FrontPoint]) -> dict[str, list[str]]:
    """Each is over the seeds or folds, as `table_legend` says, but for the test accuracy of the config file."""

    def spread(scores: list[float], single: float | None = None) -> str:
        return f"{fmean(scores):.1%} ± {100 * stdev(scores):.1f}" if len(scores) > 1 else quantity(ACCURACY, single)

    columns = {"validation": [spread(point.validation_by_seed, point.validation_accuracy) for point in points]}
    if exploration.study.uses(BALANCED):
        columns["balanced"] = [spread(point.balanced_by_seed, point.balanced_accuracy) for point in points]
    columns["test"] = [quantity(ACCURACY, point.test_accuracy) for point in points]
    return columns | {f"test, {exploration.repeats}": [spread(point.test_by_seed) for point in points]}


def table_legend(exploration: Exploration) -> list[str]:
    said = []
    if _shows_energy(exploration):
        said.append("A robust design stays on the front across the ranges of the energy coefficients.")
    if exploration.study.uses(BALANCED):
        said.append("Balanced accuracy is the mean recall of the classes, on validation rows.")
    if any(len(point.test_by_seed) > 1 for point in exploration.front):
        said.append(f"A figure with ± is the mean over {exploration.repeats}, and their standard deviation in points.")
    if exploration.noise is not None:
        said.append(
            f"Best is the cheapest design within {100 * exploration.noise:.1f} points, one standard error, "
            f"of the highest {METRICS[exploration.study.accuracy].label}."
        )
    return said
