"""The one-screen summary of a comparison. `comparison.csv` and the report have everything that it leaves out."""

from collections.abc import Iterator

from archsim.cli import console
from archsim.reporting import comparison_plot as shown
from archsim.reporting import power_parts
from archsim.schema.comparison import Comparison
from archsim.schema.units import si

_OPTIONAL = (
    *("training_time_s", "training_energy_j", "energy_delay_js", "busy_share", "size_bytes", "throughput_per_s"),
    *("latency_s", "battery_life_s"),
)
"""The columns that are dropped, in this order, while the table is too wide."""


def show(comparison: Comparison) -> None:
    for line in _answer(comparison):
        console.paragraph(line)
    console.paragraph(shown.heading(comparison))
    console.say()
    left, whole = len(shown.places(comparison)), console.by_title(*shown.figure_table(comparison))
    columns = console.narrowed(whole, (shown.COLUMNS[key].title for key in _OPTIONAL))
    console.column_table(columns, left=left)
    if len(comparison.rows) > 1:
        titles, rows = shown.ratio_table(comparison)
        # With several workloads, the rows of geometric means stand for all the others.
        ratios = console.by_title(titles, rows[len(comparison.rows) :] or rows)
        console.say(f"\nRatios to {', '.join(dict.fromkeys(row.baseline for row in comparison.rows))}:")
        console.column_table({title: cells for title, cells in ratios.items() if title in columns}, left=left)
    console.say()
    for line in filter(None, _legend(comparison, columns)):
        console.paragraph(line)
    if dropped := [title for title in whole if title not in columns]:
        console.paragraph(f"These columns are only in comparison.csv and the JSON: {', '.join(dropped)}.")


def _answer(comparison: Comparison) -> Iterator[str]:
    """For each workload, name the design with the lowest energy and the most accurate algorithm."""
    for workload in comparison.workloads:
        rows = [row for row in comparison.rows if row.workload == workload]
        working = [row for row in rows if row.delivers]
        if len(rows) == 1 or not working:
            continue
        lowest = min(working, key=lambda row: row.energy_per_query_j or 0)
        energy = si(lowest.energy_per_query_j or 0, "J")
        said = f"On {workload}, {lowest.label} takes the least energy per query ({energy})"
        if len({row.accuracy for row in working}) > 1:
            best = max(working, key=lambda row: row.accuracy or 0)
            said += f"; {best.algorithm} scores best ({best.accuracy:.1%})"
        yield f"{said}."


def _legend(comparison: Comparison, columns: console.Columns) -> Iterator[str]:
    if comparison.majority is not None:
        yield f"Always answering the majority class scores {comparison.majority:.1%}."
    if comparison.battery:
        yield power_parts.legend(comparison.rows, comparison.whole_device)
    yield shown.mean_legend(comparison)
    if legend := shown.batch_legend(comparison):
        yield f"{legend} --batch 1 compares single queries."
    if any(cell.startswith(shown.MISFIT) for cells in columns.values() for cell in cells):
        yield shown.MISFIT_LEGEND
    if too_large := dict.fromkeys(row.label for row in comparison.rows if not row.training_fits):
        yield f"Training does not fit for {', '.join(too_large)}."
