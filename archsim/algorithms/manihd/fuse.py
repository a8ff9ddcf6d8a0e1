"""Converting a learned projection to the integers of ManiHD's encoder (ManiHD paper, sections III-B and IV-B)."""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.manihd import manifold
from archsim.algorithms.manihd.encoder import ProjectionEncoder, apply
from archsim.algorithms.manihd.keys import ManiHDKeys
from archsim.algorithms.manihd.layers import MAX_SUM_BITS, embedding_layer, phase_layer
from archsim.algorithms.manihd.manifold import Matrix
from archsim.plugin.values import Layer

PROBE_ROWS = 2048
"""The number of rows on which means and standard deviations are measured."""

_PROBE_COLUMNS = 64
_RANGE_DEVIATIONS = (1.0, 1.6, 2.0, 2.4, 2.8, 3.5)
"""Half the range of an embedding of 1, 2, ... bits, in standard deviations of its widest component."""

Stage = tuple[Layer, NDArray[np.int64], NDArray[np.int64]]


@dataclass(frozen=True, eq=False)
class Embedding:
    """The learned projection. The phase is (x - mean) (directions B + bypass B')."""

    mean: Matrix
    directions: Matrix
    bypass: float
    basis: np.random.SeedSequence
    """The seed of B, B' and the random phases, which therefore stay the same when the directions change."""


def learn(
    algorithm: ManiHDKeys, inputs: NDArray[np.uint16], labels: NDArray[np.intp], classes: int, rng: np.random.Generator
) -> Embedding:
    """Learn the projection from a sample, and scale it and the bypass to a total variance of one."""
    sample_seed, basis = cast(np.random.SeedSequence, rng.bit_generator.seed_seq).spawn(2)
    sample = np.random.default_rng(sample_seed).permutation(len(inputs))[: algorithm.sample_rows(len(inputs))]
    size = algorithm.embedding_size(inputs.shape[1], classes, len(inputs))
    directions = manifold.directions(algorithm, inputs[sample], labels[sample], size)

    probe, residual = _probe(inputs), algorithm.residual_share
    mean = probe.mean(axis=0)
    centred = probe - mean
    projected, plain = (float(np.vdot(part, part)) / len(probe) for part in (centred @ directions, centred))
    if not projected:
        return Embedding(mean, directions, 1 / math.sqrt(plain or 1.0), basis)
    return Embedding(
        mean, directions * math.sqrt((1 - residual) / projected), math.sqrt(residual / (plain or 1)), basis
    )


def build(
    algorithm: ManiHDKeys, embedding: Embedding, inputs: NDArray[np.uint16], like: ProjectionEncoder | None = None
) -> ProjectionEncoder:
    """Return the integer encoder: draw the random basis, multiply the projection by it, and round.

    With `like`, the new encoder fits that encoder's hardware.
    """
    rng, probe = np.random.default_rng(embedding.basis), _probe(inputs)
    shift, sum_bits = (like.layers[0].shift, like.layers[-1].sum_bits) if like else (None, None)
    features, size = embedding.directions.shape
    turns = algorithm.bandwidth / (2 * math.pi)
    phases, basis = rng.random(algorithm.dim), turns * rng.standard_normal((size, algorithm.dim))
    if algorithm.factored:
        thin = _thin(embedding, probe, rng.standard_normal((features, size)))
        first, middle, scales = _embedding_stage(algorithm, thin, embedding.mean, probe, shift)
        hidden = apply(*first, probe, last=False)
        stages = [first, _phase_stage(algorithm, scales[:, None] * basis, middle, phases, hidden, sum_bits)]
    else:
        fused = embedding.directions @ basis
        if embedding.bypass:
            fused += turns * embedding.bypass * rng.standard_normal(fused.shape, np.float32)
        stages = [_phase_stage(algorithm, fused, embedding.mean, phases, probe, sum_bits)]
    layers, matrices, biases = zip(*stages, strict=True)
    return ProjectionEncoder(layers, matrices, biases)


def _thin(embedding: Embedding, probe: NDArray[np.uint16], noise: Matrix) -> Matrix:
    """Return the thin matrix that best imitates the bypass.

    It holds the learned directions with their scales evened out, and random directions in addition.
    """
    if not embedding.bypass:
        return embedding.directions
    left, values, right = np.linalg.svd(embedding.directions + 1e-6 * embedding.bypass * noise, full_matrices=False)
    thin = left * np.hypot(values, embedding.bypass) @ right
    return np.asarray(thin / (math.sqrt((probe @ thin).var(axis=0).sum()) or 1.0))


def _probe(inputs: NDArray[np.uint16]) -> NDArray[np.uint16]:
    return inputs[:: math.ceil(len(inputs) / PROBE_ROWS)]


def _embedding_stage(
    algorithm: ManiHDKeys, thin: Matrix, mean: Matrix, probe: NDArray[np.uint16], shift: int | None
) -> tuple[Stage, Matrix, Matrix]:
    """Return the first of two layers, its outputs at the mean, and the real value of one unit of each output."""
    bits, variances = algorithm.projection_bits, probe.var(axis=0)
    # Each column has a separate scale, which the second matrix undoes.
    gains = np.array([_best_gain(column[:, None], variances, bits, 4) for column in thin.T])
    matrix = _rounded(thin * gains, bits)
    weights = 2.0 * matrix + 1
    out_bits = algorithm.embedding_bits
    if shift is None:
        deviation = float(((probe - mean) @ weights).std(axis=0).max()) or 1.0
        reach = _RANGE_DEVIATIONS[min(out_bits, len(_RANGE_DEVIATIONS)) - 1]
        shift = max(0, round(math.log2(2 * reach * deviation)) - out_bits)
    layer = embedding_layer(algorithm, len(thin), thin.shape[1], shift)
    bias = np.rint(2.0 ** (shift + out_bits - 1) - mean @ weights).astype(np.int64)
    scales = np.where(thin.any(axis=0), 2.0**shift / gains, 0)
    return (layer, matrix, bias), np.full(thin.shape[1], 2.0 ** (out_bits - 1) - 0.5), scales


def _phase_stage(
    algorithm: ManiHDKeys, real: Matrix, mean: Matrix, phases: Matrix, probe: NDArray[np.uint16], sum_bits: int | None
) -> Stage:
    """Return the last layer. `real` is in turns per unit of input, so the accumulator's width sets the scale."""
    bits = algorithm.projection_bits
    if sum_bits is None:
        gain = _best_gain(real[:, :_PROBE_COLUMNS], probe.var(axis=0), bits, 1)
        sum_bits = min(max(2, round(math.log2(gain))), MAX_SUM_BITS)
    matrix = _rounded(real * 2.0**sum_bits, bits)
    offset = phases + 0.25 - mean @ (2.0 * matrix + 1) / 2.0**sum_bits
    return phase_layer(algorithm, len(real), sum_bits), matrix, phase_bias(offset, sum_bits)


def phase_bias(turns: Matrix, sum_bits: int) -> NDArray[np.int64]:
    """Return the bias in two's complement. A float holds 53 bits of a turn, so any lower bits are zero."""
    known = min(sum_bits, 52)
    return np.floor(turns % 1 * 2.0**known).astype(np.int64) << (64 - known) >> (64 - sum_bits)


def _best_gain(real: Matrix, variances: Matrix, bits: int, per_octave: int) -> float:
    """Return the gain, among `per_octave` per power of two, at which rounding `real` changes the sums least."""
    unclipped = math.floor(bits - math.log2(float(np.abs(real).max()) or 1.0)) - 1
    gains = 2.0 ** (unclipped + np.arange(7 * per_octave) / per_octave)
    errors = [variances @ (((2 * _rounded(real * gain, bits) + 1) / gain - real) ** 2).sum(axis=1) for gain in gains]
    return float(gains[np.argmin(errors)])


def _rounded(weights: Matrix, bits: int) -> NDArray[np.int64]:
    """Return, for each weight, the integer v of `bits` whose 2v + 1 is nearest."""
    return np.clip(np.floor(weights / 2), -(2 ** (bits - 1)), 2 ** (bits - 1) - 1).astype(np.int64)
