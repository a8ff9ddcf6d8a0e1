"""The algorithm settings of a study."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Axes = dict[str, list[Any]]


@dataclass(frozen=True)
class Setting:
    """One point of a space: an algorithm, and a value for each of its searched keys."""

    algorithm: str
    places: tuple[int, ...]
    """For each of the algorithm's axes, the index of the value."""


@dataclass(frozen=True, eq=False)
class Space:
    axes: Mapping[str, Axes]
    """For each algorithm, the values of the searched keys that it has. Numbers are in ascending order."""

    def size(self, algorithm: str | None = None) -> int:
        if algorithm is None:
            return sum(map(self.size, self.axes))
        return math.prod(self.lengths(algorithm))

    def lengths(self, algorithm: str) -> list[int]:
        return [len(values) for values in self.axes[algorithm].values()]

    def settings(self, algorithm: str | None = None) -> Iterator[Setting]:
        for name in self.axes if algorithm is None else [algorithm]:
            yield from (Setting(name, places) for places in itertools.product(*map(range, self.lengths(name))))

    def values(self, setting: Setting) -> dict[str, Any]:
        axes = self.axes[setting.algorithm]
        return {key: values[place] for (key, values), place in zip(axes.items(), setting.places, strict=True)}

    def find(self, algorithm: str, values: Mapping[str, Any]) -> Setting | None:
        """Return the setting with these values, or None if the space does not have it."""
        axes = self.axes[algorithm]
        if all(key in values and values[key] in axis for key, axis in axes.items()):
            return Setting(algorithm, tuple(axis.index(values[key]) for key, axis in axes.items()))
        return None

    def neighbours(self, setting: Setting) -> Iterator[Setting]:
        """Yield the settings that differ by one step in one key. A key's last value is next to its first."""
        for axis, length in enumerate(self.lengths(setting.algorithm)):
            before, (place, *after) = setting.places[:axis], setting.places[axis:]
            steps = dict.fromkeys(((place - 1) % length, (place + 1) % length))
            yield from (Setting(setting.algorithm, (*before, step, *after)) for step in steps)

    def parameters(self, algorithm: str) -> Axes:
        """Return an algorithm's axes, under the names that a sampler sees.

        Where the algorithms have different values for a key, each has a parameter of its own.
        """
        named = {}
        for key, values in self.axes[algorithm].items():
            is_shared = all(axes.get(key, values) == values for axes in self.axes.values())
            named[key if is_shared else f"{key} of {algorithm}"] = values
        return named

    def coordinates(self, settings: list[Setting]) -> NDArray[np.float64]:
        """Return each setting as a point in the unit cube. A key that an algorithm lacks lies in the middle."""
        names = list(self.axes)
        columns = []
        if len(names) > 1:
            columns.append(_positions(names)[[names.index(setting.algorithm) for setting in settings]])
        parameters = {name: list(self.parameters(name)) for name in names}
        for key, positions in self._positions.items():
            axis = {name: own.index(key) for name, own in parameters.items() if key in own}
            places = [
                setting.places[axis[setting.algorithm]] if setting.algorithm in axis else -1 for setting in settings
            ]
            columns.append(np.vstack([positions, positions.mean(axis=0)])[places])
        return np.hstack(columns)

    @cached_property
    def _positions(self) -> dict[str, NDArray[np.float64]]:
        return {key: _positions(values) for name in self.axes for key, values in self.parameters(name).items()}


def numeric(values: list[Any]) -> bool:
    return all(type(value) in (int, float) for value in values)


def scalar(value: Any) -> Any:
    """Return a key's value as Optuna can store it. A list becomes text."""
    return json.dumps(value) if isinstance(value, list) else value


def _positions(values: list[Any]) -> NDArray[np.float64]:
    """Return a row of coordinates for each of a key's values.

    Numbers lie along one axis, which is logarithmic if they are all above 0. Other values get an axis each.
    """
    if not numeric(values):
        return np.eye(len(values))[:, 1:] if len(values) == 2 else np.eye(len(values)) / math.sqrt(2)
    scale = np.log(values) if values[0] > 0 else np.array(values, float)
    return np.asarray((scale - scale[0]) / (scale[-1] - scale[0]))[:, None]
