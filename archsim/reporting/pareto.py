"""The plots of a study: its Pareto front, its progress, and the importance of its keys."""

import itertools
import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.container import ErrorbarContainer
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, PercentFormatter
from matplotlib.transforms import Bbox

from archsim.reporting import colours, error_bars
from archsim.reporting.figures import (
    HATCHES,
    MARKERS,
    PALETTE,
    Drawing,
    figure,
    labelled,
    lay_out,
    literal,
    scale_metric,
    subplots,
    unequal_inputs,
    wrapped,
)
from archsim.reporting.paper import Paper
from archsim.reporting.run_tables import setting
from archsim.reporting.study import repeated, short_key
from archsim.schema.goal import CONSTRAINTS
from archsim.schema.metrics import ACCURACIES, AREA, BALANCED, LIFE, METRICS
from archsim.schema.study import PICKS, Design, Exploration, FrontPoint
from archsim.schema.tabular import Records
from archsim.schema.units import ESTIMATED

_GREY = "#b5b5b5"
_OTHERS = {"dominated": ".", "infeasible": "x"}
"""The marks of the designs that are drawn beside the front."""
_NARROW = 0.1
"""The axis zooms in on a front that spans less than this share of it."""
_NUMBERED = 26
"""The most points of a front that get a number. A longer front has every second one numbered, or fewer."""
_NUMBER_POINTS, _MARKER_POINTS = 8, 6
_NUMBER_OFFSETS = [
    (10, -8),
    *sorted(itertools.product(range(-59, 70, 15), range(-50, 60, 10)), key=lambda xy: math.dist(xy, (16, -8))),
]
"""The positions that a point's number may take, in points from its marker. They are in order of preference."""


def front(exploration: Exploration, paper: Paper | None = None) -> Drawing:
    """Draw a panel for each cost, against accuracy, or against the first cost if accuracy is not an objective.

    A design is drawn at its mean accuracy. In print, the table of keys is left out, because the CSV file holds it.
    """
    study = exploration.study
    vertical = study.accuracy if study.accuracy in study.objectives or len(study.costs) == 1 else study.costs[0]
    if all(getattr(design, vertical) is None for design in exploration.designs):
        vertical = "model_bytes"
    across = [name for name in study.costs if name != vertical] or study.costs
    heads, *rows = [""] if paper else _key(exploration)
    columns = paper.columns(len(across)) if paper else len(across)
    inches = 2.3 + 4.7 * len(across) + (0.075 * len(heads) if rows else 0)
    drawing = figure(inches, 5.4, paper, 16 * math.ceil(len(across) / columns))
    panels = subplots(drawing, len(across), columns, sharey=True)
    if rows:
        text = "\n".join(map(_unspaced, (heads, *rows)))
        font: dict[str, Any] = {"family": "monospace", "fontsize": 8}
        panels[-1].annotate(text, (1, 1), (8, 0), "axes fraction", "offset points", va="top", linespacing=1.3, **font)
    for panel, name in zip(panels, across, strict=True):
        _panel(drawing, panel, exploration, name, vertical)
        _label_picks(drawing, panel, exploration, (name, vertical))
        _scale(panel, "x", name, exploration)
    for panel in panels[::columns]:
        _scale(panel, "y", vertical, exploration)
    drawing.numbers = _records(exploration, across, vertical)
    entries, where = labelled(panels[0]), _conditions(exploration, [*across, vertical])
    if paper:
        # What the error bars mean is too long for a legend of several columns.
        meanings = [name for name, handle in entries.items() if isinstance(handle, ErrorbarContainer)]
        entries = {name: handle for name, handle in entries.items() if name not in meanings}
        platform = [f"Designs on {only}."] if (only := _only_platform(exploration)) else []
        drawing.remark(" ".join([*platform, where, *(f"Error bars: {name}." for name in meanings)]), paper.letters)
    drawing.key(entries, 3, fontsize=9)
    title = _title(exploration, "Pareto front" if exploration.front else "No feasible design")
    drawing.heading(f"{title}\n{wrapped(where, 25 + 55 * len(across))}", fontsize=11)
    if rows:
        lay_out(drawing)  # The numbers are placed by where the points lie in the final layout.
        for panel, name in zip(panels, across, strict=True):
            _number_points(panel, exploration, (name, vertical))
    return drawing


def _conditions(exploration: Exploration, metrics: Sequence[str]) -> str:
    """Return the conditions under which `metrics` were estimated."""
    units = {METRICS[name].unit for name in metrics}
    said = f"{'Energy' if units & {*ESTIMATED, LIFE} else 'Estimated'} {exploration.conditions()}."
    return f"{said} Area is before layout." if AREA in units else said


def _only_platform(exploration: Exploration) -> str | None:
    """Return the platform of all the designs, or None if there are several."""
    platforms = {design.platform for design in (*exploration.designs, *exploration.front)}
    return platforms.pop() if len(platforms) == 1 else None


def _records(exploration: Exploration, across: list[str], vertical: str) -> Records:
    """Return the points of the front, followed by the other designs that are drawn."""

    def record(design: Design) -> dict[str, Any]:
        return design.judged().model_dump(include={"trial", "algorithm", "platform", "status", *across, vertical})

    records = []
    for point in exploration.front:
        picks = [pick for pick in PICKS if getattr(exploration, pick) == point]
        own = record(point) | {"robust": point.robust, "pick": " ".join(picks)}
        if vertical in ACCURACIES:
            middle, bar, _ = _spread(exploration, point, vertical)
            own |= error_bars.ends(middle, bar) | {"on_test_rows": _on_test_rows(point, vertical)}
        records.append(own | point.settings)
    return records + [record(design) | design.settings for design in exploration.designs if design.status in _OTHERS]


def _numbered(exploration: Exploration) -> dict[int, FrontPoint]:
    """Return the points that get a number, by their positions on the front, counted from 1."""
    return dict(list(enumerate(exploration.front, 1))[:: math.ceil(len(exploration.front) / _NUMBERED) or 1])


def _key(exploration: Exploration) -> list[str]:
    """Return the lines of a table of the numbered points, with the keys that differ along the front."""
    points, columns = _numbered(exploration), dict[str, list[str]]()
    for key in dict.fromkeys(key for point in points.values() for key in point.settings):
        cells = [setting(point.settings[key])[:16] if key in point.settings else "" for point in points.values()]
        if len(set(cells) - {""}) > 1:
            columns[short_key(key)] = cells
    trials = ["trial", *(str(point.trial) for point in points.values())]
    table = [["", *map(str, points)], trials, *([name, *cells] for name, cells in columns.items())]
    padded = ([cell.rjust(max(map(len, column))) for cell in column] for column in table)
    return list(map("  ".join, zip(*padded, strict=True))) if columns else [""]


def _unspaced(line: str) -> str:
    """Escape a line, keeping the spaces that align a table."""
    return "\N{NO-BREAK SPACE}".join(map(literal, line.split(" ")))


def _panel(drawing: Drawing, panel: Axes, exploration: Exploration, x: str, y: str) -> None:
    def places(designs: Sequence[Design]) -> tuple[list[float], list[float]]:
        judged = [design.judged() for design in designs]
        return [getattr(design, x) for design in judged], [getattr(design, y) for design in judged]

    size = 0.7 if drawing.paper else 1
    for status, marker in _OTHERS.items():
        if designs := [each for each in exploration.designs if each.status == status and getattr(each, y) is not None]:
            label = f"{status} on some workload" if status == "infeasible" and exploration.study.workloads else status
            panel.plot(*places(designs), marker, color=_GREY, markersize=5 * size, label=label)
    points = exploration.front
    if len(exploration.study.objectives) == 2:
        panel.plot(*places(points), drawstyle="steps-post", color=_GREY, linewidth=1)
    platforms = list(dict.fromkeys(point.platform for point in points))
    for place, series in enumerate(dict.fromkeys((point.algorithm, point.platform) for point in points)):
        own = [point for point in points if (point.algorithm, point.platform) == series]
        # In grey, only its mark tells one algorithm from another.
        kind = place if drawing.paper else platforms.index(series[1])
        colour, marker = colours.of_algorithm(series[0]), MARKERS[kind % len(MARKERS)]
        if y in ACCURACIES:
            _spreads(panel, exploration, own, (x, y), colour)
        name = literal(series[0] if drawing.paper and _only_platform(exploration) else f"{series[0]} on {series[1]}")
        for robust, label in ((True, name), (False, f"{name}, not robust")):
            if chosen := [point for point in own if point.robust == robust]:
                face = colour if robust else "white"
                panel.plot(*places(chosen), marker, color=colour, markerfacecolor=face, ms=6 * size, label=label)
    if y in ACCURACIES and points:
        tests = [_on_test_rows(point, y) for point in points]
        panel.plot(places(points)[0], tests, "_", color="black", markersize=9 * size, label="test accuracy")
    for key, limit in exploration.study.constraints.items():
        for name, draw in ((x, panel.axvline), (y, panel.axhline)):
            if CONSTRAINTS.get(key) == name:
                draw(limit, color="black", linestyle="--", linewidth=1, label=key)
    panel.grid(alpha=0.25)
    panel.margins(0.1, 0.14)


def _on_test_rows(point: FrontPoint, name: str) -> float:
    return (point.balanced_test_accuracy if name == BALANCED else point.test_accuracy) or 0.0


def _place(point: FrontPoint, axes: tuple[str, str]) -> tuple[float, float]:
    x, y = axes
    return getattr(point, x), getattr(point.judged(), y)


def _number_points(panel: Axes, exploration: Exploration, axes: tuple[str, str]) -> None:
    """Number the front's points. A number with no room beside its point moves away, and a line leads to it."""
    dots_per_point = panel.figure.dpi / 72

    def box(point: FrontPoint, offset: tuple[int, int], width: float, height: float) -> Bbox:
        centre = panel.transData.transform(_place(point, axes)) + np.multiply(offset, dots_per_point)
        half = np.multiply((width, height), dots_per_point / 2)
        return Bbox(np.array([centre - half, centre + half]))

    taken = [box(point, (0, 0), _MARKER_POINTS, _MARKER_POINTS) for point in exploration.front]
    taken += [Text.get_window_extent(label) for label in panel.texts]
    for number, point in _numbered(exploration).items():
        width = 0.7 * _NUMBER_POINTS * len(str(number)) + 2
        boxes = {offset: box(point, offset, width, _NUMBER_POINTS + 1) for offset in _NUMBER_OFFSETS}
        inside = [offset for offset, own in boxes.items() if panel.bbox.count_contains(own.corners()) == 4]
        free = (offset for offset in inside if not boxes[offset].count_overlaps(taken))
        offset = next(free, _NUMBER_OFFSETS[0])
        taken.append(boxes[offset])
        line = {"arrowstyle": "-", "linewidth": 0.4, "shrinkA": 0, "shrinkB": 3}
        label = panel.annotate(
            str(number),
            _place(point, axes),
            offset,
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=_NUMBER_POINTS,
            bbox={"facecolor": "white", "linewidth": 0, "pad": 0.5, "alpha": 0.7},
            arrowprops=None if offset == _NUMBER_OFFSETS[0] else line,
        )
        label.set_in_layout(False)


def _label_picks(drawing: Drawing, panel: Axes, exploration: Exploration, axes: tuple[str, str]) -> None:
    x, _ = axes
    for name in PICKS:
        point = getattr(exploration, name)
        if point and (same := [pick for pick in PICKS if getattr(exploration, pick) == point])[0] == name:
            label, line = ", ".join(same), {"arrowstyle": "-", "linewidth": 0.7}
            # The cheapest point is at an edge, where its label would cover the axis.
            # The knee often lies beside the best, so its label goes higher.
            shift = {"cheapest": (-24 if METRICS[x].maximise else 12, -34), "knee": (4, 32), "best": (-24, 16)}[name]
            place = _place(point, axes)
            said = panel.annotate(label, place, shift, textcoords="offset points", ha="center", arrowprops=line)
            said.set_in_layout(not drawing.paper)
            drawing.movable.append(said)


def _spread(exploration: Exploration, point: FrontPoint, name: str) -> tuple[float, list[float] | None, str]:
    """Return an error bar's middle, its distances down and up, and its legend label.

    The bar is the deviation over the seeds or folds. For a setting that was trained once, it is a confidence interval.
    """
    scores, single = repeated(point, name), getattr(point, name)
    if len(scores) > 1:
        return fmean(scores), [stdev(scores)] * 2, f"± standard deviation of {exploration.repeats}"
    if exploration.validation_rows:
        return single, error_bars.around(single, exploration.validation_rows)[:, 0].tolist(), error_bars.MEANING
    return single, None, ""


def _spreads(
    panel: Axes, exploration: Exploration, points: list[FrontPoint], axes: tuple[str, str], colour: str
) -> None:
    x, y = axes
    middles, bars, (label, *_) = zip(*(_spread(exploration, point, y) for point in points), strict=True)
    if None in bars:
        return
    label = "" if label in panel.get_legend_handles_labels()[1] else label
    across = [getattr(point, x) for point in points]
    style: dict[str, Any] = {"alpha": 0.55, "capsize": 2, "elinewidth": 1}
    panel.errorbar(across, middles, np.transpose(bars), fmt=".", color=colour, label=label, zorder=1.9, **style)


def _scale(panel: Axes, direction: str, name: str, exploration: Exploration) -> None:
    metric, axis = METRICS[name], panel.xaxis if direction == "x" else panel.yaxis
    values = [value for design in exploration.designs if (value := getattr(design, name)) is not None]
    notes = dict.fromkeys(ESTIMATED, " (estimated)") | {LIFE: f" on {exploration.battery} (estimated)"}
    note = notes.get(metric.unit, "")
    view = _close_view(exploration, name, values) if direction == "x" else None
    if view:
        panel.set_xlim(view)
        note += "; designs far from the Pareto front are off the scale"
    axis.set_label_text(metric.label[0].upper() + metric.label[1:] + note)
    limits = [limit for key, limit in exploration.study.constraints.items() if CONSTRAINTS.get(key) == name and limit]
    scale_metric(panel, direction, metric.unit, list(view) if view else values + limits)


def _close_view(exploration: Exploration, name: str, values: list[float]) -> tuple[float, float] | None:
    """Return axis limits around the front if it would otherwise shrink to a line, as when a sensor dominates power."""
    own = [getattr(point, name) for point in exploration.front]
    if name not in ("average_power_w", "battery_life_s") or len(set(own)) < 2:
        return None
    low, high = min(own), max(own)
    if math.log(high / low) > _NARROW * math.log(max(values) / min(values)):
        return None
    margin = (high / low) ** 0.25
    return low / margin, high * margin


def hypervolume(exploration: Exploration, paper: Paper | None = None) -> Drawing:
    drawing, shares = figure(6.5, 3.8, paper, 13), [0, *exploration.hypervolume]
    drawing.numbers = [{"trials": trials, "hypervolume_share": share} for trials, share in enumerate(shares)]
    panel = drawing.subplots()
    panel.plot(range(exploration.trials + 1), shares, drawstyle="steps-post", color=PALETTE[0])
    panel.set(xlabel="Trials", ylabel="Share of the final hypervolume", ylim=(0, 1.03))
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.yaxis.set_major_formatter(PercentFormatter(1))
    panel.grid(alpha=0.25)
    drawing.heading(_title(exploration, "Progress"))
    _remark_on_inputs(drawing, exploration)
    return drawing


def importance(exploration: Exploration, paper: Paper | None = None) -> Drawing:
    shares = exploration.importance
    keys = sorted(next(iter(shares.values()), ()), key=lambda key: sum(share[key] for share in shares.values()))
    drawing = figure(
        6.5, 2.1 + 0.22 * len(keys) * max(len(shares), 2), paper, 5 + 0.8 * len(keys) * max(len(shares), 2)
    )
    drawing.numbers = [{"objective": name, "key": key, "share": shares[name][key]} for name in shares for key in keys]
    panel = drawing.subplots()
    for index, (name, share) in enumerate(shares.items()):
        height = 0.8 / len(shares)
        rows = np.arange(len(keys)) + 0.4 - (index + 0.5) * height
        style: dict[str, Any] = {"color": PALETTE[index % len(PALETTE)], "label": METRICS[name].label}
        if paper:
            style |= {"hatch": HATCHES[index % len(HATCHES)], "edgecolor": "black", "linewidth": 0.4}
        panel.barh(rows, [share[key] for key in keys], height, **style)
    panel.set_yticks(range(len(keys)), [literal(key) for key in keys])
    panel.set(xlabel="Share of the variation among the designs tried", xlim=(0, 1))
    panel.xaxis.set_major_formatter(PercentFormatter(1))
    if shares:
        drawing.key(labelled(panel), min(len(shares), 3))
    else:
        panel.text(0.5, 0.5, "Too few designs to estimate importance", ha="center", transform=panel.transAxes)
    drawing.heading(_title(exploration, "Importance"))
    _remark_on_inputs(drawing, exploration)
    return drawing


def _remark_on_inputs(drawing: Drawing, exploration: Exploration) -> None:
    if said := unequal_inputs(exploration.inputs):
        drawing.remark(" ".join(said), 80)


def _title(exploration: Exploration, what: str) -> str:
    return literal(f"{what}: {exploration.study.name} on {exploration.workload}, {exploration.trials:,} trials")
