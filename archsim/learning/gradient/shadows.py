"""Shadow weights: the real values that gradient descent moves, and the integers that they round to."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Real = NDArray[np.float32]

_MEAN_DECAY, _SQUARE_DECAY = 0.9, 0.999


class Shadow:
    """An array that is trained by Adam (Kingma and Ba). Its gradient is set before each step."""

    def __init__(self, value: ArrayLike, *, bounded: bool = True, pace: ArrayLike = 1.0) -> None:
        """Start at `value`.

        If `bounded`, it stays within -1 and 1. `pace` multiplies the rate, and may differ by row.
        """
        self.value: Real = np.array(value, np.float32)
        self.gradient: Real = np.zeros_like(self.value)
        self._bounded, self._pace = bounded, np.asarray(pace, np.float32)
        self._mean, self._square = np.zeros_like(self.value), np.zeros_like(self.value)
        self._steps = 0

    def keep(self, indices: NDArray[np.intp], axis: int) -> None:
        """Keep only `indices` along `axis`. The pace must be constant along that axis."""
        arrays = self.value, self.gradient, self._mean, self._square
        self.value, self.gradient, self._mean, self._square = (array.take(indices, axis) for array in arrays)

    def step(self, rate: float | Real) -> None:
        self._steps += 1
        self._mean += (1 - _MEAN_DECAY) * (self.gradient - self._mean)
        # The small constant keeps the square from becoming denormal, which is many times slower.
        self._square += (1 - _SQUARE_DECAY) * (self.gradient * self.gradient + 1e-20 - self._square)
        unbiased = (1 - _SQUARE_DECAY**self._steps) ** 0.5 / (1 - _MEAN_DECAY**self._steps)
        self.value -= rate * unbiased * self._pace * self._mean / np.sqrt(self._square)
        if self._bounded:
            np.minimum(np.maximum(self.value, -1, out=self.value), 1, out=self.value)


def signs(shadows: Real) -> Real:
    """Return the sign of each shadow, +1 or -1."""
    return np.asarray(np.copysign(np.float32(1), shadows))


def odd(shadows: Real, bits: int) -> Real:
    """Round shadows to the weights 2v + 1, where v has `bits`. A shadow of 1 stands for the weight 2**bits."""
    half = 2 ** (bits - 1)
    return np.asarray(2 * np.minimum(np.maximum(np.floor(shadows * half), -half), half - 1) + 1)


def stored(shadows: Real, bits: int) -> NDArray[np.int64]:
    """Return the stored values v of the weights that `odd` gives."""
    half = 2 ** (bits - 1)
    return np.asarray(np.clip(np.floor(shadows * half).astype(np.int64), -half, half - 1))
