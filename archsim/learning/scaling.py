"""Scaling raw features to the unsigned integers that enter the device."""

from dataclasses import dataclass, replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from archsim.learning.outliers import Bounds, clipped_values, fences, note
from archsim.schema.algorithm import AlgorithmKeys
from archsim.schema.workload import Rows

_DEVIATIONS = 3
_BLOCK_VALUES = 2**16


@dataclass(frozen=True, eq=False)
class Scaler:
    low: NDArray[np.float64]
    span: NDArray[np.float64]
    bits: int

    def __call__(self, x: NDArray[np.floating]) -> NDArray[np.uint16]:
        """Return the integer inputs.

        Each feature's range is cut into 2**bits equal cells, and other values are clipped.
        """
        inputs = np.empty(x.shape, np.uint16)
        block = max(1, _BLOCK_VALUES // x.shape[1])
        for start in range(0, len(x), block):
            rows = slice(start, start + block)
            cells = x[rows] - self.low
            cells /= self.span
            cells *= 2**self.bits
            inputs[rows] = np.clip(cells, 0, 2**self.bits - 1, out=cells)
        return inputs


def fit_scaler(x: NDArray[np.floating], scaling: str, bits: int, *, clip: bool = False) -> Scaler:
    """Learn the input ranges: one per feature, one for all, or three standard deviations about each mean.

    With `clip`, outliers are clipped first. A feature without outliers has the same range either way.
    """
    low, high = _ends(x, scaling)
    if clip:
        floor, ceiling = fences(x, pooled=scaling == "global")
        for feature in np.flatnonzero((x.min(axis=0) < floor) | (x.max(axis=0) > ceiling)):
            low[feature], high[feature] = _ends(
                clipped_values(x[:, feature], floor[feature], ceiling[feature]), scaling
            )
    if scaling == "global":
        low, high = np.full_like(low, low.min()), np.full_like(high, high.max())
    return Scaler(low, np.where(high > low, high - low, np.inf), bits)


def _ends(x: NDArray[np.floating], scaling: str) -> Bounds:
    if scaling != "standard":
        return x.min(axis=0).astype(np.float64), x.max(axis=0).astype(np.float64)
    mean, deviation = x.mean(axis=0, dtype=np.float64), x.std(axis=0, dtype=np.float64)
    return mean - _DEVIATIONS * deviation, mean + _DEVIATIONS * deviation


# The trials of a study train on the same rows, so they share whatever depends only on the rows.
_scalers = WeakKeyDictionary[Rows, dict[tuple[str, str], Scaler]]()
_notes = WeakKeyDictionary[Rows, dict[tuple[str, str], tuple[str, ...]]]()


class InputKeys(AlgorithmKeys):
    """The keys that say how features become integers."""

    scaling: Literal["feature", "global", "standard"] = "feature"
    """How the range of a feature is found on the training rows.

    `feature` uses its minimum and maximum, `global` uses one range for all features, and `standard` uses three standard
    deviations about its mean.
    """
    outliers: Literal["keep", "clip"] = "keep"
    """Whether outliers count towards a feature's range (`keep`), or are clipped before the range is found (`clip`)."""

    def scaler(self, rows: Rows) -> Scaler:
        """Return the scaler learned from the training rows. Rows that are already scaled pass through it unchanged."""
        if rows.scaled:
            features = rows.x.shape[1]
            return Scaler(np.zeros(features), np.full(features, 2.0**self.input_bits), self.input_bits)
        known, key = _scalers.setdefault(rows, {}), (self.scaling, self.outliers)
        if key not in known:
            known[key] = fit_scaler(rows.x, self.scaling, self.input_bits, clip=self.outliers == "clip")
        return replace(known[key], bits=self.input_bits)

    def input_notes(self, rows: Rows) -> tuple[str, ...]:
        """Return notes for the user on how the training rows are scaled."""
        if rows.scaled:
            return ()
        known, key = _notes.setdefault(rows, {}), (self.scaling, self.outliers)
        if key not in known:
            found = note(rows.x, pooled=self.scaling == "global", clipped=self.outliers == "clip")
            known[key] = (found,) if found else ()
        return known[key]
