"""The configurations of a comparison: each algorithm on each platform, with the overrides that it has a use for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from archsim.config import dotted, override, resolve
from archsim.errors import InputError, nearest
from archsim.evaluate import functional
from archsim.evaluate.kinds import KINDS
from archsim.schema.config import Config

Name = str | Path
_OWN = ("algorithm.", "platform.")
"""Tables whose keys differ from row to row."""


@dataclass(frozen=True)
class Cell:
    algorithm: str
    platform: str
    config: Config
    keys: tuple[str, ...]
    """The overrides that went into it."""

    @property
    def label(self) -> str:
        return f"{self.algorithm}@{self.platform}"


def grid(
    workload: Name | None, algorithms: Sequence[Name], platforms: Sequence[Name], overrides: Mapping[str, Any]
) -> list[Cell]:
    """Everything is checked here, before any training."""
    overrides, cells = dotted(overrides), []
    refusals: dict[str, InputError] = {}
    for algorithm_label, algorithm in _labelled("algorithm", algorithms).items():
        for platform_label, platform in _labelled("platform", platforms).items():
            bare = resolve(workload=workload, algorithm=algorithm, platform=platform)
            taken = _taken(bare, overrides, refusals)
            cells.append(Cell(algorithm_label, platform_label, override(bare, taken), tuple(taken)))
    for key in overrides:
        if not any(key in cell.keys for cell in cells):
            known = {name for cell in cells for name in _own_keys(cell.config)}
            reason = refusals.get(key) or nearest(key, known)
            raise InputError(f"no row has a use for {key}: {reason}")
    return cells


def _labelled(section: str, names: Iterable[Name]) -> dict[str, Name]:
    """Each once, by its own name; an edited copy that has kept another's name goes by its path."""
    found: dict[str, tuple[Name, Any]] = {}
    for name in names:
        config = resolve(algorithm=name) if section == "algorithm" else resolve(platform=name)
        content = getattr(config, section), config.preset_hardware
        if all(content != other for _, other in found.values()):
            own = content[0].name
            found[str(name) if own in found else own] = name, content
    return {label: name for label, (name, _) in found.items()}


def _taken(bare: Config, overrides: Mapping[str, Any], refusals: dict[str, InputError]) -> dict[str, Any]:
    """A key that the row lacks is left out. A bad value for one that it has is an error."""
    hardware, own = [key for key in overrides if key.startswith("hardware.")], _own_keys(bare)
    taken = {
        key: value
        for key, value in overrides.items()
        if key not in hardware and (key in own or not key.startswith(_OWN))
    }
    config = override(bare, taken)
    trace = functional.assumed(config.workload, config.algorithm).trace
    for key in hardware:
        config = override(bare, taken | {key: overrides[key]})
        try:
            KINDS[config.platform.kind].check(config, trace)
        except InputError as error:
            refusals.setdefault(key, error)
        else:
            taken[key] = overrides[key]
    return taken


def _own_keys(config: Config) -> set[str]:
    return set(dotted({"algorithm": config.algorithm.model_dump(), "platform": config.platform.model_dump()}))
