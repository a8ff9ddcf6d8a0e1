"""The plots of a run's accuracy, energy and stalls."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from archsim.reporting import error_bars, power_parts
from archsim.reporting.figures import PALETTE, Drawing, figure, labelled, literal, shortened, subplots
from archsim.reporting.paper import Paper
from archsim.reporting.run_tables import energy_kinds
from archsim.reporting.tables import STATES, phase_title, phases_of
from archsim.schema.base import Phase
from archsim.schema.result import Accuracy, PhaseResult, Result
from archsim.schema.units import duration, si
from archsim.schema.usage import UsageResult, pace

STATE_COLOURS = {"busy": PALETTE[0], "starved": "#dcdcdc", "blocked": PALETTE[1], "idle": "#1a1a1a"}
"""The colour of each state. The colours also differ in lightness, so that they can be told apart in grey."""

_NUMBERED_CLASSES = 30


def confusion(names: list[str], counts: list[list[int]], paper: Paper | None = None) -> Drawing:
    matrix, places = np.array(counts), range(len(names))
    labels = [shortened(name) for name in names]
    longest, size = max(map(len, labels)), min(9.0, 480 / len(names))
    side = min(2.6 + 0.22 * len(names), 9) + 0.007 * size * longest
    lines = (
        min(0.75 * paper.inches / paper.line_inches, 4 + 2 * len(names)) + longest / 2 * (longest > 2) if paper else 0
    )
    drawing = figure(side + 1.1, side, paper, lines)
    drawing.numbers = [
        {"true_class": true, "answer": answer, "rows": rows, "share": rows / max(sum(own), 1)}
        for true, own in zip(names, counts, strict=True)
        for answer, rows in zip(names, own, strict=True)
    ]
    axis = drawing.subplots()
    shares = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 1)
    image = axis.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none", aspect="auto" if paper else None)
    if len(names) <= _NUMBERED_CLASSES:
        digits = min(size, 24 / len(str(matrix.max())) * (1 + 2 / len(names)))
        for true, answer in np.argwhere(matrix).tolist():
            ink = "white" if shares[true, answer] > 0.55 else "black"
            axis.text(answer, true, str(counts[true][answer]), ha="center", va="center", color=ink, fontsize=digits)
        drawing.spare.append(list(axis.texts))
    axis.set_xticks(places, labels, fontsize=size, rotation=90 * (longest > 2))
    axis.set_yticks(places, labels, fontsize=size)
    axis.set(xlabel="Predicted class", ylabel="True class")
    drawing.colorbar(
        image, format=PercentFormatter(1), label="Share of the class's test rows", shrink=1 if paper else 0.8
    )
    return drawing


def learning(accuracy: Accuracy, rows: int, paper: Paper | None = None) -> Drawing:
    drawing = figure(5.5, 2.6, paper, 13)
    axis = drawing.subplots()
    curve = accuracy.validation_by_epoch
    drawing.numbers = [
        {"epoch": epoch, "validation_accuracy": share, **error_bars.ends(share, error_bars.around(share, rows))}
        for epoch, share in enumerate(curve)
    ]
    axis.errorbar(
        range(len(curve)),
        curve,
        error_bars.around(curve, rows),
        fmt="o-",
        markersize=4,
        capsize=2,
        elinewidth=0.8,
        color=PALETTE[0],
    )
    drawing.remark(f"Error bars: {error_bars.MEANING} for {rows:,} rows.", 80)
    axis.set(xlabel="Retraining epochs", ylabel="Validation accuracy")
    axis.xaxis.set_major_locator(MaxNLocator(integer=True))
    axis.yaxis.set_major_formatter(PercentFormatter(1))
    axis.grid(alpha=0.25)
    return drawing


def energy(result: Result, paper: Paper | None = None) -> Drawing:
    kinds = energy_kinds(result)
    drawing = _sheet(result, len(kinds) + 1, paper)
    for axis, name, phase in _panels(drawing, result):
        parts = [phase.energy_breakdown_j.get(kind, 0) / phase.items for kind in kinds]
        total, low, high = (joules / phase.items for joules in (phase.energy_j, *phase.energy_range_j))
        for kind, part in zip(kinds, parts, strict=True):
            drawing.numbers.append({"phase": name, "kind": kind, "energy_per_row_j": part})
        drawing.numbers.append({"phase": name, "kind": "total", "energy_per_row_j": total, "low": low, "high": high})
        bars = axis.barh(kinds, parts, color=PALETTE[4])
        axis.bar_label(bars, [f"{si(part, 'J')} ({part / (total or 1):.0%})" for part in parts], padding=3, fontsize=8)
        spread = [[max(total - low, 0)], [max(high - total, 0)]]
        whole = axis.barh("total", total, color=PALETTE[0], xerr=spread, capsize=3)
        gap = " " if paper else "\n"
        axis.bar_label(whole, [f"{si(low, 'J')} to{gap}{si(high, 'J')}"], padding=5, fontsize=8)
        axis.set_title(f"{axis.get_title('left')}: {si(total, 'J')}", loc="left", fontsize=10)
        axis.set_xlim(0, (1.9 if paper else 1.45) * high or 1)
        axis.xaxis.set(major_locator=MaxNLocator(4, steps=[1, 2, 5, 10]), major_formatter=EngFormatter("J"))
    said = f"Estimated energy per row. Inference: {result.conditions()}"
    drawing.remark(said, 10 + 45 * len(phases_of(result)))
    return drawing


def power(usage: UsageResult, paper: Paper | None = None) -> Drawing:
    shares = power_parts.shares(usage)
    drawing = figure(7, 1.2 + 0.3 * len(shares), paper, 3 + 1.3 * len(shares))
    drawing.numbers = [{"part": each.part, "power_w": each.watts} for each in shares]
    axis = drawing.subplots()
    colours = [PALETTE[0] if each.part == "classifier" else PALETTE[4] for each in shares]
    bars = axis.barh([each.part for each in shares], [each.watts for each in shares], color=colours)
    labels = [f"{si(each.watts, 'W')} ({each.share})" for each in shares]
    if not paper:
        labels = [literal(f"{label}  {each.detail}") for label, each in zip(labels, shares, strict=True)]
    axis.bar_label(bars, labels, padding=3, fontsize=8)
    axis.invert_yaxis()
    axis.set(xlim=(0, (1.6 if paper else 2) * max((each.watts for each in shares), default=1)), xticks=[])
    axis.tick_params(labelsize=9)
    axis.spines[["top", "right", "bottom"]].set_visible(False)
    life = duration(usage.battery_life_s) if usage.battery_life_s else "no battery life"
    heading = f"The whole device: {si(usage.average_power_w, 'W')}, and {life} on {usage.battery}"
    drawing.heading(heading, x=0.02, ha="left", fontsize=10)
    said = f"Estimated {pace(usage.queries_per_s)}."
    drawing.remark(f"{heading}. {said}" if paper else said, 80, x=0.02, ha="left", fontsize=8)
    return drawing


def stalls(result: Result, paper: Paper | None = None) -> Drawing:
    drawing = _sheet(result, 1 + max(len(phase.stages or ()) for phase in phases_of(result).values()), paper)
    for axis, name, phase in _panels(drawing, result):
        stages = phase.stages or []
        names, left = [shortened(stage.name) for stage in stages], np.zeros(len(stages))
        for state in STATES:
            shares = [getattr(stage, state) / (phase.cycles or 1) for stage in stages]
            axis.barh(names, shares, left=left, color=STATE_COLOURS[state], label=state)
            left += shares
            for stage, share in zip(stages, shares, strict=True):
                drawing.numbers.append({"phase": name, "stage": stage.name, "state": state, "share": share})
        axis.set(xlim=(0, 1), xlabel="Share of the cycles", xticks=(0, 0.5, 1))
        axis.xaxis.set_major_formatter(PercentFormatter(1))
    drawing.key(labelled(axis), len(STATES))
    return drawing


def kernels(result: Result, paper: Paper | None = None) -> Drawing:
    drawing = _sheet(result, max(len(phase.kernels or ()) for phase in phases_of(result).values()), paper)
    for axis, name, phase in _panels(drawing, result):
        own = phase.kernels or []
        shares = [kernel.time_s / phase.time_s for kernel in own]
        for kernel, share in zip(own, shares, strict=True):
            drawing.numbers.append({"phase": name, "kernel": kernel.name, "share": share, "bound": kernel.bound})
        bars = axis.barh([shortened(kernel.name) for kernel in own], shares, color=PALETTE[4])
        axis.bar_label(bars, [literal(kernel.bound) for kernel in own], padding=3, fontsize=8)
        axis.set(
            xlim=(0, 1.45 if paper else 1.3), xticks=(0, 0.5, 1), xlabel=f"Share of {si(phase.time_s, 's')}, estimated"
        )
        axis.xaxis.set_major_formatter(PercentFormatter(1))
    return drawing


def _sheet(result: Result, bars: int, paper: Paper | None) -> Drawing:
    count = len(phases_of(result))
    rows = math.ceil(count / paper.columns(count)) if paper else 1
    return figure(1 + 3.2 * count, 1.1 + 0.27 * bars, paper, rows * (4 + 1.15 * bars))


def _panels(drawing: Drawing, result: Result) -> Iterator[tuple[Axes, Phase, PhaseResult]]:
    phases = phases_of(result)
    columns = drawing.paper.columns(len(phases)) if drawing.paper else len(phases)
    for axis, (name, phase) in zip(subplots(drawing, len(phases), columns), phases.items(), strict=True):
        axis.set_title(phase_title(result, name), loc="left", fontsize=10)
        axis.invert_yaxis()
        axis.tick_params(labelsize=9)
        axis.spines[["top", "right"]].set_visible(False)
        yield axis, name, phase
