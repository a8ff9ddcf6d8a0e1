"""The range of each input, and the cells into which it is cut."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from archsim.arith import ceil_div
from archsim.importing.fitted import Floats, Seen
from archsim.learning.outliers import fences
from archsim.learning.scaling import Scaler, fit_scaler

_SAMPLE_ROWS = 4000
_TAIL_ROWS = 32
_MOST_INTERVALS = 2**12
_OFF_GRID = 0.01
"""The tolerance, as a share of an interval. Values that were divided in single precision are not evenly spaced."""


def has_outliers(x: Floats) -> bool:
    floor, ceiling = fences(x, pooled=False)
    return bool((x.min(axis=0) < floor).any() or (x.max(axis=0) > ceiling).any())


def seen(x: Floats, limits: Floats, *, clip: bool) -> Seen:
    """Return the range of each input, without outliers if `clip`. No row can lie beyond the two rows of `limits`.

    An input saturates where the original model does not, so a range has a margin for new rows. At each end, the margin
    is as wide as the spread of the last few values. A feature that often reaches its bound therefore has none.
    """
    found = fit_scaler(x, "feature", 1, clip=clip)
    low, high = found.low, found.low + np.where(np.isfinite(found.span), found.span, 0)
    tail = min(_TAIL_ROWS, (len(x) - 1) // 2)
    lower, upper = np.partition(x, (tail, -1 - tail), axis=0)[[tail, -1 - tail]].clip(low, high)
    low, high = np.maximum(low - (lower - low), limits[0]), np.minimum(high + (high - upper), limits[1])
    some = x[:: ceil_div(len(x), _SAMPLE_ROWS)]
    intervals = [_intervals(*each) for each in zip((some - low).T, (high - low).tolist(), strict=True)]
    return Seen(some, low, high, np.array(intervals), bool(np.isfinite(limits).any()))


def _intervals(values: Floats, span: float) -> int:
    values = np.unique(np.concatenate([[0, span], np.clip(values, 0, span)]))
    gaps = np.diff(values)
    gaps = gaps[gaps > _OFF_GRID * span / _MOST_INTERVALS]
    if not len(gaps) or (count := round(span / gaps.min())) > _MOST_INTERVALS:
        return 0
    places = values * count / span
    return int(count) if np.abs(places - np.rint(places)).max() < _OFF_GRID else 0


def cells(rows: Seen, bits: int) -> tuple[Scaler, Floats]:
    """Return the scaler, and the step from one cell to the next: cell `c` stands for `rows.low + c * step`.

    The ends of a range, where many values may lie, are therefore exact. So are evenly spaced values, if there are
    enough cells.
    """
    top = 2**bits - 1
    used = np.where(_are_exact(rows, top), top - top % np.maximum(rows.intervals, 1), top)
    step = (rows.high - rows.low) / used
    return Scaler(rows.low - step / 2, np.where(step > 0, step * 2**bits, np.inf), bits), step


def widened(rows: Seen, bits: int, factors: Floats) -> Seen:
    """Widen each range about its middle by its factor, unless all its values are exact in `bits`."""
    if rows.are_limits:
        return rows
    top = 2**bits - 1
    factors = np.where(_are_exact(rows, top), 1, factors)
    span = (rows.high - rows.low) * factors
    # The low end moves by a whole number of cells, so that the lowest value stays exact.
    low = rows.low - np.floor((top - top / factors) / 2) * span / top
    return replace(rows, low=low, high=low + span)


def _are_exact(rows: Seen, top: int) -> NDArray[np.bool_]:
    return (rows.intervals > 0) & (rows.intervals <= top)
