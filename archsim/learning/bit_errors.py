"""Injecting bit errors, which flip each stored bit with the same probability."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from archsim.learning.memory import Memory
from archsim.schema.algorithm import AlgorithmKeys
from archsim.schema.trace import Layer

T = TypeVar("T", bound=np.integer)
Wide = NDArray[np.int64]


class BitErrors:
    """Injects bit errors into arrays. With one seed, a higher rate flips every bit that a lower rate flips."""

    def __init__(self, keys: AlgorithmKeys) -> None:
        self._keys, self._rng = keys, np.random.default_rng([keys.seed, 5])
        self.notes: list[str] = []
        """Notes for the result, which say what was assumed to be stored where archsim cannot know."""

    def bipolar(self, values: NDArray[T]) -> NDArray[T]:
        """Return `values` with bit errors, where each +1 or -1 is one bit."""
        return np.where(self._flips(values.shape, 1), -values, values)

    def unsigned(self, values: NDArray[T], bits: int) -> NDArray[T]:
        return (values ^ self._flips(values.shape, bits)).astype(values.dtype)

    def signed(self, values: NDArray[T], bits: int) -> NDArray[T]:
        """Return `values` with bit errors in two's complement."""
        flips = self._flips(values.shape, bits)
        # A flipped sign is extended, as it is when the word is read.
        return (values ^ (flips << (64 - bits) >> (64 - bits))).astype(values.dtype)

    def offsets(self, values: NDArray[T], bits: int) -> NDArray[T]:
        """Return biases with bit errors, unless `protect_offsets` is set.

        The errors are drawn in either case, so that those of the other memories stay the same.
        """
        flipped = self.signed(values, bits)
        return values if self._keys.protect_offsets else flipped

    def memory(self, memory: Memory) -> Memory:
        """Return `memory` with errors in the bits that the search reads, and in the keys of a compressed model."""
        path = memory.datapath
        master = self.signed(memory.stored, path.model_bits) << (path.master_bits - path.model_bits)
        return replace(memory, master=master, keys=self.bipolar(memory.keys) if path.compressed else memory.keys)

    def layers(
        self, layers: Sequence[Layer], weights: Sequence[NDArray[T]], biases: Sequence[Wide]
    ) -> tuple[tuple[NDArray[T], ...], tuple[Wide, ...]]:
        return (
            tuple(self.signed(own, layer.weight_bits) for layer, own in zip(layers, weights, strict=True)),
            tuple(self.offsets(own, layer.sum_bits) for layer, own in zip(layers, biases, strict=True)),
        )

    def _flips(self, shape: tuple[int, ...], bits: int) -> Wide:
        flips = np.zeros(shape, np.int64)
        for bit in range(bits):
            flips[self._rng.random(shape) < self._keys.bit_error_rate] |= np.int64(1) << bit
        return flips
