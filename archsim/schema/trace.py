"""What a functional run did, as far as costs depend on it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from archsim.arith import ceil_div
from archsim.schema.base import Phase


@dataclass(frozen=True)
class HostStep:
    """Floating-point work that runs once, on the processor beside the device."""

    name: str
    flops: int


@dataclass(frozen=True)
class Layer:
    """An integer matrix product, with a bias for each output, in an accumulator of `sum_bits`."""

    inputs: int
    outputs: int
    input_bits: int
    weight_bits: int
    sum_bits: int
    shift: int
    """Low bits of the sum that are dropped."""
    output_bits: int


@dataclass(frozen=True, eq=False)
class Trace:
    features: int
    class_rows: tuple[int, ...]
    """Training rows of each class."""
    updates: NDArray[np.bool_]
    """Epochs x rows, in the order visited: whether the row changed the model."""
    batch: int
    """Rows after which the updates become visible. An epoch's end also ends a batch."""
    queries: int
    occupancy: NDArray[np.int64] | None = None
    """Classes x chunks: for training with counters, those that are not zero."""
    host_steps: tuple[HostStep, ...] = ()
    """What the host does around the first pass."""
    layers: tuple[Layer, ...] = ()
    """The matrices that a row passes through, for the algorithms that have any."""

    def sample(self, batches: int) -> "Trace":
        """The same run with only some evenly spaced batches of retraining, or all of a short one."""
        whole = self.updates.shape[1] // self.batch
        if len(self.updates) * whole <= batches:
            return self
        epochs, places = np.divmod(np.linspace(0, len(self.updates) * whole - 1, batches).astype(int), whole)
        return replace(
            self, updates=self.updates[epochs[:, None], places[:, None] * self.batch + np.arange(self.batch)]
        )

    def items(self, phase: Phase) -> int:
        """Rows that the phase takes in."""
        return {"train": sum(self.class_rows), "retrain": self.updates.size, "inference": self.queries}[phase]


def stored_bytes(layers: Sequence[Layer]) -> int:
    """Of the weights and the biases, at their bit widths."""
    return ceil_div(sum(each.outputs * (each.inputs * each.weight_bits + each.sum_bits) for each in layers), 8)
