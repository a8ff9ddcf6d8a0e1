"""Rounding real class vectors to the integers that the search reads."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.importing.fitted import Floats, Index
from archsim.learning.datapath import Datapath
from archsim.learning.memory import Memory
from archsim.learning.model import Encoder, Model
from archsim.learning.scaling import Scaler

_BLOCK_ROWS = 512


def nearest(encoder: Callable[[Floats], NDArray[Any]], x: Floats, vectors: Floats) -> Index:
    """Return for each row the index of the class vector that has the largest dot product with its query.

    It works in blocks, as a query is far larger than a row.
    """
    blocks = (x[start : start + _BLOCK_ROWS] for start in range(0, len(x), _BLOCK_ROWS))
    return np.concatenate([(encoder(block) @ vectors.T).argmax(axis=1) for block in blocks])


def model(scaler: Scaler, encoder: Encoder, vectors: Floats, path: Datapath) -> Model:
    """Return the integer model of `vectors`, classes x D. A common offset or scale changes no answer."""
    stored = _exact(vectors, path.model_bits)
    if stored is None:
        stored = _rounded(vectors, path.model_bits)
    master = stored.astype(np.int32) << path.master_bits - path.model_bits
    return Model(scaler, encoder, np.zeros(path.dim, np.int8), Memory(path, master, np.ones((1, path.dim), np.int8)))


def _exact(vectors: Floats, bits: int) -> Floats | None:
    """Return the exact integers of vectors with few, evenly spaced values, or None. Rounding would break their ties."""
    above = vectors - vectors.min(axis=0)
    steps = above / above[above > 0].min(initial=above.max() or 1.0)
    if steps.max() > 2**bits - 0.5 or np.abs(steps - np.rint(steps)).max() > 1e-4:
        return None
    return np.asarray(np.rint(steps) - 2 ** (bits - 1))


def _rounded(vectors: Floats, bits: int) -> Floats:
    """Round the vectors with the step that changes them least. A stored v stands for v + 1/2 steps."""
    centred, limit = vectors - (vectors.max(axis=0) + vectors.min(axis=0)) / 2, 2 ** (bits - 1)

    def stored(step: float) -> Floats:
        return np.asarray(np.clip(np.floor(centred / step), -limit, limit - 1))

    steps = [float(centred.max()) / limit * 0.8**tries for tries in range(10)]
    return stored(min(steps, key=lambda step: np.square((stored(step) + 0.5) * step - centred).sum()))
