"""The first stage of training: which features to quantize, and at which edges."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.logic.keys import LogicKeys
from archsim.algorithms.logic.lessons import Lesson, Lessons
from archsim.plugin.gradient import Real, Shadow
from archsim.plugin.values import ceil_div

_PRUNING_FROM, _PRUNING_UNTIL, _PRUNING_EVERY = 0.15, 0.95, 20
_SAMPLE_ROWS = 2048
_ALIKE = 0.04
"""Two edges are merged if at most this share of the rows lies between them."""
_FIRST_REACH, _NARROWING = 0.5, 0.2
"""The initial half-width of an edge's ramp, in standard deviations of its feature, and the share left at the end."""
_SPARE = 1.5
"""A class ends this stage with this many times as many quantizers as its chunks have inputs."""


@dataclass(frozen=True, eq=False)
class Quantizers:
    features: NDArray[np.int64]
    edges: NDArray[np.int64]
    """The level edges, as quantizers x edges."""
    shares: Real
    """For each edge, the share of the rows above it."""
    weights: Real
    """The amount that a value above each edge adds to a class's score, as classes x quantizers x edges."""

    def above(self, values: Real) -> NDArray[np.bool_]:
        """Return which edges each value exceeds, as quantizers x edges x rows. `values` is features x rows."""
        return np.asarray(values[self.features, None] > self.edges[..., None].astype(np.float32) + 0.5)


def importance(weights: Real, shares: Real) -> Real:
    """Return roughly the variance that each quantizer adds to a sum. The last axis, the edges, is summed."""
    return np.asarray((weights * weights * (shares * (1 - shares))).sum(axis=-1))


def largest(values: Real, count: int) -> NDArray[np.bool_]:
    """Return a mask of the `count` largest values along the last axis."""
    marks = np.zeros(values.shape, bool)
    np.put_along_axis(marks, np.argpartition(-values, count - 1)[..., :count], True, axis=-1)
    return marks


def offered(keys: LogicKeys, features: int, classes: int) -> int:
    """Return how many quantizers each feature starts with."""
    return max(2, ceil_div(2 * keys.most_quantizers(classes), features))


def kept_by_a_class(keys: LogicKeys, quantizers: int) -> int:
    return min(quantizers, round(_SPARE * keys.class_chunks * keys.chunk))


def choose(keys: LogicKeys, lessons: Lessons, classes: int) -> Quantizers:
    """Train a sum over many quantizers, with their edges, while pruning the least important quantizers."""
    model = _Sum(keys, lessons.values, classes)
    start = len(model.features)
    wanted = min(start, keys.most_quantizers(classes))
    for step, lesson in enumerate(lessons.stage("quantizers", ends_at=0.75), 1):
        model.learn(lesson)
        along = min(1, (lesson.along - _PRUNING_FROM) / (_PRUNING_UNTIL - _PRUNING_FROM))
        if along > 0 and (step % _PRUNING_EVERY == 0 or lesson.along == 1):
            model.prune(*(round(start * (end / start) ** along) for end in (wanted, kept_by_a_class(keys, wanted))))
    edges = np.clip(np.floor(model.edges.value), 0, 2**keys.input_bits - 1).astype(np.int64)
    return Quantizers(model.features, edges, model.shares, model.weights.value)


class _Sum:
    def __init__(self, keys: LogicKeys, values: Real, classes: int) -> None:
        sample, edges = values[:: ceil_div(len(values), _SAMPLE_ROWS)], keys.levels - 1
        count = offered(keys, values.shape[1], classes)
        quantiles = np.quantile(sample, np.linspace(0, 1, count * edges + 2)[1:-1], axis=0, method="lower")
        # Keep each edge below its feature's largest value, because no row lies above that value.
        quantiles = np.minimum(quantiles, sample.max(axis=0) - 1).reshape(edges, -1)
        distinct = np.unique(np.column_stack([np.tile(np.arange(values.shape[1]), count), *quantiles]), axis=0)
        self.features = distinct[:, 0].astype(np.int64)
        self._spread = sample.std(axis=0)[self.features, None] + np.float32(1e-3)
        self.edges = Shadow(distinct[:, 1:] + 0.5, bounded=False)
        self.shares: Real = (sample[:, self.features, None] > self.edges.value).mean(axis=0, dtype=np.float32)
        self.weights = Shadow(np.zeros((classes, *self.shares.shape)), bounded=False)
        self._bias = Shadow(np.zeros((classes, 1)), bounded=False)

    def learn(self, lesson: Lesson) -> None:
        distances = lesson.values[self.features, None] - self.edges.value[..., None]
        above = (distances > 0).astype(np.float32)
        self.shares += 0.05 * (above.mean(axis=-1) - self.shares)
        centred = (above - self.shares[..., None]).reshape(self.shares.size, -1)
        weights = self.weights.value.reshape(-1, self.shares.size)
        slopes = lesson.slopes(weights @ centred + self._bias.value)
        self.weights.gradient = (slopes @ centred.T).reshape(self.weights.value.shape)
        self._bias.gradient = slopes.sum(axis=1, keepdims=True)
        # For the gradient, an edge's step is treated as a ramp. The ramp narrows, so that two edges can meet.
        reach = np.maximum(self._spread * np.float32(_FIRST_REACH * _NARROWING**lesson.along), 1)
        nearness = np.maximum(1 - np.abs(distances) / reach[..., None], 0)
        self.edges.gradient = -((weights.T @ slopes).reshape(nearness.shape) * nearness).sum(axis=-1)
        self.edges.step(lesson.rate / 3 * self._spread)
        self.weights.step(lesson.rate * 2 / 3)
        self._bias.step(lesson.rate * 2 / 3)

    def prune(self, total: int, for_each_class: int) -> None:
        self._merge()
        worth = importance(self.weights.value, self.shares)
        own = largest(worth, min(for_each_class, len(self.features)))
        self.weights.value *= own[..., None]
        kept = np.flatnonzero(largest((worth * own).sum(axis=0), total))
        self.features, self.shares, self._spread = self.features[kept], self.shares[kept], self._spread[kept]
        self.edges.keep(kept, axis=0)
        self.weights.keep(kept, axis=1)

    def _merge(self) -> None:
        """Merge quantizers of one feature that have drifted to the same edges. One takes the weights of both."""
        alike = (np.diff(self.features) == 0) & (np.abs(np.diff(self.shares, axis=0)).max(axis=1) < _ALIKE)
        for first in np.flatnonzero(alike)[::-1]:
            self.weights.value[:, first] += self.weights.value[:, first + 1]
            self.weights.value[:, first + 1] = 0
