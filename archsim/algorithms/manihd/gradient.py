"""ManiHD's encoder and its search, as the gradient rule trains them."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.manihd.encoder import ProjectionEncoder
from archsim.algorithms.manihd.fuse import phase_bias
from archsim.algorithms.manihd.keys import ManiHDKeys
from archsim.plugin.gradient import Backward, Real, ShadowLayer, ShadowMemory, check_size, clipped, odd, signs, stored
from archsim.plugin.learning import Model
from archsim.plugin.values import Layer

_SHARPNESS = 2.0
"""A sign has no gradient, so the gradient of tanh(_SHARPNESS x wave) is used in its place."""
_GAIN = 6.0
"""The initial scale of the scores, which gives a trained model's scores about the size that the loss needs."""


class TrainableProjection:
    """ManiHD under the gradient rule. It starts from the paper's matrices, and keeps their bit widths and shifts."""

    def __init__(
        self, algorithm: ManiHDKeys, start: Model, inputs: NDArray[np.uint16], rng: np.random.Generator
    ) -> None:
        encoder = start.encoder
        assert isinstance(encoder, ProjectionEncoder)
        batch = min(algorithm.batch, len(inputs)) * max(inputs.shape[1], algorithm.dim)
        largest = max(batch, start.memory.master.size, *(matrix.size for matrix in encoder.matrices))
        check_size(algorithm, largest, "algorithm.dim or algorithm.batch")
        self._start, self._inputs, self._specs = start, inputs, encoder.layers
        self._radian = 2.0 ** encoder.layers[-1].sum_bits / (2 * math.pi)
        means, units = [inputs.mean(axis=0)], [self._radian]
        if algorithm.factored:
            first = encoder.layers[0]
            means.append(np.full(first.outputs, 2.0 ** (first.output_bits - 1) - 0.5))
            units.insert(0, 2.0**first.shift)
        parts = zip(encoder.layers, encoder.matrices, encoder.biases, means, units, strict=True)
        self._layers = [_shadow_layer(*part, rng) for part in parts]
        self._memory = ShadowMemory(start.memory, False, rng)
        self._gain = _GAIN / math.sqrt(algorithm.dim)
        self.shadows = [*self._layers[-1].shadows, *self._memory.shadows]
        if algorithm.factored:
            # The first layer's offsets are not trained, as its accumulator's width assumes that they stay at mid-range.
            self.shadows.append(self._layers[0].weights)

    def forward(self, rows: NDArray[np.intp], shown: Real) -> tuple[Real, Backward]:
        first, last = self._layers[0], self._layers[-1]
        sums = first.forward((self._inputs[rows] - first.mean) * shown)
        if last is not first:
            embedding, passing = clipped(sums, self._specs[0])
            sums = last.forward(embedding - last.mean)
        # The top bit of a sum is 0 where this sine is positive. Adding 0.5 keeps every sum away from the sine's zeros.
        phases = (sums + 0.5) / self._radian
        waves, weights = np.sin(phases), self._memory.weights()
        queries = signs(waves)

        def backward(slopes: Real) -> None:
            self._memory.backward(slopes.T @ queries)
            by_sum = (slopes @ weights) * (1 - np.tanh(_SHARPNESS * waves) ** 2) * np.cos(phases)
            last.backward(by_sum)
            if last is not first:
                first.backward(last.input_slopes(by_sum) * passing)

        return self._gain * (queries @ weights.T), backward

    def classifier(self) -> Model:
        bits = self._specs[0].weight_bits
        matrices = tuple(stored(layer.weights.value, bits) for layer in self._layers)
        sum_bits = self._specs[-1].sum_bits
        biases = [phase_bias((self._layers[-1].biases() + 0.5) / 2.0**sum_bits, sum_bits)]
        if len(self._layers) > 1:
            biases.insert(0, np.rint(self._layers[0].biases()).astype(np.int64))
        encoder = ProjectionEncoder(self._specs, matrices, tuple(biases))
        return replace(self._start, encoder=encoder, memory=self._memory.memory())


def _shadow_layer(
    spec: Layer,
    matrix: NDArray[np.int64],
    bias: NDArray[np.int64],
    mean: NDArray[np.float64],
    unit: float,
    rng: np.random.Generator,
) -> ShadowLayer:
    """Return a layer whose shadow weights start at random within their rounding intervals.

    The rounded weights then change one at a time during training.
    """
    shadows = (matrix + rng.uniform(0.01, 0.99, matrix.shape)) / 2 ** (spec.weight_bits - 1)
    at_mean = (bias + mean @ (2.0 * matrix + 1)) % 2.0**spec.sum_bits
    return ShadowLayer(shadows, partial(odd, bits=spec.weight_bits), mean, at_mean / unit, unit)
