"""A comparison, as `comparison.json` stores it. Quantities are SI, named by suffix."""

from typing import Any

from pydantic import Field

from archsim.schema.base import Frozen
from archsim.schema.config import Boundary
from archsim.schema.tabular import Overview, Records, Tabular
from archsim.schema.usage import conditions

COMPARISON_VERSION = 2


class Figures(Frozen):
    accuracy: float | None
    """On the test rows; None without data."""
    latency_s: float
    """From the arrival of a batch of queries until its last answer."""
    throughput_per_s: float
    """With queries back to back."""
    energy_per_query_j: float
    energy_delay_js: float
    """Energy per query times latency."""
    size_bytes: float
    """The class model and its encoder, at their bit widths."""
    training_time_s: float | None
    """The first pass and all retraining, without the host's steps. None if the device does not learn."""
    training_energy_j: float | None
    average_power_w: float | None = None
    """This and the two below are None in format version 1."""
    busy_share: float | None = None
    battery_life_s: float | None = None


class Row(Figures):
    algorithm: str
    platform: str
    fits: bool
    """Whether inference fits. Figures that do not are those of a large enough device."""
    training_fits: bool
    size_bytes: int
    model_bytes: int
    """Without the encoder, as `simulate` reports it."""
    energy_per_query_range_j: tuple[float, float]
    training_host_time_s: float | None
    """None if there are steps for a host, and the platform names none."""
    baseline: str
    """The row, as ALGORITHM@PLATFORM, by whose figures this one's are divided in `ratios`."""
    ratios: dict[str, float | None]
    keeps_up: bool = True
    in_time: bool = True
    idle: str | None = None
    power_curve: list[tuple[float, float]] = Field(default_factory=list)
    """The rates that this design answers in time, each with its average power. Empty if it does not fit."""

    @property
    def label(self) -> str:
        return f"{self.algorithm}@{self.platform}"


class Comparison(Tabular):
    format_version: int = COMPARISON_VERSION
    workload: str
    batch: int
    energy_boundary: Boundary
    majority: float | None
    test_rows: int | None = None
    """Those on which accuracy is counted; None without data, and in format version 1."""
    queries_per_s: float | None = None
    inputs: dict[str, str] = Field(default_factory=dict)
    """For each platform, the link that brings the queries."""
    battery: str | None = None
    max_latency_s: float | None = None
    rows: list[Row]
    notes: list[str]

    def conditions(self) -> str:
        """Where the energy of inference holds."""
        return conditions(self.energy_boundary, self.queries_per_s, self.inputs)

    def _records(self) -> Records:
        return records(self)

    def _overview(self) -> Overview:
        lines = [f"{self.workload}, in batches of {self.batch:,}; energy is estimated {self.conditions()}"]
        lines += [] if self.majority is None else [f"Always answering the majority class scores {self.majority:.1%}"]
        columns = ["algorithm", "platform", *Figures.model_fields, "fits", "training_fits"]
        return Overview(lines, [{key: getattr(row, key) for key in columns} for row in self.rows], self.notes)


def records(comparison: Comparison) -> Records:
    """The rows of `comparison.csv`."""
    shared = comparison.model_dump(include={"workload", "batch", "energy_boundary", "queries_per_s"})

    def record(row: Row) -> dict[str, Any]:
        low_j, high_j = row.energy_per_query_range_j
        return (
            {
                "algorithm": row.algorithm,
                "platform": row.platform,
                **shared,
                "input": comparison.inputs.get(row.platform),
            }
            | row.model_dump(exclude={"ratios", "energy_per_query_range_j", "power_curve"})
            | {"energy_per_query_low_j": low_j, "energy_per_query_high_j": high_j}
            | {f"ratio.{key}": ratio for key, ratio in row.ratios.items()}
        )

    return list(map(record, comparison.rows))
