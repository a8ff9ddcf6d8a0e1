"""Cutting a long table of samples into windows. A window is identified by the row at which it starts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.arith import ceil_div
from archsim.datasets.source import Index, counted
from archsim.errors import InputError
from archsim.schema.limits import MAX_ARRAY_BYTES, MAX_FEATURES

ONE_WINDOW_EACH = "most recordings give one window"
"""The start of a note. Saved models hold that note, and their C example depends on it, so never reword it."""

_BLOCK_VALUES = 2**22


@dataclass(frozen=True, eq=False)
class Cut:
    """The windows of a table. Its fields count the table's rows, of which the device keeps one in `decimation`."""

    window: int
    """The number of rows from a window's first sample to its last."""
    hop: int
    decimation: int
    starts: Index
    recordings: Index
    """For each of the table's rows, the number of its recording. No window spans two recordings."""

    @property
    def samples(self) -> int:
        """The number of samples in a window on the device."""
        return ceil_div(self.window, self.decimation)

    def gather(self, x: NDArray[Any], starts: Index) -> NDArray[Any]:
        return gather(x, starts, self.window, self.decimation)

    def notes(self, *, of_takes: bool) -> Iterator[str]:
        lengths = np.bincount(self.recordings)
        yield (
            f"{counted(len(lengths), 'recording')} cut into {counted(len(self.starts), 'window')} "
            f"of {self.window:,} rows, with a hop of {self.hop:,}"
        )
        if self.decimation > 1:
            yield (
                f"the device keeps one sample in {self.decimation:,}, so a window has {self.samples:,} samples, "
                f"and the hop is {self.hop // self.decimation:,}"
            )
        if len(lengths) > 1 and np.median(lengths) < self.window + self.hop and len(self.starts) > len(lengths) / 2:
            yield (
                f"{ONE_WINDOW_EACH}, so the accuracy applies only to windows that start with a recording; "
                "trigger the device's windows in the same way, or use a shorter workload.window"
            )
        if not of_takes and (short := np.count_nonzero(lengths < self.window)):
            yield f"left out {counted(int(short), 'recording')} shorter than a window"

    def labels(self, y: Index) -> Index:
        """Return each window's most common class, or the first of a tie.

        It is -1 if unlabelled rows outnumber each class.
        """
        kinds = int(y.max()) + 2
        codes, found = y % kinds, np.empty(len(self.starts), np.intp)
        step = max(1, _BLOCK_VALUES // max(kinds, self.window))
        for first in range(0, len(found), step):
            block = gather(codes[:, None], self.starts[first : first + step], self.window)
            block += kinds * np.arange(len(block))[:, None]
            counts = np.bincount(block.ravel(), minlength=kinds * len(block))
            found[first : first + step] = counts.reshape(-1, kinds).argmax(axis=1)
        return np.where(found == kinds - 1, -1, found)


def span(window: int, decimation: int) -> int:
    """Return the number of rows from the first to the last sample that the device keeps of a window."""
    return (window - 1) // decimation * decimation + 1


def device_hop(hop: int, decimation: int) -> int:
    """Return the whole number of the device's samples that is nearest to `hop` rows."""
    return max(1, (hop + decimation // 2) // decimation)


def cut(changed: NDArray[np.bool_], window: int, hop: int, decimation: int = 1) -> Cut:
    """Find the windows. `changed` marks each row that starts a new recording."""
    window, hop = span(window, decimation), device_hop(hop, decimation) * decimation
    recordings = np.cumsum(changed, dtype=np.intp)
    lengths = np.bincount(recordings)
    offsets = np.arange(len(changed)) - (np.cumsum(lengths) - lengths)[recordings]
    starts = np.flatnonzero((offsets % hop == 0) & (offsets + window <= lengths[recordings]))
    return Cut(window, hop, decimation, starts, recordings)


def check_size(where: str, windows: int, window: int, channels: int) -> None:
    if window * channels > MAX_FEATURES:
        raise InputError(
            f"{where}: a window of {window:,} rows and {counted(channels, 'channel')} exceeds the limit of "
            f"{MAX_FEATURES:,} values; lower workload.window"
        )
    if windows * window * channels * 8 > MAX_ARRAY_BYTES:
        raise InputError(
            f"{where}: its {windows:,} windows would hold {windows * window * channels:,} values, and the limit is "
            f"{MAX_ARRAY_BYTES // 8:,}; raise workload.hop"
        )


def gather(x: NDArray[Any], starts: Index, window: int, decimation: int = 1) -> NDArray[Any]:
    """Return one row per window, with the channels of its first sample, then those of its second, and so on."""
    views = np.lib.stride_tricks.sliding_window_view(x, (window, x.shape[1]))[:, 0, ::decimation]
    return views[starts].reshape(len(starts), views.shape[1] * x.shape[1])


def covered(starts: Index, window: int) -> Index:
    """Return the rows that lie in any of the windows, in order."""
    ends = np.bincount(starts + window)
    return np.flatnonzero(np.cumsum(np.bincount(starts, minlength=len(ends)) - ends))


def are_clear(starts: Index, others: Index, window: int) -> NDArray[np.bool_]:
    """Mark the windows that share no row with any of `others`."""
    ordered = np.sort(others)
    return np.asarray(np.searchsorted(ordered, starts + window) == np.searchsorted(ordered, starts - window, "right"))


def hold_no_copy(starts: Index, others: Index, window: int, origins: Index) -> NDArray[np.bool_]:
    """Mark the windows that share no row with any of `others`, counting rows with equal `origins` as one row."""
    held = np.zeros(len(origins), bool)
    held[origins[covered(others, window)]] = True
    before = np.concatenate([[0], np.cumsum(held[origins])])
    return np.asarray(before[starts + window] == before[starts])
