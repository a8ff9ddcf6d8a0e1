"""Metrics against a sweep's keys: lines for one key, and heat maps for two."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from archsim.reporting import colours, error_bars, measures
from archsim.reporting.comparison_plot import MISFIT, MISFIT_MEANING
from archsim.reporting.figures import (
    DASHES,
    MARKERS,
    Drawing,
    figure,
    is_wide,
    literal,
    scale_metric,
    subplots,
    unequal_inputs,
    wrapped,
)
from archsim.reporting.measures import MEASURES
from archsim.reporting.normalized import works
from archsim.reporting.paper import Paper
from archsim.reporting.run_tables import setting
from archsim.reporting.sweep_points import Point, cost, points
from archsim.reporting.text import sentence
from archsim.schema.metrics import LIFE
from archsim.schema.sweep import Sweep
from archsim.schema.units import ESTIMATED

_ACCURACY = "test_accuracy"
_ACCURACIES = ("validation_accuracy", _ACCURACY)
_MOST_MAPS, _MOST_CELLS, _MOST_TICKS = 8, 12, 10

Series = dict[tuple[str, ...], list[Point]]
"""The points of each line or map, by its algorithm, workload and platform, and the values of further keys."""
Drawn = list[tuple[Point, dict[str, float | None]]]
"""Points, each with the ends of its error bar."""
_IN_PRINT = {
    "dim": "Dimension",
    "levels": "Quantization levels",
    "chunk": "Chunk size",
    "features": "Features",
    "input_bits": "Input bit width",
    "model_bits": "Model bit width",
    "bit_error_rate": "Bit error rate",
    "queries_per_s": "Queries per second",
}


def plot(sweep: Sweep, metrics: Sequence[str] = (), paper: Paper | None = None) -> Drawing:
    """Draw `metrics` against the swept keys. The default metrics are accuracy, and energy or power."""
    measures.check_known(sweep.rows, metrics)
    maps, field = _series(sweep, ()), cost(sweep)[0]
    if len(sweep.keys) == 2 and len(maps) <= _MOST_MAPS:
        shown = metrics or (*_ACCURACIES, field)
        drawing, said = _maps(sweep, maps, shown, paper), [f"Means of {sweep.seeds} seeds."] if sweep.seeds > 1 else []
    else:
        shown = metrics or (_ACCURACY, field)
        spread = f"standard deviation of {sweep.seeds} seeds" if sweep.seeds > 1 else error_bars.MEANING
        drawing = _lines(sweep, shown, paper)
        said = [f"Error bars: {spread}."] if sweep.seeds > 1 or _ACCURACY in shown else []
    if paper and len(places := {(row.workload, row.platform) for row in sweep.rows}) == 1:
        # The brief names of the series leave these out.
        said.insert(0, literal("Workload {} on {}.".format(*places.pop())))
    if any(MEASURES[name].unit in (*ESTIMATED, LIFE) for name in shown):
        said.append(f"Energy is estimated {sweep.conditions()}.{_batches(sweep)}")
    elif not all(map(measures.is_accuracy, shown)):
        said.append(f"Costs are estimates.{_batches(sweep)}")
        if "usage.input" not in sweep.keys:
            said += unequal_inputs({row.platform: row.input for row in sweep.rows})
    drawing.heading(wrapped(" ".join(said), int(12 * drawing.get_figwidth())), fontsize=9)
    if paper and said:
        drawing.remark(" ".join([*said, drawing.get_supxlabel()]), paper.letters)
    return drawing


def _batches(sweep: Sweep) -> str:
    batches = {row.batch for row in sweep.rows if row.batch}
    if batches <= {1}:
        return ""
    sizes = f"{min(batches):,} to {max(batches):,}" if len(batches) > 1 else f"{max(batches):,}"
    return f" Processors take {sizes} queries at a time."


def _series(sweep: Sweep, further: Sequence[str]) -> Series:
    found: Series = {}
    for point in points(sweep):
        row = point.first
        keys = (f"{_short(key)}={setting(row.settings[key])}" for key in further if key in row.settings)
        found.setdefault((row.algorithm, row.workload, row.platform, *keys), []).append(point)
    return found


def _short(key: str) -> str:
    return key.partition(".")[2]


def _axis_label(key: str, paper: Paper | None) -> str:
    """Label an axis with its key. For print, use the usual name of the quantity."""
    return _IN_PRINT.get(key.rpartition(".")[2], _short(key)) if paper else key


def _names(series: Series, brief: bool) -> dict[tuple[str, ...], str]:
    """Name each series. A `brief` name leaves out the workload and the platform if all series share them."""
    if brief and len({own[1:3] for own in series}) == 1:
        return {own: literal(", ".join([own[0], *own[3:]])) for own in series}
    return {own: literal(", ".join([f"{own[0]} on {own[1]}", *own[2:]])) for own in series}


def _values(sweep: Sweep, key: str) -> list[Any]:
    """Return a key's values. Numbers are sorted, and other values stay in the order given."""
    found = list({repr(row.settings[key]): row.settings[key] for row in sweep.rows if key in row.settings}.values())
    return sorted(found) if _are_numbers(found) else found


def _are_numbers(values: Sequence[Any]) -> bool:
    return bool(values) and all(type(value) in (int, float) for value in values)


def _record(keys: Sequence[str], point: Point, name: str) -> dict[str, Any]:
    """Return a point's row for the CSV file. A key that does not apply to the point is left empty."""
    row = point.first
    record = {"metric": name, "workload": row.workload, "algorithm": row.algorithm, "platform": row.platform}
    keyed = {key: row.settings.get(key) for key in keys}
    return record | keyed | {"value": point.mean(name), "works": _works(point, name)}


def _works(point: Point, name: str) -> bool:
    return all(works(row, name) for row in point.rows)


def _lines(sweep: Sweep, metrics: Sequence[str], paper: Paper | None) -> Drawing:
    """Draw lines, with a colour for each algorithm and a line style for each workload and platform."""
    key, series = next(iter(sweep.keys), None), _series(sweep, sweep.keys[1:])
    names = _names(series, brief=paper is not None)
    columns = max(1, min(3, 120 // max(map(len, names.values()))))
    across = paper.columns(len(metrics)) if paper else min(len(metrics), 3)
    down, key_inches = math.ceil(len(metrics) / across), 0.22 * min(math.ceil(len(series) / columns), 60)
    drawing = figure(max(10, 5 * across), 4 * down + key_inches, paper, 4 + 9.5 * down)
    panels = dict(zip(metrics, subplots(drawing, len(metrics), across, sharex=True), strict=True))
    place = _axis(panels[metrics[-1]], _values(sweep, key)) if key else None
    kinds, handles = list(dict.fromkeys(own[1:] for own in series)), {}
    for number, (own, some) in enumerate(series.items()):
        kind = number if paper else kinds.index(own[1:])
        line: dict[str, Any] = {"color": colours.of_algorithm(own[0]), "linestyle": DASHES[kind % len(DASHES)]}
        mark: dict[str, Any] = {"marker": MARKERS[kind % len(MARKERS)], "markersize": 3.5 if paper else 5}
        # A point to which the key does not apply is drawn as a horizontal line.
        swept = [(place(p.first.settings[key]), p) for p in some if place and key in p.first.settings]
        level = [point for point in some if key and key not in point.first.settings]
        placed = sorted(swept, key=lambda pair: pair[0]) if key else [(number, some[0])]
        for name, panel in panels.items():
            drawn = _line(panel, name, placed, mark, line) + _levels(panel, name, level, line)
            drawing.numbers += [_record(sweep.keys, point, name) | ends for point, ends in drawn]
        handles[names[own]] = Line2D([], [], **(mark if swept or not key else {}), **line)
    if any(not record["works"] for record in drawing.numbers):
        handles[MISFIT_MEANING] = Line2D([], [], linestyle="", marker="o", color="black", markerfacecolor="white")
    for name, panel in panels.items():
        if not key:
            panel.set(xticks=[], xlim=(-0.6, len(series) - 0.4))
        panel.grid(alpha=0.25)
        values = [value for row in sweep.rows if (value := getattr(row, name)) is not None]
        note = " (estimated)" if MEASURES[name].unit in ESTIMATED and not paper else ""
        panel.set_ylabel(sentence(MEASURES[name].label) + note)
        scale_metric(panel, "y", MEASURES[name].unit, values)
    for panel in list(panels.values())[-across:]:
        scale = " (log scale)" if panel.get_xscale() in ("log", "symlog") else ""
        panel.set_xlabel(literal(_axis_label(key, paper) + scale if key else ""))
        panel.tick_params(labelbottom=True)
    drawing.key(handles, columns, dashed=True)
    return drawing


def _axis(panel: Axes, values: list[Any]) -> Callable[[Any], float]:
    """Set up the x axis, and return a function that gives a value's position on it."""
    if not _are_numbers(values):
        panel.set_xticks(range(len(values)), [literal(setting(value)) for value in values])
        return values.index
    least = min((value for value in values if value > 0), default=math.inf)
    steps = np.diff(values)
    if values[0] >= 0 and values[-1] >= 8 * least and steps.max() > 2 * steps.min():
        # A logarithmic axis cannot show 0, so an axis with a 0 starts with a short linear part.
        if values[0]:
            panel.set_xscale("log")
        else:
            panel.set_xscale("symlog", linthresh=least, linscale=0.6)
        panel.xaxis.set_minor_locator(NullLocator())
    ticks = values[:: math.ceil(len(values) / _MOST_TICKS)]
    panel.set_xticks(ticks, [f"{value:,g}" for value in ticks])
    for each in panel.figure.axes:
        each.tick_params("x", labelsize=9, labelrotation=40 * (sum(len(f"{value:,g}") + 2 for value in ticks) > 48))
    return float


def _line(
    panel: Axes, name: str, placed: Sequence[tuple[float, Point]], mark: dict[str, Any], line: dict[str, Any]
) -> Drawn:
    known = [(x, point, mean) for x, point in placed if (mean := point.mean(name)) is not None]
    panel.plot([x for x, _, _ in known], [mean for *_, mean in known], linewidth=1.2, **line)
    drawn = []
    for x, point, mean in known:
        bars: Any = point.deviation(name)
        if bars is None and name == _ACCURACY:
            bars = error_bars.around(mean, point.values("test_rows")[0])
        face = line["color"] if _works(point, name) else "white"
        panel.errorbar(x, mean, bars, linestyle="", color=line["color"], markerfacecolor=face, capsize=2, **mark)
        drawn.append((point, error_bars.ends(mean, bars)))
    return drawn


def _levels(panel: Axes, name: str, level: Sequence[Point], line: dict[str, Any]) -> Drawn:
    drawn = []
    for point in level:
        if (mean := point.mean(name)) is not None:
            panel.axhline(mean, linewidth=1.2, **line)
            if spread := point.deviation(name):
                panel.axhspan(mean - spread, mean + spread, color=line["color"], alpha=0.12, linewidth=0)
            drawn.append((point, error_bars.ends(mean, spread)))
    return drawn


def _maps(sweep: Sweep, series: Series, metrics: Sequence[str], paper: Paper | None) -> Drawing:
    """Draw a heat map for each series and metric. The maps of one metric share a colour scale."""
    axes, names = [_values(sweep, key) for key in sweep.keys], _names(series, brief=paper is not None)
    rows = min(len(axes[1]), _MOST_CELLS)
    height, width = 1.3 + 0.32 * rows, len(metrics) * min(22, max(13, 4.5 + 2.2 * len(axes[0]))) / 3
    is_stacked = paper is not None and paper.columns(len(metrics)) < len(metrics)
    down = len(series) * len(metrics) if is_stacked else len(series)
    drawing = figure(max(width, 6), 0.5 + height * down, paper, down * (4 + 1.7 * max(rows, 3)))
    panels = subplots(drawing, len(series) * len(metrics), 1 if is_stacked else len(metrics))
    for place, name in enumerate(metrics):
        column = panels[place * len(series) :][: len(series)] if is_stacked else panels[place :: len(metrics)]
        known = [point for some in series.values() for point in some if point.mean(name) is not None]
        drawing.numbers += [_record(sweep.keys, point, name) for point in known]
        means = [point.mean(name) or 0 for point in known] or [1]
        norm, label = _norm(name, min(means), max(means)), MEASURES[name].label
        for panel, (own, some) in zip(column, series.items(), strict=True):
            _map(panel, _cells(sweep.keys, axes, some), name, norm)
            drawing.spare.append(list(panel.texts))
            title = f"{names[own]}:\n{label}"
            if paper:
                title = f"{sentence(label)}: {names[own]}" if len(series) > 1 else sentence(label)
            panel.set_title(title, loc="left", fontsize=10)
            for axis, key, values in zip((panel.xaxis, panel.yaxis), sweep.keys, axes, strict=True):
                step = math.ceil(len(values) / _MOST_CELLS)
                axis.set_ticks(range(0, len(values), step), [literal(setting(value)) for value in values[::step]])
                axis.set_label_text(literal(_axis_label(key, paper)))
        aspect = (3 * max(rows, 3) if paper else 12 * height) * len(series)
        bar = drawing.colorbar(column[0].images[0], ax=column, aspect=aspect)
        bar.minorticks_off()
        ticks = _scale_ticks(norm, min(means), max(means))
        bar.set_ticks(ticks, labels=[measures.text(name, tick) for tick in ticks])
    if any(not point.delivers for some in series.values() for point in some):
        drawing.remark(f"{MISFIT} {sentence(MISFIT_MEANING)}. An empty cell has no value.", 130)
    return drawing


def _norm(name: str, least: float, most: float) -> Normalize:
    """Return the colour scale. A wide range is logarithmic, so that one large cell does not leave the others white."""
    if least == most:
        return Normalize(0, 2 * most or 1)
    if not measures.is_accuracy(name) and is_wide(least, most):
        return LogNorm(least, most)
    return Normalize(least, most)


def _scale_ticks(norm: Normalize, least: float, most: float) -> list[float]:
    """Return the ends of a colour scale, and for a logarithmic scale also its middle."""
    return [least, math.sqrt(least * most), most] if isinstance(norm, LogNorm) else sorted({least, most})


def _cells(keys: Sequence[str], axes: Sequence[list[Any]], some: list[Point]) -> dict[tuple[int, ...], Point]:
    """Return the points by column and row. A point to which a key does not apply fills that key's whole line."""
    cells: dict[tuple[int, ...], Point] = {}
    for point in sorted(some, key=lambda point: len(point.first.settings)):
        own = point.first.settings
        spans = (
            [each.index(own[key])] if key in own else range(len(each)) for key, each in zip(keys, axes, strict=True)
        )
        cells |= dict.fromkeys(itertools.product(*spans), point)
    return cells


def _map(panel: Axes, cells: dict[tuple[int, ...], Point], name: str, norm: Normalize) -> None:
    means = np.full(np.max(list(cells), axis=0)[::-1] + 1, np.nan)
    for (x, y), point in cells.items():
        if (mean := point.mean(name)) is not None:
            means[y, x] = mean
            if max(means.shape) <= _MOST_CELLS:
                said = measures.text(name, mean) if _works(point, name) else MISFIT + measures.text(name, mean)
                ink = "white" if norm(mean) > 0.6 else "black"
                panel.text(x, y, said, ha="center", va="center", fontsize=8, color=ink)
    if np.isnan(means).all():
        panel.text(0.5, 0.5, "no values", ha="center", va="center", transform=panel.transAxes)
    shades = "Blues" if MEASURES[name].maximise else "Oranges"
    panel.imshow(means, norm=norm, cmap=shades, origin="lower", aspect="auto", interpolation="none")
