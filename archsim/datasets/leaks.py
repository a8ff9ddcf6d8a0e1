"""Warnings about features that may leak the label. A real measurement can look the same, so they are kept."""

from collections.abc import Iterator, Mapping

import numpy as np

from archsim.datasets import cells
from archsim.datasets.source import Index, some

_JUDGED_ROWS = 1000
_ENOUGH_STEPS = 15


def notes(features: Mapping[str, cells.Cells], y: Index, train: Index) -> Iterator[str]:
    """Yield the warnings. `features` maps display names to whole columns in file order, and `train` is shuffled."""
    rows = train[:_JUDGED_ROWS]
    if leaks := [name for name, column in features.items() if _fixes_label(column[rows], y[rows])]:
        yield f"column {some(leaks)} almost determines the label; if new rows will lack it, name it in workload.drop"
    if rising := [name for name, column in features.items() if is_like_clock(column)]:
        yield (
            f"column {some(rising)} is sorted or numbers the rows, but is used as a feature; "
            "if it is a timestamp or an ID, name it in workload.drop"
        )


def _fixes_label(column: cells.Cells, y: Index) -> bool:
    """Return whether, sorted by the column, the class changes at most a tenth as often as it would by chance."""
    order = np.argsort(column, kind="stable")
    tied, changes = column[order][1:] == column[order][:-1], np.diff(y[order]) != 0
    # For a column of categories, only rows with equal values count as adjacent. For a continuous column, each class but
    # the first needs one change of class, so those changes are not counted.
    changes, starts = (changes[tied], 0) if 2 * tied.sum() > len(tied) else (changes, len(np.unique(y)) - 1)
    expected = len(changes) * (1 - np.sum((np.bincount(y) / len(y)) ** 2)) - starts
    return bool(expected >= 6 and changes.sum() - starts <= expected / 10)


def is_like_clock(column: cells.Cells) -> bool:
    """Return whether the column is monotonic apart from restarts, or holds row numbers or Unix times in any order."""
    steps = np.diff(column[:_JUDGED_ROWS].astype(float)) if cells.is_numeric(column) else np.zeros(0)
    if np.count_nonzero(steps) < max(_ENOUGH_STEPS, len(steps) / 10):
        return False
    is_count = np.all(steps % 1 == 0) and steps.all() and np.all(np.diff(np.sort(column)) == 1)
    return bool(abs(np.sign(steps[steps != 0]).mean()) >= 0.8 or is_count or cells.is_unix_time(column))
