"""Loading a workload's rows, or only its shape when the rows are not available."""

import contextlib
import functools
import importlib.util
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import fingerprint, memory, named, prepare, readers
from archsim.datasets.named import where_to_put
from archsim.datasets.source import Source, matrix
from archsim.errors import InputError
from archsim.schema.workload import IN_MEMORY, PATH_KEYS, Dataset, MemoryWorkload, Periods, Shape, Workload

__all__ = ["given", "load", "load_periods", "nominal_shape", "where_to_put"]

_PERIOD_NAMES = ("period", "batch", "season", "month", "year", "week", "session")
_COLUMN_KEYS = ("label", "drop", "keep", "text", "group", "time")
_NEED_ROWS = (*PATH_KEYS, "separator", "decimal", "header", *_COLUMN_KEYS, "pattern", "window", "folds", "fingerprint")
_GIVEN: ContextVar[tuple[Workload, int, Dataset | None] | None] = ContextVar("given", default=None)


@contextlib.contextmanager
def given(workload: Workload, seed: int, dataset: Dataset | None) -> Iterator[None]:
    """Make `load` return `dataset`. A worker on another machine is sent the rows, and has no file to read."""
    token = _GIVEN.set((workload, seed, dataset))
    try:
        yield
    finally:
        _GIVEN.reset(token)


_REMEMBERED = 4
"""How many tables and splits are cached. A study of several workloads alternates between them."""


def load(workload: Workload, seed: int) -> Dataset | None:
    """Return the workload's rows, split with `seed`, or None for a named data set whose file is not found."""
    if (sent := _GIVEN.get()) and sent[:2] == (workload, seed):
        return sent[2]
    path = _find(workload)
    if path is None and not _needs_no_file(workload):
        if given := [key for key in _NEED_ROWS if getattr(workload, key) is not None]:
            raise InputError(f"workload.{given[0]} needs the rows of {workload.name}; {where_to_put(workload)}")
        return None
    return _load(workload, seed, path, _stamps(workload, path))


def load_periods(workload: Workload) -> Periods:
    """Return all labelled rows in file order, with the periods from `workload.period` or a column named like one."""
    path = _find(workload)
    if path is None and not _needs_no_file(workload):
        raise InputError(f"no rows of {workload.name} were found; {where_to_put(workload)}")
    for key in ("split", "group", "time", "test_path", "folds"):
        if getattr(workload, key):
            raise InputError(f"workload.{key} would change nothing, as rows are divided by period")
    if workload.window:
        raise InputError("rows that are divided by period cannot be cut into windows; leave out workload.window")
    sheet, test = _read(workload, path)
    found = "period" if "period" in sheet.extras else next(filter(None, map(sheet.find, _PERIOD_NAMES)), None)
    name = workload.period or found
    if test is not None or name is None:
        raise InputError(
            f"{workload.name} has no periods: give an .npz with x, y and period, or a table and workload.period=COLUMN"
        )
    return prepare.periods(sheet, workload, name)


def nominal_shape(workload: Workload) -> Shape:
    features, classes, rows, tests = workload.features, workload.classes, workload.train_rows, workload.test_rows
    if features is None or classes is None or rows is None or tests is None:
        raise InputError(
            f"workload {workload.name} needs a path, or all of features, classes, train_rows and test_rows"
        )
    validation = max(1, round(rows * workload.validation_share))
    if rows - validation < classes:
        raise InputError(f"workload {workload.name} has fewer training rows than its {classes} classes")
    return Shape(features, classes, rows - validation, validation, tests)


def _needs_no_file(workload: Workload) -> bool:
    return isinstance(workload, MemoryWorkload) or workload.name == "digits"


def _find(workload: Workload) -> Path | None:
    if workload.path is not None:
        return Path(workload.path)
    if _needs_no_file(workload):
        return None
    if workload.name == IN_MEMORY:
        raise InputError("this run's data was passed in memory and is not saved; give it again as the workload")
    return named.find(workload.name)


def _stamps(workload: Workload, path: Path | None) -> tuple[object, ...]:
    """Return a cache key that changes whenever one of the workload's files changes."""
    paths = [Path(second) for key in PATH_KEYS if (second := getattr(workload, key))] + [path] * (path is not None)
    found = (
        (file, file.stat()) for top in dict.fromkeys(paths) if top for file in readers.involved(top) if file.is_file()
    )
    return tuple((str(file), about.st_mtime_ns, about.st_size) for file, about in found)


@functools.lru_cache(maxsize=_REMEMBERED)
def _source(workload: Workload, path: Path | None, _stamp: object) -> tuple[Source, str | None]:
    """Read the workload, and return its source with the fingerprint of its files."""
    source = _read(workload, path)
    return source, None if path is None else fingerprint.of(source)


@functools.lru_cache(maxsize=_REMEMBERED)
def _table(workload: Workload, path: Path | None, stamp: object) -> tuple[prepare.Table, str | None]:
    # The readers only need to know whether there are windows, so a study of window sizes reads the files once.
    uncut = {"window": 2, "hop": None, "decimation": None} if workload.window else {}
    source, found = _source(workload.model_copy(update=uncut), path, stamp)
    if workload.fingerprint not in (None, found):
        raise fingerprint.changed(workload)
    own = workload.path is not None or isinstance(workload, MemoryWorkload)
    return prepare.table(source, workload, own=own), found


@functools.lru_cache(maxsize=_REMEMBERED)
def _load(workload: Workload, seed: int, path: Path | None, stamp: object) -> Dataset:
    table, found = _table(workload, path, stamp)
    dataset = replace(table.split(seed), file_fingerprint=found)
    for key in ("features", "classes"):
        expected, found = getattr(workload, key), getattr(dataset.shape, key)
        recoded = workload.drop or workload.text or workload.label or workload.window
        if expected not in (None, found) and (table.own or not recoded):
            raise InputError(f"{path or workload.name} has {found} {key}, but workload.{key} is {expected}")
    return dataset


def _read(workload: Workload, path: Path | None) -> Source:
    if path is not None:
        return readers.read(path, workload)
    if workload.labels_path:
        raise InputError(f"workload.labels_path goes with a file, but {workload.name} is not a file")
    if isinstance(workload, MemoryWorkload):
        return readers.completed(memory.read(workload.held.data, workload), workload)
    return readers.completed(Source(matrix("digits", *_digits())), workload)


def _digits() -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Read `digits` from scikit-learn's data file. Importing `load_digits` would nearly double a default run's time."""
    package = importlib.util.find_spec("sklearn")
    assert package is not None and package.origin is not None
    table = np.loadtxt(Path(package.origin).parent / "datasets" / "data" / "digits.csv.gz", np.int64, delimiter=",")
    return table[:, :-1].astype(np.float64), table[:, -1]
