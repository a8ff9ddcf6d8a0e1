"""The associative memory: class vectors, compressed or not, and the search over them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from archsim.learning.datapath import Datapath

_BLOCK_PRODUCTS = 850_000
"""The most products per block. OpenBLAS is twice as fast below a million, as it then does not copy the operands."""
_FEWEST_ROWS = 16


@dataclass(frozen=True, eq=False)
class Memory:
    datapath: Datapath
    master: NDArray[np.int32]
    """The master copy, as vectors x D, at the bit width that retraining updates."""
    keys: NDArray[np.int8]
    """One bipolar key for each place in a vector; all ones when nothing is compressed."""

    @property
    def stored(self) -> NDArray[np.int32]:
        """The model that the search reads: the top bits of each element."""
        return self.master >> (self.datapath.master_bits - self.datapath.model_bits)

    @cached_property
    def weights(self) -> NDArray[np.float32]:
        """Each class's weights, as classes x D.

        A stored v stands for 2v + 1, so the weights are symmetric about 0 and a one-bit weight is +1 or -1.
        """
        return weights_of(self.datapath, self.master, self.keys.astype(np.float32))

    def scores(self, queries: NDArray[np.signedinteger]) -> NDArray[np.int64]:
        """Return the scores, rows x classes."""
        return scores_of(self.datapath, self.weights, queries)

    def predict(self, queries: NDArray[np.signedinteger]) -> NDArray[np.intp]:
        """Return each row's best class. A tie goes to the lowest index."""
        return np.asarray(self.scores(queries).argmax(axis=1))


def weights_of(path: Datapath, master: NDArray[np.int32], keys: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the weights of a master copy, as `Memory.weights` does."""
    odd = master >> (path.master_bits - path.model_bits)
    odd += odd
    odd += 1
    if not path.compressed:
        return odd.astype(np.float32)
    return (odd.astype(np.float32)[:, None, :] * keys).reshape(-1, path.dim)[: path.classes]


def scores_of(path: Datapath, weights: NDArray[np.float32], queries: NDArray[np.signedinteger]) -> NDArray[np.int64]:
    """Return the scores, as `Memory.scores` does. They are exact, as the limits keep every sum below 2**53."""
    scores, wide = np.empty((len(queries), path.classes), np.int64), None
    block = max(_FEWEST_ROWS, _BLOCK_PRODUCTS // weights.size)
    for start in range(0, len(queries), block):
        rows = queries[start : start + block].astype(np.float32)
        if _exact_in_float32(path, rows):
            scores[start : start + block] = rows @ weights.T
        else:
            wide = weights.astype(np.float64) if wide is None else wide
            scores[start : start + block] = rows.astype(np.float64) @ wide.T
    return scores


def _exact_in_float32(path: Datapath, rows: NDArray[np.float32]) -> bool:
    """Return whether every partial sum is below 2**24. A row's length times a class's length bounds each sum."""
    if path.score_bits <= 24:
        return True
    return float(np.vecdot(rows, rows).max()) * path.dim * 4.0**path.model_bits < 2**47
