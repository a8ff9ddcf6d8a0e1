"""Notes on features that would make accuracy look better than it will be on new rows."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from archsim.datasets import cells
from archsim.datasets.source import Index, some

_JUDGED_ROWS = 1000
_ENOUGH_STEPS = 15
_GROUP = re.compile(r"(subj(ect)?|user|participant|patient|person|speaker|session|recording) ?(id|no|number|name)?")


def notes(features: Mapping[str, cells.Cells], y: Index, train: Index, *, grouped: bool) -> Iterator[str]:
    """`features` holds whole columns in file order, under the names to show. `train` is shuffled."""
    rows = train[:_JUDGED_ROWS]
    if leaks := [name for name, column in features.items() if _fixes_label(column[rows], y[rows])]:
        yield f"column {some(leaks)} gives the label away, or nearly; if new rows will lack it, set workload.drop"
    if clocks := [name for name, column in features.items() if is_like_clock(column)]:
        yield f"column {some(clocks)} is a feature, but runs like a clock or an id; if it is one, set workload.drop"
    if not grouped and (groups := [name for name, column in features.items() if _is_like_group(name, column)]):
        yield f"column {some(groups)} is a feature, but looks like a group; to test on unseen ones, set workload.group"


def _fixes_label(column: cells.Cells, y: Index) -> bool:
    """In the order of the column's values, neighbours differ in class a tenth as often as chance has them do."""
    order = np.argsort(column, kind="stable")
    tied, changes = column[order][1:] == column[order][:-1], np.diff(y[order]) != 0
    # Among categories only equal values are neighbours. Along a scale, each class but the first must start somewhere.
    changes, starts = (changes[tied], 0) if 2 * tied.sum() > len(tied) else (changes, len(np.unique(y)) - 1)
    expected = len(changes) * (1 - np.sum((np.bincount(y) / len(y)) ** 2)) - starts
    return bool(expected >= 6 and changes.sum() - starts <= expected / 10)


def is_like_clock(column: cells.Cells) -> bool:
    """It only rises or only falls, but for restarts; or it numbers or stamps the rows in any order."""
    steps = np.diff(column[:_JUDGED_ROWS].astype(float)) if cells.is_numeric(column) else np.zeros(0)
    if np.count_nonzero(steps) < max(_ENOUGH_STEPS, len(steps) / 10):
        return False
    is_count = np.all(steps % 1 == 0) and steps.all() and np.all(np.diff(np.sort(column)) == 1)
    return bool(abs(np.sign(steps[steps != 0]).mean()) >= 0.8 or is_count or cells.is_unix_time(column))


def _is_like_group(name: str, column: cells.Cells) -> bool:
    """Its values repeat, and it is named like a group or holds each of five or more in one run of rows."""
    if _GROUP.fullmatch(cells.plain(name.strip("'"))):
        return 2 <= len(set(column.tolist())) <= len(column) / 2
    ends = np.flatnonzero(column[1:] != column[:-1])
    return 4 <= len(ends) < len(column) / 5 and len({column[0], *column[ends + 1].tolist()}) == len(ends) + 1
