"""Random hypervectors, whose elements are +1 and -1."""

import numpy as np
from numpy.typing import NDArray

from archsim.arith import ceil_div


def bipolar(count: int, dim: int, rng: np.random.Generator) -> NDArray[np.int8]:
    return np.asarray(rng.integers(0, 2, (count, dim), np.int8) * 2 - 1, np.int8)


def level_vectors(levels: int, dim: int, rng: np.random.Generator) -> NDArray[np.int8]:
    """Each level flips D / (2 (q - 1)) fresh dimensions, so that the two ends are orthogonal."""
    vectors = np.repeat(bipolar(1, dim, rng), levels, axis=0)
    order = rng.permutation(dim)
    for level in range(1, levels):
        vectors[level, order[: ceil_div(level * dim, 2 * (levels - 1))]] *= -1
    return vectors
