"""A comparison, as `comparison.json` stores it. Quantities are SI, named by suffix."""

from typing import Any

from archsim.schema.base import Frozen
from archsim.schema.config import Boundary
from archsim.schema.tabular import Overview, Records, Tabular

COMPARISON_VERSION = 2


class Figures(Frozen):
    accuracy: float | None
    """On the test rows; None without data."""
    latency_s: float
    """From the arrival of a batch of queries until its last answer."""
    throughput_per_s: float
    energy_per_query_j: float
    energy_delay_js: float
    """Energy per query times latency."""
    size_bytes: float
    """The class model and its encoder, at their bit widths."""
    training_time_s: float
    """The first pass and all retraining, without the host's steps."""
    training_energy_j: float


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
    rows: list[Row]
    notes: list[str]

    def _records(self) -> Records:
        return records(self)

    def _overview(self) -> Overview:
        lines = [
            f"{self.workload}, in batches of {self.batch:,}; energy is estimated at the {self.energy_boundary} boundary"
        ]
        lines += [] if self.majority is None else [f"Always answering the majority class scores {self.majority:.1%}"]
        columns = ["algorithm", "platform", *Figures.model_fields, "fits", "training_fits"]
        return Overview(lines, [{key: getattr(row, key) for key in columns} for row in self.rows], self.notes)


def records(comparison: Comparison) -> Records:
    """The rows of `comparison.csv`."""
    shared = comparison.model_dump(include={"workload", "batch", "energy_boundary"})

    def record(row: Row) -> dict[str, Any]:
        low_j, high_j = row.energy_per_query_range_j
        return (
            {"algorithm": row.algorithm, "platform": row.platform, **shared}
            | row.model_dump(exclude={"ratios", "energy_per_query_range_j"})
            | {"energy_per_query_low_j": low_j, "energy_per_query_high_j": high_j}
            | {f"ratio.{key}": ratio for key, ratio in row.ratios.items()}
        )

    return list(map(record, comparison.rows))
