"""Migrations of comparisons, sweeps and `study.json`. A value that a version did not store stays unknown."""

from archsim.migrations.chain import Document, Migration
from archsim.schema.device import NO_INPUT
from archsim.schema.metrics import with_delay


def _fill(table: Document, **defaults: object) -> None:
    for key, value in defaults.items():
        table.setdefault(key, value)


def _add_delay(row: Document) -> None:
    energy_j, latency_s = row.get("energy_per_query_j"), row.get("latency_s")
    if energy_j is not None and latency_s is not None:
        _fill(row, **with_delay(energy_j, latency_s))


def _comparison_1_to_2(comparison: Document) -> Document:
    _fill(comparison, test_rows=None)
    return comparison


def _comparison_2_to_3(comparison: Document) -> Document:
    """Add the fields that sweeps use. Some files of version 2 have no query rate, and count no input link."""
    uncharged = {row["platform"]: NO_INPUT for row in comparison["rows"]}
    _fill(comparison, queries_per_s=None, battery=None, max_latency_s=None)
    comparison["inputs"] = comparison.get("inputs") or uncharged
    # With a query rate, a stored batch of 1 also meant that each processor chose its own batch.
    chosen = comparison["queries_per_s"] and comparison["batch"] == 1
    for row in comparison["rows"]:
        low_j, high_j = row["energy_per_query_range_j"]
        _fill(row, keeps_up=True, in_time=True, power_curve=[])
        _fill(row, energy_per_query_low_j=low_j, energy_per_query_high_j=high_j)
        _fill(row, batch=None if chosen else comparison["batch"], test_rows=comparison["test_rows"])
        _fill(row, test_accuracy=row["accuracy"], majority_accuracy=comparison["majority"])
    return comparison


def _comparison_3_to_4(comparison: Document) -> Document:
    """Add the workload to each row."""
    for row in comparison["rows"]:
        _fill(row, workload=comparison["workload"])
    return comparison


def _sweep_1_to_2(sweep: Document) -> Document:
    """Add notes to each row. Some files of version 1 had no latency limit, so all their rows are in time."""
    for row in sweep["rows"]:
        _fill(row, notes=[])
        if row.get("in_time") is None and not row.get("error"):
            row["in_time"] = True
    return sweep


def _sweep_2_to_3(sweep: Document) -> Document:
    """Add the energy-delay product to each row."""
    for row in sweep["rows"]:
        _add_delay(row)
    return sweep


def _front_points(exploration: Document) -> list[Document]:
    named = (exploration.get(name) for name in ("cheapest", "knee", "best"))
    return [*exploration["front"], *filter(None, named)]


def _exploration_1_to_2(exploration: Document) -> Document:
    _fill(exploration, best=None, noise=None, binding=[], repeated_over="seeds", validation_rows=0)
    for point in _front_points(exploration):
        _fill(point, balanced_by_seed=[], balanced_test_accuracy=None)
    return exploration


def _exploration_2_to_3(exploration: Document) -> Document:
    """Fill in the usage. Some files of version 2 have no query rate, and count no input link."""
    _fill(exploration, queries_per_s=None, inputs={}, battery=None)
    return exploration


def _exploration_3_to_4(exploration: Document) -> Document:
    """Add the energy-delay product. Version 3 used the noise as the tolerance of `best`, whatever the cost."""
    nearest = (exploration.get("shortfall") or {}).get("nearest")
    for design in (*_front_points(exploration), *exploration["designs"], *filter(None, [nearest])):
        _add_delay(design)
    return exploration | {"tolerance": exploration["noise"], "per_doubling": 0}


def _comparison_4_to_5(comparison: Document) -> Document:
    """Add the query rate to each row, and record that the average powers cover only the chip."""
    for row in comparison["rows"]:
        _fill(row, queries_per_s=comparison["queries_per_s"])
    return comparison | {"whole_device": False}


def _sweep_3_to_4(sweep: Document) -> Document:
    """Record that the average powers cover only the chip."""
    return sweep | {"whole_device": False}


def _exploration_4_to_5(exploration: Document) -> Document:
    """Add the query rate to each design, and record that the average powers cover only the chip."""
    nearest = (exploration.get("shortfall") or {}).get("nearest")
    for design in (*_front_points(exploration), *exploration["designs"], *filter(None, [nearest])):
        if design.get("energy_per_query_j") is not None:
            for each in (design, *design.get("by_workload", {}).values()):
                _fill(each, queries_per_s=exploration["queries_per_s"])
    return exploration | {"whole_device": False}


def _with_default_metrics(table: Document) -> Document:
    return table | {"metrics": []}


COMPARISON: list[Migration] = [
    _comparison_1_to_2,
    _comparison_2_to_3,
    _comparison_3_to_4,
    _comparison_4_to_5,
    _with_default_metrics,
]
SWEEP: list[Migration] = [_sweep_1_to_2, _sweep_2_to_3, _sweep_3_to_4, _with_default_metrics]
EXPLORATION: list[Migration] = [_exploration_1_to_2, _exploration_2_to_3, _exploration_3_to_4, _exploration_4_to_5]
