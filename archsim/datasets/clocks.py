"""Detecting timestamp and counter columns. They only tell where a row lies in the file, so they are not features."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells, dates, names, roles
from archsim.datasets.roles import CLOCK, COUNTER
from archsim.datasets.source import Index, Sheet
from archsim.errors import InputError

Times = NDArray[np.float64]

_FEWEST_ROWS = 16
_JUDGED_ROWS = 2000
_CALENDAR_COLUMNS = 64
_MOST = 0.8
"""The fraction of a column's steps that must be regular. The others may be pauses and restarts."""
_JITTER = 0.5
"""How far a step may differ from the usual step, as a fraction of the usual step."""
_FEW_RESTARTS = 3
"""In a table, a column that starts again more often is a cycle, such as the hour of the day, and so a feature."""


@dataclass(frozen=True, eq=False)
class Clock:
    """A timestamp column or a sample counter."""

    column: str
    times: Times
    """Each row's time, in the column's unit."""
    seconds_per_unit: float | None
    """The column's unit in seconds, or None if neither its name nor its values give the unit."""
    is_counter: bool = False
    """Whether the column only numbers the samples. It then shows pauses and restarts, but no sample rate."""
    assumes_ms: bool = False
    """Whether the unit is only assumed to be milliseconds."""


def kind(sheet: Sheet, name: str, y: Index, *, windowed: bool) -> str | None:
    """Return `CLOCK` or `COUNTER` if a numeric column is one of these, or else None. `y` is each row's class."""
    if len(sheet) < _FEWEST_ROWS or (content := cells.as_numbers(sheet.columns[name])) is None:
        return None
    title = name if sheet.named else ""
    if windowed and name in _calendar(sheet):
        return CLOCK
    values = _known(content[:_JUDGED_ROWS])
    if len(values) < _FEWEST_ROWS:
        return None
    if (names.mentions_time if windowed else names.is_time)(title) and _is_named_clock(_known(content), windowed):
        return CLOCK
    steps = np.diff(values)
    if np.mean(steps < 0) > np.mean(steps > 0):
        steps = -steps
    runs_on = windowed or np.count_nonzero(steps < 0) <= _FEW_RESTARTS
    if names.is_counter(title) and _rises(steps) and _is_even(steps[steps != 0]):
        return COUNTER if runs_on or not names.words(title).endswith("count") else None
    if names.is_counter(title) and _numbers_the_rows(content):
        return COUNTER
    if names.is_measurement(title):
        return None
    is_even = runs_on and (_is_even(steps) or (windowed and _is_staircase(steps)))
    is_shuffled = not is_even and _numbers_the_rows(content) and not _is_table_of_ranks(sheet)
    if not (is_even or is_shuffled or cells.is_unix_time(values)):
        if windowed and _tells_the_class_by_rising(content, y):
            raise _ambiguous(
                sheet, name, "only rises or only falls, and so reveals the class", "a timestamp", "a measurement"
            )
        return None
    # An evenly rising column may be a swept setting. It is harmless unless it predicts the class.
    if not (windowed or _classes_follow(content, y)):
        return None
    if cells.is_unix_time(values):
        return CLOCK
    if is_shuffled:
        raise _ambiguous(sheet, name, "numbers the rows, but not in file order", "an ID", "a rank")
    if not np.any(values % 1):
        return COUNTER if np.median(steps[steps > 0]) == 1 else CLOCK
    is_in_seconds = np.median(steps) < 1 and (np.min(np.abs(values)) <= 2 * np.median(steps) or _is_exact(steps))
    if windowed and is_in_seconds:
        return CLOCK
    raise _ambiguous(sheet, name, "changes evenly from row to row", "a timestamp", "a measurement")


def _ambiguous(sheet: Sheet, name: str, what: str, dropped: str, kept: str) -> InputError:
    return InputError(
        f"{sheet.where}: column {sheet.show(name)} {what}; if it is {dropped}, set workload.drop={name}, "
        f"and if it is {kept}, set workload.keep={name}"
    )


def _calendar(sheet: Sheet) -> dict[str, float]:
    """Return the columns such as `hour` and `minute` with their units in seconds, if there are several."""
    parts = {name: names.calendar_part(name) for name in sheet.names[:_CALENDAR_COLUMNS] if sheet.named}
    found = {
        name: unit
        for name, unit in parts.items()
        if unit is not None
        and cells.is_numeric(content := sheet.columns[name])
        and 0 <= content.min() <= content.max() < 3000
    }
    return found if len(found) > 1 else {}


def _tells_the_class_by_rising(content: Times, y: Index) -> bool:
    """Return whether the column is monotonic in a file that is sorted by class, and so reveals the class."""
    steps, labelled = np.diff(content), y[y >= 0]
    is_one_way = (np.all(steps >= 0) or np.all(steps <= 0)) and np.count_nonzero(steps) > len(steps) / 2
    return bool(is_one_way and np.count_nonzero(np.diff(labelled)) < 2 * len(np.unique(labelled)))


def _known(content: cells.Cells) -> Times:
    values = content.astype(np.float64)
    return np.asarray(values[np.isfinite(values)])


def _is_named_clock(values: Times, windowed: bool) -> bool:
    """Return whether a column that is named like a time holds timestamps, and not durations or hours of the day."""
    steps = np.diff(values)
    if cells.is_unix_time(values):
        return True
    ticks = np.diff(np.unique(values))
    if windowed:
        return _rises(steps) or _rises(-steps) or (len(ticks) >= _FEWEST_ROWS and _is_even(ticks))
    if len(ticks) < len(values) / 2:
        is_cycle = min(np.count_nonzero(steps < 0), np.count_nonzero(steps > 0)) > _FEW_RESTARTS
        return _rises(steps) and (not is_cycle or len(ticks) > 60)
    return _rises(steps) or _rises(-steps) or _is_even(ticks)


def _rises(steps: Times) -> bool:
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(rises >= 2 and rises >= _MOST * (rises + falls))


def _is_even(steps: Times) -> bool:
    usual = np.median(steps)
    return bool(usual > 0 and np.mean(np.abs(steps - usual) <= _JITTER * usual) >= _MOST)


def _is_exact(steps: Times) -> bool:
    return bool(np.mean(np.isclose(steps, np.median(steps), rtol=0.01, atol=0)) >= _MOST)


def _is_staircase(steps: Times) -> bool:
    """Return whether the column takes equal steps at equal intervals, as a coarse timestamp does."""
    ticks = np.flatnonzero(steps)
    return len(ticks) >= _FEWEST_ROWS and _is_exact(steps[ticks]) and _rises(steps) and _is_even(np.diff(ticks) * 1.0)


def _numbers_the_rows(content: cells.Cells) -> bool:
    """Return whether the values are all distinct, and evenly spaced once they are sorted."""
    if len(np.unique(content[:200])) < len(content[:200]):
        return False
    steps = np.diff(np.sort(content.astype(np.float64)))
    return bool(steps.all() and _is_even(steps) and steps.mean() < 1.5 * np.median(steps))


def _is_table_of_ranks(sheet: Sheet) -> bool:
    return sum(cells.is_numeric(content) and _numbers_the_rows(content) for content in sheet.cells[:8]) > 2


def _classes_follow(content: cells.Cells, y: Index) -> bool:
    """Return whether sorting by the column brings equal classes together, by three standard errors over chance."""
    ordered = y[np.argsort(content, kind="stable")]
    ordered = ordered[ordered >= 0]
    chance = 1 - np.sum((np.bincount(ordered) / len(ordered)) ** 2)
    return bool(np.mean(ordered[1:] != ordered[:-1]) < chance - 3 * np.sqrt(chance * (1 - chance) / len(ordered)))


def runs_in_time(sheet: Sheet, name: str) -> bool:
    """Return whether a column or an extra array holds timestamps, in any order, and not durations."""
    content = cells.as_numbers(roles.values(sheet, name, "time"))
    if content is None or name in _calendar(sheet):
        return True
    return len(values := _known(content)) >= _FEWEST_ROWS and _is_named_clock(values, windowed=True)


def finest(sheet: Sheet, columns: Iterable[str]) -> Clock | None:
    """Return the timestamp or counter among `columns` that has the finest resolution."""
    found = [clock for name in columns if (clock := read(sheet, name))]

    def merit(clock: Clock) -> tuple[bool, int, bool]:
        return not clock.is_counter, int(np.count_nonzero(np.diff(clock.times))), clock.seconds_per_unit is not None

    return max(found, key=merit, default=None)


def read(sheet: Sheet, name: str) -> Clock | None:
    """Read a column of numbers or dates as timestamps, or return None. A blank repeats the previous row's time."""
    content = roles.values(sheet, name, "time")
    numbers, calendar = cells.as_numbers(content), _calendar(sheet)
    is_dated = numbers is None or name in calendar
    times = _of_dates(content) if numbers is None else numbers
    if name in calendar:
        times = np.sum([unit * sheet.columns[part] for part, unit in calendar.items()], axis=0)
    known = np.isfinite(times)
    if known.mean() < 0.5 or np.ptp(times[known]) == 0:
        return None
    times = times[np.maximum.accumulate(np.where(known, np.arange(len(times)), known.argmax()))]
    if is_dated:
        return Clock(name, times, 1.0)
    # The times of different recordings interleave, so the step must come from adjacent rows.
    steps = np.abs(np.diff(times))
    ticks = steps[steps > 0] if sheet.takes else np.diff(np.unique(times))
    is_whole = not np.any(times % 1)
    if not names.mentions_time(name) and is_whole and np.median(ticks) == 1 and not cells.is_unix_time(times):
        return Clock(name, times, None, is_counter=True)
    if name == sheet.assumes_ms:
        return Clock(name, times, 1e-3, assumes_ms=True)
    unit = sheet.units.get(name) or names.seconds_per_unit(name) or cells.unix_unit(times)
    # A spreadsheet counts days from 1900.
    if not unit and 30_000 < times[0] < 60_000 and ("date" in names.words(name) or np.median(ticks) < 1e-4):
        unit = 86_400.0
    # Samples that are less than one unit apart are nearly always timed in seconds.
    return Clock(name, times, unit or (1.0 if np.median(ticks) < 1 else None))


def _of_dates(content: cells.Cells) -> Times:
    """Convert dates to seconds. If day and month could be swapped, use the reading with the smaller steps."""
    written = cells.each(cells.text, content)
    dated = np.flatnonzero(written != "")
    times = np.full(len(written), np.nan)
    if len(dated) and any(form.fullmatch(written[dated[0]]) for form in (cells.DATE, dates.TIME_OF_DAY)):
        times[dated] = min(dates.readings(written[dated]), key=lambda s: (np.isnan(s).sum(), np.abs(np.diff(s)).sum()))
    return times


def for_splitting(sheet: Sheet, rows: Index, name: str) -> Times:
    """Return sortable times from the column that `workload.time` names. Each of `rows` must have a time."""
    if name == "row" and not sheet.find(name):
        return np.arange(len(sheet), dtype=np.float64)
    written = roles.complete(sheet, rows, name, "time")[rows]
    times = np.zeros(len(sheet))
    content = roles.values(sheet, name, "time")[rows]
    numbers = content if cells.is_numeric(content) else cells.each(cells.number, written)
    is_dated = not cells.is_numeric(content) and None in numbers.tolist()
    times[rows] = _date_ranks(sheet, rows, written, name) if is_dated else np.unique(numbers, return_inverse=True)[1]
    return times


def _date_ranks(sheet: Sheet, rows: Index, written: NDArray[np.object_], name: str) -> Index:
    """Rank the dates. If they can be read both day first and month first, the two orders must agree."""
    readings = dates.readings(written)
    orders = [np.unique(seconds, return_inverse=True)[1] for seconds in readings if not np.isnan(seconds).any()]
    if not orders:
        bad = max(int(np.isnan(seconds).argmax()) for seconds in readings)
        raise InputError(
            f"{sheet.at(rows[bad])}: {written[bad]!r} is not a date in the format of the other rows; "
            "write dates as 2024-01-31"
        )
    if not np.array_equal(orders[0], orders[-1]):
        raise InputError(
            f"{sheet.where}: the order of column {name!r} depends on whether the day or the month comes first; "
            "write dates as 2024-01-31, or set workload.time=row if the rows are in order"
        )
    return orders[0]
