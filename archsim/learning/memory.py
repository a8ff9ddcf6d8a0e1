"""The associative memory: class vectors, compressed or not, and the search over them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from archsim.learning.datapath import Datapath

_BLOCK_PRODUCTS = 850_000
"""OpenBLAS is twice as fast on products below a million terms, whose operands it does not copy."""


@dataclass(frozen=True, eq=False)
class Memory:
    datapath: Datapath
    master: NDArray[np.int32]
    """Vectors x D, at the width that retraining updates."""
    keys: NDArray[np.int8]
    """One bipolar key for each place in a vector; all ones when nothing is compressed."""

    @property
    def stored(self) -> NDArray[np.int32]:
        """The model that the search reads: the top bits of each element."""
        return self.master >> (self.datapath.master_bits - self.datapath.model_bits)

    @cached_property
    def weights(self) -> NDArray[np.float32]:
        """Classes x D. A stored v stands for 2v + 1, so the values are symmetric and one bit is +-1."""
        odd = self.stored
        odd += odd
        odd += 1
        if not self.datapath.compressed:
            return odd.astype(np.float32)
        keyed = odd.astype(np.float32)[:, None, :] * self.keys.astype(np.float32)
        return keyed.reshape(-1, self.datapath.dim)[: self.datapath.classes]

    def scores(self, queries: NDArray[np.signedinteger]) -> NDArray[np.int64]:
        """Rows x classes. Exact in float64, since the limits keep every sum below 2**53."""
        scores = np.empty((len(queries), self.datapath.classes), np.int64)
        block = max(16, _BLOCK_PRODUCTS // self.weights.size)
        for start in range(0, len(queries), block):
            rows = queries[start : start + block].astype(np.float32)
            if self._exact_in_float32(rows):
                scores[start : start + block] = rows @ self.weights.T
            else:
                scores[start : start + block] = rows.astype(np.float64) @ self._wide_weights.T
        return scores

    def _exact_in_float32(self, rows: NDArray[np.float32]) -> bool:
        """It is exact up to 2**24. No partial sum exceeds the product of a row's length and a class's."""
        path = self.datapath
        if path.score_bits <= 24:
            return True
        return float(np.vecdot(rows, rows).max()) * path.dim * 4.0**path.model_bits < 2**47

    @cached_property
    def _wide_weights(self) -> NDArray[np.float64]:
        return self.weights.astype(np.float64)

    def predict(self, queries: NDArray[np.signedinteger]) -> NDArray[np.intp]:
        """The best class; a tie goes to the lowest index."""
        return np.asarray(self.scores(queries).argmax(axis=1))
