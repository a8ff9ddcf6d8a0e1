"""Scoring several algorithms on the same validation rows, with more rows while the outcome is open."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from archsim.errors import InputError
from archsim.learning.falls import Marks, leads
from archsim.plugin.algorithm import Algorithm
from archsim.schema.base import Frozen
from archsim.schema.workload import Dataset, Rows
from archsim.studies import digests, workers
from archsim.studies.pool import Pool, Task
from archsim.studies.store import Store

K = TypeVar("K")

_ENOUGH_ROWS = 1000
_PARTS = 4
_HOPELESS_ERRORS = 2.0


class _Scored(Frozen):
    marks: list[bool]
    """For each validation row of one round, whether it was classified correctly."""


_stores: WeakKeyDictionary[Dataset, Store] = WeakKeyDictionary()
"""The scores on each data set while it is in memory, so that a sweep or a comparison scores candidates once."""


def race(entrants: Mapping[K, Algorithm], dataset: Dataset) -> dict[K, Marks]:
    """Return the scores of the remaining entrants, in the order given. An entrant far behind the best drops out."""
    store = _stores.setdefault(dataset, Store())
    marks = {key: np.zeros(0, bool) for key in entrants}
    # A race may itself be a part of some worker's task, so it starts no processes.
    with workers.pool(1, None) as pool:
        for number, part in enumerate(_rounds(dataset)):
            scored = _scored({key: entrants[key] for key in marks}, number, part, pool, store)
            marks = {key: np.append(marks[key], own.marks) for key, own in scored.items()}
            best = max(marks.values(), key=np.mean)
            marks = {key: own for key, own in marks.items() if not leads(best, own, 0, _HOPELESS_ERRORS)}
            if len(marks) == 1 or len(next(iter(marks.values()))) >= _ENOUGH_ROWS:
                break
    return marks


def _scored(entrants: Mapping[K, Algorithm], number: int, part: Dataset, pool: Pool, store: Store) -> dict[K, _Scored]:
    """Score the entrants on one round. An entrant that cannot train on its rows is left out, unless none can."""
    names = {key: digests.digest(algorithm, number) for key, algorithm in entrants.items()}
    refusals: list[InputError] = []

    def failed(error: BaseException) -> None:
        if not isinstance(error, InputError):
            raise error
        refusals.append(error)

    missing = {name: entrants[key] for key, name in names.items() if store.find(name, _Scored) is None}
    pool.run(Task(partial(_score, each, part), partial(store.keep, name), failed) for name, each in missing.items())
    scored = {key: found for key, name in names.items() if (found := store.find(name, _Scored))}
    if not scored:
        raise refusals[0]
    return scored


def _score(algorithm: Algorithm, part: Dataset) -> _Scored:
    classifier = algorithm.train(part).classifier
    assert classifier is not None
    return _Scored(marks=(classifier.predict(part.validation.x) == part.validation.y).tolist())


def _rounds(dataset: Dataset) -> Iterator[Dataset]:
    """Yield the validation split and then, if the split was random, each part of the training rows in turn."""
    train, unused = dataset.train, _some(dataset.validation, np.arange(1))
    yield replace(dataset, test=unused)
    if not dataset.at_random and dataset.takes is None:
        return
    # The rows are already shuffled. They are dealt out class by class, but a class's first row is always trained on.
    order = np.argsort(train.y, kind="stable")
    parts = np.empty(len(train), int)
    parts[order] = np.arange(len(train)) % _PARTS
    parts[np.unique(train.y, return_index=True)[1]] = -1
    if (ties := dataset.copies if dataset.at_random else dataset.takes) is not None:
        firsts = np.zeros(len(train), bool)
        firsts[ties[parts == -1]] = True
        parts = np.where(firsts, -1, parts)[ties]
    dataset = replace(dataset, takes=None)
    for held in (parts == part for part in range(_PARTS) if part in parts):
        yield replace(dataset, train=_some(train, ~held), validation=_some(train, held), test=unused, copies=None)


def _some(rows: Rows, which: NDArray[np.bool_] | NDArray[np.int_]) -> Rows:
    return replace(rows, x=rows.x[which], y=rows.y[which], groups=None)
