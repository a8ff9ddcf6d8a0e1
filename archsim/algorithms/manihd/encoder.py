"""ManiHD's encoder as the device computes it: one or two integer matrix products."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from archsim.plugin.values import Layer

_BLOCK_VALUES = 2**20
_LIMB_BITS = 16


@dataclass(frozen=True, eq=False)
class ProjectionEncoder:
    """ManiHD's encoder, in which each layer sums x * (2v + 1) and a bias, modulo 2**sum_bits.

    The last layer's sum is a phase, of which 2**sum_bits is one turn. Its bias holds a quarter turn,
    so that sign(cos(phase)) is the top bit alone.
    """

    layers: tuple[Layer, ...]
    matrices: tuple[NDArray[np.int64], ...]
    """Each layer's matrix, as inputs x outputs. A stored v stands for the odd weight 2v + 1."""
    biases: tuple[NDArray[np.int64], ...]
    """Each layer's biases, in two's complement and `sum_bits` wide."""

    def __call__(self, inputs: NDArray[np.uint16]) -> NDArray[np.int8]:
        values = inputs
        for layer, matrix, bias in zip(self.layers, self.matrices, self.biases, strict=True):
            values = apply(layer, matrix, bias, values, last=layer is self.layers[-1])
        queries = values.view(np.int8)
        queries *= -2
        queries += 1
        return queries


def apply(
    layer: Layer, matrix: NDArray[np.int64], bias: NDArray[np.int64], inputs: NDArray[np.uint16], *, last: bool
) -> NDArray[np.uint16]:
    """Return one layer's outputs: the top bit of each sum if it is the `last`, and otherwise the clipped signed sum."""
    outputs = np.empty((len(inputs), layer.outputs), np.uint8 if last else np.uint16)
    limbs = _limbs(layer, 2 * matrix + 1)
    word = np.int32 if layer.sum_bits <= 32 and limbs[0].dtype == np.float32 else np.int64
    spare, offset = np.iinfo(word).bits - layer.sum_bits, bias.astype(word)
    block = max(256, _BLOCK_VALUES // max(layer.inputs, layer.outputs))
    for start in range(0, len(inputs), block):
        rows = inputs[start : start + block].astype(limbs[0].dtype)
        sums = (rows @ limbs[0]).astype(word)
        if len(limbs) > 1:
            sums += (rows @ limbs[1]).astype(word) << _LIMB_BITS
        sums += offset
        # Align the accumulator's top bit with the word's, so that the word wraps and changes sign as the accumulator
        # does.
        sums <<= spare
        outputs[start : start + block] = (
            sums < 0 if last else np.clip(sums >> (spare + layer.shift), 0, 2**layer.output_bits - 1)
        )
    return outputs


def _limbs(layer: Layer, weights: NDArray[np.int64]) -> list[NDArray[np.floating]]:
    """Return the weights in the fastest form in which floating point is exact for every input."""
    # Every partial sum lies between the sum of all the negative terms and the sum of all the positive terms.
    reach = (np.abs(weights).sum(axis=0) + np.abs(weights.sum(axis=0))) // 2
    largest = int(reach.max()) * (2**layer.input_bits - 1)
    if largest < 2**53:
        return [weights.astype(np.float32 if largest < 2**24 else np.float64)]
    return [part.astype(np.float64) for part in (weights & (2**_LIMB_BITS - 1), weights >> _LIMB_BITS)]
