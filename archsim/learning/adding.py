"""Adding classes to a trained hyperdimensional model from a few examples. The C is checked against this module.

Retraining has tuned the class vectors to each other, so a plain sum of examples does not fit among them at any scale.
The class vectors therefore stay as they are, and choose the best of the trained classes. An added class wins the row if
the row's query is nearer to the added class's mean than to the mean of that trained class.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from archsim.arith import index_bits
from archsim.learning.memory import Memory

MEAN_SCALE = 16
"""The factor by which a stored mean exceeds the mean query."""
GAIN_SCALE = 256
MAX_EXAMPLES = 255
"""The limit on the examples of one added class. It bounds the bit width of their sum."""

Queries = NDArray[np.signedinteger]


def class_means(sums: NDArray[np.int64], labels: NDArray[np.intp]) -> NDArray[np.int32]:
    """Return the class means of the first pass, classes x D, times `MEAN_SCALE` and rounded."""
    rows = np.maximum(np.bincount(labels, minlength=len(sums)), 1)[:, None]
    return np.asarray((2 * MEAN_SCALE * sums + rows) // (2 * rows), np.int32)


@dataclass(frozen=True, eq=False)
class Adding:
    """What a device needs to add classes to the trained `memory`."""

    memory: Memory
    means: NDArray[np.int32]
    """The trained classes' means, as `class_means` returns them."""

    @property
    def sum_bits(self) -> int:
        """The bit width of an element of the sum of a class's examples."""
        return max(2, self.memory.datapath.query_bits) + MAX_EXAMPLES.bit_length()

    @property
    def fits(self) -> bool:
        """Whether the squared length of any such sum fits 64 bits."""
        return 2 * self.sum_bits + index_bits(self.memory.datapath.dim) < 64

    @cached_property
    def gain(self) -> int:
        """The score that a unit of nearness is worth, times `GAIN_SCALE`.

        It is the least-squares slope between the trained classes' scores and their nearness, so that a confidence
        means the same whichever kind of class wins.
        """
        path, weights = self.memory.datapath, self.memory.weights.astype(np.int64)
        # Python's integers are exact, so every machine gets the same gain.
        apart = (path.classes * self.means.astype(np.int64) - self.means.sum(axis=0, dtype=np.int64)).astype(object)
        along, squares = int((apart * weights).sum()), int((apart * self.means).sum())
        nearness_bits = 2 * max(2, path.query_bits) + index_bits(path.dim) + 2
        return max(1, min(GAIN_SCALE * MEAN_SCALE * along // max(2 * squares, 1), 2 ** (62 - nearness_bits)))

    def scores(
        self, trained: NDArray[np.int64], queries: Queries, added: list[Queries], bits: int
    ) -> NDArray[np.int64]:
        """Return the trained classes' scores, `trained`, with a column appended for each class's examples in `added`.

        The new scores saturate at `bits`. A class without examples has the lowest score.
        """
        rows, limit = queries.astype(np.int64), 2 ** (bits - 1)
        means = self.means[trained.argmax(axis=1)].astype(np.int64)
        rival = _divided((means * (2 * MEAN_SCALE * rows - means)).sum(axis=1), MEAN_SCALE**2)
        scores = np.full((len(rows), len(added)), -limit, np.int64)
        for column, examples in zip(scores.T, added, strict=True):
            if len(examples):
                lead = _divided(self.gain * (_nearness(rows, examples.astype(np.int64)) - rival), GAIN_SCALE)
                column[:] = np.clip(trained.max(axis=1) + lead, -limit, limit - 1)
        return np.hstack([trained, scores])


def _nearness(rows: NDArray[np.int64], examples: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return 2 q.m - m.m, which is q.q minus the squared distance between a query q and the examples' mean m.

    The noise of a few examples lengthens their mean, which would make every row seem far from it. So m.m is taken as
    the mean product of two different examples.
    """
    count, total = len(examples), examples.sum(axis=0)
    length = total @ total
    if count > 1:
        length = _divided(length - np.square(examples).sum(), count * (count - 1))
    return np.asarray(_divided(2 * (rows @ total), count) - length)


def _divided(values: NDArray[np.int64], divisor: int) -> NDArray[np.int64]:
    """Divide and round towards zero, as C does."""
    return np.asarray(np.sign(values) * (np.abs(values) // divisor))
