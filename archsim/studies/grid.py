"""The configurations of a sweep or a comparison. Each gets only the keys that apply to it."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from archsim.errors import InputError, nearest
from archsim.run import functional
from archsim.run.config import DEFAULTS, dotted, override, resolve
from archsim.run.settings import Config
from archsim.studies import links
from archsim.targets.search import keys
from archsim.targets.search.kinds import KINDS

Name = str | Path
Names = Name | Sequence[Name] | None
_OWN = ("algorithm.", "platform.")
"""Tables whose keys differ from row to row."""


@dataclass(frozen=True)
class Cell:
    workload: str
    algorithm: str
    platform: str
    config: Config
    settings: Mapping[str, Any]
    """The keys that went into it, with their values."""

    @property
    def label(self) -> str:
        return f"{self.algorithm}@{self.platform}"


def listed(names: Any, section: str) -> Sequence[Name]:
    if isinstance(names, str | Path):
        return [names]
    if not isinstance(names, list | tuple | None) or any(not isinstance(name, str | Path) for name in names or ()):
        raise InputError(f"give the {section}s as a name, a path, or a list of names and paths")
    return names or [DEFAULTS[section]]


def grid(
    workloads: Sequence[Any], algorithms: Sequence[Name], platforms: Sequence[Name], space: Mapping[str, Sequence[Any]]
) -> list[Cell]:
    """Return every combination of the names and of the values in `space`. All are checked before any training."""
    points = [dict(zip(space, values, strict=True)) for values in itertools.product(*space.values())]
    # A workload's own keys may need a window.
    window = {key: values[0] for key, values in space.items() if key == "workload.window"}
    labelled = [
        _labelled("workload", workloads, window),
        _labelled("algorithm", algorithms),
        _labelled("platform", platforms),
    ]
    cells, refusals = list[Cell](), dict[str, str]()
    for named in itertools.product(*(names.items() for names in labelled)):
        (workload, algorithm, platform), names = zip(*named, strict=True)
        bare = resolve(workload=names[0], algorithm=names[1], platform=names[2], overrides=window)
        takings = _without_idle(bare, [_taken(bare, point, refusals) for point in points], refusals)
        distinct = {repr(taken): taken for taken in takings}
        cells += [Cell(workload, algorithm, platform, override(bare, taken), taken) for taken in distinct.values()]
    for key, values in space.items():
        used = {repr(cell.settings[key]) for cell in cells if key in cell.settings}
        if unused := [value for value in values if repr(value) not in used]:
            known = {name for cell in cells for name in own_keys(cell.config)}
            reason = refusals.get(f"{key}={unused[0]}") or nearest(key, known)
            named_key = f"{key}={unused[0]}" if used else key
            raise InputError(f"{named_key} applies to no row: {reason}")
    if links.KEY in space:
        return cells
    configs = links.equalized([cell.config for cell in cells])
    return [replace(cell, config=config) for cell, config in zip(cells, configs, strict=True)]


def caveats(cells: Sequence[Cell]) -> Iterator[str]:
    kinds = dict.fromkeys(cell.config.platform.kind for cell in cells)
    if len(kinds) > 1:
        for boundary in dict.fromkeys(cell.config.simulation.energy_boundary for cell in cells):
            held = "; ".join(KINDS[kind].boundaries[boundary] for kind in kinds)
            yield f"{boundary} boundaries differ between the platforms: {held}"
    if not any(links.KEY in cell.settings for cell in cells):
        configs = [cell.config for cell in cells]
        yield from links.dropped(configs)
        yield from links.differing(configs)
    for key in dict.fromkeys(key for cell in cells for key in cell.settings):
        if len(users := [cell for cell in cells if key in cell.settings]) < len(cells):
            yield f"{key} applies only to {_names(users, cells)}"


def shared_notes(notes: Iterable[tuple[Cell, Iterable[str]]]) -> Iterator[str]:
    """Yield each note once, prefixed with the rows to which it applies."""
    cells, holders = [], defaultdict[str, list[Cell]](list)
    for cell, own in notes:
        cells.append(cell)
        for note in dict.fromkeys(own):
            holders[note].append(cell)
    for note, some in holders.items():
        yield note if len(some) == len(cells) else f"{_names(some, cells)}: {note}"


def _names(some: Sequence[Cell], cells: Sequence[Cell]) -> str:
    """Name `some` of the cells by algorithm, platform or workload if that is exact, or else by their shared keys."""
    for axis in ("algorithm", "platform", "workload"):
        names = dict.fromkeys(getattr(cell, axis) for cell in some)
        if sum(getattr(cell, axis) in names for cell in cells) == len(some):
            return ", ".join(names)
    labels = dict.fromkeys(cell.label for cell in some)
    alike = [cell for cell in cells if cell.label in labels]
    if len(alike) == len(some):
        return ", ".join(labels)
    workloads = dict.fromkeys(cell.workload for cell in some)
    if sum(cell.workload in workloads for cell in alike) == len(some):
        return f"{', '.join(labels)} on {', '.join(workloads)}"
    telling = {
        key: value
        for key, value in some[0].settings.items()
        if all(cell.settings.get(key) == value for cell in some)
        and any(cell.settings.get(key) != value for cell in alike)
    }
    rows = ", ".join(labels)
    if telling:
        rows += " with " + " and ".join(f"{key}={value}" for key, value in telling.items())
    matching = sum(all(cell.settings.get(key) == value for key, value in telling.items()) for cell in alike)
    return rows if matching == len(some) else f"some rows of {rows}"


def _labelled(section: str, names: Iterable[Any], overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Label each distinct entry by its name. An edited copy that kept another's name is labelled by its path."""
    found: dict[str, tuple[Any, Any]] = {}
    for name in names:
        config = resolve(**{section: name}, overrides=overrides)
        table = config.algorithm_keys if section == "algorithm" else getattr(config, section)
        content = table, config.preset_hardware
        if all(content != other for _, other in found.values()):
            own = content[0].name
            found[str(name) if own in found else own] = name, content
    return {label: name for label, (name, _) in found.items()}


def _taken(bare: Config, overrides: Mapping[str, Any], refusals: dict[str, str]) -> dict[str, Any]:
    """Return the overrides that apply to the row. A bad value for a key that the row has is an error."""
    hardware, own = [key for key in overrides if key.startswith("hardware.")], own_keys(bare)
    taken = {
        key: value
        for key, value in overrides.items()
        if key not in hardware and (key in own or not key.startswith(_OWN))
    }
    config = override(bare, taken)
    for key in hardware:
        trace = functional.assumed(config.workload, config.algorithm).trace
        config = override(bare, taken | {key: overrides[key]})
        if reason := keys.refusal(config, trace):
            refusals.setdefault(f"{key}={overrides[key]}", reason)
        else:
            taken[key] = overrides[key]
    return taken


def _without_idle(bare: Config, takings: list[dict[str, Any]], refusals: dict[str, str]) -> list[dict[str, Any]]:
    """Remove the keys that change nothing in any of these rows."""
    idle = idle_keys(override(bare, takings[0]))
    for taken in takings:
        idle = {key: reason for key, reason in idle.items() if key in taken and key in idle_keys(override(bare, taken))}
    for taken, (key, reason) in itertools.product(takings, idle.items()):
        refusals.setdefault(f"{key}={taken[key]}", f"it would change nothing {reason}")
    return [{key: value for key, value in taken.items() if key not in idle} for taken in takings]


def idle_keys(config: Config) -> dict[str, str]:
    """Return the dotted keys that have no effect given the other keys, each with the reason."""
    return {f"algorithm.{key}": reason for key, reason in config.algorithm_keys.idle_keys().items()}


def own_keys(config: Config) -> set[str]:
    algorithm = config.algorithm_keys.model_dump(exclude=set(config.algorithm.fixed_keys))
    return set(dotted({"algorithm": algorithm, "platform": config.platform.model_dump()}))
