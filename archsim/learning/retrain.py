"""Retraining in integers, one batch at a time (LookHD paper, section IV-D)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from archsim.arith import ceil_div
from archsim.learning.compress import Compressed
from archsim.learning.learner import Learner
from archsim.learning.memory import Memory, scores_of, weights_of

_SETTLING_HALVINGS = 4


@dataclass(frozen=True)
class Schedule:
    """The integers that the host derives once from the algorithm's real-valued settings."""

    margin: int
    shifts: tuple[int, ...]
    """Each epoch's step, as a left shift of the query."""

    def until(self, epochs: int) -> "Schedule":
        return Schedule(self.margin, self.shifts[:epochs])

    def settling(self) -> "Schedule":
        """Return a schedule whose step decays evenly to a sixteenth.

        If the step stayed large, the last rows would decide the model.
        """
        first = max(self.shifts, default=0)
        falling = np.linspace(max(0, first - _SETTLING_HALVINGS), first, len(self.shifts))[::-1]
        return Schedule(self.margin, tuple(np.minimum(self.shifts, np.rint(falling)).astype(int).tolist()))


def schedule(algorithm: Learner, start: Compressed, query_length: float) -> Schedule:
    """Return the integer schedule. The margin is a cosine, and the rate is an update's length over a class vector's."""
    path = start.memory.datapath
    weight_length = start.class_length * 2.0 ** (path.model_bits + 1 - path.master_bits)
    margin = min(round(algorithm.margin * weight_length * query_length), 2 ** (path.score_bits - 2))
    first = round(math.log2(algorithm.learning_rate * start.class_length / (query_length or 1.0)))
    first = min(first, 2**path.step_bits - 1)
    halvings = (epoch // algorithm.decay_epochs if algorithm.decay_epochs else 0 for epoch in range(algorithm.epochs))
    return Schedule(margin, tuple(max(0, first - halved) for halved in halvings))


class Retrainer:
    """Retrains a working copy of a memory. A whole batch is searched first, and then its updates apply in order."""

    def __init__(self, memory: Memory) -> None:
        self._path, self._master, self._keys = memory.datapath, memory.master.copy(), memory.keys.copy()
        self._real_keys, self._whole_keys = memory.keys.astype(np.float32), memory.keys.astype(np.int32)
        self._real_weights: NDArray[np.float32] | None = None
        self._saturating = False
        self.saturations = 0

    @property
    def memory(self) -> Memory:
        return Memory(self._path, self._master.copy(), self._keys)

    def batch(
        self, queries: NDArray[np.signedinteger], labels: NDArray[np.intp], margin: int, shift: int
    ) -> NDArray[np.intp]:
        """Retrain on one batch, and return each row's winner after the margin is subtracted from its true class."""
        scores = self._scores(queries)
        scores[np.arange(len(labels)), labels] -= margin
        winners: NDArray[np.intp] = scores.argmax(axis=1)
        self.saturations += self._update(queries, labels, winners, shift, 2 ** (self._path.master_bits - 1))
        return winners

    def _scores(self, queries: NDArray[np.signedinteger]) -> NDArray[np.int64]:
        if self._real_weights is None:
            self._real_weights = weights_of(self._path, self._master, self._real_keys)
        return scores_of(self._path, self._real_weights, queries)

    def _update(
        self,
        queries: NDArray[np.signedinteger],
        labels: NDArray[np.intp],
        winners: NDArray[np.intp],
        shift: int,
        limit: int,
    ) -> int:
        """Add each mistaken row to its class and subtract it from the winner. Return the count of saturations."""
        wrong = np.flatnonzero(winners != labels)
        if not len(wrong):
            return 0
        self._real_weights = None
        vectors, sums = self._terms(queries[wrong].astype(np.int32) << shift, labels[wrong], winners[wrong])
        # A batch seldom saturates unless the previous batch did. Without saturation, each term takes one addition.
        if not self._saturating and self._added_within(vectors, sums, limit):
            return 0
        lowest, highest = np.int32(-limit), np.int32(limit - 1)
        for vector, exact in zip(vectors, sums, strict=True):
            master = self._master[vector]
            exact += master
            np.minimum(np.maximum(exact, lowest, out=master), highest, out=master)
        saturations = int(np.count_nonzero((sums < lowest) | (sums > highest)))
        self._saturating = saturations > 0
        return saturations

    def _terms(
        self, steps: NDArray[np.int32], labels: NDArray[np.intp], winners: NDArray[np.intp]
    ) -> tuple[list[int], NDArray[np.int32]]:
        """Return the index of the stored vector that each update term is added to, and the terms, in order."""
        keys, places, vectors = self._whole_keys, len(self._keys), list[int]()
        terms = np.empty((2 * len(steps), self._path.dim), np.int32)
        for step, negated, label, winner in zip(steps, -steps, labels.tolist(), winners.tolist(), strict=True):
            gainer, loser, first = label // places, winner // places, terms[len(vectors)]
            if gainer == loser:
                # If both classes share a vector, their terms are combined before saturation.
                np.multiply(step, keys[label % places] - keys[winner % places], out=first)
                vectors.append(gainer)
            else:
                np.multiply(step, keys[label % places], out=first)
                np.multiply(negated, keys[winner % places], out=terms[len(vectors) + 1])
                vectors += gainer, loser
        return vectors, terms[: len(vectors)]

    def _added_within(self, vectors: list[int], terms: NDArray[np.int32], limit: int) -> bool:
        """Add the terms and return True, or change nothing and return False if any partial sum would saturate."""
        latest, sums = dict[int, NDArray[np.int32]](), np.empty_like(terms)
        for vector, term, total in zip(vectors, terms, sums, strict=True):
            latest[vector] = np.add(latest[vector] if vector in latest else self._master[vector], term, out=total)
        if sums.min() < -limit or sums.max() >= limit:
            return False
        for vector, total in latest.items():
            self._master[vector] = total
        return True


class CompiledRetrainer(Retrainer):
    """A `Retrainer` with the same results, which is about twice as fast once Numba has loaded."""

    def __init__(self, memory: Memory) -> None:
        super().__init__(memory)
        path = memory.datapath
        # Narrow products are several times as fast, if a useful number of them sum within 32 bits.
        narrow = path.product_bits <= 24 and path.model_bits < 16 and path.query_bits <= 16
        lane, word = (np.int16, np.int32) if narrow else (np.int32, np.int64)
        self._zero: NDArray[np.signedinteger] = np.zeros(1, word)
        self._span = 2 ** (32 - path.product_bits) if narrow else path.dim
        self._weights = np.zeros((2 * ceil_div(path.vectors * path.per_vector, 2), path.dim), lane)

    def _scores(self, queries: NDArray[np.signedinteger]) -> NDArray[np.int64]:
        from archsim.learning import kernels

        path, count = self._path, len(queries)
        rows = np.ascontiguousarray(queries, self._weights.dtype)
        rows = np.pad(rows, ((0, -count % 4), (0, 0))) if count % 4 else rows
        scores = np.zeros((len(rows), len(self._weights)), np.int64)
        kernels.weigh(self._master, self._keys, path.master_bits - path.model_bits, self._weights)
        kernels.add_scores(rows, self._weights, self._span, self._zero, scores)
        return scores[:count, : path.classes]

    def _update(
        self,
        queries: NDArray[np.signedinteger],
        labels: NDArray[np.intp],
        winners: NDArray[np.intp],
        shift: int,
        limit: int,
    ) -> int:
        from archsim.learning import kernels

        rows = np.ascontiguousarray(queries, self._weights.dtype)
        return kernels.update(self._master, self._keys, rows, labels.astype(np.intp), winners, shift, limit)


_WORTH_COMPILING = 1.5e10
"""The number of products on which Numba saves about as much time as it takes to load."""
_products = 0


def retrainer_for(products: int) -> type[Retrainer]:
    """Return the class that is faster for `products` more products. A process that retrains often gains from Numba."""
    global _products
    _products += products
    return CompiledRetrainer if _products > _WORTH_COMPILING else Retrainer
