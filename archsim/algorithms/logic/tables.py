"""The later stages of training: which quantizers each chunk reads, and the rows of its table."""

import math

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.logic.keys import LogicKeys
from archsim.algorithms.logic.lessons import Lesson, Lessons
from archsim.algorithms.logic.quantizers import Quantizers, importance, kept_by_a_class, largest
from archsim.plugin.gradient import Real, Shadow
from archsim.plugin.values import ConstantTables

_FIRST_PLACES = 4
"""A chunk starts with this many times as many inputs as it ends with."""
_NARROWED_AT, _SETTLED_AT, _REGROUPING_EVERY = 0.6, 0.85, 10
_DECAY = 0.9
"""At each regrouping, the weights of the quantizers that a chunk does not read are multiplied by this."""
_ROW_PACE = 0.5


def learn(keys: LogicKeys, lessons: Lessons, quantizers: Quantizers) -> ConstantTables:
    """Train the chunks and their tables, and keep only the quantizers that a chunk reads."""
    scorer = _Scorer(keys, len(quantizers.weights))
    chunks, sums = _group(keys, lessons, quantizers, scorer)
    rows = scorer.rounded(_free_rows(keys, lessons, quantizers, scorer, chunks, sums)).astype(np.int64)
    # A term that all the rows of a table share moves to the bias, and a term that all the biases share is dropped,
    # because it changes no answer.
    bias = scorer.bias()[:, 0].astype(np.int64) + rows.min(axis=2).sum(axis=1)
    used, places = np.unique(chunks, return_inverse=True)
    return ConstantTables(
        keys.input_bits,
        bias - bias.min(),
        quantizers.features[used],
        np.sort(quantizers.edges[used]),
        places.reshape(chunks.shape).astype(np.int64),
        rows - rows.min(axis=2, keepdims=True),
    )


class _Scorer:
    """Turns the real value of each chunk's row into integer scores, and passes the gradient back to those values."""

    def __init__(self, keys: LogicKeys, classes: int) -> None:
        self._top = 2**keys.table_bits - 1
        self._bias = Shadow(np.zeros((classes, 1)), bounded=False)
        self._log_scale = Shadow(math.log(4 / self._top / math.sqrt(keys.class_chunks)), bounded=False)

    def rounded(self, sums: Real) -> Real:
        """Round real values to table rows. The rows cover the values from -1.5 to 1.5."""
        return np.asarray(np.clip(np.floor((sums / 3 + 0.5) * (self._top + 1)), 0, self._top))

    def bias(self) -> Real:
        return np.asarray(np.rint(self._bias.value * self._top))

    def learn(self, lesson: Lesson, sums: Real) -> Real:
        """Take one step, and return the gradient with respect to `sums`. Both are classes x chunks x rows."""
        scores = self.rounded(sums).sum(axis=1) + self.bias()
        slopes = lesson.slopes(math.exp(self._log_scale.value) * scores)
        self._bias.gradient = slopes.sum(axis=1, keepdims=True)
        self._log_scale.gradient[...] = np.vdot(slopes, scores)
        self._bias.step(lesson.rate * 2 / 3)
        self._log_scale.step(lesson.rate / 3)
        np.clip(self._log_scale.value, -10, 10, out=self._log_scale.value)
        # The gradient passes straight through the rounding, and fades where a row is clipped.
        inside = 1.5 - np.abs(sums)
        return np.asarray(slopes[:, None] * np.clip(0.7 * inside if self._top == 1 else 3 * inside + 0.5, 0, 1))


def _group(keys: LogicKeys, lessons: Lessons, quantizers: Quantizers, scorer: _Scorer) -> tuple[NDArray[np.intp], Real]:
    """Return the chunks and the real values of their rows. At this stage a row is the sum of its inputs' weights.

    A chunk reads fewer and fewer of its class's quantizers. The gradient also reaches the unread quantizers, so they
    can replace a chosen one.
    """
    worth = importance(quantizers.weights, quantizers.shares)
    pool = np.argsort(-worth, axis=1, kind="stable")[:, : kept_by_a_class(keys, worth.shape[1])]
    if pool.shape[1] < keys.chunk:
        pool = np.tile(pool, keys.chunk)[:, : keys.chunk]
    shares, classes = quantizers.shares[pool][:, None], len(pool)
    first_places = min(pool.shape[1], _FIRST_PLACES * keys.chunk)
    start = np.take_along_axis(quantizers.weights, pool[..., None], axis=1)[:, None]
    luck = lessons.rng.random((classes, keys.class_chunks, pool.shape[1]), np.float32)
    reads = largest((importance(start, shares) + 1e-12) * luck**4, first_places)
    start = start * reads[..., None]
    deviations = np.sqrt(importance(start, shares).sum(axis=-1))
    weights = Shadow(start / (deviations[..., None, None] + 1e-6), bounded=False)
    offsets = Shadow(np.zeros((classes, keys.class_chunks, 1)), bounded=False)

    for step, lesson in enumerate(lessons.stage("chunks")):
        if step % _REGROUPING_EVERY == 0 and lesson.along < _SETTLED_AT:
            places = round(first_places * (keys.chunk / first_places) ** min(1, lesson.along / _NARROWED_AT))
            reads = largest(importance(weights.value, shares), places)
            weights.value[~reads] *= _DECAY
        centred = (quantizers.above(lesson.values) - quantizers.shares[..., None])[pool]
        centred = centred.reshape(classes, -1, keys.batch)
        read = (weights.value * reads[..., None]).reshape(classes, keys.class_chunks, -1)
        slopes = scorer.learn(lesson, read @ centred + offsets.value)
        weights.gradient = (slopes @ centred.transpose(0, 2, 1)).reshape(weights.value.shape)
        offsets.gradient = slopes.sum(axis=-1, keepdims=True)
        weights.step(lesson.rate)
        offsets.step(lesson.rate)

    best = np.argsort(-(importance(weights.value, shares) + 1e-12) * reads, kind="stable")[..., : keys.chunk]
    chunks = np.take_along_axis(pool[:, None], best, axis=-1)
    added = np.take_along_axis(weights.value, best[..., None], axis=2)
    return chunks, offsets.value + _summed_rows(keys, quantizers, chunks, added)


def _summed_rows(keys: LogicKeys, quantizers: Quantizers, chunks: NDArray[np.intp], weights: Real) -> Real:
    """Return the rows, classes x chunks x rows, from `weights` per input and edge.

    Level n exceeds the n lowest edges.
    """
    ranks = np.argsort(np.argsort(quantizers.edges, kind="stable"))[chunks]
    exceeded = np.arange(keys.levels)[:, None] > ranks[..., None, :]
    by_level = ((exceeded - quantizers.shares[chunks][..., None, :]) * weights[..., None, :]).sum(axis=-1)
    digits = np.arange(keys.levels**keys.chunk) // keys.levels ** np.arange(keys.chunk)[:, None] % keys.levels
    return np.asarray(sum(by_level[:, :, place, own] for place, own in enumerate(digits)))


def _free_rows(
    keys: LogicKeys, lessons: Lessons, quantizers: Quantizers, scorer: _Scorer, chunks: NDArray[np.intp], sums: Real
) -> Real:
    """Train each table row independently, so that a table can capture how its features interact."""
    rows = Shadow(sums, bounded=False, pace=_ROW_PACE)
    first_rows = np.arange(0, sums.size, sums.shape[-1], dtype=np.int32).reshape(*sums.shape[:2], 1)
    for lesson in lessons.stage("rows"):
        levels = quantizers.above(lesson.values).sum(axis=1, dtype=np.uint8)
        numbers = np.zeros((*sums.shape[:2], keys.batch), np.uint8)
        for place in reversed(range(keys.chunk)):
            numbers = numbers * np.uint8(keys.levels) + levels[chunks[..., place]]
        looked_up = first_rows + numbers
        slopes = scorer.learn(lesson, rows.value.take(looked_up))
        rows.gradient[...] = np.bincount(looked_up.ravel(), slopes.ravel(), sums.size).reshape(sums.shape)
        rows.step(lesson.rate)
    return rows.value
