"""A network of integer layers, and how one is made from trained floating-point weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.dense.keys import DenseKeys
from archsim.plugin.learning import Scaler, rounded
from archsim.plugin.values import Layer, signed_bits

_BLOCK_ROWS = 1024
_TRIAL_ROWS = 256

Affine = tuple[NDArray[np.float64], NDArray[np.float64]]
"""A layer's weights, as inputs x outputs, and a bias for each output."""


@dataclass(frozen=True, eq=False)
class Network:
    """A network of integer layers.

    A hidden layer's sums lose `shift` low bits and are clipped to the unsigned range, which implements the ReLU.
    """

    layers: tuple[Layer, ...]
    weights: tuple[NDArray[np.int16], ...]
    biases: tuple[NDArray[np.int64], ...]

    def scores(self, inputs: NDArray[np.uint16]) -> NDArray[np.int64]:
        """Return the scores, rows x classes."""
        values = inputs
        for layer, weights, biases in zip(self.layers[:-1], self.weights, self.biases, strict=False):
            values = _activate(values, layer, weights, biases)
        return np.concatenate(list(_sums(values, self.weights[-1], self.biases[-1])))

    def predict(self, inputs: NDArray[np.uint16]) -> NDArray[np.intp]:
        """Return each row's best class. A tie goes to the lowest index."""
        return np.asarray(self.scores(inputs).argmax(axis=1))


def layer(algorithm: DenseKeys, inputs: int, outputs: int, shift: int | None) -> Layer:
    """Return a layer's sizes and bit widths. Without a `shift` it is the last layer, whose sums are the scores.

    A bias may be as large as the largest sum.
    """
    sum_bits = signed_bits(2 * largest_sum(algorithm, inputs))
    output_bits = sum_bits if shift is None else algorithm.input_bits
    return Layer(inputs, outputs, algorithm.input_bits, algorithm.model_bits, sum_bits, shift or 0, output_bits)


def quantize(
    algorithm: DenseKeys, affines: Sequence[Affine], inputs: NDArray[np.uint16], *, steady: bool = False
) -> Network:
    """Round floating-point layers to an integer network, with one scale for each layer's weights.

    Each shift is the smallest with which no row of `inputs` saturates. Training produces a few large weights, and at
    their scale the others round to 0. The inputs are unsigned, so rounding errors also add up to an offset in each sum.
    If `steady`, the large weights are clipped and the biases cancel the offsets.
    """
    layers, matrices, offsets, limit = [], [], [], 2 ** (algorithm.model_bits - 1) - 1
    unit = 1.0  # The real value of one step of the layer's input.
    for index, (real, real_biases) in enumerate(affines, 1):
        step = float(np.abs(real).max()) / limit or 1.0
        if steady:
            step = _least_harmful(step, real, limit, inputs)
        weights, reach = rounded(real, step, limit).astype(np.int16), largest_sum(algorithm, len(real))
        lost = inputs.mean(axis=0) @ (real / step - weights) if steady else 0
        biases = np.clip(np.rint(real_biases / (step * unit) + lost), -reach, reach).astype(np.int64)
        shift = None
        if index < len(affines):
            largest = max(0, *(int(sums.max()) for sums in _sums(inputs, weights, biases)))
            shift = max(0, largest.bit_length() - algorithm.input_bits)
            # Half a step in the bias makes the shift round to nearest.
            biases = np.minimum(biases + 2**shift // 2, reach)
        layers.append(layer(algorithm, len(real), len(biases), shift))
        matrices.append(weights)
        offsets.append(biases)
        if shift is not None:
            inputs, unit = _activate(inputs, layers[-1], weights, biases), unit * step * 2**shift
    return Network(tuple(layers), tuple(matrices), tuple(offsets))


def _least_harmful(step: float, real: NDArray[np.float64], limit: int, inputs: NDArray[np.uint16]) -> float:
    """Return the step, `step` or finer, with which rounding and clipping change the sums of sampled `inputs` least."""
    some = inputs[:: max(1, len(inputs) // _TRIAL_ROWS)]
    centred = some - some.mean(axis=0)
    steps = (step * 0.8**tries for tries in range(16))
    return min(steps, key=lambda step: np.square(centred @ (rounded(real, step, limit) * step - real)).sum())


def largest_sum(algorithm: DenseKeys, inputs: int) -> int:
    """Return the largest magnitude of a sum of `inputs` products. No bias is larger."""
    return int(inputs * (2**algorithm.input_bits - 1) * (2 ** (algorithm.model_bits - 1) - 1))


def _sums(
    inputs: NDArray[np.uint16], weights: NDArray[np.int16], biases: NDArray[np.int64]
) -> Iterator[NDArray[np.int64]]:
    """Yield the sums block by block. They are exact in float64, as the limits keep every sum below 2**53."""
    matrix = weights.astype(np.float64)
    for start in range(0, len(inputs), _BLOCK_ROWS):
        yield (inputs[start : start + _BLOCK_ROWS] @ matrix).astype(np.int64) + biases


def _activate(
    inputs: NDArray[np.uint16], spec: Layer, weights: NDArray[np.int16], biases: NDArray[np.int64]
) -> NDArray[np.uint16]:
    top = 2**spec.output_bits - 1
    return np.concatenate([np.clip(s >> spec.shift, 0, top).astype(np.uint16) for s in _sums(inputs, weights, biases)])


@dataclass(frozen=True, eq=False)
class DenseModel:
    scaler: Scaler
    network: Network

    @property
    def classes(self) -> int:
        return len(self.network.biases[-1])

    def class_scores(self, x: NDArray[np.floating]) -> NDArray[np.int64]:
        return self.network.scores(self.scaler(x))

    def predict(self, x: NDArray[np.floating]) -> NDArray[np.intp]:
        return self.network.predict(self.scaler(x))
