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


@dataclass(frozen=True, eq=False)
class Layers(Form):
    """A ReLU follows each but the last, which has a score for each class."""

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
        scaler, step = ranges.cells(seen, algorithm.input_bits)
        (weights, biases), *rest = self.affines
        *early, last = (weights * step[:, None], biases + seen.low @ weights), *rest
        network = quantize(algorithm, [*early, _centred(last)], scaler(seen.x), steady=True)
        return algorithm, DenseModel(scaler, network)


def _centred(scoring: Affine) -> Affine:
    """What all the classes share changes no answer, and would only take up the weights' range."""
    weights, biases = scoring
    middles = (weights.max(axis=1, keepdims=True) + weights.min(axis=1, keepdims=True)) / 2
    return weights - middles, biases - np.median(biases)
