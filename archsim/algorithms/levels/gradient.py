"""The level encoder and its search, as the gradient rule trains them."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.levels.encoder import LevelEncoder
from archsim.algorithms.levels.keys import LevelKeys, LookHDKeys
from archsim.plugin.gradient import Backward, Real, Shadow, ShadowMemory, check_size, signs
from archsim.plugin.learning import Model

_LEVEL_START, _POSITION_START = 0.3, 0.02
"""The sizes of the initial shadow weights. The level vectors change more slowly, as all features share them."""
_GAIN = 4.0
"""The initial scale of the scores, which gives a trained model's scores about the size that the loss needs."""


class TrainableLevels:
    """The level encoder under the gradient rule.

    A score is linear in the one-hot levels of a row, so a step multiplies small tables and encodes no row.
    """

    def __init__(
        self, algorithm: LevelKeys, start: Model, inputs: NDArray[np.uint16], rng: np.random.Generator
    ) -> None:
        encoder, self._features = start.encoder, inputs.shape[1]
        assert isinstance(encoder, LevelEncoder)
        (levels, dim), chunks = encoder.levels.shape, len(encoder.positions)
        columns = chunks * encoder.chunk * levels
        batch = min(algorithm.batch, len(inputs))
        check_size(algorithm, columns * max(dim, start.classes, batch), "algorithm.dim, levels or batch")
        self._start, self._encoder, self._centres = start, encoder, algorithm.centre
        # The last chunk is padded with features that have no level.
        padding = (0, 0), (0, chunks * encoder.chunk - self._features)
        self._codes = np.pad(encoder.quantize(inputs), padding, constant_values=levels)
        # For each place in a chunk, these permutations rotate a vector to that place and back.
        places = np.arange(encoder.chunk)[:, None]
        self._turned, self._turned_back = (np.arange(dim) - places) % dim, (np.arange(dim) + places) % dim
        self._each_level = np.arange(levels, dtype=np.uint8)[:, None]
        self._shares = np.array([np.mean(self._codes == level, axis=0) for level in range(levels)], np.float32)
        self._levels = Shadow(_LEVEL_START * encoder.levels)
        self._positions = Shadow(_POSITION_START * encoder.positions)
        # The centre is stored anyway. Moving it off the mean encoding gives each class a bias.
        self._offset = Shadow(np.zeros(dim), bounded=False)
        self._memory = ShadowMemory(start.memory, algorithm.learns_keys(), rng)
        self._gain = _GAIN / math.sqrt(self._features * dim)
        self.shadows = [self._levels, *self._memory.shadows]
        if isinstance(algorithm, LookHDKeys):
            self.shadows.append(self._positions)
        if self._centres:
            self.shadows.append(self._offset)

    def forward(self, rows: NDArray[np.intp], shown: Real) -> tuple[Real, Backward]:
        rotated, positions, weights = self._rotated(), signs(self._positions.value), self._memory.weights()
        terms = _terms(rotated, positions)
        mean = self._shares.ravel() @ terms
        residue = mean - self._centre(mean)
        centred = (self._codes[rows, None, :] == self._each_level) - self._shares
        centred[:, :, : self._features] *= shown[:, None, :]
        centred = centred.reshape(len(rows), -1)
        scores = centred @ (terms @ weights.T) + weights @ residue

        def backward(slopes: Real) -> None:
            by_table, by_bias = centred.T @ slopes, slopes.sum(axis=0)
            self._memory.backward(by_table.T @ terms + np.outer(by_bias, residue))
            if self._centres:
                self._offset.gradient = by_bias @ weights
            else:
                by_table += np.outer(self._shares, by_bias)
            self._terms_backward(by_table @ weights, rotated, positions)

        return self._gain * scores, backward

    def classifier(self) -> Model:
        positions = signs(self._positions.value)
        centre = self._centre(self._shares.ravel() @ _terms(self._rotated(), positions))
        levels = signs(self._levels.value).astype(np.int8)
        encoder = replace(self._encoder, levels=levels, positions=positions.astype(np.int8))
        return Model(self._start.scaler, encoder, centre.astype(self._start.centre.dtype), self._memory.memory())

    def _rotated(self) -> Real:
        """Return the level vectors rotated for each position in a chunk, levels x positions x D."""
        return np.asarray(signs(self._levels.value).take(self._turned, axis=1))

    def _terms_backward(self, by_terms: Real, rotated: Real, positions: Real) -> None:
        by_terms = by_terms.reshape(len(rotated), len(positions), *rotated.shape[1:])
        self._positions.gradient = np.einsum("lcpd,lpd->cd", by_terms, rotated)
        by_place = np.einsum("lcpd,cd->pld", by_terms, positions)
        gradient = by_place[0].copy()
        for own, order in zip(by_place[1:], self._turned_back[1:], strict=True):
            gradient += own.take(order, axis=1)
        self._levels.gradient = gradient

    def _centre(self, mean: Real) -> Real:
        if not self._centres:
            return np.zeros_like(mean)
        moved = mean - math.sqrt(self._features) * self._offset.value
        return np.asarray(np.clip(np.rint(moved), -self._features, self._features))


def _terms(rotated: Real, positions: Real) -> Real:
    """Return what each feature adds to the encoding at each level, (levels x features) x D."""
    return (rotated[:, None] * positions[:, None, :]).reshape(-1, positions.shape[1])
