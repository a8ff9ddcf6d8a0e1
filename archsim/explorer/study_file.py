"""Reading a study file, with the command line laid over it."""

import difflib
import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import Field

from archsim import catalog
from archsim.config import DEFAULTS, SECTIONS, check_overrides, read_argument
from archsim.errors import InputError
from archsim.explorer.input_keys import FEATURES, STATISTICS
from archsim.schema.base import Settings, check_version, validate
from archsim.schema.study import STUDY_VERSION, Study
from archsim.schema.workload import PATH_KEYS

MAX_VALUES = 10_000
"""The most values that one key of a space can have."""

_NAMED = {"workload": "workload", "algorithms": "algorithm", "platforms": "platform"}
_OWN_KEYS = [key for key in Study.model_fields if key != "space"]
_PATH_KEYS = [f"workload.{key}" for key in PATH_KEYS]


class Range(Settings):
    min: int | float
    max: int | float
    step: int | float | None = Field(None, gt=0)
    factor: int | float | None = Field(None, gt=1)


def version_of(name_or_path: str) -> int:
    path = catalog.locate("study", name_or_path)
    return check_version(read_argument(path), STUDY_VERSION, str(path))


def read(
    name_or_path: str, given: Mapping[str, Any], overrides: Mapping[str, Any], version: int = STUDY_VERSION
) -> Study:
    """`given` replaces the file's own keys; `overrides` holds dotted keys of the space or of the study.

    A built-in study is read as it was in format `version`.
    """
    check_overrides(overrides)
    path = catalog.locate("study", name_or_path)
    table = read_argument(path)
    check_version(table, STUDY_VERSION, str(path))
    table.pop("format_version", None)
    for key in ("space", "constraints"):
        if not isinstance(table.setdefault(key, {}), dict):
            raise InputError(f"{path}: {key} must be a table, written [{key}]")
    if stray := [key for key in table if key in SECTIONS and isinstance(table[key], dict)]:
        raise InputError(f"{path}: keys of {stray[0]} belong under [space], written {stray[0]}.KEY = ...")
    table |= {key: _beside(path.parent, kind, table[key]) for key, kind in _NAMED.items() if key in table}
    space = flatten(table["space"])
    if version == 1 and path in catalog.entries("study").values():
        space = {key: values for key, values in space.items() if key not in (FEATURES, STATISTICS)}
    space |= {key: str(path.parent / space[key]) for key in _PATH_KEYS if isinstance(space.get(key), str)}
    space |= space_overrides(overrides)
    for key, value in flatten(overrides).items():
        if key.startswith("constraints."):
            table["constraints"][key.removeprefix("constraints.")] = value
        elif key in _OWN_KEYS:
            table[key] = value
    table |= {key: value for key, value in given.items() if value is not None}
    table["space"] = {key: _values(key, value) for key, value in space.items()}
    for key in ("algorithms", "platforms", "objectives"):
        if isinstance(table.get(key), str):
            table[key] = [table[key]]
    return validate(Study, {"name": path.stem, "algorithms": [DEFAULTS["algorithm"]], **table}, "")


def space_overrides(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `overrides` that are keys of a configuration, not of the study."""
    keys = {}
    for key, value in flatten(overrides).items():
        head = key.partition(".")[0]
        if key not in _OWN_KEYS and head != "constraints":
            if head not in SECTIONS and (close := difflib.get_close_matches(head, _OWN_KEYS, n=1, cutoff=0.8)):
                raise InputError(f"unknown key {key}; did you mean {key.replace(head, close[0], 1)}?")
            keys[key.removeprefix("space.")] = value
    return keys


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Turn nested tables into dotted keys. A range such as `{min = 1, max = 8}` stays one value."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        nested = isinstance(value, Mapping) and value and not value.keys() & Range.model_fields
        flat |= flatten(value, f"{prefix}{key}.") if nested else {prefix + key: value}
    return flat


def _beside(folder: Path, kind: str, names: Any) -> Any:
    """A relative path in a study starts at the study's file."""
    if isinstance(names, list):
        return [_beside(folder, kind, name) for name in names]
    own = isinstance(names, str) and names and names.lower() not in catalog.entries(kind)
    return str(folder / names) if own and (folder / names).exists() else names


def _values(key: str, given: Any) -> list[Any]:
    if key.startswith("workload."):
        # A study has one workload, and a list here is a list of its columns.
        return [str(given) if isinstance(given, Path) else given]
    if isinstance(given, Mapping):
        given = _stepped(key, validate(Range, dict(given), key))
    given = given.tolist() if isinstance(given, np.ndarray | np.generic) else given
    values = list(given) if isinstance(given, list | tuple | range) else [given]
    if not 1 <= len(values) <= MAX_VALUES:
        raise InputError(f"{key} has {len(values):,} values; a key takes 1 to {MAX_VALUES:,}")
    if odd := [value for value in values if not isinstance(value, bool | int | float | str | list)]:
        raise InputError(f"{key} cannot be {odd[0]!r:.60}: a list holds numbers, words, true or false")
    return values


def _stepped(key: str, span: Range) -> list[float]:
    whole = isinstance(span.min, int) and isinstance(span.max, int) and not isinstance(span.step, float)
    if span.min > span.max:
        raise InputError(f"{key}: min, {span.min}, is above max, {span.max}")
    if (span.step and span.factor) or not (span.step or span.factor or whole):
        raise InputError(f"{key}: give the range either a step or a factor")
    if span.factor and span.min <= 0:
        raise InputError(f"{key}: a range with a factor starts above 0")
    step = span.step or 1
    steps = math.log(span.max / span.min, span.factor) if span.factor else (span.max - span.min) / step
    if steps >= MAX_VALUES:
        raise InputError(f"{key} has {steps + 1:,.0f} values; a key takes 1 to {MAX_VALUES:,}, so use a larger step")
    places = range(int(steps + 1e-9) + 1)
    values = (span.min * span.factor**place if span.factor else span.min + place * step for place in places)
    return [round(value) if whole else float(f"{value:.12g}") for value in values]
