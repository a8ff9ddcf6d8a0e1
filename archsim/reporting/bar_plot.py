"""Grouped bars of a comparison, normalized to its baseline, with their geometric mean."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from archsim.errors import InputError
from archsim.reporting import colours, measures
from archsim.reporting.comparison_plot import MISFIT, MISFIT_MEANING, circumstances
from archsim.reporting.figures import (
    HATCHES,
    PALETTE,
    Drawing,
    figure,
    literal,
    shortened,
    subplots,
    unequal_inputs,
    wrapped,
)
from archsim.reporting.normalized import MEAN, NO_MEAN, RATIOS, Bar, bars
from archsim.reporting.paper import Paper
from archsim.schema.comparison import Comparison, Row
from archsim.schema.units import two_digits

DEFAULT = ("energy_per_query_j", "latency_s")

_TITLES = {
    "energy_per_query_j": "energy",
    "latency_s": "delay",
    "energy_delay_js": "energy \N{MULTIPLICATION SIGN} delay",
}
_COLOURS = (PALETTE[0], "#f2f2f2", PALETTE[1], PALETTE[2], PALETTE[6], PALETTE[3], PALETTE[4], PALETTE[5])
"""Adjacent colours differ in lightness, so that they can be told apart in grey."""
_GROUP = 0.84
"""The share of a group's room that its bars fill."""
_LINEAR_SPAN = 20
_LABEL_LETTERS = 24
"""The most characters that fit along a y axis on a screen."""
_ABOVE: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "va": "bottom"}
_BACKED: dict[str, Any] = {"bbox": {"facecolor": "white", "linewidth": 0, "pad": 0.4}, "zorder": 0.95}
"""The style of a label that hides the lines behind it, but not the edge of the next bar."""


def plot(comparison: Comparison, metrics: Sequence[str] = (), paper: Paper | None = None) -> Drawing:
    """Draw a panel for each metric, with a group for each workload and a bar for each design.

    With one workload and several algorithms and platforms, there is a group for each platform instead.
    """
    measures.check_known(comparison.rows, metrics)
    shown = {name: list(chain(*bars(comparison, name).values())) for name in metrics or DEFAULT}
    for name, own in shown.items():
        if all(bar.ratio is None for bar in own):
            raise InputError(f"the baseline has no {name} to divide by; give another --baseline or --metric")
    groups = list(dict.fromkeys(_group(comparison, bar) for own in shown.values() for bar in own))
    groups.sort(key=lambda group: group is None)
    styles = _styles(comparison)
    inches = min(16, max(7, 1.5 + 0.2 * len(groups) * (len(styles) + 1)))
    drawing = figure(inches, 1.3 + 2 * len(shown), paper, 3.6 + 7 * len(shown))
    panels = subplots(drawing, len(shown), 1, sharex=True)
    for panel, (name, own) in zip(panels, shown.items(), strict=True):
        _panel(drawing, panel, comparison, own, groups)
        panel.set_ylabel(wrapped(f"Normalized {_TITLES.get(name, RATIOS[name].label)}", _LABEL_LETTERS))
        drawing.numbers += [_record(comparison, name, bar) for bar in own]
    panels[-1].set_xticks(range(len(groups)), [MEAN if group is None else shortened(group) for group in groups])
    if groups[-1] is None:
        panels[-1].get_xticklabels()[-1].set_fontstyle("italic")
    drawing.align_ylabels()
    drawing.key({literal(name): Patch(**style) for name, style in styles.items()}, 4, above=True)
    drawing.remark(_remark(comparison, list(chain(*shown.values()))), 100)
    return drawing


def _is_by_platform(comparison: Comparison) -> bool:
    """Return whether the groups are platforms, and not workloads."""
    algorithms, platforms = {row.algorithm for row in comparison.rows}, {row.platform for row in comparison.rows}
    return len(comparison.workloads) == 1 and len(algorithms) > 1 and len(platforms) > 1


def _group(comparison: Comparison, bar: Bar) -> str | None:
    return bar.row.platform if _is_by_platform(comparison) else bar.workload


def _name(comparison: Comparison, row: Row) -> str:
    """Return the shortest name that distinguishes the design from the others in its group."""
    if len({other.algorithm for other in comparison.rows}) == 1:
        return row.platform
    if _is_by_platform(comparison) or len({other.platform for other in comparison.rows}) == 1:
        return row.algorithm
    return f"{row.algorithm} on {row.platform}"


def _styles(comparison: Comparison) -> dict[str, dict[str, Any]]:
    """Return the style of each of a group's bars, by its name. A bar that is named by its algorithm has that colour."""
    styles = {}
    for place, (name, row) in enumerate({_name(comparison, row): row for row in comparison.rows}.items()):
        if name == row.algorithm:
            colour, hatch = colours.of_algorithm(name), HATCHES[place % len(HATCHES)]
        else:
            colour, hatch = _COLOURS[place % len(_COLOURS)], HATCHES[max(place - 1, 0) % len(HATCHES)]
        styles[name] = {"facecolor": colour, "hatch": hatch, "edgecolor": "black", "linewidth": 0.5}
    return styles


def _panel(drawing: Drawing, panel: Axes, comparison: Comparison, shown: list[Bar], groups: list[str | None]) -> None:
    floor, styles = _scale(panel, [bar.ratio for bar in shown if bar.ratio]), _styles(comparison)
    width, values = _GROUP / len(styles), []
    for bar in shown:
        name = _name(comparison, bar.row)
        across = groups.index(_group(comparison, bar)) + (list(styles).index(name) + 0.5) * width - _GROUP / 2
        if bar.ratio:
            style = styles[name] if bar.works else styles[name] | {"facecolor": "white", "linestyle": ":"}
            panel.bar(across, bar.ratio - floor, width, bottom=floor, **style)
        spot = across, bar.ratio or floor
        if bar.ratio is None:
            panel.plot(across, 0.05, "x", color="black", markersize=3, mew=0.7, transform=panel.get_xaxis_transform())
        elif not bar.works:
            panel.annotate(MISFIT, spot, (0, -2), **_ABOVE)
        elif (bar.workload is None or len(comparison.workloads) == 1) and bar.row.label != bar.row.baseline:
            values.append(panel.annotate(two_digits(bar.ratio), spot, (0, 2.5), rotation=90, **_BACKED, **_ABOVE))
    drawing.spare.append(values)
    drawing.topmost += values
    panel.axhline(1, color="black", linewidth=0.6, linestyle="--", zorder=0.9)
    if groups[-1] is None:
        panel.axvline(len(groups) - 1.5, color="0.5", linewidth=0.6)
    panel.set_xlim(-0.5, len(groups) - 0.5)
    panel.tick_params("x", length=0)
    panel.grid(axis="y", color="0.88")
    panel.set_axisbelow(True)
    panel.spines[["top", "right"]].set_visible(False)


def _scale(panel: Axes, ratios: list[float]) -> float:
    """Set up the y axis, and return the height at which the bars start."""
    least, most = min([1, *ratios]), max([1, *ratios])
    if most <= _LINEAR_SPAN * least:
        floor, top = 0.0, 1.1 * most
        panel.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        # The axis starts at a power of ten that is low enough for the shortest bar to show its hatching.
        floor, top = 10.0 ** math.floor(math.log10(least / 1.5)), 1.6 * most
        panel.set_yscale("log")
        panel.yaxis.set(major_locator=LogLocator(numticks=20), minor_locator=NullLocator())
    panel.yaxis.set_major_formatter(FuncFormatter(lambda value, _: two_digits(value) if floor else f"{value:g}"))
    panel.set_ylim(floor, top)
    return floor


def _remark(comparison: Comparison, shown: list[Bar]) -> str:
    baselines = {comparison.baseline_of(row).label: comparison.baseline_of(row) for row in comparison.rows}
    first = next(iter(baselines.values()))
    if len(baselines) == 1:
        baseline = f"{first.algorithm} on {first.platform}"
    elif all(row.platform == first.platform for row in baselines.values()):
        baseline = f"the same algorithm on {first.platform}"
    else:
        baseline = f"{first.algorithm} on the same platform"
    workload = f" for {first.workload}" if _is_by_platform(comparison) else ""
    said = [f"Estimates{workload}, normalized to {baseline}; {circumstances(comparison)}."]
    said += unequal_inputs(comparison.inputs)
    if any(bar.ratio and not bar.works for bar in shown):
        said.append(f"{MISFIT} The design or its baseline {MISFIT_MEANING}.")
    if any(bar.ratio is None for bar in shown):
        said.append("A cross marks a missing value.")
    if any(bar.workload is None and bar.ratio is None for bar in shown):
        said.append(NO_MEAN)
    return " ".join(said)


def _record(comparison: Comparison, name: str, bar: Bar) -> dict[str, Any]:
    row, is_mean = bar.row, bar.workload is None
    return {
        "metric": name,
        "workload": MEAN if is_mean else bar.workload,
        "algorithm": row.algorithm,
        "platform": row.platform,
        "baseline": row.baseline,
        "ratio": bar.ratio,
        "works": bar.works,
        "value": None if is_mean else getattr(row, name),
        "baseline_value": None if is_mean else getattr(comparison.baseline_of(row), name),
    }
