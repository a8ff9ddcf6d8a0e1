"""A comparison as text, as a table for a spreadsheet and as a plot."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, LogLocator

from archsim.reporting import error_bars, normalized, power_parts, power_plot
from archsim.reporting.figures import (
    MARKERS,
    PALETTE,
    Drawing,
    figure,
    literal,
    render,
    shortened,
    subplots,
    unequal_inputs,
    wrapped,
)
from archsim.reporting.normalized import works
from archsim.reporting.paper import Paper
from archsim.reporting.tables import to_csv
from archsim.reporting.units import count
from archsim.schema.comparison import Comparison, Row, records
from archsim.schema.metrics import LIFE
from archsim.schema.units import ESTIMATED, area, duration, percent, si, two_digits
from archsim.schema.usage import paces


class Column(NamedTuple):
    title: str
    unit: str


COLUMNS = {
    "accuracy": Column("accuracy", "%"),
    "latency_s": Column("latency", "s"),
    "throughput_per_s": Column("throughput", "/s"),
    "energy_per_query_j": Column("energy per query", "J"),
    "energy_delay_js": Column("energy x delay", "J s"),
    "average_power_w": Column("average power", "W"),
    "battery_life_s": Column("battery life", LIFE),
    "busy_share": Column("time busy", "share"),
    "size_bytes": Column("model size", "B"),
    "training_time_s": Column("training time", "s"),
    "training_energy_j": Column("training energy", "J"),
}
MISFIT = "*"
MISFIT_MEANING = "does not fit, cannot keep up, or answers too late"
MISFIT_LEGEND = f"{MISFIT} {MISFIT_MEANING.capitalize()}; the value shown is for the design that comes nearest."
BATCH_LEGEND = "A processor's values are for batched queries, and its latency is that of the whole batch."
_AT_A_RATE = ("average_power_w", "battery_life_s", "busy_share")
_OF_THE_ALGORITHM = ("accuracy", "size_bytes")
_PLOTTED = {"%": ("%", 100), "share": ("%", 100), LIFE: ("days", 1 / 86_400)}
"""The units that an axis converts, each with the displayed unit and the conversion factor."""


def columns(comparison: Comparison) -> dict[str, Column]:
    """Return the columns that are meaningful for the comparison's query rate and battery."""
    if comparison.has_rate:
        hidden = ["energy_delay_js"]
    elif comparison.battery:
        hidden = ["busy_share"]
    else:
        hidden = [*_AT_A_RATE]
    if all(row.training_time_s is None for row in comparison.rows):
        hidden += ["training_time_s", "training_energy_j"]
    return {key: column for key, column in COLUMNS.items() if key not in hidden}


def all_deliver(comparison: Comparison) -> bool:
    return all(row.delivers and row.training_fits for row in comparison.rows)


def shared_batch(comparison: Comparison) -> int | None:
    """Return the batch size that every row was given, or None."""
    return comparison.batch if all(row.batch == comparison.batch for row in comparison.rows) else None


def heading(comparison: Comparison) -> str:
    battery = f"; the battery is {comparison.battery}" if comparison.battery else ""
    return f"{comparison.workload}{_batches(comparison)}: estimates {comparison.conditions()}{battery}"


def _batches(comparison: Comparison) -> str:
    if size := shared_batch(comparison):
        return f", in batches of {size:,} queries" if size > 1 else ", one query at a time"
    return ""


def circumstances(comparison: Comparison) -> str:
    """Return the conditions of the estimates in a few words, for a printed figure."""
    batch = ", processors in batches" if batch_legend(comparison) else _batches(comparison)
    rate = f", {paces(row.queries_per_s for row in comparison.rows)}" if comparison.has_rate else ""
    return f"{comparison.energy_boundary} boundary{rate}{batch}"


def places(comparison: Comparison) -> list[str]:
    """Return the fields that distinguish the rows. They are the first columns of a table."""
    return ["workload", "algorithm", "platform"] if len(comparison.workloads) > 1 else ["algorithm", "platform"]


def place_cells(row: Row, comparison: Comparison) -> list[str]:
    return [getattr(row, name) for name in places(comparison)]


def figure_table(comparison: Comparison) -> tuple[list[str], list[list[str]]]:
    """Return the headings and cells of the table of absolute values."""
    rows, left = comparison.rows, len(places(comparison))
    titles = [*places(comparison), *(column.title for column in columns(comparison).values())]
    cells = [[*place_cells(row, comparison), *figure_cells(row, comparison)] for row in rows]
    if any(row.batch not in (None, comparison.batch) for row in rows):
        titles.insert(left, "batch")
        for own, row in zip(cells, rows, strict=True):
            own.insert(left, f"{row.batch:,}" if row.batch else "")
    for title, name, written in (("LUTs", "lut", count), ("area", "area_mm2", area)):
        sizes = [getattr(row, name) for row in rows]
        if any(size is not None for size in sizes):
            titles.append(title)
            for own, row, size in zip(cells, rows, sizes, strict=True):
                own.append("" if size is None else _marked(written(size), row.delivers))
    return titles, cells


def ratio_table(comparison: Comparison) -> tuple[list[str], list[list[str]]]:
    """Return the headings and cells of the table of ratios. With several workloads, geometric means come last."""
    shown = columns(comparison)
    cells = [[*place_cells(row, comparison), *ratio_cells(row, comparison)] for row in comparison.rows]
    if len(comparison.workloads) > 1:
        means = ([own[-1] for own in normalized.bars(comparison, key).values()] for key in shown)
        for design in zip(*means, strict=True):
            pairs = zip(design, shown.values(), strict=True)
            texts = [_ratio_text(bar.ratio, column.unit) if bar.ratio else "n/a" for bar, column in pairs]
            cells.append([normalized.MEAN, design[0].row.algorithm, design[0].row.platform, *texts])
    return [*places(comparison), *(column.title for column in shown.values())], cells


def mean_legend(comparison: Comparison) -> str:
    """Explain the geometric mean. The text is empty for a single workload."""
    if len(comparison.workloads) == 1:
        return ""
    return f"{normalized.MEAN} is the geometric mean over the workloads. {normalized.NO_MEAN}"


def batch_legend(comparison: Comparison) -> str:
    """Explain the batch column. The text is empty unless archsim chose a batch above 1 for some row."""
    if comparison.batch is None and any((row.batch or 1) > 1 for row in comparison.rows):
        return BATCH_LEGEND
    return ""


def battery_legend(comparison: Comparison) -> str:
    """Name the battery and say what the average power includes. The text is empty without a battery."""
    if comparison.battery is None:
        return ""
    return f"The battery is {comparison.battery}. {power_parts.legend(comparison.rows, comparison.whole_device)}"


def figure_cells(row: Row, comparison: Comparison) -> list[str]:
    special: dict[str, Callable[[float], str]] = {
        "%": "{:.1%}".format,
        "share": percent,
        LIFE: duration,
    }

    def text(value: float | None, unit: str) -> str:
        if value is None:
            return "none" if unit == LIFE else "unknown"
        return special[unit](value) if unit in special else si(value, unit)

    return [_marked(text(getattr(row, key), col.unit), works(row, key)) for key, col in columns(comparison).items()]


def ratio_cells(row: Row, comparison: Comparison) -> list[str]:
    baseline = comparison.baseline_of(row)
    return [
        _marked(_ratio_text(row.ratios.get(key), column.unit), works(row, key) and works(baseline, key))
        for key, column in columns(comparison).items()
    ]


def _ratio_text(ratio: float | None, unit: str) -> str:
    if ratio is None:
        return "none" if unit == LIFE else "unknown"
    if unit in (*ESTIMATED, LIFE):
        return two_digits(ratio)
    return f"{ratio:,.0f}" if ratio >= 99.95 else f"{ratio:#.3g}"


def _marked(text: str, fits: bool) -> str:
    return text if fits else MISFIT + text


def documents(comparison: Comparison) -> dict[str, str | bytes]:
    """Return the files of a saved comparison, by name."""
    drawings = {"comparison": plot(comparison), "power": power_plot.plot(comparison)}
    return {
        "comparison.json": comparison.model_dump_json(indent=2) + "\n",
        "comparison.csv": to_csv(records(comparison)),
        **{f"{name}.{kind}": render(drawing, kind) for name, drawing in drawings.items() for kind in ("png", "svg")},
    }


def plot(comparison: Comparison, paper: Paper | None = None) -> Drawing:
    """Draw a panel for each metric, with a line for each workload and algorithm and a marker for each platform."""
    lines = list(dict.fromkeys((row.workload, row.algorithm) for row in comparison.rows))
    platforms, shown = list(dict.fromkeys(row.platform for row in comparison.rows)), columns(comparison)
    across = paper.columns(len(shown)) if paper else math.ceil(len(shown) / 2)
    inches = 2.6 + len(lines) * max(0.7, 0.2 * len(platforms))
    each = 2.9 + len(lines) * max(1.2, 0.45 * len(platforms))
    drawing = figure(13, inches, paper, math.ceil(len(shown) / across) * each)
    axes = subplots(drawing, len(shown), across, sharey=True)
    for axis, key in zip(axes, shown, strict=True):
        for row in comparison.rows:
            place, line = platforms.index(row.platform), lines.index((row.workload, row.algorithm))
            if key not in _OF_THE_ALGORITHM:
                offset = 0.7 * ((place + 0.5) / len(platforms) - 0.5)
                _mark(drawing, axis, row, key, line + offset, _style(place))
            elif place == 0:
                _mark(drawing, axis, row, key, line, {"color": "black", "marker": "d"})
        _format_panel(axis, key, len(lines), comparison)
    if any(row.test_rows for row in comparison.rows):
        axes[0].set_xlabel(f"error bars: {error_bars.MEANING}", fontsize=8)
    names = [", ".join(line) if len(comparison.workloads) > 1 else line[1] for line in lines]
    axes[0].set_yticks(range(len(lines)), list(map(shortened if paper else literal, names)))
    axes[0].set_ylim(len(lines) - 0.5, -0.5)
    keys = {literal(name): _style(place) for place, name in enumerate(platforms)}
    if not all_deliver(comparison):
        keys[f"hollow: {MISFIT_MEANING}"] = {"color": "black", "marker": "o", "markerfacecolor": "white"}
    drawing.key({name: Line2D([], [], linestyle="", **style) for name, style in keys.items()}, min(len(keys), 7))
    drawing.heading(f"{wrapped(heading(comparison), 130)}\n{batch_legend(comparison)}".strip())
    if paper:
        said = [f"Estimates; {circumstances(comparison)}.", *unequal_inputs(comparison.inputs)]
        drawing.remark(" ".join(said), paper.letters)
    return drawing


def _style(place: int) -> dict[str, Any]:
    return {"color": PALETTE[place % len(PALETTE)], "marker": MARKERS[(place + place // len(PALETTE)) % len(MARKERS)]}


def _mark(drawing: Drawing, axis: Axes, row: Row, key: str, height: float, style: dict[str, Any]) -> None:
    if (value := getattr(row, key)) is None:
        return
    factor, ends = _PLOTTED.get(COLUMNS[key].unit, ("", 1))[1], error_bars.ends(value, None)
    if key == "energy_per_query_j":
        ends = dict(zip(ends, row.energy_per_query_range_j, strict=True))
        axis.plot(row.energy_per_query_range_j, [height] * 2, color=style["color"], linewidth=1)
    face = style["color"] if works(row, key) else "white"
    axis.plot(value * factor, height, markerfacecolor=face, markersize=4 if drawing.paper else None, **style)
    if key == "accuracy" and row.test_rows:
        bar = error_bars.around(value, row.test_rows)
        ends = error_bars.ends(value, bar)
        axis.errorbar(value * factor, height, xerr=bar * factor, color="black", linewidth=1, capsize=2)
    place = {"workload": row.workload, "algorithm": row.algorithm}
    place["platform"] = "" if key in _OF_THE_ALGORITHM else row.platform
    drawing.numbers.append({"metric": key, **place, "value": value, **ends, "works": works(row, key)})


def _format_panel(axis: Axes, key: str, lines: int, comparison: Comparison) -> None:
    title = f"{COLUMNS[key].title} ({_PLOTTED.get(COLUMNS[key].unit, (COLUMNS[key].unit, 1))[0]})"
    if key == "accuracy":
        is_known = any(row.accuracy is not None for row in comparison.rows)
        title = f"test {title}" if is_known else "accuracy: unknown without data"
        if comparison.majority is not None:
            title += f"; majority {comparison.majority:.1%}"
        axis.tick_params(labelbottom=is_known)
    elif COLUMNS[key].unit == LIFE and not any(row.battery_life_s for row in comparison.rows):
        title = "battery life: none"
        axis.set_xticks([])
    else:
        unit = COLUMNS[key].unit
        axis.set_xscale("log")
        low, high = axis.get_xlim()
        # The axis covers whole decades, so that at least two ticks have labels.
        axis.set_xlim(10 ** math.floor(math.log10(low)), 10 ** math.ceil(math.log10(high)))
        axis.xaxis.set_major_formatter("{x:,g}" if unit in _PLOTTED else EngFormatter(unit))
        axis.xaxis.set_major_locator(LogLocator(numticks=6))
        axis.tick_params("x", labelsize=8)
        axis.tick_params(which="minor", labelbottom=False)
    if key == "energy_per_query_j":
        title += ", with its range"
    axis.set_title(title, loc="left", fontsize=10)
    axis.grid(axis="x", color="0.88")
    axis.set_axisbelow(True)
    for line in range(1, lines, 2):
        axis.axhspan(line - 0.5, line + 0.5, color="0.96", zorder=0)
