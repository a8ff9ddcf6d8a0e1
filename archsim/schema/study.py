"""A study as users write it, and what it finds, as `study.json` stores it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, Literal

from pydantic import Field, field_validator

from archsim.errors import nearest
from archsim.schema.base import Frozen, Settings
from archsim.schema.config import Boundary
from archsim.schema.tabular import Overview, Records, Tabular
from archsim.schema.usage import conditions

STUDY_VERSION = 2
"""A built-in that a study of version 1 names is that built-in as it then was."""
EXPLORATION_VERSION = 2
"""Version 1 lacks the fields that have defaults, and is read as it is."""
MAX_TRIALS = 20_000
POINTS_FOLDER = "front"

ACCURACY = "validation_accuracy"
BALANCED = "balanced_accuracy"
ACCURACIES = (ACCURACY, BALANCED)
"""Both are counted on validation rows."""
PICKS = ("cheapest", "knee", "best")
NEAR_BEST = 0.10
"""Without a constraint on accuracy, designs this close to the best are those worth having."""
LIFE = "life"
"""The unit of a time that people count in days or years."""


@dataclass(frozen=True)
class Metric:
    label: str
    unit: str = ""
    maximise: bool = False
    offset: float = 1e-30
    """Added to a value before its logarithm is taken, so that a count of zero has one."""
    fpga_only: bool = False

    @property
    def bound(self) -> str:
        return "min" if self.maximise else "max"


METRICS = {
    ACCURACY: Metric("validation accuracy", "%", maximise=True),
    BALANCED: Metric("balanced accuracy", "%", maximise=True),
    "energy_per_query_j": Metric("energy per query", "J"),
    "training_energy_j": Metric("training energy", "J"),
    "latency_s": Metric("latency", "s"),
    "throughput_per_s": Metric("throughput", "queries/s", maximise=True),
    "power_w": Metric("power", "W"),
    "average_power_w": Metric("average power", "W"),
    "battery_life_s": Metric("battery life", LIFE, maximise=True),
    "busy_share": Metric("time busy", "%"),
    "model_bytes": Metric("model size", "B"),
    "chip_share": Metric("share of the chip", "%", fpga_only=True),
    "lut": Metric("LUTs", offset=1, fpga_only=True),
    "ff": Metric("flip-flops", offset=1, fpga_only=True),
    "dsp": Metric("DSPs", offset=1, fpga_only=True),
    "bram36": Metric("BRAM36", offset=1, fpga_only=True),
}
CONSTRAINTS = {f"{metric.bound}_{name}": name for name, metric in METRICS.items()}

Values = Mapping[str, Any]
"""Metrics by name. One that a design does not have is None or absent."""


def loss(name: str, value: float) -> float:
    """A metric on a scale where less is better and equal steps matter equally: error, or a logarithm."""
    if name in ACCURACIES:
        return 1 - value
    metric = METRICS[name]
    return math.log(value + metric.offset) * (-1 if metric.maximise else 1)


class Goal(Settings):
    """What a study wants: the metrics to improve, and the limits that a design must keep to."""

    objectives: list[str] = Field(default_factory=lambda: ["energy_per_query_j", ACCURACY])
    constraints: dict[str, float] = Field(default_factory=dict)

    @field_validator("objectives")
    @classmethod
    def _known_objectives(cls, names: list[str]) -> list[str]:
        for name in names:
            if name not in METRICS:
                raise ValueError(f"there is no objective {name!r}; {_hint(name, METRICS)}")
        if not set(names) - set(ACCURACIES):
            raise ValueError("name at least one cost, such as energy_per_query_j")
        return list(dict.fromkeys(names))

    @field_validator("constraints", mode="before")
    @classmethod
    def _known_constraints(cls, limits: Any) -> Any:
        for key, limit in limits.items() if isinstance(limits, dict) else ():
            if key not in CONSTRAINTS:
                raise ValueError(f"there is no constraint {key!r}; {_hint(key, CONSTRAINTS)}")
            if type(limit) not in (int, float) or limit < 0:
                raise ValueError(f"{key} must be a number, 0 or more, not {limit!r}")
            if METRICS[CONSTRAINTS[key]].unit == "%" and limit > 1:
                raise ValueError(f"{key} is a fraction, such as 0.9, not {limit!r}")
        return limits

    @property
    def costs(self) -> list[str]:
        return [name for name in self.objectives if name not in ACCURACIES]

    @property
    def accuracy(self) -> str:
        """The accuracy that steers the search: the first among the objectives, or else among the constraints."""
        used = (*self.objectives, *map(CONSTRAINTS.__getitem__, self.constraints))
        return next((name for name in used if name in ACCURACIES), ACCURACY)

    @property
    def accuracy_floor(self) -> float | None:
        return self.constraints.get(f"min_{self.accuracy}")

    def uses(self, name: str) -> bool:
        return name in self.objectives or any(CONSTRAINTS[key] == name for key in self.constraints)

    def losses(self, values: Values) -> list[float]:
        return [loss(name, values[name]) for name in self.objectives if values.get(name) is not None]

    def overshoots(self, values: Values) -> dict[str, float]:
        """How far a design misses each constraint; 0 or less if it meets it.

        An overshoot of 1 is ten points of accuracy, or a factor of e in any other metric.
        """
        named = ((key, CONSTRAINTS[key], limit) for key, limit in self.constraints.items())
        return {
            key: (loss(name, values[name]) - loss(name, limit)) / (NEAR_BEST if name in ACCURACIES else 1)
            for key, name, limit in named
            if values.get(name) is not None
        }

    def missed(self, values: Values) -> list[str]:
        return [key for key, overshoot in self.overshoots(values).items() if overshoot > 0]

    def miss(self, values: Values) -> float:
        """The sum of the overshoots of the constraints that a design misses; 0 if it meets them all."""
        return sum(max(0.0, overshoot) for overshoot in self.overshoots(values).values())


def _hint(word: str, known: Mapping[str, Any]) -> str:
    longer = [name for name in known if set(word.lower().split("_")) <= set(name.split("_"))]
    return f"did you mean {' or '.join(longer)}?" if longer else nearest(word, known)


class Study(Goal):
    name: str
    description: str = ""
    workload: str = "digits"
    algorithms: list[str] = Field(min_length=1)
    platforms: list[str] = Field(default_factory=lambda: ["kc705"], min_length=1)
    trials: int = Field(30, ge=1, le=MAX_TRIALS)
    seeds: int = Field(3, ge=1, le=100)
    """Trainings of each setting on the front, the search's own included."""
    space: dict[str, list[Any]] = Field(default_factory=dict)
    """The values of each dotted key. A key with one value is fixed."""


class Metrics(Frozen):
    """Costs are those of inference, but for `training_energy_j`. What is unknown is None."""

    validation_accuracy: float | None = None
    balanced_accuracy: float | None = None
    energy_per_query_j: float | None = None
    training_energy_j: float | None = None
    latency_s: float | None = None
    throughput_per_s: float | None = None
    power_w: float | None = None
    """With queries back to back, as is `throughput_per_s`."""
    average_power_w: float | None = None
    battery_life_s: float | None = None
    busy_share: float | None = None
    model_bytes: int | None = None
    chip_share: float | None = None
    lut: int | None = None
    ff: int | None = None
    dsp: int | None = None
    bram36: float | None = None


Status = Literal["front", "dominated", "infeasible", "does not fit", "failed"]


class Design(Metrics):
    """A row of `trials.csv`."""

    trial: int
    algorithm: str
    platform: str | None
    input: str | None = None
    settings: dict[str, Any]
    """The searched keys that apply to this algorithm and platform."""
    hardware: dict[str, Any] = Field(default_factory=dict)
    """The hardware keys of the inference phase."""
    status: Status
    reason: str = ""
    config_file: str | None = None
    means: dict[str, float] = Field(default_factory=dict)
    """For a setting that reached the front, each accuracy's mean over the seeds or the folds."""

    def judged(self) -> "Design":
        """With each accuracy at its mean, where that is known."""
        return self.model_copy(update=self.means)


class FrontPoint(Design):
    test_accuracy: float | None
    majority_accuracy: float | None
    validation_by_seed: list[float]
    test_by_seed: list[float]
    """With `workload.folds`, these lists have a figure for each fold."""
    balanced_by_seed: list[float] = Field(default_factory=list)
    """On validation rows."""
    balanced_test_accuracy: float | None = None
    energy_per_query_range_j: tuple[float, float]
    robust: bool
    """Whether it stays on the front wherever in their ranges the energy coefficients lie."""


class Shortfall(Frozen):
    """Why the front is empty."""

    constraint: str
    """The key of `constraints` that is missed most, or `fits`, or `failed`."""
    message: str
    nearest: Design | None


class Exploration(Tabular):
    format_version: int = EXPLORATION_VERSION
    study: Study
    workload: str
    energy_boundary: Boundary
    queries_per_s: float | None = None
    inputs: dict[str, str] = Field(default_factory=dict)
    """For each platform, the link that brings the queries."""
    battery: str | None = None
    settings: int
    """The size of the space."""
    trials: int
    trainings: int
    """Trials that were trained; the front's reruns with other seeds are not counted."""
    front: list[FrontPoint]
    cheapest: FrontPoint | None
    knee: FrontPoint | None
    best: FrontPoint | None = None
    """The cheapest design whose mean accuracy is within `noise` of the highest."""
    noise: float | None = None
    """The standard error of that highest mean."""
    recommended: Literal["cheapest", "knee", "best"] | None
    binding: list[str] = Field(default_factory=list)
    """The constraints that keep a design off the front."""
    repeated_over: Literal["seeds", "folds"] = "seeds"
    validation_rows: int = 0
    """Those of one training; 0 without data, and in format version 1."""
    shortfall: Shortfall | None
    hypervolume: list[float]
    """The hypervolume after each trial, as a share of the final one."""
    importance: dict[str, dict[str, float]]
    """For each objective, each searched key's share of its variation."""
    notes: list[str]
    designs: list[Design] = Field(repr=False)

    @property
    def repeats(self) -> str:
        """What the front's settings were each trained over, such as "3 seeds"."""
        count = max((len(point.test_by_seed) for point in self.front), default=self.study.seeds)
        return f"{count} {self.repeated_over}"

    def conditions(self) -> str:
        """Where the energy of inference holds."""
        return conditions(self.energy_boundary, self.queries_per_s, self.inputs)

    def summary_json(self) -> str:
        """The exploration as JSON, without `designs`, which `trials.csv` lists."""
        return self.model_dump_json(indent=2, exclude={"designs"}, ensure_ascii=True)

    def _records(self) -> Records:
        return design_rows(self)

    def _overview(self) -> Overview:
        shown = ["algorithm", "platform", *filter(self.study.uses, METRICS), "test_accuracy", "robust"]
        rows = [{"trial": p.trial, **p.settings, **{key: getattr(p, key) for key in shown}} for p in self.front]
        lines = [
            f"{self.study.name} on {self.workload}: the front after {self.trials:,} trials",
            f"Energy is estimated {self.conditions()}",
        ]
        return Overview(lines, rows, [self.shortfall.message, *self.notes] if self.shortfall else self.notes)


def design_rows(exploration: Exploration) -> list[dict[str, Any]]:
    """A row for each design. Test accuracy is given for the front alone, so that nothing is selected on it."""
    designs = exploration.designs
    keys = dict.fromkeys(key for design in designs for key in _keys(design))
    metrics = [name for name in METRICS if any(getattr(design, name) is not None for design in designs)]
    points = {_identity(point): point for point in exploration.front}
    rows = []
    for design in designs:
        point, chosen = points.get(_identity(design)), _keys(design)
        rows.append(
            {"trial": design.trial, "algorithm": design.algorithm, "platform": design.platform}
            | {key: chosen.get(key) for key in keys}
            | {name: getattr(design, name) for name in metrics}
            | {f"mean_{name}": design.means.get(name) for name in ACCURACIES if name in metrics}
            | {"test_accuracy": point and point.test_accuracy, "energy_boundary": exploration.energy_boundary}
            | {"queries_per_s": exploration.queries_per_s, "input": design.input}
            | {"status": design.status, "robust": point and point.robust}
            | {"config_file": design.config_file, "reason": design.reason}
            | {"config_in_folder": design.config_file and _in_folder(design.config_file)}
        )
    return rows


def _in_folder(config_file: str) -> str:
    """The path from the study's folder, which stays right when the folder is moved."""
    path = PurePath(config_file)
    return f"{POINTS_FOLDER}/{path.name}" if path.name.startswith("trial-") else path.name


def _identity(design: Design) -> str:
    return design.model_dump_json(include=set(Design.model_fields))


def _keys(design: Design) -> dict[str, Any]:
    chosen = {f"hardware.{key}": value for key, value in design.hardware.items()}
    return design.settings | {key: value for key, value in chosen.items() if key not in design.settings}
