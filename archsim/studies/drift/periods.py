"""Dividing rows that change over time into one training period and a stream."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from archsim.errors import InputError, nearest
from archsim.schema.drift import MAX_PERIODS, DriftSettings
from archsim.schema.workload import Periods, Rows, Workload


@dataclass(frozen=True, eq=False)
class Stream:
    rows: Rows
    periods: dict[str, range]
    """The rows of each period, in the order of arrival."""
    validation: NDArray[np.bool_]
    """The rows that are scored separately, for choosing settings. They are the same for every seed."""

    def drawn(self, share: float, rng: np.random.Generator) -> NDArray[np.intp]:
        """Return a random `share` of every period's rows, in the order of arrival."""
        spans = self.periods.values()
        parts = [span.start + rng.choice(len(span), round(share * len(span)), replace=False) for span in spans]
        return np.sort(np.concatenate(parts))


@dataclass(frozen=True, eq=False)
class Divided:
    train_period: str
    train: Rows
    held_out: Rows
    stream: Stream
    class_names: tuple[str, ...]


def divide(data: Periods, settings: DriftSettings, workload: Workload) -> Divided:
    """Split the data into a training period and a stream. Periods before the training period move to the end."""
    (first, index), *later = _members(data, settings.train_period, workload.name)
    held = _spaced(len(index), workload.validation_share)
    trained = index[~held]
    if len(np.unique(data.y[trained])) < 2:
        raise InputError(
            f"period {first!r} of {workload.name} has only one class to train on; choose another drift.train_period"
        )
    # If the period is too short to hold out a row, the checks use its training rows.
    spared = index[held] if held.any() else trained
    spared = spared[np.linspace(0, len(spared) - 1, min(len(spared), settings.buffer_rows)).astype(int)]

    ends = np.cumsum([len(rows) for _, rows in later]).tolist()
    spans = {name: range(end - len(rows), end) for (name, rows), end in zip(later, ends, strict=True)}
    validation = np.concatenate([_spaced(len(span), workload.validation_share) for span in spans.values()])
    parts = trained, spared, np.concatenate([rows for _, rows in later])
    train, held_out, streamed = (Rows(data.x[part], data.y[part]) for part in parts)
    return Divided(first, train, held_out, Stream(streamed, spans, validation), data.class_names)


def _members(data: Periods, first: int | str | None, where: str) -> list[tuple[str, NDArray[np.intp]]]:
    values, starts, codes = np.unique(data.period, return_index=True, return_inverse=True)
    if not 2 <= len(values) <= MAX_PERIODS:
        raise InputError(
            f"drift takes 2 to {MAX_PERIODS:,} periods and {where} has {len(values):,}; "
            "set workload.period to the column that holds the period"
        )
    members = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    periods = [(str(values[code]), members[code]) for code in np.argsort(starts)]
    names = [name for name, _ in periods]
    if first is not None and str(first) not in names:
        raise InputError(f"{where} has no period {str(first)!r}; {nearest(str(first), names, names[:20])}")
    turn = 0 if first is None else names.index(str(first))
    return periods[turn:] + periods[:turn]


def _spaced(rows: int, share: float) -> NDArray[np.bool_]:
    """Mark an evenly spaced `share` of the rows, never including the first row."""
    return np.diff(np.floor(np.arange(rows + 1) * share + 1e-9)) > 0
