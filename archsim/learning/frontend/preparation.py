"""Converting a data set's rows to the features that a classifier takes."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from archsim.learning.frontend.selection import ranking
from archsim.learning.frontend.window_stats import FrontEnd, fit_front_end, statistics_of
from archsim.schema.algorithm import DEFAULT_SAMPLE_BITS, DEFAULT_STATISTICS, AlgorithmKeys, Statistics
from archsim.schema.trace import Front
from archsim.schema.workload import Dataset, Rows, Shape


@dataclass(frozen=True)
class Recipe:
    """The keys that determine a preparation. Settings with the same recipe share their preparation."""

    features: int | None
    statistics: Statistics | None
    sample_bits: int | None
    input_bits: int

    @classmethod
    def of(cls, keys: AlgorithmKeys) -> "Recipe":
        return cls(keys.features, keys.statistics, keys.sample_bits, keys.input_bits)

    def front(self, shape: Shape) -> Front | None:
        """Return the front end with all its statistics, or None if the rows or their samples are the features."""
        name = self.statistics or DEFAULT_STATISTICS
        if shape.windowing is None or name == "raw":
            return None
        statistics = statistics_of(name, shape.windowing)
        return Front(shape.windowing.window, self.sample_bits or DEFAULT_SAMPLE_BITS, self.input_bits, statistics)

    def assumed(self, shape: Shape) -> tuple[Shape, Front | None]:
        """Return the shape that the classifier sees, and the front end.

        Without rows, evenly spaced statistics are kept.
        """
        front = self.front(shape)
        offered = len(front.statistics) if front else shape.features
        count = min(offered, self.features or offered)
        if front is None and count == offered:
            return shape, None
        if front:
            front = replace(front, statistics=tuple(front.statistics[i * offered // count] for i in range(count)))
        return replace(shape, features=count, windowing=None), front


@dataclass(frozen=True, eq=False)
class Preparation:
    front_end: FrontEnd | None
    columns: NDArray[np.intp] | None
    """The columns that are kept, if there is no front end."""

    def __call__(self, x: NDArray[np.floating]) -> NDArray[np.floating]:
        if self.front_end is not None:
            return self.front_end(x).astype(np.float32)
        return x if self.columns is None else np.ascontiguousarray(x[:, self.columns])

    @property
    def front(self) -> Front | None:
        return self.front_end.front if self.front_end else None

    def followed_by(self, choice: "Preparation") -> "Preparation":
        """Return this preparation followed by `choice`, which keeps some of its columns."""
        assert choice.columns is not None
        if self.front_end:
            return Preparation(self.front_end.keeping(choice.columns), None)
        return choice if self.columns is None else Preparation(None, self.columns[choice.columns])

    def names(self, dataset: Dataset) -> list[str]:
        """Return the features' names, such as `mean(ax)`, `change(ax, 25)`, or `ax[3]` for a window's fourth sample."""
        width = dataset.windowing.channels if dataset.windowing else dataset.shape.features
        own = dataset.coding.feature_names() if dataset.coding else [str(index + 1) for index in range(width)]
        if self.front:
            names = []
            for each in self.front.statistics:
                lag = f", {each.lag}" if each.lag else ""
                names.append(f"{each.kind}({own[each.channel]}{lag})")
            return names
        assert self.columns is not None
        return [f"{own[i % width]}[{i // width}]" if dataset.windowing else own[i] for i in self.columns.tolist()]


def prepared(recipe: Recipe, dataset: Dataset) -> tuple[Preparation | None, Dataset]:
    """Return a preparation learned from the training rows, or None if none is needed, and the prepared data set."""
    if recipe.front(dataset.shape) is None and (recipe.features or math.inf) >= dataset.shape.features:
        return None, dataset
    return _prepared(recipe, dataset)


@lru_cache(maxsize=4)
def _prepared(recipe: Recipe, dataset: Dataset) -> tuple[Preparation, Dataset]:
    if recipe.features is None:
        front, x = recipe.front(dataset.shape), dataset.train.x
        assert front is not None
        preparation = Preparation(fit_front_end(front, x), None)
    elif recipe.front(dataset.shape) is None:
        preparation = Preparation(None, _best(recipe.features, dataset.train))
    else:
        whole, measured = _prepared(replace(recipe, features=None), dataset)
        assert whole.front_end is not None
        preparation = Preparation(whole.front_end.keeping(_best(recipe.features, measured.train)), None)

    def through(rows: Rows) -> Rows:
        return replace(rows, x=preparation(rows.x), scaled=preparation.front_end is not None)

    train, validation, test = map(through, (dataset.train, dataset.validation, dataset.test))
    return preparation, replace(dataset, train=train, validation=validation, test=test, windowing=None)


def _best(count: int, rows: Rows) -> NDArray[np.intp]:
    """Return the indices of the `count` most useful features, in ascending order."""
    return np.sort(_ranking(rows)[:count])


@lru_cache(maxsize=4)
def _ranking(rows: Rows) -> NDArray[np.intp]:
    return ranking(rows.x, rows.y)
