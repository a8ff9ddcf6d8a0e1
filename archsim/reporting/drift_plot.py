"""A drift experiment as a plot, and the files that it is saved as."""

import math
from typing import Any

import numpy as np
from matplotlib.ticker import EngFormatter, NullFormatter, PercentFormatter

from archsim.reporting import error_bars
from archsim.reporting.drift import by_period, heading, title
from archsim.reporting.figures import PALETTE, Drawing, figure, labelled, literal, render
from archsim.reporting.paper import Paper
from archsim.reporting.tables import to_csv
from archsim.schema.drift import Drift, period_rows

_MOST_TICKS = 16


def documents(result: Drift) -> dict[str, str | bytes]:
    """Return the files of a saved drift experiment, by name."""
    drawing = plot(result)
    return {
        "drift.json": result.model_dump_json(indent=2) + "\n",
        "drift.csv": to_csv(period_rows(result)),
        **{f"drift.{kind}": render(drawing, kind) for kind in ("png", "svg")},
    }


def plot(result: Drift, paper: Paper | None = None) -> Drawing:
    drawing = figure(8, 6, paper, 23)
    accuracy, energy = drawing.subplots(2, sharex=True, height_ratios=(3, 2))
    periods = by_period(result)
    for place, (strategy, overall) in enumerate(result.strategies.items()):
        served = [period[place] for period in periods]
        has_labels = strategy.endswith("labels")
        style: dict[str, Any] = {
            "color": PALETTE[place % 2],
            "linestyle": "--" if has_labels else "-",
            "marker": "oDs^"[place % 4] if paper else "so"[not has_labels],
            "markersize": 3.5 if paper else None,
        }
        label = f"{title(result, strategy)}: mean {overall.accuracy:.1%}"
        shares = [each.accuracy for each in served]
        bars = error_bars.around(shares, [each.rows for each in served])
        accuracy.errorbar(range(len(shares)), shares, bars, label=label, capsize=2, elinewidth=0.8, **style)
        for each, bar in zip(served, bars.T, strict=True):
            record = {"strategy": strategy, "period": each.period, "accuracy": each.accuracy}
            drawing.numbers.append(
                record | error_bars.ends(each.accuracy, bar) | {"update_energy_j": each.update_energy_j}
            )
        energy.plot([each.update_energy_j or np.nan for each in served], **style)
    accuracy.set_ylabel("accuracy")
    accuracy.set_title(f"Error bars: {error_bars.MEANING} for the number of rows in a period", loc="left", fontsize=9)
    accuracy.yaxis.set_major_formatter(PercentFormatter(1))
    energy.set(xlabel="period", ylabel=f"update energy\n({result.energy_boundary} and host)")
    if spent := [each.update_energy_j for each in result.periods if each.update_energy_j]:
        decades = math.floor(math.log10(min(spent))), math.floor(math.log10(max(spent))) + 1
        energy.set(yscale="log", ylim=[10.0**power for power in decades])
    energy.yaxis.set(major_formatter=EngFormatter("J"), minor_formatter=NullFormatter())
    ticks = range(0, len(periods), math.ceil(len(periods) / _MOST_TICKS))
    names = [periods[tick][0].period[:24] for tick in ticks]
    slanted = sum(map(len, names)) > 60
    energy.set_xticks(ticks, list(map(literal, names)), rotation=30 * slanted, ha="right" if slanted else "center")
    for axis in (accuracy, energy):
        axis.grid(alpha=0.3)
    drawing.key(labelled(accuracy), 2, dashed=True)
    drawing.heading(literal(heading(result)), wrap=True)
    return drawing
