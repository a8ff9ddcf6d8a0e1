"""Keeping training, validation and test rows apart: by class, by group or by time."""

import re
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells, roles
from archsim.datasets.source import Index, Sheet
from archsim.errors import InputError
from archsim.schema.workload import Workload

HoldOut = Callable[[Index, float], tuple[Index, Index]]
"""Divides rows into those kept, shuffled, and about the given share held out."""


def split(sheet: Sheet, rows: Index, y: Index, workload: Workload, seed: int, test_given: bool) -> tuple[Index, ...]:
    """The training, validation and test rows among `rows`, whose classes are `y[rows]`. None test if `test_given`."""
    rng = np.random.default_rng(seed)
    hold_out, unit = _method(sheet, rows, y, workload, rng)
    train, test = (rows, rows[:0]) if test_given else hold_out(rows, workload.test_share)
    train, validation = hold_out(train, workload.validation_share)
    if not len(validation) and not (workload.group or workload.time) and len(test) > 1:
        # With two rows a class, one trains and the other must serve as either.
        validation, test = np.split(test, [max(1, len(test) // 3)])
    if not len(validation) or not (test_given or len(test)):
        raise InputError(f"{sheet.where} has too few {unit} to keep training, validation and test rows apart")
    return train, validation, test


def _method(sheet: Sheet, rows: Index, y: Index, workload: Workload, rng: np.random.Generator) -> tuple[HoldOut, str]:
    if workload.group:
        groups = cells.coded(complete(sheet, rows, workload.group, "group"))[1]
        return lambda part, share: _by_group(part, y[part], groups[part], share, rng), "groups"
    if workload.time:
        times = _times(sheet, rows, workload.time)
        return lambda part, share: _by_time(part, times[part], share, rng), "distinct times"
    return lambda part, share: _by_class(part, y[part], share, rng), "rows a class"


def _by_class(rows: Index, y: Index, share: float, rng: np.random.Generator) -> tuple[Index, Index]:
    """Take `share` of every class, but never a class's last row."""
    order = rng.permutation(len(rows))
    held: NDArray[np.bool_] = np.zeros(len(rows), bool)
    shuffled = y[order]
    for label in np.unique(y):
        members = np.flatnonzero(shuffled == label)
        held[members[: min(len(members) - 1, max(1, round(share * len(members))))]] = True
    return rows[order[~held]], rows[order[held]]


def _by_group(rows: Index, y: Index, groups: Index, share: float, rng: np.random.Generator) -> tuple[Index, Index]:
    """Take `share` of the groups, passing over any that holds all that is left of a class."""
    order = np.argsort(groups, kind="stable")
    members = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    left, wanted = np.bincount(y), max(1, round(share * len(members)))
    held: NDArray[np.bool_] = np.zeros(len(rows), bool)
    for group in rng.permutation(len(members)):
        taken = np.bincount(y[members[group]], minlength=len(left))
        if wanted and np.all((taken < left) | (taken == 0)):
            held[members[group]], left, wanted = True, left - taken, wanted - 1
    return rng.permutation(rows[~held]), rows[held]


def _by_time(rows: Index, times: NDArray[Any], share: float, rng: np.random.Generator) -> tuple[Index, Index]:
    """Take the latest `share`. Rows of one time stay together, and those of the earliest are always kept."""
    cut = np.sort(times)[-max(1, round(share * len(rows)))]
    held = (times >= cut) & (times > times.min())
    return rng.permutation(rows[~held]), rows[held]


def complete(sheet: Sheet, rows: Index, name: str, key: str) -> NDArray[np.object_]:
    """A column as text, which must have a value in each of `rows`."""
    written = cells.label_names(roles.values(sheet, name, key))
    if len(blank := rows[written[rows] == ""]):
        raise InputError(f"{sheet.at(blank[0])} has no {key}, in column {name!r}")
    return written


def _times(sheet: Sheet, rows: Index, name: str) -> NDArray[Any]:
    if name == "row" and not sheet.find(name):
        return np.arange(len(sheet))
    written = complete(sheet, rows, name, "time")
    if cells.is_numeric(content := roles.values(sheet, name, "time")):
        return content
    numbers = cells.each(cells.number, written[rows])
    times = np.zeros(len(sheet))
    times[rows] = _date_ranks(sheet, rows, written[rows], name) if None in numbers.tolist() else numbers
    return times


def _date_ranks(sheet: Sheet, rows: Index, written: NDArray[np.object_], name: str) -> Index:
    """Dates are read day first and month first. If both can be, they must agree on the order."""
    import pandas as pd
    from pandas.tseries.api import guess_datetime_format

    with warnings.catch_warnings(action="ignore"):
        guesses = {guess_datetime_format(written[0], dayfirst=first) for first in (False, True)}
    formats = ["ISO8601"] if re.match(r"\d{4}-", written[0]) else sorted(filter(None, guesses)) or ["ISO8601"]
    readings = [pd.to_datetime(pd.Series(written), format=form, errors="coerce", utc=True) for form in formats]
    orders = [dates.rank(method="dense").to_numpy(np.intp) for dates in readings if dates.notna().all()]
    if not orders:
        bad = max(int(dates.isna().to_numpy().argmax()) for dates in readings)
        raise InputError(f"{sheet.at(rows[bad])}: {written[bad]!r} is no date like the others; write 2024-01-31")
    if not np.array_equal(orders[0], orders[-1]):
        raise InputError(
            f"{sheet.where}: the order of column {name!r} depends on whether the day or the month comes first; "
            "write dates as 2024-01-31, or set workload.time=row if the rows are in order"
        )
    return np.asarray(orders[0], np.intp)
