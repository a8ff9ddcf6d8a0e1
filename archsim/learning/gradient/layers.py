"""The shadows of an integer matrix product."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from archsim.learning.gradient.shadows import Real, Shadow
from archsim.schema.trace import Layer


class ShadowLayer:
    """Sums (x - mean) W + offsets, in the units of the device's accumulator."""

    def __init__(
        self,
        weights: ArrayLike,
        rounding: Callable[[Real], Real],
        mean: ArrayLike,
        offsets: ArrayLike,
        unit: float,
        pace: ArrayLike = 1.0,
    ) -> None:
        """Start from the shadow weights `weights`, which `rounding` turns into W.

        The offsets are in multiples of `unit`, which therefore sets the size of their steps.
        """
        self.weights, self._offsets = Shadow(weights, pace=pace), Shadow(offsets, bounded=False)
        self.mean, self._rounding, self._unit = np.asarray(mean, np.float32), rounding, unit
        self.shadows = [self.weights, self._offsets]

    def forward(self, centred: Real) -> Real:
        self._inputs, self._matrix = centred, self._rounding(self.weights.value)
        return np.asarray(centred @ self._matrix + self._unit * self._offsets.value)

    def backward(self, slopes: Real) -> None:
        """Set the gradients, given the gradient with respect to the last sums. Adam ignores constant factors."""
        self.weights.gradient = self._inputs.T @ slopes
        self._offsets.gradient = self._unit * slopes.sum(axis=0)

    def input_slopes(self, slopes: Real) -> Real:
        return slopes @ self._matrix.T

    def biases(self) -> NDArray[np.float64]:
        """Return the biases for the device, whose inputs are not centred."""
        matrix = self._rounding(self.weights.value).astype(np.float64)
        return np.asarray(self._unit * self._offsets.value.astype(np.float64) - self.mean @ matrix)


def clipped(sums: Real, layer: Layer) -> tuple[Real, Real]:
    """Return a hidden layer's unsigned outputs, and their derivative with respect to `sums`, ignoring the rounding."""
    exact, count = sums / 2**layer.shift, 2**layer.output_bits
    inside = (exact > 0) & (exact < count)
    return np.clip(np.floor(exact), 0, count - 1), inside * np.float32(2.0**-layer.shift)
