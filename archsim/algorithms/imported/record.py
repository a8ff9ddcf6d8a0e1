"""The record encoder: each feature's key is bound to the vector of its level, and the products are added."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from archsim.algorithms.imported.base import Untrainable
from archsim.plugin import CEncoder, EncoderStage, Step, Table, Work
from archsim.plugin.c import render
from archsim.plugin.values import index_bits, signed_bits

if TYPE_CHECKING:
    from archsim.algorithms.imported.rtl import RecordCircuit

MAX_LEVELS = 1024
_BLOCK_ROWS = 1024


@dataclass(frozen=True, eq=False)
class KeyedLevels:
    """The record encoder.

    Dimension d of a query is the sum, over the features f, of `keys[f, d] * levels[level of f, d]`, or its sign.
    """

    edges: NDArray[np.int64]
    """The level edges. A value's level is the number of edges that it exceeds."""
    levels: NDArray[np.int8]
    """The level vectors, as levels x D, with elements of +1 and -1."""
    keys: NDArray[np.int8]
    """The features' keys, as features x D, with elements of +1 and -1."""
    tie: int | None
    """The sign of a sum of zero. None if the query is the sum itself."""

    def __call__(self, inputs: NDArray[np.uint16]) -> NDArray[np.int16]:
        queries = np.empty((len(inputs), self.keys.shape[1]), np.int16)
        for start in range(0, len(inputs), _BLOCK_ROWS):
            sums = self._sums(inputs[start : start + _BLOCK_ROWS]).T
            if self.tie is not None:
                sums = np.where(sums == 0, self.tie, np.sign(sums))
            queries[start : start + _BLOCK_ROWS] = sums
        return queries

    def _sums(self, inputs: NDArray[np.uint16]) -> NDArray[np.float32]:
        """Return the sums, D x rows.

        Every feature starts at level 0, and each edge changes the dimensions that flip.
        """
        # A float32 is exact for these sums, and far faster than an integer.
        keys = np.ascontiguousarray(self.keys.T, np.float32)
        sums = np.repeat((keys.sum(axis=1) * self.levels[0])[:, None], len(inputs), axis=1)
        for edge, change in zip(self.edges.tolist(), np.diff(self.levels, axis=0), strict=True):
            flips = np.flatnonzero(change)
            sums[flips] += (keys[flips] * change[flips, None]) @ (inputs > edge).astype(np.float32).T
        return sums


class ImportedRecord(Untrainable):
    """A record encoder that was fitted elsewhere."""

    family: Literal["imported-record"] = "imported-record"
    """Selects an imported record encoder, which archsim cannot train."""
    levels: int = Field(100, ge=2, le=MAX_LEVELS)
    """The number of quantization levels, which is taken from the imported model."""
    tie: int | None = Field(None, ge=-1, le=1)
    """If it is set, a query element is the sign of the sum, and this value is the sign of a sum of zero."""

    parts = (KeyedLevels,)

    def query_bits(self, features: int) -> int:
        if self.tie is None:
            return signed_bits(features)
        # An odd number of terms never adds up to zero.
        return 2 if self.tie == 0 and features % 2 == 0 else 1

    def work(self, features: int) -> Work:
        """Return the work with one byte per element: a negation and an add per feature, and then the sign."""
        adds = (2 * features + 1) * self.dim
        return Work(
            adds=adds,
            bits=8 if features < 128 else 16,
            table_bytes=(features + self.levels) * self.dim + (self.levels - 1) * math.ceil(self.input_bits / 8),
            read_bytes=2 * features * self.dim,
            c_cycles=6 * adds + 12 * features * index_bits(self.levels),
        )

    def c_encoder(self, encoder: KeyedLevels) -> CEncoder:
        text = render(__package__, "record.c.j2", edges=len(encoder.edges), tie=encoder.tie)
        return CEncoder(text=text, tables={"edges": encoder.edges, "levels": encoder.levels, "keys": encoder.keys})

    def stage(self, features: int, lut_inputs: int) -> EncoderStage:
        # A six-input LUT selects one of four bits, and a smaller LUT selects one of two.
        ways = 4 if lut_inputs >= 6 else 2
        picking = math.ceil((self.levels - 1) / (ways - 1))
        tables = {"levels": Table(entries=self.levels), "keys": Table(per_feature=True)}
        bits = self.query_bits(features)
        comparing = math.ceil(features.bit_length() / (lut_inputs - 1))
        return EncoderStage(
            levels=self.levels,
            term=Step(cycles=1, lut=picking + 1, ff=1, tables=tables),
            term_bits=1,
            finish=Step(cycles=1, lut=bits if self.tie is None else bits * comparing, ff=bits),
        )

    def circuit(self, features: int) -> "RecordCircuit":
        from archsim.algorithms.imported.rtl import RecordCircuit  # only `verify` and `rtl` load Amaranth

        return RecordCircuit(features, self.tie, self.query_bits(features))
