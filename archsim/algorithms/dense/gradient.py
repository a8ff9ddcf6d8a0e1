"""A network of integer layers, as the gradient rule trains it."""

import math
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.dense.keys import DenseKeys
from archsim.algorithms.dense.network import DenseModel, Network, largest_sum, layer
from archsim.plugin.gradient import Backward, Real, ShadowLayer, check_size, clipped
from archsim.plugin.learning import Scaler

_PROBE_ROWS = 2048
_FIRST_WEIGHTS = 0.5
"""The range around 0 of a hidden layer's uniform initial shadow weights. The last layer's is a tenth of this."""
_ROOM = 8.0
"""The range of a hidden layer's outputs, in standard deviations of its initial sums."""
_GAIN = 4.0
"""The initial scale of the scores, which gives a trained model's scores about the size that the loss needs."""


class TrainableNetwork:
    """A network under the gradient rule. Each hidden layer's shift is fixed by its initial weights."""

    def __init__(
        self, algorithm: DenseKeys, scaler: Scaler, inputs: NDArray[np.uint16], classes: int, rng: np.random.Generator
    ) -> None:
        widths = inputs.shape[1], *algorithm.hidden_sizes, classes
        matrices = (before * after for before, after in pairwise(widths))
        largest = max(*matrices, min(algorithm.batch, len(inputs)) * max(widths))
        check_size(algorithm, largest, "algorithm.batch or the size of the layers")
        self._algorithm, self._scaler, self._inputs = algorithm, scaler, inputs
        limit = 2 ** (algorithm.model_bits - 1) - 1
        self._rounding = partial(_whole, limit=limit)
        self._layers, self._specs = [], []
        # With very few bits, the full range would round nearly every output to 0.
        room = min(_ROOM, 0.75 * 2**algorithm.input_bits)
        probe = inputs[:: math.ceil(len(inputs) / _PROBE_ROWS)].astype(np.float32)
        for number, (before, after) in enumerate(pairwise(widths), 1):
            is_last = number == len(widths) - 1
            shadows = rng.uniform(-_FIRST_WEIGHTS, _FIRST_WEIGHTS, (before, after)) / (10 if is_last else 1)
            # This is the standard deviation of a sum whose weights are at full scale, with random signs.
            spread = limit * math.sqrt(float(probe.var(axis=0).sum()) or 1.0)
            self._layers.append(ShadowLayer(shadows, self._rounding, probe.mean(axis=0), np.zeros(after), spread / 4))
            if is_last:
                self._specs.append(layer(algorithm, before, after, None))
                self._gain = _GAIN / spread
                break
            sums = self._layers[-1].forward(probe - self._layers[-1].mean)
            shift = max(0, round(math.log2(room * (float(sums.std()) or 1.0))) - algorithm.input_bits)
            self._specs.append(layer(algorithm, before, after, shift))
            probe, _ = clipped(sums, self._specs[-1])
        self.shadows = [shadow for each in self._layers for shadow in each.shadows]

    def forward(self, rows: NDArray[np.intp], shown: Real) -> tuple[Real, Backward]:
        first, *later = self._layers
        sums, passing = first.forward((self._inputs[rows] - first.mean) * shown), []
        for spec, following in zip(self._specs, later, strict=False):
            outputs, slope = clipped(sums, spec)
            passing.append(slope)
            sums = following.forward(outputs - following.mean)

        def backward(slopes: Real) -> None:
            for each, slope in zip(reversed(later), reversed(passing), strict=True):
                each.backward(slopes)
                slopes = each.input_slopes(slopes) * slope
            first.backward(slopes)

        return self._gain * sums, backward

    def classifier(self) -> DenseModel:
        weights, biases = [], []
        for spec, each in zip(self._specs, self._layers, strict=True):
            reach = largest_sum(self._algorithm, spec.inputs)
            weights.append(self._rounding(each.weights.value).astype(np.int16))
            biases.append(np.clip(np.floor(each.biases()), -reach, reach).astype(np.int64))
        return DenseModel(self._scaler, Network(tuple(self._specs), tuple(weights), tuple(biases)))


def _whole(shadows: Real, limit: int) -> Real:
    """Round shadow weights to the integers from -limit to limit, each of which covers an equal part of their range."""
    return np.asarray(np.clip(np.rint(shadows * (limit + 0.5)), -limit, limit))
