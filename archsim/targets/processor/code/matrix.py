"""The C for a matrix-vector product, which dense layers, projections and the search all use."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from archsim.arith import ceil_div, index_bits
from archsim.targets.processor.code.text import integer, render
from archsim.targets.processor.routine import LONG_PRODUCT, rounded_up

ROWS, COLUMNS = 4, 8
"""The outputs that one call sums, and the inputs that one iteration of its loop reads."""


@dataclass(frozen=True)
class Matrix:
    """The layout of a weight matrix.

    A 16-bit cell holds one input's weights for as many outputs as fit. One shift and one mask then extract a weight
    from both cells of a word, or from all eight cells of a vector. Wider weights each have a signed cell.
    """

    inputs: int
    outputs: int
    input_bits: int
    """The bit width of an input, in two's complement."""
    weight_bits: int
    sum_bits: int
    odd: bool
    """Whether a stored v stands for 2v + 1."""

    @property
    def field_bits(self) -> int:
        return 1 << index_bits(self.weight_bits)

    @property
    def packed(self) -> bool:
        return self.field_bits < 16

    @property
    def wide(self) -> bool:
        """Whether the matrix needs more than the 16-bit operands and 32-bit sums of the optimized paths."""
        return self.input_bits > 16 or self.field_bits > 16 or self.sum_bits > 32

    @property
    def input_bytes(self) -> int:
        return 4 if self.wide else 2

    @property
    def sum_bytes(self) -> int:
        return 8 if self.wide else 4

    @property
    def per_cell(self) -> int:
        return max(1, 16 // self.field_bits)

    @property
    def group(self) -> int:
        """The number of outputs whose cells are stored together."""
        return max(ROWS, self.per_cell)

    @property
    def planes(self) -> int:
        """The number of cells that a group has per input."""
        return self.group // self.per_cell

    @property
    def columns(self) -> int:
        return rounded_up(self.inputs, COLUMNS)

    @property
    def rows(self) -> int:
        return rounded_up(self.outputs, ROWS)

    @property
    def cells(self) -> int:
        return ceil_div(self.outputs, self.group) * self.planes * self.columns

    @property
    def cell_bytes(self) -> int:
        return max(2, self.field_bits // 8)

    @property
    def cell(self) -> str:
        return integer(self.cell_bytes, signed=not self.packed)

    @property
    def offset(self) -> int:
        """The offset that is added to a packed weight, so that it is not negative."""
        return self.packed << (self.field_bits - 1)

    @property
    def excess(self) -> int:
        """The multiple of the inputs' sum to subtract from a sum over the cells, which is first doubled if `odd`."""
        return 2 * self.offset - 1 if self.odd else self.offset

    @property
    def function(self) -> str:
        return f"dot{self.field_bits}" + "_wide" * self.wide

    @property
    def turns(self) -> Counter[str]:
        calls = self.rows // ROWS
        blocks = calls * self.columns // COLUMNS
        turns = Counter({f"{self.function}.call": calls, f"{self.function}.block": blocks})
        if self.wide:
            turns[LONG_PRODUCT] = self.rows * self.columns
        elif self.group > ROWS and calls > 1:  # With one call, the compiler knows the shift of a cell.
            turns[f"{self.function}.shifted_block"] = blocks
        return turns

    @property
    def table_bytes(self) -> int:
        return self.cells * self.cell_bytes

    @property
    def read_bytes(self) -> int:
        return self.rows // ROWS * self.planes * self.columns * self.cell_bytes

    def loops(self, caller: str) -> dict[str, int]:
        """Return the caller's stretches of code that a compiler drops if there are few outputs."""
        many = self.outputs > ROWS
        return {
            f"{caller}.rows": self.outputs > 1,
            f"{caller}.more_rows": self.outputs > 2,
            f"{caller}.groups": many,
            f"{caller}.skip": many and self.group > ROWS,
        }

    def arguments(self, table: str) -> str:
        """Return the arguments of `function` that locate the weights of the outputs from `row` on."""
        skip = f", row % {self.group} * {self.field_bits}" if self.group > ROWS else ""
        return f"{table} + row / {self.group} * {self.planes * self.columns}{skip}"

    def text(self) -> str:
        return render(__package__, "dot.c.j2", m=self)

    def cells_of(self, weights: NDArray[np.integer]) -> NDArray[np.int64]:
        """Pack weights of shape (inputs, outputs) into cells of shape (groups, blocks, planes, inputs per block)."""
        fields = np.zeros((self.columns, rounded_up(self.outputs, self.group)), np.int64)
        fields[: self.inputs, : self.outputs] = weights.astype(np.int64) + self.offset
        fields = fields.reshape(self.columns // COLUMNS, COLUMNS, -1, self.planes, self.per_cell)
        return np.asarray((fields << np.arange(self.per_cell) * self.field_bits).sum(axis=4).transpose(2, 0, 3, 1))
