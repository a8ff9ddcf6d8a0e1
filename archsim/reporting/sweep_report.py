"""The contents of a sweep's report, and the files that a sweep saves."""

from collections.abc import Callable, Sequence
from functools import partial

from archsim.reporting import power_parts, sweep_plot, trust
from archsim.reporting.comparison_plot import BATCH_LEGEND, MISFIT, MISFIT_LEGEND
from archsim.reporting.document import Document, Part, Picture, Table
from archsim.reporting.figures import render
from archsim.reporting.run_report import TRUST
from archsim.reporting.run_tables import setting
from archsim.reporting.sweep_points import Point, cost, points
from archsim.reporting.tables import to_csv
from archsim.reporting.units import count
from archsim.schema.sweep import Sweep, records
from archsim.schema.units import area, duration, si

_NAMES = ("workload", "algorithm", "platform")


def documents(sweep: Sweep) -> dict[str, str | bytes]:
    drawing = sweep_plot.plot(sweep, sweep.metrics)
    return {
        "sweep.json": sweep.model_dump_json(indent=2) + "\n",
        "sweep.csv": to_csv(records(sweep)),
        **{f"sweep.{kind}": render(drawing, kind) for kind in ("png", "svg")},
    }


def document(sweep: Sweep, metrics: Sequence[str] = ()) -> Document:
    facts = {
        f"{name.capitalize()}s": ", ".join(dict.fromkeys(getattr(row, name) for row in sweep.rows)) for name in _NAMES
    }
    caption = "The chosen metrics at each setting." if metrics else "Accuracy and cost at each setting."
    picture = Picture("sweep", caption, partial(sweep_plot.plot, sweep, metrics))
    sections: dict[str, list[Part]] = {
        "Results": [picture, table(sweep)],
        "Notes": [sweep.notes] if sweep.notes else [],
        TRUST: [trust.of_many(any(row.test_accuracy is not None for row in sweep.rows), sweep.rows)],
    }
    title = f"Sweep of {', '.join(sweep.keys)}" if sweep.keys else "Sweep"
    return Document(title, facts | {"Seeds": str(sweep.seeds)}, [], sections, "sweep")


def table(sweep: Sweep) -> Table:
    """Return a table with a row for each setting, averaged over its seeds."""
    means, (field, title, unit) = points(sweep), cost(sweep)
    columns = {name: [getattr(point.first, name) for point in means] for name in _NAMES}
    columns |= {key: [setting(point.first.settings.get(key, "")) for point in means] for key in sweep.keys}
    if any(row.batch for row in sweep.rows):
        columns["batch"] = [_batches(point) for point in means]
    for rows in ("validation", "test"):
        columns[f"{rows} accuracy"] = [_accuracy(point, f"{rows}_accuracy") for point in means]
    costs: dict[str, tuple[str, Callable[[float], str]]] = {title: (field, partial(si, unit=unit))}
    if any(row.battery_life_s or row.queries_per_s for row in sweep.rows):
        costs["battery life"] = "battery_life_s", duration
    costs["latency"] = "latency_s", partial(si, unit="s")
    if field == "energy_per_query_j":
        costs["energy x delay"] = "energy_delay_js", partial(si, unit="J s")
    costs["model"] = "model_bytes", partial(si, unit="B")
    if any(row.lut for row in sweep.rows):
        costs["LUTs"] = "lut", lambda mean: count(round(mean))
    if any(row.area_mm2 for row in sweep.rows):
        costs["area"] = "area_mm2", area
    for label, (name, text) in costs.items():
        columns[label] = [_cost(point, name, text) for point in means]
    caption = [f"Energy is an estimate, {sweep.conditions()}."]
    if any(row.queries_per_s for row in sweep.rows):
        caption.append(power_parts.legend(sweep.rows, sweep.whole_device))
    if sweep.seeds > 1:
        caption.append(f"Values are means over {sweep.seeds} seeds; ± is their standard deviation in points.")
    if any((row.batch or 1) > 1 for row in sweep.rows):
        caption.append(BATCH_LEGEND)
    if any(point.mean(field) is not None and not point.delivers for point in means):
        caption.append(MISFIT_LEGEND)
    return Table.of(" ".join(caption), columns, left=len(_NAMES))


def _batches(point: Point) -> str:
    """List the batch sizes of one setting, which may differ between its seeds."""
    return " or ".join(f"{batch:,}" for batch in sorted(set(point.values("batch"))))


def _cost(point: Point, name: str, text: Callable[[float], str]) -> str:
    mean = point.mean(name)
    if name == "battery_life_s" and len(point.values(name)) < len(point.values("average_power_w")):
        return "none"
    if mean is None:
        return ""
    return text(mean) if point.delivers or name == "model_bytes" else MISFIT + text(mean)


def _accuracy(point: Point, name: str) -> str:
    mean, deviation = point.mean(name), point.deviation(name)
    return "" if mean is None else f"{mean:.1%}" + ("" if deviation is None else f" ± {100 * deviation:.1f}")
