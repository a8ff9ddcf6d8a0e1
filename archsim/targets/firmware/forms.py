"""The C types in which a library accepts features, with a model of the library's arithmetic for each."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.schema.input_type import InputType
from archsim.targets.firmware.inputs import Inputs
from archsim.targets.processor.code.text import integer

FIXED_SHIFT = 46
LARGEST = {4: 2**31 - 1, 8: 2**62}
"""The largest integer that is accepted, by size in bytes. A float represents the 8-byte limit exactly."""

_ENTRY_BYTES = 300
"""The typical size of a form's own code."""
_SOFT_FLOAT_BYTES = {"cortex-m4": 0, "cortex-m0plus": 2150}
_SOFT_DOUBLE_BYTES = {"cortex-m4": 2400, "cortex-m0plus": 4750}
"""The size of GCC 12's routines for the arithmetic that a core lacks. Clang's are smaller."""


@dataclass(frozen=True, eq=False)
class Form(ABC):
    """One type for the features, with its own `NAME_classify`, `NAME_scale` and `NAME_push`."""

    inputs: Inputs
    input_type: InputType

    @property
    def item_bytes(self) -> int:
        return self.input_type.item_bytes

    @property
    @abstractmethod
    def type(self) -> str: ...

    @property
    def suffix(self) -> str:
        """The suffix of this form's function names."""
        return {"float": "", "double": "_double", "int32_t": "_fixed", "int64_t": "_fixed64"}[self.type]

    @property
    @abstractmethod
    def dtype(self) -> np.dtype[Any]: ...

    @abstractmethod
    def given(self, x: NDArray[np.floating]) -> NDArray[Any]:
        """Return the rows as a caller passes them to the C."""

    @abstractmethod
    def meant(self, given: NDArray[Any]) -> NDArray[np.float64]:
        """Return the real values that the results of `given` represent."""

    @abstractmethod
    def computed(self, values: NDArray[Any], single: bool) -> NDArray[Any]:
        """Return the cells that the C's arithmetic computes. `values` has one column of given values per range."""

    @property
    def precisions(self) -> tuple[bool, ...]:
        """The values of `single` that its targets may have."""
        return (False,)

    @property
    def slack(self) -> int:
        """The number of cells by which an input may differ from the model's. Untried rows may have twice the error."""
        return 1 + math.floor(2 * self.input_type.error * (self.inputs.top + 1))

    @cached_property
    def exceptions(self) -> list[tuple[int, Any, int]]:
        """The exceptions of `input_type`, with each value converted to this type."""
        return [(index, self.dtype.type(value), cell) for index, value, cell in self.input_type.exceptions]

    def cells(self, x: NDArray[np.floating], *, single: bool = False) -> NDArray[np.uint16]:
        """Return the inputs that the C computes from these rows. `single` is for a target without double precision."""
        inputs, given = self.inputs, self.given(x)
        values = inputs.by_range(given)
        cells = self.computed(values, single and True in self.precisions)
        for index, value, cell in self.exceptions:
            cells[values[:, index] == value, index] = cell
        return inputs.by_row(np.where(np.isnan(inputs.by_range(x)), inputs.fill_cells, cells))

    @property
    @abstractmethod
    def _range_bytes(self) -> int: ...

    @property
    def table_bytes(self) -> int:
        """The size of this form's scaling tables on a Cortex-M4."""
        return len(self.inputs.columns) * (4 + self._range_bytes) + len(self.exceptions) * 2 * self.item_bytes

    def flash_bytes(self, core: str) -> int:
        """Estimate what `NAME_classify` or `NAME_push` adds to `NAME_classify_scaled` on a Cortex-M, at `-Os`."""
        return self.table_bytes + _ENTRY_BYTES


@dataclass(frozen=True, eq=False)
class Reals(Form):
    @property
    def single_will_do(self) -> bool:
        return self.input_type.single_will_do

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(f"<f{self.item_bytes}")

    @property
    def type(self) -> str:
        return "float" if self.item_bytes == 4 else "double"

    @property
    def precisions(self) -> tuple[bool, ...]:
        return (False, True) if self.single_will_do else (False,)

    @property
    def _range_bytes(self) -> int:
        return 8 if self.single_will_do else 16

    def flash_bytes(self, core: str) -> int:
        routines = _SOFT_FLOAT_BYTES if self.single_will_do else _SOFT_DOUBLE_BYTES
        return super().flash_bytes(core) + routines[core]

    def given(self, x: NDArray[np.floating]) -> NDArray[Any]:
        return x.astype(self.dtype)

    def meant(self, given: NDArray[Any]) -> NDArray[np.float64]:
        return given.astype(np.float64)

    def computed(self, values: NDArray[Any], single: bool) -> NDArray[Any]:
        real: Any = np.float32 if single else np.float64
        with np.errstate(all="ignore"):
            steps = self.inputs.steps.astype(real)
            cells = (values.astype(real) - self.inputs.scaler.low.astype(real)) / steps
        return np.clip(np.where(steps > 0, np.nan_to_num(cells), 0), 0, self.inputs.top).astype(np.uint16)


@dataclass(frozen=True, eq=False)
class Integers(Form):
    """A fixed-point form, in units of 10 ** -decimals. The lowest integer represents a missing value."""

    @property
    def type(self) -> str:
        return integer(self.item_bytes)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(f"<i{self.item_bytes}")

    @property
    def _range_bytes(self) -> int:
        return 24 if self.item_bytes == 4 else 32

    @cached_property
    def decimals(self) -> NDArray[np.int64]:
        """The number of decimals of each channel."""
        return np.array(self.input_type.decimals)

    @cached_property
    def ranges(self) -> list[tuple[int, int, int, int]]:
        """For each range: its first integer, how many follow, and its gain and offset times 2 ** FIXED_SHIFT."""
        inputs, ranges = self.inputs, []
        cells, decimals = inputs.top + 1, self.decimals[inputs.range_channels].tolist()
        for places, low, step in zip(decimals, inputs.scaler.low.tolist(), inputs.steps.tolist(), strict=True):
            if not step:
                ranges.append((int(np.iinfo(f"i{self.item_bytes}").max), 0, 0, 0))
                continue
            unit = Fraction(10) ** places
            start, width = Fraction(low) * unit, Fraction(step) * unit
            first = math.ceil(start)
            reach = max(0, math.floor(start + width * cells) - first)
            gain, offset = (math.ceil(min(cells, part / width) * 2**FIXED_SHIFT) for part in (1, first - start))
            ranges.append((first, reach, gain, offset))
        return ranges

    @cached_property
    def _range_columns(self) -> NDArray[np.int64]:
        return np.ascontiguousarray(np.array(self.ranges, np.int64).T)

    @cached_property
    def _units(self) -> NDArray[np.float64]:
        return np.tile(10.0**self.decimals, self.inputs.window)

    def given(self, x: NDArray[np.floating]) -> NDArray[Any]:
        largest = LARGEST[self.item_bytes]
        with np.errstate(over="ignore"):
            units = np.clip(np.rint(x * self._units), -largest, largest)
        return np.where(np.isnan(x), np.iinfo(self.dtype).min, units).astype(self.dtype)

    def meant(self, given: NDArray[Any]) -> NDArray[np.float64]:
        return np.asarray(given / self._units)

    def computed(self, values: NDArray[Any], single: bool) -> NDArray[Any]:
        first, reach, gain, offset = self._range_columns
        above = np.clip(values, first, first + reach) - first
        cells = np.where(values > first + reach, self.inputs.top, above * gain + offset >> FIXED_SHIFT)
        return np.where(values < first, 0, np.minimum(cells, self.inputs.top)).astype(np.uint16)
