"""Encoders that start with a matrix product: the signs of a projection, and the sinusoid."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from archsim.algorithms.imported import sinusoid
from archsim.algorithms.imported.sinusoid import ImportedSinusoid, Waves
from archsim.algorithms.manihd.algorithm import ManiHD
from archsim.algorithms.manihd.encoder import ProjectionEncoder
from archsim.arith import signed_bits
from archsim.importing import class_vectors, ranges
from archsim.importing.fitted import Floats, Form, Index, Seen
from archsim.learning.model import Model
from archsim.schema.base import validate
from archsim.schema.trace import Layer


@dataclass(frozen=True, eq=False)
class _Projected(Form):
    matrix: Floats
    """Features x D."""
    vectors: Floats
    """Classes x D. A class's score is its dot product with the query."""

    @property
    def features(self) -> int:
        return len(self.matrix)

    def reordered(self, order: Index) -> Self:
        return replace(self, matrix=self.matrix[order])


@dataclass(frozen=True, eq=False)
class Signs(_Projected):
    """The query is the sign of `x @ matrix`. That is ManiHD's encoder, with a sum so wide that it never wraps."""

    @property
    def widths(self) -> Mapping[str, range]:
        return dict.fromkeys(("projection_bits", "model_bits", "input_bits"), range(1, 17))

    def queries(self, x: Floats) -> Floats:
        return np.where(x @ self.matrix > 0, 1.0, -1.0)

    def answers(self, x: Floats) -> Index:
        return class_vectors.nearest(self.queries, x, self.vectors)

    def in_integers(self, keys: Mapping[str, Any], seen: Seen) -> tuple[ManiHD, Model]:
        classes, dim = self.vectors.shape
        algorithm = validate(ManiHD, {**keys, "dim": dim, "projection": "none", "epochs": 0}, "algorithm")
        scaler, step = ranges.cells(seen, algorithm.input_bits)
        real, bits = self.matrix * step[:, None], algorithm.projection_bits
        # A sign does not depend on the scale, so each dimension fills the weights' range.
        largest = np.abs(real).max(axis=0)
        gains = (2**bits - 1) / np.where(largest > 0, largest, 1)
        stored = np.floor(real * gains / 2).clip(-(2 ** (bits - 1)), 2 ** (bits - 1) - 1).astype(np.int64)
        weights, top = 2 * stored + 1, 2**algorithm.input_bits - 1
        lowest, highest = top * np.minimum(weights, 0).sum(axis=0), top * np.maximum(weights, 0).sum(axis=0)
        # The inputs are unsigned, so rounding errors add up to an offset, which the bias undoes.
        offsets = seen.low @ self.matrix * gains + scaler(seen.x).mean(axis=0) @ (real * gains - weights)
        # The rest of the sum is an integer. The original model tests for a sum above 0, but the circuit tests for a sum
        # of at least 0, so the bias is lowered by 1.
        biases = np.clip(np.ceil(offsets) - 1, -highest - 1, -lowest).astype(np.int64)
        sum_bits = signed_bits(int(max((highest + biases).max(), -(lowest + biases).min())))
        layer = Layer(self.features, dim, algorithm.input_bits, bits, sum_bits, sum_bits - 1, 1)
        encoder = ProjectionEncoder((layer,), (stored,), (biases,))
        return algorithm, class_vectors.model(scaler, encoder, self.vectors, algorithm.datapath(self.features, classes))


@dataclass(frozen=True, eq=False)
class Sinusoid(_Projected):
    """The query is cos(p + shifts) sin(p), or its sign, where p is `x @ matrix`."""

    shifts: Floats
    is_binary: bool

    @property
    def widths(self) -> Mapping[str, range]:
        widths = {"projection_bits": range(2, 17), "model_bits": range(1, 17), "input_bits": range(1, 17)}
        return widths if self.is_binary else widths | {"wave_bits": sinusoid.WAVE_BITS}

    def queries(self, x: Floats) -> Floats:
        waves = (np.sin(2 * x @ self.matrix + self.shifts) - np.sin(self.shifts)) / 2
        return np.where(waves > 0, 1.0, -1.0) if self.is_binary else waves

    def answers(self, x: Floats) -> Index:
        return class_vectors.nearest(self.queries, x, self.vectors)

    def in_integers(self, keys: Mapping[str, Any], seen: Seen) -> tuple[ImportedSinusoid, Model]:
        classes, dim = self.vectors.shape
        algorithm = validate(ImportedSinusoid, {**keys, "dim": dim, "epochs": 0}, "algorithm")
        scaler, step = ranges.cells(seen, algorithm.input_bits)
        turns = self.matrix * step[:, None] / np.pi
        turns -= np.rint(turns)
        limit = 2 ** (algorithm.projection_bits - 1) - 1
        fitting = math.floor(math.log2(limit / (float(np.abs(turns).max()) or 0.5)))
        phase_bits = min(max(2, fitting), sinusoid.MAX_PHASE_BITS)
        algorithm = algorithm.model_copy(update={"phase_bits": phase_bits})
        turn = 2**phase_bits
        weights = np.rint(turns * turn).clip(-limit, limit).astype(np.int64)
        phases = (2 * seen.low @ self.matrix + self.shifts) / (2 * np.pi)
        phases += scaler(seen.x).mean(axis=0) @ (turns - weights / turn)
        start, offsets = self._offsets(algorithm)
        biases = np.floor((phases - start) % 1 * turn).astype(np.int64) % turn
        encoder = Waves(weights, biases, offsets.astype(np.int64), phase_bits, algorithm.wave_bits)
        return algorithm, class_vectors.model(scaler, encoder, self.vectors, algorithm.datapath(self.features, classes))

    def _offsets(self, algorithm: ImportedSinusoid) -> tuple[Floats, Floats]:
        """Return the phase, in turns, from which each dimension's phase is counted, and the offsets of `Waves`."""
        level = np.sin(self.shifts)
        if algorithm.wave_bits:
            return np.zeros_like(level), np.rint(sinusoid.amplitude(algorithm.wave_bits) * (level + 1))
        # The sine is above the level between the phases `rises` and 0.5 - `rises`, in turns.
        rises, angles = np.arcsin(level) / (2 * np.pi), 2**algorithm.offset_bits
        return rises, np.clip(np.rint((0.5 - 2 * rises) * angles) - 1, 0, angles - 1)
