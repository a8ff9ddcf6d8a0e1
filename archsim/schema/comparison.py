"""A comparison, as `comparison.json` stores it. Quantities are in SI units, named by their suffixes."""

from typing import Any

from pydantic import Field

from archsim.schema.base import Frozen
from archsim.schema.config import Boundary
from archsim.schema.metrics import Figures
from archsim.schema.tabular import Overview, Records, Tabular
from archsim.schema.usage import conditions

COMPARISON_VERSION = 6

COMPARED = (
    *("accuracy", "latency_s", "throughput_per_s", "energy_per_query_j", "energy_delay_js", "size_bytes"),
    *("training_time_s", "training_energy_j", "average_power_w", "busy_share", "battery_life_s"),
)
"""The fields for which a row has ratios."""


class Place(Frozen):
    """The names that identify a row of a comparison."""

    algorithm: str
    """The name of the algorithm."""
    platform: str
    """The name of the platform."""
    workload: str
    """The name of the workload."""


class Outcome(Figures):
    """The costs of every phase. The training costs are null if the device does not learn."""

    accuracy: float | None
    """The same value as `test_accuracy`."""
    size_bytes: int
    """The size of the model and its encoder at their bit widths, before any lookup table is built from them. It equals
    `model_bytes`.
    """
    energy_per_query_range_j: tuple[float, float]
    """The uncertainty range of `energy_per_query_j`."""
    training_time_s: float | None
    """The time of the first pass and all retraining, excluding the host's steps. It is null with `usage.learning=host`.
    """
    training_host_time_s: float | None
    """The time of the host's one-off steps. It is null if training has such steps and the platform names no host."""
    training_fits: bool
    """Whether the phases `train` and `retrain` fit the device."""
    power_curve: list[tuple[float, float]]
    """Pairs of a query rate at which the design answers in time and its lowest average power at that rate. The list is
    empty if the design does not fit.
    """


class Row(Outcome, Place):
    """One algorithm on one platform and workload. It is a row of `comparison.csv`."""

    baseline: str
    """The row of the same workload that this row is compared with, as `ALGORITHM@PLATFORM`."""
    ratios: dict[str, float | None]
    """This row's values divided by those of its baseline, by field name."""

    @property
    def label(self) -> str:
        return f"{self.algorithm}@{self.platform}"


class Comparison(Tabular):
    """The result of `archsim compare`, which is saved as `comparison.json`."""

    format_version: int = COMPARISON_VERSION
    """The version of the file's format."""
    workload: str
    """The name of the workload. The names of several workloads are joined by commas."""
    batch: int | None
    """The number of queries that arrive together in every row. It is null if archsim chose each processor's batch."""
    energy_boundary: Boundary
    """Whether every energy is that of the `chip` or of the whole `board`."""
    majority: float | None
    """The test accuracy of always answering the most common class. It is null without data, and with several workloads.
    """
    test_rows: int | None
    """The number of test rows. It is null without data, and with several workloads."""
    queries_per_s: float | None
    """The query rate. It is null if the rows have no rate, or different rates."""
    inputs: dict[str, str]
    """The input link of each platform."""
    battery: str | None
    """The battery on which the battery lives are based, if there is one."""
    max_latency_s: float | None
    """The latency that `usage.max_latency_s` allows, if it is set."""
    whole_device: bool = True
    """Whether an average power on a battery is that of the whole device. It is false only in an older file, in which
    the power is that of the chip alone.
    """
    metrics: list[str] = Field(default_factory=list)
    """The metrics that were chosen for the bars. If it is empty, the bars show energy and latency."""
    rows: list[Row]
    """A row for each combination of workload, algorithm and platform."""
    notes: list[str]
    """Warnings and assumptions."""

    @property
    def workloads(self) -> list[str]:
        return list(dict.fromkeys(row.workload for row in self.rows))

    @property
    def has_rate(self) -> bool:
        return any(row.queries_per_s for row in self.rows)

    def baseline_of(self, row: Row) -> Row:
        return next(other for other in self.rows if (other.workload, other.label) == (row.workload, row.baseline))

    def conditions(self) -> str:
        """Return the boundary, the query rate and the input link of the inference energies, in words."""
        return conditions(self.energy_boundary, (row.queries_per_s for row in self.rows), self.inputs)

    def _records(self) -> Records:
        return records(self)

    def _overview(self) -> Overview:
        lines = [f"{self.workload}; energy is estimated {self.conditions()}"]
        lines += [] if self.majority is None else [f"Always answering the majority class scores {self.majority:.1%}"]
        columns = ["algorithm", "platform", *COMPARED, "batch", "fits", "training_fits"]
        if len(self.workloads) > 1:
            columns.insert(0, "workload")
        return Overview(lines, [{key: getattr(row, key) for key in columns} for row in self.rows], self.notes)


def ratio(own: Outcome, baseline: Outcome, name: str) -> float | None:
    """Return a value divided by the baseline's, or None if either is missing or the baseline's is 0."""
    value, base = getattr(own, name), getattr(baseline, name)
    return value / base if base and value is not None else None


def records(comparison: Comparison) -> Records:
    """Return the rows of `comparison.csv`."""
    shared = comparison.model_dump(include={"energy_boundary", "queries_per_s"})

    def record(row: Row) -> dict[str, Any]:
        return (
            {
                "algorithm": row.algorithm,
                "platform": row.platform,
                "workload": row.workload,
                **shared,
                "input": comparison.inputs[row.platform],
            }
            | row.model_dump(exclude={"ratios", "energy_per_query_range_j", "power_curve"})
            | {f"ratio.{key}": value for key, value in row.ratios.items()}
        )

    return list(map(record, comparison.rows))
