"""The shadows of a hyperdimensional classifier's class vectors and keys."""

import numpy as np

from archsim.learning.gradient.shadows import Real, Shadow, odd, signs, stored
from archsim.learning.memory import Memory

_FIRST_DEVIATION = 0.05
"""The standard deviation of the initial shadows.

It is small compared with the gradient steps, so that training soon outweighs the initial values.
"""


class ShadowMemory:
    def __init__(self, like: Memory, learns_keys: bool, rng: np.random.Generator) -> None:
        """Take the datapath of `like`, and also its keys unless `learns_keys`."""
        self._path = path = like.datapath
        self._learns_keys = learns_keys and path.compressed
        vectors = _FIRST_DEVIATION * rng.standard_normal((path.vectors, path.dim))
        keys = like.keys.astype(np.float64)
        if self._learns_keys:
            # The keys then hold the signs of the class vectors, and a model vector holds their common magnitudes.
            vectors, keys = np.full_like(vectors, 0.5), _FIRST_DEVIATION * rng.standard_normal(keys.shape)
        self._vectors, self._keys = Shadow(vectors), Shadow(keys)
        self.shadows = [self._vectors, self._keys] if self._learns_keys else [self._vectors]

    def weights(self) -> Real:
        """Return `Memory.weights`, scaled to lie within -1 and 1."""
        self._stored, self._signs = self._rounded()[:, None, :], signs(self._keys.value)
        return (self._stored * self._signs).reshape(-1, self._path.dim)[: self._path.classes]

    def backward(self, slopes: Real) -> None:
        """Set the shadows' gradients, given the gradient with respect to the last `weights`."""
        path = self._path
        placed = np.zeros((path.vectors, path.per_vector, path.dim), slopes.dtype)
        placed.reshape(-1, path.dim)[: path.classes] = slopes
        self._vectors.gradient = (placed * self._signs).sum(axis=1)
        self._keys.gradient = (placed * self._stored).sum(axis=0)

    def memory(self) -> Memory:
        path = self._path
        master = stored(self._vectors.value, path.model_bits) << (path.master_bits - path.model_bits)
        return Memory(path, master.astype(np.int32), signs(self._keys.value).astype(np.int8))

    def _rounded(self) -> Real:
        return np.asarray(odd(self._vectors.value, self._path.model_bits) / 2**self._path.model_bits)
