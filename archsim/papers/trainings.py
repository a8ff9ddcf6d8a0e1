"""Trainings and cost estimates, each done once, shared between experiments and kept for resuming."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from archsim.algorithms.dense.algorithm import Dense
from archsim.algorithms.levels.algorithm import Baseline, LookHD
from archsim.datasets import named
from archsim.datasets.load import load, nominal_shape
from archsim.learning.outcome import TrainedModel
from archsim.plugin.algorithm import Algorithm
from archsim.run.config import resolve
from archsim.run.settings import Config
from archsim.schema.base import Frozen, Phase
from archsim.schema.result import Accuracy, PhaseResult
from archsim.schema.trace import Trace
from archsim.schema.workload import Dataset, Rows, Workload
from archsim.studies import digests
from archsim.studies.learned import Learned
from archsim.studies.store import Store
from archsim.targets.search import keys
from archsim.targets.search.kinds import kind_of

T = TypeVar("T")

Curves = dict[tuple[str, Algorithm, int], list[float]]
"""The validation curves of trainings, by data set, algorithm and number of rows."""

SCORED_ROWS = 3000
"""The most validation or test rows of a subsampled data set. It is about the size of UCI HAR's test set."""


class UntestableError(Exception):
    """A claim needs data that is not available."""


class _Measured(Frozen):
    value: Any
    """The result, as plain JSON."""


class Trainings:
    """A cache of trainings and of their costs, which many claims share. It subsamples large data sets."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self.store = Store.in_folder(folder)
        # The cache has room for three seeds of four data sets.
        self.dataset = functools.lru_cache(12)(self._dataset)
        self._data = functools.cache(self._data_digest)
        self.curves: Curves = {}
        """The validation curve of each training that was requested."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickle in a worker process as that process's own instance, which lasts from task to task."""
        return _of_this_worker, (self._folder,)

    def has(self, workload: Workload) -> bool:
        return named.find(workload.name) is not None

    def _dataset(self, workload: Workload, seed: int, rows: int) -> Dataset:
        """Load a data set, subsampled at random if it has more than `rows` training rows."""
        dataset = load(workload, seed)
        if dataset is None:
            raise UntestableError(missing(workload.name))
        if len(dataset.train) <= rows:
            return dataset
        # Every seed is tested on the same rows.
        validation, test = (_drawn(part, SCORED_ROWS, 0) for part in (dataset.validation, dataset.test))
        return replace(dataset, train=_drawn(dataset.train, rows, seed), validation=validation, test=test)

    def _data_digest(self, workload: Workload) -> tuple[str, int]:
        """Return the data's digest and its number of training rows, which is 0 without data."""
        dataset = load(workload, 0)
        return digests.data(workload), 0 if dataset is None else len(dataset.train)

    def _rows_key(self, workload: Workload, rows: int) -> tuple[str | int, ...]:
        digest, there = self._data(workload)
        return (digest, there) if there <= rows else (digest, rows, SCORED_ROWS)

    def _training_key(self, workload: Workload, algorithm: Algorithm, rows: int) -> str:
        return digests.digest(digests.TRAINING_REVISION, self._rows_key(workload, rows), algorithm)

    def study(self, function: Callable[[Any, Dataset], T], workload: Workload, algorithm: Algorithm, rows: int) -> T:
        """Return the cached result of a function of an algorithm and its rows. The result must be plain JSON."""

        def compute() -> _Measured:
            return _Measured(value=function(algorithm, self.dataset(workload, algorithm.seed, rows)))

        key = digests.digest(self._training_key(workload, algorithm, rows), _source(function))
        value: T = self.store.remember(key, _Measured, compute).value
        return value

    def accuracy(self, workload: Workload, algorithm: Algorithm, rows: int) -> Accuracy:
        accuracy = self._train(workload, algorithm, rows).accuracy
        assert accuracy is not None
        return accuracy

    def _train(self, workload: Workload, algorithm: Algorithm, rows: int) -> Learned:
        def compute() -> Learned:
            model = algorithm.train(self.dataset(workload, algorithm.seed, rows))
            return Learned.of(model, model.accuracy, with_updates=True)

        learned = self.store.remember(self._training_key(workload, algorithm, rows), Learned, compute)
        assert learned.accuracy is not None
        self.curves[workload.name, algorithm, rows] = learned.accuracy.validation_by_epoch
        return learned

    def cost(self, config: Config, phase: Phase, rows: int) -> PhaseResult:
        def compute() -> PhaseResult:
            trace = self._trace(config, phase, rows)
            keys.check(config, trace)
            return kind_of(config).choose(config, phase, trace).result

        key = digests.digest(self._training_key(config.workload, config.algorithm, rows), phase, digests.setup(config))
        return self.store.remember(key, PhaseResult, compute)

    def _trace(self, config: Config, phase: Phase, rows: int) -> Trace:
        """Return the trace to estimate from. A subsampled set gets its full size, at the measured update rate."""
        workload, algorithm, there = config.workload, config.algorithm, self._data(config.workload)[1]
        if not there or isinstance(algorithm, Dense) or (phase == "inference" and _has_levels(algorithm)):
            return by_shape(config).trace
        learned = self._train(workload, algorithm, rows)
        if there > rows:
            assert learned.updates is not None
            rated = workload.model_copy(update={"assumed_update_rate": learned.updates.rate()})
            return replace(by_shape(replace(config, workload=rated)).trace, layers=learned.layers)
        assumed = algorithm.assume(self.dataset(workload, algorithm.seed, rows).shape, workload).trace
        # A design that is estimated from its shape uses the assumed share of flipping bits, so all subjects use it.
        return replace(learned.trace(assumed), flips=None)


@functools.cache
def _of_this_worker(folder: Path | None) -> Trainings:
    return Trainings(folder)


def by_shape(config: Config) -> TrainedModel:
    return config.algorithm.assume(nominal_shape(config.workload), config.workload)


def missing(*names: str) -> str:
    return f"no rows of {' or '.join(names)} were found"


@functools.cache
def workload_named(name: str) -> Workload:
    """Return a named workload with a random split, as the papers hold out no subjects for validation."""
    return resolve(workload=name).workload.model_copy(update={"split": "random"})


def shape_of(name: str, **sizes: int) -> Workload:
    """Return a workload under a name that no file has, so that only its shape is used."""
    return workload_named(name).model_copy(update={"name": f"the shape of {name}", **sizes})


def _drawn(rows: Rows, most: int, seed: int) -> Rows:
    kept = np.random.default_rng([seed, 4]).permutation(len(rows))[:most]
    return Rows(rows.x[kept], rows.y[kept])


def _has_levels(algorithm: Algorithm) -> bool:
    """Return whether the algorithm encodes by levels. Its inference then costs the same whatever was learned."""
    return isinstance(algorithm, Baseline | LookHD)


@functools.cache
def _source(function: Callable[..., Any]) -> str:
    return inspect.getsource(function)
