"""The contents of the reports of a comparison and of a drift experiment."""

from collections.abc import Sequence
from functools import partial

from archsim.reporting import bar_plot, drift, drift_plot, power_plot, trust
from archsim.reporting import comparison_plot as compare
from archsim.reporting.comparison_plot import MISFIT, MISFIT_LEGEND
from archsim.reporting.document import Document, Part, Picture, Table
from archsim.reporting.run_report import TRUST
from archsim.schema.comparison import Comparison
from archsim.schema.drift import Drift
from archsim.schema.units import si


def document(comparison: Comparison, metrics: Sequence[str] = ()) -> Document:
    """Return the report of a comparison. Its bar chart shows `metrics`."""
    rows, majority = comparison.rows, comparison.majority
    warnings = [] if compare.all_deliver(comparison) else [MISFIT_LEGEND]
    floor = "" if majority is None else f"Always answering the majority class scores {majority:.1%}."
    baselines = ", ".join(dict.fromkeys(row.baseline for row in rows))
    boundary = f"Energy is an estimate, {comparison.conditions()}."
    size = compare.shared_batch(comparison)
    batch = f"Queries are taken {size:,} at a time." if size else compare.batch_legend(comparison)
    battery = compare.battery_legend(comparison)
    overlap = "Where two energy ranges overlap, the estimates cannot show which energy is lower."
    of_figures = " ".join(filter(None, [batch, boundary, battery, floor, *warnings]))
    of_ratios = " ".join(
        filter(None, [f"Each value is a ratio to {baselines}.", compare.mean_legend(comparison), boundary, *warnings])
    )
    left = len(compare.places(comparison))
    bars = Picture("bars", "Each design, normalized to its baseline.", partial(bar_plot.plot, comparison, metrics))
    sections: dict[str, list[Part]] = {
        "Results": [
            Table(of_figures, *compare.figure_table(comparison), left),
            Picture("comparison", overlap, partial(compare.plot, comparison)),
            _ranges(comparison, warnings),
        ],
        "Ratios": [Table(of_ratios, *compare.ratio_table(comparison), left), bars],
        "Notes": [comparison.notes] if comparison.notes else [],
        TRUST: [trust.of_many(any(row.accuracy is not None for row in rows), rows)],
    }
    if any(row.power_curve for row in rows):
        caption = "Average power against the query rate. The clock, batch and idle mode are chosen for each rate."
        sections["Results"].append(Picture("power", caption, partial(power_plot.plot, comparison)))
    if len(rows) == 1 and not metrics:
        del sections["Ratios"]
    facts = {
        "Algorithms": ", ".join(dict.fromkeys(row.algorithm for row in rows)),
        "Platforms": ", ".join(dict.fromkeys(row.platform for row in rows)),
    }
    cover = "bars" if metrics or len(comparison.workloads) > 1 else "comparison"
    return Document(f"Comparison on {comparison.workload}", facts, warnings, sections, cover)


def _ranges(comparison: Comparison, warnings: list[str]) -> Table:
    rows = []
    for row in comparison.rows:
        joules = row.energy_per_query_low_j, row.energy_per_query_j, row.energy_per_query_high_j
        mark = "" if row.delivers else MISFIT
        cells = ["" if each is None else mark + si(each, "J") for each in joules]
        rows.append([*compare.place_cells(row, comparison), *cells])
    caption = f"The uncertainty range of the energy per query, {comparison.conditions()}."
    places = compare.places(comparison)
    return Table(" ".join([caption, *warnings]), [*places, "low", "estimate", "high"], rows, len(places), True)


def drift_document(result: Drift) -> Document:
    spent = (
        f"Estimated energy of the updates, for the host and for the device at the {result.energy_boundary} boundary."
    )
    sections: dict[str, list[Part]] = {
        "Accuracy": [
            Picture("drift", "The accuracy and update energy of each strategy.", partial(drift_plot.plot, result)),
            Table("Accuracy in each period.", *drift.accuracy_table(result)),
        ],
        "Energy": [Table(spent, *drift.energy_table(result))],
        "Notes": [result.notes] if result.notes else [],
    }
    facts = {"Training rows": f"{result.train_rows:,}", "Estimated energy per query": drift.query_energy(result)}
    return Document(drift.heading(result), facts, [], sections, "drift")
