"""One configuration: the algorithm to train, the data to train it on, and the device to estimate."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from archsim.algorithms.auto import Auto
from archsim.plugin.algorithm import Algorithm
from archsim.schema.algorithm import AlgorithmKeys
from archsim.schema.base import PHASES
from archsim.schema.config import Chosen
from archsim.schema.hardware import Hardware, HardwareTable
from archsim.schema.platform import Silicon
from archsim.schema.workload import PATH_KEYS, Dataset, Workload
from archsim.targets.search import objective
from archsim.targets.setup import Setup

_WORDING = {"description", "source", "sources", "download", "liberty"}
"""The keys that change no result. Liberty files only act through the values derived from them, so they may move."""
_OBJECTIVES: dict[str, Any] = {"objective": True} | {phase: {"objective"} for phase in PHASES}

Chooser = Callable[[Dataset], Algorithm]


@dataclass(frozen=True, kw_only=True)
class Config(Setup):
    workload: Workload
    algorithm: Algorithm
    auto: Auto | None = None
    """The keys of `auto`, until `studies.auto` has chosen an algorithm. Such a config cannot be trained.

    Until then, `algorithm` is the first candidate, and the other keys are checked against it.
    """
    chooser: Chooser | None = None
    """The function that chose `algorithm` from the rows, if any. Each fold calls it again without its test rows."""
    chosen: Chosen | None = field(default=None, compare=False)
    """The hardware that archsim chose. If it is set, `hardware` holds it in addition to the user's own keys."""
    pinned: HardwareTable | None = field(default=None, compare=False)
    """The user's own hardware keys, if `hardware` also holds chosen ones."""
    files: tuple[Path, ...] = field(default=(), compare=False)
    """The TOML files that the config was read from."""
    notes: tuple[str, ...] = field(default=(), compare=False)
    """Notes on the keys of those files that were dropped or changed."""

    @property
    def algorithm_keys(self) -> AlgorithmKeys:
        """The `algorithm` table as the user gave it."""
        return self.auto or self.algorithm

    def model_keys(self) -> dict[str, Any]:
        """Return the `algorithm` keys that distinguish one model from another."""
        return keys(self.algorithm_keys) | ({"imported": self.imported} if self.imported else {})

    def with_chosen(self, hardware: Mapping[Any, Mapping[str, Any]], goal: list[str] | None = None) -> Self:
        """Return the config with its design fixed. `hardware` has the keys that were chosen for each phase.

        `goal` is the goal of the study that chose them. If it is left out, the config keeps its goal.
        """
        free, phases = self.unchosen(), {phase: dict(keys) for phase, keys in hardware.items()}
        chosen = Chosen.model_validate(phases | {"goal": goal or (self.chosen and self.chosen.goal)})
        merged: dict[str, Hardware] = {
            phase: free.hardware.of(phase).model_copy(update=chosen.of(phase).given()) for phase in PHASES
        }
        return replace(self, hardware=free.hardware.model_copy(update=merged), chosen=chosen, pinned=free.hardware)

    def unchosen(self) -> Self:
        """Return the config with only the user's own hardware keys."""
        return replace(self, hardware=self.pinned or self.hardware, chosen=None, pinned=None)

    def hardware_keys(self) -> dict[str, Any]:
        """Return the `hardware` keys for a digest, with each phase's effective objective.

        The objective `energy` adds no key, so that a digest that was stored without an objective stands for it.
        """
        own = self.hardware.model_dump(mode="json", exclude=_OBJECTIVES, exclude_defaults=True)
        objectives = [objective.of(self, phase) for phase in PHASES]
        least_energy = {"energy"} if isinstance(self.platform, Silicon) else {"energy", "balanced"}
        return own if set(objectives) <= least_energy else own | {"objective": objectives}

    def training_digest(self) -> str:
        """Return a digest of the keys that determine the model. Moving the data does not change it."""
        return short(keys(self.workload, *PATH_KEYS), self.model_keys())

    def digest(self) -> str:
        """Return a digest of all the keys that the choice of hardware depends on. Moving the data does not change
        it.
        """
        return short(
            keys(self.workload, *PATH_KEYS),
            self.model_keys(),
            keys(self.platform),
            self.unchosen().hardware_keys(),
            keys(self.preset_hardware),
            keys(self.simulation, "fast_forward"),
            keys(self.usage),
            *self.peripheral_keys(),
        )

    def peripheral_keys(self) -> list[dict[str, Any]]:
        """Return the `sensor` and `radio` keys. The list is empty if none is set, so that it changes no digest."""
        own = [keys(self.sensor), keys(self.radio)]
        return own if any(own) else []

    def tables(self, fingerprint: str | None = None) -> dict[str, dict[str, Any]]:
        """Return the tables of a config file. With the `fingerprint` of its data, that file rejects other data."""
        workload = self.workload.model_copy(update={"fingerprint": fingerprint or self.workload.fingerprint})
        tables = {
            "workload": workload.model_dump(exclude_none=True),
            "algorithm": self.algorithm_keys.model_dump(exclude_none=True),
            "platform": self.platform.model_dump(exclude_none=True),
            "hardware": self.unchosen().hardware.model_dump(exclude_defaults=True),
            "simulation": self.simulation.model_dump(),
            "usage": self.usage.model_dump(exclude_none=True),
        }
        for section, part in (("sensor", self.sensor), ("radio", self.radio)):
            if table := part.table():
                tables[section] = table
        if not self.usage.back_to_back:
            del tables["usage"]["back_to_back"]
        if self.auto and self.usage.learning == "device":
            # Where the model learns depends on the algorithm that `auto` chooses. If it must learn on the device, a key
            # of `auto` says so.
            del tables["usage"]["learning"]
        if self.imported:
            tables["algorithm"]["imported"] = self.imported
        if preset := self.preset_hardware.model_dump(exclude_defaults=True):
            tables["algorithm"]["hardware"] = preset
        if self.chosen:
            chosen_for = replace(self, workload=workload).digest()
            tables["chosen"] = {"chosen_for": chosen_for} | self.chosen.model_dump(exclude_defaults=True)
        return tables


def keys(table: BaseModel, *without: str) -> dict[str, Any]:
    """Return a table's keys for a digest. Defaults are left out, so that a new key changes no stored digest."""
    return table.model_dump(mode="json", exclude={*_WORDING, *without}, exclude_defaults=True)


def short(*parts: Any) -> str:
    """Return a digest of `parts`, as sixteen hex digits."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
