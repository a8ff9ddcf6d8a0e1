"""Keeping training, validation and test rows apart: by class, group, time, recording or stretch."""

import functools
import re
import warnings
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells, roles, windows
from archsim.datasets.source import Index, Sheet
from archsim.datasets.windows import Cut
from archsim.errors import InputError
from archsim.schema.limits import MAX_FOLDS
from archsim.schema.workload import Workload

_ENOUGH_RECORDINGS = 5
"""With a class in fewer, holding out whole recordings would leave little of it to train on."""


class Parts(NamedTuple):
    train: Index
    validation: Index
    test: Index


@dataclass(frozen=True, eq=False)
class Splitter:
    """Divides `rows`, whose classes are `y[rows]`. With a `cut`, they are the first rows of windows."""

    where: str
    rows: Index
    y: Index
    workload: Workload
    way: Literal["class", "group", "time", "recording", "stretch"]
    keys: NDArray[Any]
    """For every row of the table, the group, time or recording by which it is divided."""
    cut: Cut | None

    def split(self, seed: int, test_given: bool) -> Parts:
        """There are no test rows if `test_given`."""
        rng, rows = np.random.default_rng(seed), self.rows
        train, test = (rows, rows[:0]) if test_given else self._hold_out(rows, self.workload.test_share, rng)
        train, validation = self._hold_out(train, self.workload.validation_share, rng)
        if not len(validation) and self.way == "class" and len(test) > 1:
            # With two rows a class, one trains and the other must serve as either.
            validation, test = np.split(test, [max(1, len(test) // 3)])
        if not len(validation) or not (test_given or len(test)):
            raise self._too_few()
        return Parts(train, validation, test)

    def folds(self, seed: int) -> list[Parts]:
        """Each row is tested in one fold. By time, a fold learns from earlier rows alone, so the earliest never are."""
        rng = np.random.default_rng([seed, 1])
        turns, found = self._turns(rng), list[Parts]()
        for turn in range(self.way == "time", turns.max() + 1):
            test, rest = self.rows[turns == turn], self.rows[turns < turn if self.way == "time" else turns != turn]
            train, validation = self._hold_out(self._clear_of(rest, test), self.workload.validation_share, rng)
            validation = validation[np.isin(self.y[validation], self.y[train])]
            if not len(validation) or len(np.unique(self.y[train])) < 2:
                raise self._too_few(f"for fold {len(found) + 1} to train on two classes and validate")
            found.append(Parts(train, validation, test))
        return found

    def _turns(self, rng: np.random.Generator) -> Index:
        """The fold in which each row is tested."""
        y, keys, asked = self.y[self.rows], self.keys[self.rows], self.workload.folds
        if asked == "groups" and self.way != "group":
            raise InputError("workload.folds=groups needs workload.group, the column that names each row's group")
        units = _members(keys) if self.way in ("group", "recording") else []
        count = asked if isinstance(asked, int) else len(units)
        if count > MAX_FOLDS:
            raise InputError(f"{self.where} has {count:,} groups, but the limit is {MAX_FOLDS} folds; give a number")
        turns = np.zeros(len(y), np.intp)
        if self.way == "time":
            turns = np.searchsorted(np.sort(keys), keys) * (count + 1) // len(keys)
        elif self.way == "stretch":
            for members in _members(y):
                turns[members] = np.arange(len(members)) * count // len(members)
        elif self.way == "class":
            order = rng.permutation(len(y))
            turns[order[np.argsort(y[order], kind="stable")]] = np.arange(len(y)) % count
        else:
            units = units if asked == "groups" else [units[index] for index in rng.permutation(len(units))]
            if self.way == "recording":
                units.sort(key=lambda members: int(np.bincount(y[members]).argmax()))
            for place, members in enumerate(units):
                turns[members] = place % count
        if len(np.unique(turns)) < count + (self.way == "time"):
            raise self._too_few(f"for {count} folds")
        return turns

    def describe(self, test_given: bool) -> str:
        noun = "windows" if self.cut else "rows"
        held = f"the test {noun} were given separately; validation" if test_given else "validation and test"
        how = {
            "class": "drawn at random from each class",
            "group": f"whole groups of {self.workload.group!r}",
            "time": f"the latest by {self.workload.time!r}",
            "recording": "whole recordings, drawn at random from each class",
            "stretch": "unbroken stretches of each class",
        }[self.way]
        overlap = self.cut and self.way in ("time", "stretch") and self.cut.hop < self.cut.window
        return f"{held} {noun} are {how}" + "; a window that shares rows with them is left out" * bool(overlap)

    def _hold_out(self, rows: Index, share: float, rng: np.random.Generator) -> tuple[Index, Index]:
        """The rows that are kept, shuffled, and about `share` of them held out."""
        y, keys = self.y[rows], self.keys[rows]
        if self.way == "class":
            return _by_class(rows, y, share, rng)
        if self.way == "time":
            kept, held = _by_time(rows, keys, share, rng)
        elif self.way == "stretch":
            kept, held = _by_stretch(rows, y, share, rng)
        else:
            kept, held = _by_group(rows, y, keys, share, rng, stratified=self.way == "recording")
        return self._clear_of(kept, held), held

    def _clear_of(self, kept: Index, held: Index) -> Index:
        if self.cut and not len(kept := windows.clear_of(kept, held, self.cut.window)):
            raise self._too_few()
        return kept

    def _too_few(self, purpose: str = "to keep training, validation and test rows apart") -> InputError:
        unit = {"class": "rows a class", "time": "distinct times", "stretch": "windows"}.get(self.way, f"{self.way}s")
        return InputError(f"{self.where} has too few {unit} {purpose}")


def splitter(sheet: Sheet, rows: Index, y: Index, workload: Workload, cut: Cut | None) -> Splitter:
    made = functools.partial(Splitter, sheet.where, rows, y, workload, cut=cut)
    if workload.group:
        return made("group", cells.coded(complete(sheet, rows, workload.group, "group"))[1])
    if workload.time:
        times = _times(sheet, rows, workload.time)
        if cut and (falls := (np.diff(times[rows].astype(float)) < 0) & (np.diff(cut.recordings[rows]) == 0)).any():
            raise InputError(
                f"{sheet.at(rows[1:][falls][0])}: the time has gone back within a recording; "
                "sort the rows, or name the column that tells recordings apart in workload.recording"
            )
        return made("time", times)
    if cut is None:
        return made("class", y)
    classes_in_recordings = np.unique(np.stack([y[rows], cut.recordings[rows]]), axis=1)[0]
    return made(
        "recording" if np.bincount(classes_in_recordings).min() >= _ENOUGH_RECORDINGS else "stretch", cut.recordings
    )


def _by_class(rows: Index, y: Index, share: float, rng: np.random.Generator) -> tuple[Index, Index]:
    """Take `share` of every class, but never a class's last row."""
    order = rng.permutation(len(rows))
    held: NDArray[np.bool_] = np.zeros(len(rows), bool)
    shuffled = y[order]
    for label in np.unique(y):
        members = np.flatnonzero(shuffled == label)
        held[members[: min(len(members) - 1, max(1, round(share * len(members))))]] = True
    return rows[order[~held]], rows[order[held]]


def _by_group(
    rows: Index, y: Index, groups: Index, share: float, rng: np.random.Generator, *, stratified: bool
) -> tuple[Index, Index]:
    """Take `share` of the groups, passing over any that holds all that is left of a class.

    If `stratified`, a group counts for its commonest class, and each class gives that share of its groups.
    """
    members = _members(groups)
    strata = np.array([np.bincount(y[group]).argmax() if stratified else 0 for group in members])
    left, wanted = np.bincount(y), [max(1, round(share * count)) for count in np.bincount(strata).tolist()]
    held: NDArray[np.bool_] = np.zeros(len(rows), bool)
    for group in rng.permutation(len(members)):
        taken = np.bincount(y[members[group]], minlength=len(left))
        if wanted[strata[group]] and np.all((taken < left) | (taken == 0)):
            held[members[group]], left = True, left - taken
            wanted[strata[group]] -= 1
    return rng.permutation(rows[~held]), rows[held]


def _members(keys: Index) -> list[Index]:
    """The positions of each distinct key."""
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)


def _by_stretch(rows: Index, y: Index, share: float, rng: np.random.Generator) -> tuple[Index, Index]:
    """Take `share` of every class as neighbours in the file, from the same random place in each."""
    order, place = np.argsort(rows), rng.random()
    held: NDArray[np.bool_] = np.zeros(len(rows), bool)
    for members in _members(y[order]):
        count = min(len(members) - 1, max(1, round(share * len(members))))
        first = int(place * (len(members) - count + 1))
        held[order[members[first : first + count]]] = True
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
