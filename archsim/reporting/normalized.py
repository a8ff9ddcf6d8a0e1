"""A comparison's values divided by those of its baseline, on each workload and as a geometric mean."""

from dataclasses import dataclass
from statistics import geometric_mean

from archsim.reporting.measures import MEASURES, is_accuracy
from archsim.schema.comparison import Comparison, Row, ratio
from archsim.schema.metrics import Figures, Metric

MEAN = "geomean"
NO_MEAN = "A design has a mean only if both it and its baseline work on every workload."
RATIOS = MEASURES | {
    "accuracy": Metric("accuracy", "%", maximise=True),
    "size_bytes": Metric("size", "B"),
    "training_time_s": Metric("training time", "s"),
}
"""The metrics that can be normalized, including those that only a comparison has."""


@dataclass(frozen=True)
class Bar:
    row: Row
    """The row that the bar shows. For a mean, it is the design's first row."""
    workload: str | None
    """The name of the workload, or None for the geometric mean."""
    ratio: float | None
    works: bool
    """Whether both the design and its baseline fit, keep up and answer in time, where the metric needs that."""


def works(row: Figures, name: str) -> bool:
    """Return whether the row's design works well enough for the metric `name` to be valid."""
    if is_accuracy(name) or name in ("size_bytes", "model_bytes"):
        return True
    if name.startswith("training_") and isinstance(row, Row):
        return row.training_fits
    return bool(row.fits) if name == "throughput_per_s" else row.delivers


def bars(comparison: Comparison, name: str) -> dict[str, list[Bar]]:
    """Return each design's bars: one for each workload and, if there are several, one for their mean.

    A mean is over all the workloads or is None, so that two means are never over different ones.
    """
    designs: dict[str, list[Bar]] = {}
    for row in comparison.rows:
        baseline = comparison.baseline_of(row)
        bar = Bar(row, row.workload, ratio(row, baseline, name), works(row, name) and works(baseline, name))
        designs.setdefault(row.label, []).append(bar)
    workloads = len(comparison.workloads)
    for own in designs.values() if workloads > 1 else ():
        ratios = [bar.ratio for bar in own if bar.ratio and bar.works]
        is_whole = len(ratios) == workloads
        own.append(Bar(own[0].row, None, geometric_mean(ratios) if is_whole else None, is_whole))
    return designs
