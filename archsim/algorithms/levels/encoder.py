"""The level encoder of baseline HDC and of LookHD (LookHD paper, equations 1 to 3)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.levels.edges import fit_edges
from archsim.algorithms.levels.keys import LevelKeys, LookHDKeys
from archsim.plugin.learning import bipolar, level_vectors, wandering_level_vectors
from archsim.plugin.values import ceil_div

_BLOCK_VALUES = 2**23
"""The number of elements in each working array. It bounds the memory use, whatever the sizes."""

_SCATTER_COST = 30
"""The multiply-adds of a matrix product that take about as long as adding one position's result to an encoding."""

_SECOND_SHIFT = 12
_SECOND_ROW = 2**_SECOND_SHIFT
"""The scale of a second row that is packed into the same matrix product as a first.

A float32 holds 24 bits exactly, so this works if the sums fit 12 bits.
"""


class _Product(NamedTuple):
    """The terms that the features at one `place` of each chunk add to the dimensions `dims` if they exceed `level`."""

    place: int
    level: int
    dims: NDArray[np.intp]
    terms: NDArray[np.float32]
    """The terms, as `dims` x chunks."""


@dataclass(frozen=True, eq=False)
class LevelEncoder:
    """The level encoder.

    H = sum over chunks c of P[c] * (sum over places j of rotate(L[level of feature c*r+j], j)).

    Baseline HDC is the case of one chunk of all features, whose position vector is all ones.
    """

    edges: NDArray[np.int64]
    """The level edges: one ascending set for all features, or a row for each feature."""
    levels: NDArray[np.int8]
    positions: NDArray[np.int8]
    chunk: int

    def quantize(self, inputs: NDArray[np.uint16]) -> NDArray[np.uint8]:
        return quantize(self.edges, inputs)

    def __call__(self, inputs: NDArray[np.uint16]) -> NDArray[np.signedinteger]:
        return self.encode_levels(self.quantize(inputs))

    def encode_levels(self, codes: NDArray[np.uint8]) -> NDArray[np.signedinteger]:
        """Return the encodings. H is linear in "level > l", so matrix products give it, exactly as |sums| < 2**24."""
        features = codes.shape[1]
        encoded = np.empty((len(codes), self.levels.shape[1]), np.int16 if 2 * features < 2**15 else np.int32)
        by_place = self.chunk * _SCATTER_COST < features * (len(self.levels) - 1)
        (self._encode_by_place if by_place else self._encode_whole)(codes, encoded)
        return encoded

    def _encode_by_place(self, codes: NDArray[np.uint8], encoded: NDArray[np.signedinteger]) -> None:
        """Encode one position at a time, using only the few dimensions that change from one level to the next."""
        base, products = self._products(codes.shape[1])
        paired = codes.shape[1] < _SECOND_ROW // 2
        block = 2 * max(32, _BLOCK_VALUES // 32 // len(base))
        for start in range(0, len(codes), block):
            rows, out = codes[start : start + block], encoded[start : start + block]
            firsts = ceil_div(len(rows), 2) if paired else len(rows)
            seconds, columns = len(rows) - firsts, np.ascontiguousarray(rows.T)
            total = np.zeros((len(base), firsts), np.float32)
            for place, level, dims, terms in products:
                above = (columns[place :: self.chunk] > level).astype(np.float32)
                above[:, :seconds] += _SECOND_ROW * above[:, firsts:]
                total[dims] += terms @ above[:, :firsts]
            sums = total.T.astype(np.int32, order="C")
            upper = (sums[:seconds] + _SECOND_ROW // 2) >> _SECOND_SHIFT
            sums[:seconds] -= upper << _SECOND_SHIFT
            out[:firsts], out[firsts:] = sums, upper
            out += out
            out += base.astype(out.dtype)

    def _products(self, features: int) -> tuple[NDArray[np.int64], list[_Product]]:
        """Return the encoding of a row at level 0, and half of what each higher level adds at each place in a chunk."""
        dim, halves = self.levels.shape[1], np.diff(self.levels, axis=0) // 2
        base, products = np.zeros(dim, np.int64), []
        positions = np.ascontiguousarray(self.positions.T)
        for place in range(self.chunk):
            chunks = len(range(place, features, self.chunk))
            base += np.roll(self.levels[0], place) * self.positions[:chunks].sum(axis=0, dtype=np.int32)
            for level, half in enumerate(halves):
                changed = np.flatnonzero(half)
                dims = (changed + place) % dim
                terms = positions[dims, :chunks] * half[changed, None]
                products.append(_Product(place, level, dims, terms.astype(np.float32)))
        return base, products

    def _encode_whole(self, codes: NDArray[np.uint8], encoded: NDArray[np.signedinteger]) -> None:
        """Encode with one product over all features and levels, which is faster when there are few chunks."""
        (rows, features), (levels, dim) = codes.shape, self.levels.shape
        width = features * (levels - 1)
        side = max(64, _BLOCK_VALUES // width)
        for first in range(0, dim, side):
            dims = slice(first, first + side)
            terms = self._terms(features, np.arange(dim)[dims])
            base = terms[0].sum(axis=0, dtype=np.float32)
            rises = np.diff(terms, axis=0).reshape(width, -1).astype(np.float32)
            for start in range(0, rows, side):
                block = codes[start : start + side, None, :] > np.arange(levels - 1)[:, None]
                encoded[start : start + side, dims] = block.reshape(-1, width).astype(np.float32) @ rises + base

    def _terms(self, features: int, dims: NDArray[np.int64]) -> NDArray[np.int8]:
        """Return what each feature adds at each level, levels x features x dims."""
        chunk, place = np.divmod(np.arange(features), self.chunk)
        rotated = self.levels[:, (dims - place[:, None]) % self.levels.shape[1]]
        return np.asarray(rotated * self.positions[:, dims][chunk])

    def chunk_vectors(self, codes: NDArray[np.uint8]) -> NDArray[np.int64]:
        """Return rows of the lookup table: the sum of one chunk's rotated level vectors, for each row of `codes`."""
        total = np.zeros((len(codes), self.levels.shape[1]), np.int64)
        for place in range(codes.shape[1]):
            total += np.roll(self.levels, place, axis=1)[codes[:, place]]
        return total


def quantize(edges: NDArray[np.int64], inputs: NDArray[np.uint16]) -> NDArray[np.uint8]:
    """Return each feature's level, which is the number of its edges that it exceeds."""
    if edges.ndim == 1:
        return np.searchsorted(edges, np.arange(2**16)).astype(np.uint8)[inputs]
    codes = np.zeros(inputs.shape, np.uint8)
    for edge in np.ascontiguousarray(edges.T, np.uint16):
        codes += inputs > edge
    return codes


def fit_encoder(algorithm: LevelKeys, inputs: NDArray[np.uint16], rng: np.random.Generator) -> LevelEncoder:
    features = inputs.shape[1]
    edges = fit_edges(algorithm, inputs)
    draw = level_vectors if algorithm.level_flips == "fresh" else wandering_level_vectors
    levels = draw(algorithm.levels, algorithm.dim, rng)
    if isinstance(algorithm, LookHDKeys):
        chunk = min(algorithm.chunk, features)
        return LevelEncoder(edges, levels, bipolar(ceil_div(features, chunk), algorithm.dim, rng), chunk)
    return LevelEncoder(edges, levels, np.ones((1, algorithm.dim), np.int8), features)
