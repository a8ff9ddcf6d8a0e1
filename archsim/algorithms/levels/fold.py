"""Folding, which merges the encoder and the search into one table.

This is possible because both are linear in a feature's level.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.levels.encoder import LevelEncoder, quantize
from archsim.plugin.learning import Memory, Scaler, rounded


@dataclass(frozen=True, eq=False)
class Folded:
    table: NDArray[np.int64]
    """The score that each feature adds at each level, as features x levels x classes."""
    bias: NDArray[np.int64]

    def scores(self, codes: NDArray[np.uint8]) -> NDArray[np.int64]:
        scores = np.tile(self.bias, (len(codes), 1))
        for rows, levels in zip(self.table, codes.T, strict=True):
            scores += rows[levels]
        return scores


@dataclass(frozen=True, eq=False)
class FoldedModel:
    scaler: Scaler
    edges: NDArray[np.int64]
    folded: Folded

    @property
    def classes(self) -> int:
        return len(self.folded.bias)

    def class_scores(self, x: NDArray[np.floating]) -> NDArray[np.int64]:
        return self.folded.scores(quantize(self.edges, self.scaler(x)))

    def predict(self, x: NDArray[np.floating]) -> NDArray[np.intp]:
        return np.asarray(self.class_scores(x).argmax(axis=1))


def fold(
    encoder: LevelEncoder, centre: NDArray[np.signedinteger], memory: Memory, features: int, bits: int | None
) -> Folded:
    """Return the folded table. Its scores equal the search's, or with `bits` are rounded and scaled down."""
    rises = encoder.levels.astype(np.float64) - encoder.levels[0]
    table = np.empty((features, len(rises), memory.datapath.classes))
    for feature in range(features):
        chunk, place = divmod(feature, encoder.chunk)
        table[feature] = (np.roll(rises, place, axis=1) * encoder.positions[chunk]) @ memory.weights.T
    bias = memory.scores(encoder.encode_levels(np.zeros((1, features), np.uint8)) - centre)[0]
    if bits is None:
        return Folded(table.astype(np.int64), bias)

    # A term that all classes share cannot change the winner, and a term that all levels share moves to the bias.
    table -= table.mean(axis=2, keepdims=True)
    middles = (table.max(axis=1) + table.min(axis=1)) / 2
    table -= middles[:, None]
    offset = bias - bias.mean() + middles.sum(axis=0)
    limit = 2 ** (bits - 1) - 1
    # A few large entries are clipped if that rounds the many small entries better. The bias is never clipped.
    finest = np.abs(offset).max() / features / limit
    steps = [max(np.abs(table).max() / limit * 0.8**tries, finest) or 1.0 for tries in range(12)]
    step = min(steps, key=lambda step: np.square(rounded(table, step, limit) * step - table).sum())
    return Folded(rounded(table, step, limit), np.rint(offset / step).astype(np.int64))
