"""The one-screen summary of a sweep. `sweep.csv` and the report have everything that it leaves out."""

from collections.abc import Iterator
from pathlib import Path

from archsim.cli import console
from archsim.reporting.run_tables import setting
from archsim.reporting.study import short_key
from archsim.reporting.sweep_points import Point, cost, points
from archsim.reporting.sweep_report import table
from archsim.schema.sweep import Sweep
from archsim.schema.units import si

_ROWS = 18
_OPTIONAL = ("energy x delay", "model", "latency", "LUTs", "area", "battery life")
"""The columns that are dropped, in this order, while the table is too wide."""
_NAMES = ("workload", "algorithm", "platform")


def show(sweep: Sweep, folder: Path) -> None:
    means = table(sweep)
    whole = console.by_title(means.columns, means.rows)
    varying = [name for name in _NAMES if len(set(whole[name])) > 1]
    fixed = {name: whole.pop(name)[0] for name in _NAMES if name not in varying}
    for line in _answer(sweep, varying):
        console.paragraph(line)
    if fixed:
        console.paragraph(f"Every run has the {', '.join(f'{name} {value}' for name, value in fixed.items())}.")
    console.say()
    columns = console.narrowed({title: cells[:_ROWS] for title, cells in whole.items()}, _OPTIONAL)
    console.column_table(columns, left=len(varying))
    if len(means.rows) > _ROWS:
        console.say(f"The table shows the first {_ROWS} of the {len(means.rows):,} settings.")
    console.say()
    console.paragraph(means.caption)
    plot = "sweep.png and figure.pdf have" if (folder / "figure.pdf").exists() else "sweep.png has"
    console.paragraph(f"Saved in {folder}: sweep.csv has every run and column, and {plot} the plot.")


def _answer(sweep: Sweep, varying: list[str]) -> Iterator[str]:
    """Name the most accurate setting and the cheapest one. Settings on different workloads are not comparable."""
    field, title, unit = cost(sweep)
    working = [point for point in points(sweep) if point.delivers]
    if len(working) < 2 or "workload" in varying:
        return

    def named(point: Point) -> str:
        keys = (f"{short_key(key)}={setting(value)}" for key, value in point.first.settings.items())
        return " ".join([*(getattr(point.first, name) for name in varying), *keys])

    if len({point.mean("validation_accuracy") for point in working}) > 1:
        best = max(working, key=lambda point: point.mean("validation_accuracy") or 0)
        yield f"Highest validation accuracy: {best.mean('validation_accuracy'):.1%} with {named(best)}"
    lowest = min(working, key=lambda point: point.mean(field) or 0)
    yield f"Lowest {title}: {si(lowest.mean(field) or 0, unit)} with {named(lowest)}"
