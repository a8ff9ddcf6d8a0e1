"""The outcome of a training, as the studies and the papers' experiments store it."""

from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from archsim.learning.outcome import TrainedModel
from archsim.schema.base import Frozen
from archsim.schema.result import Accuracy
from archsim.schema.trace import Front, Layer, Trace


class Updates(Frozen):
    """The record of a training's updates, on which its cost depends. Its size grows with the training rows."""

    epochs: int
    rows: int
    bits: str
    """`Trace.updates`, packed and in hexadecimal."""
    occupancy: list[list[int]] | None

    @classmethod
    def of(cls, trace: Trace) -> Self:
        epochs, rows = trace.updates.shape
        occupancy = None if trace.occupancy is None else trace.occupancy.tolist()
        return cls(epochs=epochs, rows=rows, bits=np.packbits(trace.updates).tobytes().hex(), occupancy=occupancy)

    def unpacked(self) -> NDArray[np.bool_]:
        bits = np.unpackbits(np.frombuffer(bytes.fromhex(self.bits), np.uint8), count=self.epochs * self.rows)
        return bits.astype(bool).reshape(self.epochs, self.rows)

    def rate(self) -> float:
        """Return the share of the visited rows that changed the model."""
        changed = self.unpacked()
        return int(changed.sum()) / (changed.size or 1)


class Learned(Frozen):
    """A training's accuracy, and everything needed to estimate its model's costs without training again."""

    accuracy: Accuracy | None
    """The accuracy, or None if only the shape of the rows is known."""
    model_bytes: int
    class_rows: tuple[int, ...]
    layers: tuple[Layer, ...]
    front: Front | None
    flips: float | None
    updates: Updates | None
    """The updates. They are kept only if the cost of training will be estimated."""

    @classmethod
    def of(cls, model: TrainedModel, accuracy: Accuracy | None, *, with_updates: bool) -> Self:
        """Summarize a trained model. The results by class are left out, as they would be most of the record."""
        if accuracy:
            accuracy = accuracy.model_copy(update={"confusion": None, "recall_by_class": None})
        trace = model.trace
        return cls(
            accuracy=accuracy,
            model_bytes=model.model_bytes,
            class_rows=trace.class_rows,
            layers=trace.layers,
            front=trace.front,
            flips=trace.flips,
            updates=Updates.of(trace) if with_updates else None,
        )

    def trace(self, assumed: Trace) -> Trace:
        """Return the training's trace, given the trace that is assumed from the shape of its rows."""
        trace = replace(assumed, class_rows=self.class_rows, layers=self.layers, front=self.front, flips=self.flips)
        if self.updates is None:
            return trace
        occupancy = None if self.updates.occupancy is None else np.array(self.updates.occupancy)
        return replace(trace, updates=self.updates.unpacked(), occupancy=occupancy)
