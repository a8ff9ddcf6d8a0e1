"""Turning a table of samples into windows: sorting the rows by time, dividing them into recordings and cutting them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from archsim.datasets import cells, groups, short_takes, timing, windows
from archsim.datasets.clocks import Clock
from archsim.datasets.source import Index, Sheet, counted
from archsim.datasets.timing import Mask, Timing
from archsim.errors import InputError
from archsim.schema.workload import Sampling

_MOSTLY = 0.5
_NOTABLY = 0.05
_JUDGED_WINDOWS = 5


@dataclass(frozen=True, eq=False)
class Recordings:
    order: Index | None
    """The file's rows in time order, with short recordings padded. It is None if the file needs no change.

    The other fields count rows in this order.
    """
    is_sorted: bool
    """Whether the rows had to be sorted."""
    named: Mask
    """For each row, whether a column says that a new recording starts there."""
    timing: Timing | None
    cut: windows.Cut
    sampling: Sampling
    """The sample rate of the file, before any decimation."""
    lengthened: short_takes.Lengthened | None = None
    """The padding of short recordings. It is None unless the rows come from separate recordings."""

    @property
    def is_measured(self) -> Mask:
        """For each row, whether it is a real sample and not padding."""
        return ~self.lengthened.is_added if self.lengthened else np.ones(len(self.named), bool)

    def notes(self) -> list[str]:
        notes = []
        if self.timing:
            found = self.timing
            content = "is a sample counter" if found.clock.is_counter else "holds the timestamps"
            said = [f"column {found.clock.column!r} {content}"]
            if self.sampling.rate_hz or self.sampling.step:
                said.append(f"the rows are sampled {timing.describe(self.sampling)}")
            if found.clock.assumes_ms:
                said.append("this assumes milliseconds, so set workload.sample_rate_hz if the rate is wrong")
            if self.is_sorted:
                said.append("they were out of order, and are sorted by this column")
            for noun, marks in (("pause", found.pauses), ("restart", found.restarts)):
                if marks.any():
                    said.append(f"it has {counted(int(marks.sum()), noun)}, where a new recording starts")
            notes.append("; ".join(said))
        notes += self.cut.notes(of_takes=self.lengthened is not None)
        return [*notes, *(self.lengthened.notes if self.lengthened else ())]


def divide(
    sheet: Sheet,
    breaks: Sequence[cells.Cells],
    clock: Clock | None,
    window: int,
    hop: int,
    rate_hz: float | None,
    decimation: int = 1,
) -> Recordings:
    """Cut the rows into windows.

    No window crosses a change in a column of `breaks`, the end of a file's recording, or a pause or restart of the
    timestamps.
    """
    owners = [sheet.takes.take, *_owners(breaks)] if sheet.takes else _owners(breaks)
    order = timing.order(sheet, clock, owners) if clock else None
    if clock and order is not None:
        sheet, owners = sheet.reordered(order), [codes[order] for codes in owners]
        clock = replace(clock, times=clock.times[order])
    named = timing.changes(owners, len(sheet))
    found = timing.measure(sheet, clock, named, window) if clock else None
    changed = named | found.pauses | found.restarts if found else named
    is_sorted = order is not None
    lengthened = short_takes.lengthen(sheet.takes, changed, windows.span(window, decimation)) if sheet.takes else None
    if lengthened and lengthened.is_added.any():
        rows, is_own = lengthened.rows, ~lengthened.is_added
        order, named, changed = rows if order is None else order[rows], named[rows] & is_own, changed[rows] & is_own
        sheet = sheet.reordered(rows)
        found = found and replace(found, pauses=found.pauses[rows] & is_own, restarts=found.restarts[rows] & is_own)
    cut = windows.cut(changed, window, hop, decimation)
    if not len(cut.starts):
        raise _no_window(sheet, cut, found)
    sampling = timing.declared(sheet, found.sampling if found else Sampling(), rate_hz)
    return Recordings(order, is_sorted, named, found, cut, sampling, lengthened)


def changes_of(breaks: Sequence[cells.Cells], rows: int) -> Mask:
    return timing.changes(_owners(breaks), rows)


def _owners(breaks: Sequence[cells.Cells]) -> list[Index]:
    return [groups.spelt_alike(column)[1] for column in breaks]


def _no_window(sheet: Sheet, cut: windows.Cut, found: Timing | None) -> InputError:
    longest = np.bincount(cut.recordings).max()
    message = f"{sheet.where}: a window is {cut.window:,} rows, but the longest recording has only {longest:,}"
    if found and (breaks := np.flatnonzero(found.pauses | found.restarts)).size:
        what = "pauses" if found.pauses[breaks[0]] else "restarts"
        message += (
            f", as a recording ends where column {found.clock.column!r} {what}, first at {sheet.place(breaks[0])}; "
            f"train with a shorter workload.window, or set workload.drop={found.clock.column} to ignore the timestamps"
        )
    return InputError(message)


def filled_in(x: NDArray[np.floating], cut: windows.Cut, y: Index | None = None) -> Mask:
    """Mark the windows in which too many values are missing.

    A window is marked if most of its values are missing. With `y`, each window's class, it is also marked if one
    channel lacks more values than it does in another class, because a classifier would learn the fill value.
    """
    missing = np.isnan(x)
    if not missing.any():
        return np.zeros(len(cut.starts), bool)
    before = np.cumsum(np.vstack([np.zeros_like(missing[:1]), missing]), axis=0, dtype=np.int32)
    shares = (before[cut.starts + cut.window] - before[cut.starts]) / cut.window
    found: Mask = shares.mean(axis=1) > _MOSTLY
    if y is not None:
        for own in shares.T:
            found |= own > _allowed_share(own[y >= 0], y[y >= 0])
    return found


def _allowed_share(shares: NDArray[np.floating], y: Index) -> float:
    """Return the fraction of one channel's values that a window may lack. It is 1 if all classes lack as many."""
    classes = [shares[y == label] for label in np.flatnonzero(np.bincount(y) >= _JUDGED_WINDOWS)]
    if len(classes) < 2:
        return 1.0
    least, most = min(classes, key=np.mean), max(classes, key=np.mean)
    error = np.sqrt(least.var() / len(least) + most.var() / len(most))
    if most.mean() - least.mean() <= max(_NOTABLY, 4 * error):
        return 1.0
    return float(np.median(least)) + _NOTABLY
