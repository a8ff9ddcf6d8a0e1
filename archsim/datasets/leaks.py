"""Notes on features that would make accuracy look better than it will be on new rows."""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells, roles
from archsim.datasets.source import Index, some
from archsim.schema.workload import Workload

_JUDGED_ROWS = 1000
_ENOUGH_STEPS = 15
_SERIES_ROWS = 100, 20_000
"""The fewest rows in which a time series is looked for, and the most that are looked at."""
_SERIES_COLUMNS = 64


def notes(features: Mapping[str, cells.Cells], y: Index, train: Index, *, grouped: bool) -> Iterator[str]:
    """`features` holds whole columns in file order, under the names to show. `train` is shuffled."""
    rows = train[:_JUDGED_ROWS]
    if leaks := [name for name, column in features.items() if _fixes_label(column[rows], y[rows])]:
        yield f"column {some(leaks)} gives the label away, or nearly; if new rows will lack it, set workload.drop"
    if clocks := [name for name, column in features.items() if is_like_clock(column)]:
        yield f"column {some(clocks)} is a feature, but runs like a clock or an id; if it is one, set workload.drop"
    if not grouped and (groups := [name for name, column in features.items() if _is_like_group(name, column)]):
        yield f"column {some(groups)} is a feature, but looks like a group; to test on unseen ones, set workload.group"


def series(x: NDArray[np.floating], y: Index) -> Iterator[str]:
    """For rows that are split at random. `x` holds the number columns in file order, and `y` is -1 without a label."""
    rows = np.flatnonzero(y >= 0)[: _SERIES_ROWS[1]]
    x, y = x[rows, :: max(1, x.shape[1] // _SERIES_COLUMNS)].astype(float), y[rows]
    # Sorting a table by class makes neighbours alike too, so each class's own place and spread are taken out.
    for members in (y == label for label in np.unique(y)):
        x[members] = (x[members] - x[members].mean(axis=0)) / np.maximum(x[members].std(axis=0), 1e-30)
    x = x[:, x.std(axis=0) > 0.1]
    # A muscle's or a microphone's signal swings from sample to sample, but its size changes slowly.
    if len(x) >= _SERIES_ROWS[0] and x.size and np.median(np.maximum(_likeness(x), _likeness(np.abs(x)))) > 0.4:
        yield (
            "neighbouring rows are alike, as in a time series, so a random split overstates accuracy; for raw samples "
            "set workload.window and workload.recording, and to test on new rows workload.group or workload.time"
        )


def _likeness(x: NDArray[np.floating]) -> NDArray[np.floating]:
    """Each column's correlation with itself a row later."""
    x = x - x.mean(axis=0)
    return np.asarray((x[1:] * x[:-1]).sum(axis=0) / np.maximum((x * x).sum(axis=0), 1e-9))


def unheeded(columns: list[str], workload: Workload) -> Iterator[str]:
    """For columns of a table of samples that are named like a subject or a recording, but that no key names."""
    remedies = {
        "recording": "workload.recording keeps windows from crossing its changes",
        "group": "workload.group tests on unseen ones",
    }
    if columns and (unset := [remedy for key, remedy in remedies.items() if not getattr(workload, key)]):
        yield f"column {some(columns)} looks like a subject or a recording: {', and '.join(unset)}"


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
    if roles.GROUP_NAME.fullmatch(cells.plain(name.strip("'"))):
        return 2 <= len(set(column.tolist())) <= len(column) / 2
    ends = np.flatnonzero(column[1:] != column[:-1])
    return 4 <= len(ends) < len(column) / 5 and len({column[0], *column[ends + 1].tolist()}) == len(ends) + 1
