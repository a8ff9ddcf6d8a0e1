"""From features in the user's units, as floats or as integers, to the inputs that the classifier takes."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.outcome import Functional
from archsim.frontend.statistics import FrontEnd
from archsim.hdc.scaling import Scaler
from archsim.processor.code.front import SAMPLE_BYTES
from archsim.processor.work import word_bytes
from archsim.schema.workload import Windowing

MISSING, LARGEST = -(2**31), 2**31 - 1
FIXED_SHIFT = 46
_MAX_DECIMALS = 45
_DECIMAL_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Inputs:
    """A row is one sample of every channel or, with `windowing`, several in turn."""

    channels: tuple[str, ...]
    fills: NDArray[np.float64]
    decimals: NDArray[np.int64]
    """Of each channel. As an integer, a value counts units of 10 ** -decimals."""
    windowing: Windowing | None
    columns: NDArray[np.intp]
    """For each of the scaler's ranges, its place in a row. A front end has a range for each channel that it uses."""
    scaler: Scaler
    front_end: FrontEnd | None

    @classmethod
    def of(cls, run: Functional) -> "Inputs":
        dataset, preparation = run.dataset, run.preparation
        assert dataset is not None
        count = dataset.windowing.channels if dataset.windowing else dataset.shape.features
        names, fills = [str(index + 1) for index in range(count)], np.zeros(count)
        if coding := dataset.coding:
            names, fills[: len(coding.numbers)] = coding.feature_names(), list(coding.numbers.values())
        if front_end := preparation.front_end if preparation else None:
            columns, whole = np.array(front_end.front.channels), front_end.scaler
            scaler = Scaler(whole.low[columns], whole.span[columns], whole.bits)
        else:
            kept, scaler = preparation.columns if preparation else None, run.scaler
            columns = np.arange(len(scaler.low)) if kept is None else kept
        samples = dataset.train.x[:: max(1, len(dataset.train) // _DECIMAL_ROWS)].reshape(-1, count)
        reach = np.abs(samples).max(axis=0).astype(np.float64)
        ends = np.abs([scaler.low, scaler.low + np.nan_to_num(scaler.span, posinf=0)]).max(axis=0)
        np.maximum.at(reach, columns % count, ends)
        decimals = np.array([_decimals(values, most) for values, most in zip(samples.T, reach, strict=True)])
        return cls(tuple(names), fills, decimals, dataset.windowing, columns, scaler, front_end)

    @property
    def window(self) -> int:
        return self.windowing.window if self.windowing else 1

    @property
    def names(self) -> list[str]:
        if not self.windowing:
            return list(self.channels)
        return [f"{name}[{sample}]" for sample in range(self.window) for name in self.channels]

    @property
    def count(self) -> int:
        return len(self.columns) * (self.window if self.front_end else 1)

    @property
    def item_bytes(self) -> int:
        return SAMPLE_BYTES if self.front_end else word_bytes(self.scaler.bits)

    @cached_property
    def steps(self) -> NDArray[np.float64]:
        """The width of a cell; 0 for a feature that never varied, whose input is always 0."""
        return np.where(np.isfinite(self.scaler.span), self.scaler.span / 2**self.scaler.bits, 0)

    @cached_property
    def fill_cells(self) -> list[int]:
        cells: list[int] = self.scaler(self.fills[None, self.columns % len(self.channels)])[0].tolist()
        return cells

    @cached_property
    def single_will_do(self) -> bool:
        """Whether scaling in single precision stays within one cell."""
        low, steps, kind = np.abs(self.scaler.low), self.steps, np.finfo(np.float32)
        sound = (low * kind.eps < steps / 2) & (steps > kind.tiny) & (low + self.scaler.span < kind.max / 2)
        return bool(np.all(sound | (steps == 0)))

    def cells(self, x: NDArray[np.floating], *, single: bool = False) -> NDArray[np.uint16]:
        """What the library must make of these rows. A front end's inputs run channel by channel."""
        filled = np.where(np.isnan(x), np.tile(self.fills, self.window), x)
        values = filled.reshape(len(x) * (self.window if self.front_end else 1), -1)[:, self.columns]
        with np.errstate(over="ignore"):
            cells = self.scaler(np.nan_to_num(values))
        if single:
            with np.errstate(all="ignore"):
                rough = (values.astype(np.float32) - self.scaler.low.astype(np.float32)) / self.steps.astype(np.float32)
            gaps = np.isnan(x).reshape(len(values), -1)[:, self.columns] | (self.steps == 0)
            cells = np.where(gaps, cells, np.clip(np.nan_to_num(rough), 0, 2**self.scaler.bits - 1).astype(np.uint16))
        cells[:, self.steps == 0] = 0
        return cells.reshape(len(x), -1, len(self.columns)).transpose(0, 2, 1).reshape(len(x), -1)

    def features(self, cells: NDArray[np.uint16]) -> NDArray[np.uint16]:
        """What the classifier sees."""
        if (front_end := self.front_end) is None:
            return cells
        samples = np.zeros((len(cells), self.window, len(self.channels)))
        samples[:, :, self.columns] = cells.reshape(len(cells), len(self.columns), -1).transpose(0, 2, 1)
        count, bits = len(self.channels), self.scaler.bits
        unscaled = Scaler(np.zeros(count), np.full(count, 2.0**bits), bits)
        return FrontEnd(front_end.front, unscaled, front_end.lows, front_end.gains)(samples.reshape(len(cells), -1))

    def fixed(self, x: NDArray[np.floating]) -> NDArray[np.int32]:
        with np.errstate(over="ignore"):
            units = np.clip(np.rint(x.astype(np.float64) * self._units), -LARGEST, LARGEST)
        return np.where(np.isnan(x), MISSING, units).astype(np.int32)

    def from_fixed(self, fixed: NDArray[np.int32]) -> NDArray[np.float64]:
        return np.where(fixed == MISSING, np.nan, fixed / self._units)

    @property
    def _units(self) -> NDArray[np.float64]:
        return np.tile(10.0**self.decimals, self.window)

    def fixed_ranges(self) -> list[tuple[int, int, int, int]]:
        """Each range's first integer and how many follow; then a cell's gain and offset, times 2 ** FIXED_SHIFT."""
        ranges = []
        for column, low, step in zip(self.columns, self.scaler.low.tolist(), self.steps.tolist(), strict=True):
            if not step:
                ranges.append((LARGEST, 0, 0, 0))
                continue
            unit = Fraction(10) ** int(self.decimals[column % len(self.channels)])
            start, width, most = Fraction(low) * unit, Fraction(step) * unit, 2 ** (self.scaler.bits + FIXED_SHIFT)
            first = math.ceil(start)
            reach = max(0, math.floor(start + width * 2**self.scaler.bits) - first)
            gain, offset = (min(most, math.ceil(part / width * 2**FIXED_SHIFT)) for part in (1, first - start))
            ranges.append((first, reach, gain, offset))
        return ranges


def _decimals(values: NDArray[np.floating], largest: float) -> int:
    """The fewest that write all the values, or as many as 32 bits hold."""
    most = min(_MAX_DECIMALS, math.floor(math.log10(2**30 / (largest or 1))))
    for decimals in range(min(0, most), most):
        units = values.astype(np.float64) * 10.0**decimals
        if np.all(np.abs(units - np.rint(units)) <= np.abs(units) * np.finfo(np.float32).eps):
            return decimals
    return most
