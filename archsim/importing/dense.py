"""Linear classifiers and networks with ReLU, which become the families `linear` and `mlp`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from archsim.algorithms.dense.algorithm import Dense, Linear, Mlp
from archsim.algorithms.dense.network import Affine, DenseModel, quantize
from archsim.importing import ranges
from archsim.importing.fitted import Floats, Form, Index, Seen
from archsim.schema.base import validate

_MOST_WIDENING = 64


@dataclass(frozen=True, eq=False)
class Layers(Form):
    """Fully connected layers. A ReLU follows every layer but the last, which has a score for each class."""

    affines: tuple[Affine, ...]
    notes: tuple[str, ...] = ()

    @property
    def features(self) -> int:
        return len(self.affines[0][0])

    @property
    def widths(self) -> Mapping[str, range]:
        return {"model_bits": range(2, 17), "input_bits": range(1, 17)}

    def answers(self, x: Floats) -> Index:
        *hidden, (weights, biases) = self.affines
        for own_weights, own_biases in hidden:
            x = np.maximum(x @ own_weights + own_biases, 0)
        return np.asarray((x @ weights + biases).argmax(axis=1))

    def reordered(self, order: Index) -> Self:
        (weights, biases), *rest = self.affines
        return replace(self, affines=((weights[order], biases), *rest))

    def in_integers(self, keys: Mapping[str, Any], seen: Seen) -> tuple[Dense, DenseModel]:
        hidden = tuple(len(biases) for _, biases in self.affines[:-1])
        table = {**keys, "epochs": 0} | ({"hidden": hidden} if hidden else {})
        algorithm: Dense = validate(Mlp if hidden else Linear, table, "algorithm")
        (weights, biases), *later = *self.affines[:-1], _centred(self.affines[-1])
        seen = ranges.widened(seen, algorithm.input_bits, _widening(weights, seen, algorithm))
        scaler, step = ranges.cells(seen, algorithm.input_bits)
        *early, last = (weights * step[:, None], biases + seen.low @ weights), *later
        # The ranges' low ends have added to the biases, so those are centred again.
        network = quantize(algorithm, [*early, _centred(last)], scaler(seen.x), steady=True)
        return algorithm, DenseModel(scaler, network)


def _centred(scoring: Affine) -> Affine:
    """Remove what all classes share, which changes no answer and would only use up the weights' range."""
    weights, biases = scoring
    middles = (weights.max(axis=1, keepdims=True) + weights.min(axis=1, keepdims=True)) / 2
    return weights - middles, biases - np.median(biases)


def _widening(weights: Floats, seen: Seen, algorithm: Dense) -> Floats:
    """Return, for each feature, the factor on its range that minimizes the sum of its two rounding errors.

    All weights share one quantization step, so the small ones are rounded away. A wider range makes a feature's weights
    larger by the same factor by which it makes its cells coarser.
    """
    spans = seen.high - seen.low
    sizes, typical = np.abs(weights).max(axis=1) * spans, np.sqrt(np.mean(weights**2, axis=1)) * spans
    used = typical > 0
    weight_step = sizes.max() / (2 ** (algorithm.model_bits - 1) - 1)
    deviations = seen.x.std(axis=0)[used] / spans[used] * (2**algorithm.input_bits - 1)
    factors = np.ones(len(weights))
    factors[used] = np.minimum(np.sqrt(weight_step * deviations / typical[used]), sizes.max() / sizes[used])
    return factors.clip(1, _MOST_WIDENING)
