"""The `drift` keys, and the result as `drift.json` stores it. Quantities are SI, named by suffix."""

from typing import Any, Literal

from pydantic import Field

from archsim.schema.base import Frozen, Settings
from archsim.schema.config import Boundary
from archsim.schema.limits import MAX_ROWS, MIN_SAMPLE_ROWS
from archsim.schema.tabular import Overview, Records, Tabular

DRIFT_VERSION = 1
MAX_PERIODS = 1000

Strategy = Literal["static", "adaptive", "static+labels", "adaptive+labels"]


class DriftSettings(Settings):
    train_period: int | str | None = None
    sample_share: float = Field(0.04, gt=0, le=1)
    label_share: float = Field(0.05, ge=0, le=1)
    updates: int = Field(8, ge=1, le=1000)
    buffer_rows: int = Field(128, ge=MIN_SAMPLE_ROWS, le=4096)
    delay_rows: int = Field(10, ge=0, le=MAX_ROWS)
    adapt: Literal["both", "ranges", "manifold"] = "both"
    check: bool = True
    seeds: int = Field(1, ge=1, le=100)


class Served(Frozen):
    """One strategy in one period, as the mean over the seeds."""

    period: str
    rows: int
    strategy: Strategy
    accuracy: float
    encoders_learned: float
    ranges_kept: float
    manifolds_kept: float
    host_energy_j: float | None
    """None, as are the update's energy and time, if the host has work and the platform names none."""
    device_energy_j: float
    update_energy_j: float | None
    """The sum of the two. Classifying the stream itself is not part of it."""
    update_time_s: float | None


class Overall(Frozen):
    """One strategy over all streamed periods, each of which weighs the same."""

    accuracy: float
    accuracy_by_seed: list[float]
    validation_accuracy: float | None
    """On the streamed rows that `accuracy` leaves out; choose settings by this one."""
    sampled_rows: int
    """Rows sampled for the encoder, in training and afterwards."""
    update_energy_j: float | None


class Drift(Tabular):
    format_version: int = DRIFT_VERSION
    config: dict[str, dict[str, Any]]
    train_period: str
    train_rows: int
    energy_boundary: Boundary
    energy_per_query_j: float
    strategies: dict[Strategy, Overall]
    periods: list[Served]
    notes: list[str]

    def _records(self) -> Records:
        return period_rows(self)

    def _overview(self) -> Overview:
        shown = {"accuracy", "validation_accuracy", "update_energy_j"}
        rows = [{"strategy": name, **overall.model_dump(include=shown)} for name, overall in self.strategies.items()]
        lines = [
            f"{self.config['workload']['name']}, trained on period {self.train_period}",
            f"Energy is estimated, of the host and at the {self.energy_boundary} boundary",
        ]
        return Overview(lines, rows, self.notes)


def period_rows(result: Drift) -> Records:
    """The rows of `drift.csv`."""
    return [row.model_dump() | {"energy_boundary": result.energy_boundary} for row in result.periods]
