"""The outcome of the first pass, in which the training rows are encoded and added up by class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.learning.model import Encoder

_BLOCK_ROWS = 1024


@dataclass(frozen=True, eq=False)
class FirstPass:
    encoder: Encoder
    centre: NDArray[np.signedinteger]
    queries: NDArray[np.signedinteger]
    """The encoded training rows minus `centre`, as rows x D."""
    sums: NDArray[np.int64]
    """The sum of each class's queries, as classes x D."""
    occupancy: NDArray[np.int64] | None = None
    """The same as `Trace.occupancy`."""
    learned: Any = None
    """The data that the host keeps in order to learn the encoder again."""


def bundle(queries: NDArray[np.signedinteger], labels: NDArray[np.intp], classes: int) -> NDArray[np.int64]:
    sums = np.zeros((classes, queries.shape[1]), np.int64)
    for label, total in enumerate(sums):
        index = np.flatnonzero(labels == label)
        for start in range(0, len(index), _BLOCK_ROWS):
            total += queries[index[start : start + _BLOCK_ROWS]].sum(axis=0, dtype=np.int32)
    return sums
