"""A sweep, as `sweep.json` stores it. Quantities are in SI units, named by their suffixes."""

from typing import Any

from pydantic import Field

from archsim.schema.base import Frozen
from archsim.schema.config import Boundary
from archsim.schema.metrics import Figures
from archsim.schema.tabular import Overview, Records, Tabular
from archsim.schema.usage import conditions, fed, paces

SWEEP_VERSION = 5
_CONDITIONS = ("simulation.energy_boundary", "usage.queries_per_s", "usage.input")


class Place(Frozen):
    """The names and values that identify a run of a sweep."""

    workload: str
    """The name of the workload."""
    algorithm: str
    """The name of the algorithm."""
    platform: str
    """The name of the platform."""
    seed: int
    """The run's `algorithm.seed`."""
    settings: dict[str, Any]
    """The values of the swept keys that apply to this algorithm and platform."""
    energy_boundary: Boundary
    """Whether the energy is that of the `chip` or of the whole `board`."""
    input: str
    """The input link that brings the queries."""


class Outcome(Figures):
    """The accuracy and the inference costs of one run."""

    error: str | None = None
    """The reason why the run failed, in which case its metrics are null. It is null if the run succeeded."""
    notes: list[str]
    """The run's warnings and assumptions. They are not in `sweep.csv`."""


class Row(Outcome, Place):
    """One run of a sweep. It is a row of `sweep.csv`, which has a column for each swept key."""


class Sweep(Tabular):
    """The result of `archsim sweep`, which is saved as `sweep.json`."""

    format_version: int = SWEEP_VERSION
    """The version of the file's format."""
    keys: list[str]
    """The swept keys, in the order given."""
    seeds: int
    """The number of seeds with which each setting was run."""
    whole_device: bool = True
    """Whether an average power on a battery is that of the whole device. It is false only in an older file, in which
    the power is that of the chip alone.
    """
    metrics: list[str] = Field(default_factory=list)
    """The metrics that were chosen for the plot. If it is empty, the plot shows accuracy and cost."""
    rows: list[Row]
    """A row for each run. The runs of one setting are adjacent."""
    notes: list[str]
    """The notes of all runs, each given once with the rows to which it applies. If many notes differ only in their
    numbers, one of them represents the rest.
    """

    def conditions(self) -> str:
        """Return the boundary, the query rate and the input link of the energies, in words."""
        first, inputs = self.rows[0], {row.platform: row.input for row in self.rows}
        rates = [row.queries_per_s for row in self.rows if not row.error]
        if swept := [key for key in self.keys if key in _CONDITIONS]:
            links = list(dict.fromkeys(inputs.values()))
            fixed = f"at the {first.energy_boundary} boundary", paces(rates), f"with {fed(links)}"
            said = zip(_CONDITIONS, fixed, strict=True)
            return ", ".join(f"at each {key}" if key in swept else text for key, text in said)
        return conditions(first.energy_boundary, rates, inputs)

    def _records(self) -> Records:
        return records(self)

    def _overview(self) -> Overview:
        figures = "validation_accuracy", "test_accuracy", "energy_per_query_j", "batch", "fits"
        columns = "workload", "algorithm", "platform", "seed", *self.keys, *figures
        rows = [{key: record[key] for key in columns} for record in records(self)]
        return Overview([f"A sweep of {len(rows):,} runs; energy is estimated {self.conditions()}"], rows, self.notes)


def records(sweep: Sweep) -> Records:
    """Return the rows of `sweep.csv`, with a column for each swept key."""
    first = {"workload", "algorithm", "platform", "seed"}
    return [
        row.model_dump(include=first)
        | {key: row.settings.get(key) for key in sweep.keys}
        | row.model_dump(exclude={*first, "settings", "notes"})
        for row in sweep.rows
    ]
