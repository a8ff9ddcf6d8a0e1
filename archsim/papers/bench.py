"""The set-up of an experiment: its presets, its seeds, and any change that is being tried."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from archsim.learning.learner import Learner
from archsim.papers.trainings import Trainings, UntestableError, by_shape, missing, workload_named
from archsim.run.config import override, resolve
from archsim.run.settings import Config
from archsim.schema.base import Phase
from archsim.schema.device import NO_INPUT
from archsim.schema.hardware import HardwareTable
from archsim.schema.result import Accuracy, PhaseResult
from archsim.schema.usage import Usage
from archsim.schema.workload import Dataset, Workload

T = TypeVar("T")

FPGA, CPU, GPU = "kc705", "cortex-a53", "gtx1080"
SEEDS = (0, 1, 2)
TRAINING_ROWS = 7000
"""This covers all of ISOLET and UCI HAR. Larger data sets are subsampled to it, which keeps the run short."""

_PLAIN_INPUTS = {"outliers": "keep"}
_PLAIN_DESCENT = {"epoch_rows": 0, "rate_boost": 1.0, "standardize": False, "penalty": 0.0}
_PLAIN_BASELINES: dict[str, dict[str, Any]] = {
    "hdc": _PLAIN_INPUTS,
    "linear": _PLAIN_INPUTS | _PLAIN_DESCENT,
    "mlp": _PLAIN_INPUTS | _PLAIN_DESCENT,
}
"""The `algorithm` keys that switch archsim's improvements off in the classifiers that the papers compare with."""
_AS_CLAIMED: dict[str, dict[str, Any]] = {"lookhd": {"class_keys": "random", "quantizer": "equalized"}}
"""The claims are about random keys and equalized levels, so an improved preset keeps those."""


@dataclass(frozen=True)
class Change:
    """A choice that the papers' authors may have made differently from archsim."""

    text: str = ""
    keys: Mapping[str, Any] = field(default_factory=dict)
    on: tuple[str, ...] = ()
    """The roles and platforms that a subject must match for the keys to apply to it."""
    split: str = "test"
    rows: int = TRAINING_ROWS
    pinned: bool = True
    """Whether the hardware keys that a preset fixes stay fixed."""
    counts_keys: bool = True
    drift: Mapping[str, Any] = field(default_factory=dict)
    parallel: bool = False
    """Whether `lookhd-parallel` stands for LookHD on the FPGA."""
    charged: bool = False
    """Whether the cost of each platform's input link is counted. Neither paper counts it."""
    parts: tuple["Change", ...] = ()

    def __and__(self, other: "Change") -> "Change":
        plain, parts = Change(), (*(self.parts or [self]), *(other.parts or [other]))
        own = {name: getattr(other if getattr(self, name) == getattr(plain, name) else self, name) for name in _WHOLE}
        return Change(f"{self.text} + {other.text}", drift={**self.drift, **other.drift}, parts=parts, **own)

    def keys_of(self, subject: "Subject") -> dict[str, Any]:
        applying = (each for each in self.parts or [self] if set(each.on) <= {subject.role, subject.platform})
        return {key: value for each in applying for key, value in each.keys.items()}


_WHOLE = ("split", "rows", "pinned", "counts_keys", "parallel", "charged")
"""The fields of a change that hold for every subject."""


@dataclass(frozen=True)
class Subject:
    """A classifier on a platform. The roles `lookhd` and `manihd` stand for the bench's presets."""

    role: str
    platform: str = FPGA
    keys: Mapping[str, Any] = field(default_factory=dict)
    """The `algorithm` keys that differ from the preset's."""
    levels: Mapping[str, int] = field(default_factory=dict)
    """The quantization levels on those workloads for which a paper gives a specific number."""
    hardware_of: str | None = None
    """The role whose fixed hardware keys this subject shares."""

    def on(self, platform: str) -> "Subject":
        return replace(self, platform=platform)

    def but(self, **keys: Any) -> "Subject":
        return replace(self, keys={**self.keys, **keys})


@functools.cache
def _built_in(algorithm: str, platform: str) -> Config:
    return resolve(algorithm=algorithm, platform=platform)


@dataclass(frozen=True)
class Bench:
    lab: Trainings
    improved: bool = False
    seeds: tuple[int, ...] = SEEDS
    change: Change = field(default_factory=Change)

    def with_improvements(self) -> "Bench":
        return replace(self, improved=True)

    def preset(self, role: str) -> str:
        return f"{role}-paper" if role in ("lookhd", "manihd") and not self.improved else role

    def config(self, subject: Subject, workload: str | Workload, seed: int = 0) -> Config:
        data = workload_named(workload) if isinstance(workload, str) else workload
        own = {"levels": subject.levels[data.name]} if data.name in subject.levels else {}
        # The papers' baselines get none of archsim's improvements, unless the papers' own algorithms do.
        plain = _AS_CLAIMED.get(subject.role, {}) if self.improved else _PLAIN_BASELINES.get(subject.role, {})
        # The papers compare after a fixed number of epochs.
        fixed = {"seed": seed, "retraining": "plain"}
        keys = {f"algorithm.{key}": value for key, value in {**plain, **own, **subject.keys, **fixed}.items()}
        # The LookHD paper measures the CPU with a power meter, which sees the whole board.
        keys |= {"simulation.energy_boundary": "board"} if subject.platform == CPU else {}
        # Where a paper leaves the hardware open, the design with the least energy is chosen, whatever its area.
        keys |= {"hardware.objective": "energy"}
        keys |= {"hardware.broadcast": "direct"} if subject.platform == FPGA else {}
        keys |= self.change.keys_of(subject)
        name = self.preset(subject.role)
        parallel = self.change.parallel and (name, subject.platform) == ("lookhd-paper", FPGA)
        preset = _built_in("lookhd-parallel" if parallel else name, subject.platform)
        # Keys that have no effect on this subject are skipped, such as those of a manifold that it does not have.
        idle = {f"algorithm.{key}" for key in override(preset, keys).algorithm.idle_keys()}
        config = override(preset, {key: value for key, value in keys.items() if key not in idle})
        pins = _built_in(self.preset(subject.hardware_of), FPGA) if subject.hardware_of else config
        pinned = pins.preset_hardware if self.change.pinned else HardwareTable()
        usage = Usage() if self.change.charged else Usage(input=NO_INPUT)
        return replace(config, workload=data, preset_hardware=pinned, usage=usage)

    def at_hand(self, *names: str) -> list[str]:
        """Return the data sets whose rows are available. Raise `UntestableError` if none is."""
        if found := [name for name in names if self.lab.has(workload_named(name))]:
            return found
        raise UntestableError(missing(*names))

    def trainings(self, subject: Subject, name: str) -> list[Accuracy]:
        self.at_hand(name)
        configs = (self.config(subject, name, seed) for seed in self.seeds)
        return [self.lab.accuracy(config.workload, config.algorithm, self.change.rows) for config in configs]

    def accuracy(self, subject: Subject, name: str) -> NDArray[np.float64]:
        """Return the accuracy in percent, for each seed."""
        return np.array([100 * getattr(accuracy, self.change.split) for accuracy in self.trainings(subject, name)])

    def validation(self, subject: Subject, name: str) -> float:
        """Return the mean validation accuracy over the seeds, in percent. Settings are chosen by it."""
        return 100 * float(np.mean([accuracy.validation for accuracy in self.trainings(subject, name)]))

    def study(self, function: Callable[[Any, Dataset], T], subject: Subject, name: str) -> list[T]:
        """Return the result of a function of the algorithm and the rows, for each seed."""
        self.at_hand(name)
        configs = (self.config(subject, name, seed) for seed in self.seeds)
        return [self.lab.study(function, config.workload, config.algorithm, self.change.rows) for config in configs]

    def model_bytes(self, subject: Subject, workload: str | Workload) -> int:
        """Return the size as the papers count it: an HDC model's class vectors alone, or a whole network."""
        config = self.config(subject, workload)
        model = by_shape(config)
        if not isinstance(config.algorithm, Learner):
            return model.model_bytes
        path = config.algorithm.datapath(model.shape.features, model.shape.classes)
        if self.change.counts_keys or not path.compressed:
            return path.class_bytes
        return path.vectors * path.dim * path.model_bits // 8

    def costs(self, subject: Subject, workload: str | Workload, phase: Phase | str) -> list[PhaseResult]:
        """Return the costs of one phase, or for "training" those of the first pass and any retraining."""
        config = self.config(subject, workload)
        retrains = getattr(config.algorithm, "epochs", 0) > 0
        phases: list[Any] = [phase]
        if phase == "training":
            phases = ["train", "retrain"] if retrains else ["train"]
        return [self.lab.cost(config, each, self.change.rows) for each in phases]
