"""The bit widths of the projection's one or two matrix products."""

import math

from archsim.algorithms.manihd.keys import ManiHDKeys
from archsim.plugin.values import Layer, Shape, signed_bits

MAX_SUM_BITS = 64


def embedding_layer(algorithm: ManiHDKeys, features: int, size: int, shift: int) -> Layer:
    """Return the first layer of a factored projection. Its sum is centred on half the output's range."""
    bits, out_bits = algorithm.projection_bits, algorithm.embedding_bits
    largest = features * (2**algorithm.input_bits - 1) * (2**bits - 1) + 2 ** (shift + out_bits - 1)
    return Layer(features, size, algorithm.input_bits, bits, signed_bits(largest), shift, out_bits)


def phase_layer(algorithm: ManiHDKeys, inputs: int, sum_bits: int) -> Layer:
    input_bits = algorithm.embedding_bits if algorithm.factored else algorithm.input_bits
    return Layer(inputs, algorithm.dim, input_bits, algorithm.projection_bits, sum_bits, sum_bits - 1, 1)


def assumed_layers(algorithm: ManiHDKeys, shape: Shape) -> tuple[Layer, ...]:
    """Return the layers for independent inputs, each with a standard deviation of a fifth of its range."""
    bits = algorithm.projection_bits

    def deviation(inputs: int, input_bits: int) -> float:
        return math.sqrt(inputs) * 2.0**input_bits / 5 * 2.0**bits / min(bits + 1, 5)

    def last(inputs: int, input_bits: int) -> Layer:
        turn = 2 * math.pi * deviation(inputs, input_bits) / algorithm.bandwidth
        return phase_layer(algorithm, inputs, min(max(2, round(math.log2(turn))), MAX_SUM_BITS))

    if not algorithm.factored:
        return (last(shape.features, algorithm.input_bits),)
    size = algorithm.embedding_size(shape.features, shape.classes, shape.train_rows)
    shift = max(0, round(math.log2(7 * deviation(shape.features, algorithm.input_bits))) - algorithm.embedding_bits)
    return embedding_layer(algorithm, shape.features, size, shift), last(size, algorithm.embedding_bits)
