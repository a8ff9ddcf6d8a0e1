"""The sinusoid encoder, cos(p + b) sin(p) of a projection p.

This equals (sin(2p + b) - sin(b)) / 2, so each dimension needs only one phase.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from archsim.algorithms.imported.base import Untrainable
from archsim.plugin import CEncoder, EncoderStage, Step, Table, Work
from archsim.plugin.c import render
from archsim.plugin.values import ceil_div

if TYPE_CHECKING:
    from archsim.algorithms.imported.rtl import SinusoidCircuit

MAX_PHASE_BITS = 32
WAVE_BITS = range(3, 13)
_ANGLE_BITS = 16
_BLOCK_ROWS = 512


def angle_bits(phase_bits: int, wave_bits: int | None) -> int:
    """Return how many top bits of a phase determine the query's element."""
    return min(phase_bits, wave_bits or _ANGLE_BITS)


def amplitude(wave_bits: int) -> int:
    """Return the largest amplitude at which the difference of two sines fits `wave_bits`."""
    return (1 << wave_bits - 2) - 1


def sines(phase_bits: int, wave_bits: int) -> NDArray[np.int64]:
    """Return, for each angle, the sine at the middle of the phases that it covers."""
    angles = 2 ** angle_bits(phase_bits, wave_bits)
    middles = 2 * np.pi * (np.arange(angles) + 0.5) / angles
    return np.asarray(np.rint(amplitude(wave_bits) * np.sin(middles)), np.int64)


@dataclass(frozen=True, eq=False)
class Waves:
    """The sinusoid encoder. A dimension's phase is its sum of products plus its bias, modulo 2**phase_bits."""

    weights: NDArray[np.int64]
    """The projection matrix, as features x D."""
    biases: NDArray[np.int64]
    offsets: NDArray[np.int64]
    """Each dimension's offset.

    With `wave_bits`, an element is the angle's sine plus the amplitude minus this offset. Without `wave_bits`, an
    element is -1 for an angle above this offset, and +1 otherwise.
    """
    phase_bits: int
    wave_bits: int | None

    def __call__(self, inputs: NDArray[np.uint16]) -> NDArray[np.int16]:
        queries = np.empty((len(inputs), len(self.biases)), np.int16)
        weights = self.weights.astype(np.float64)  # exact, since the limits keep every sum below 2**53
        for start in range(0, len(inputs), _BLOCK_ROWS):
            sums = (inputs[start : start + _BLOCK_ROWS] @ weights).astype(np.int64) + self.biases
            queries[start : start + _BLOCK_ROWS] = self._elements(sums & 2**self.phase_bits - 1)
        return queries

    def _elements(self, phases: NDArray[np.int64]) -> NDArray[np.int64]:
        angles = phases >> self.phase_bits - angle_bits(self.phase_bits, self.wave_bits)
        if self.wave_bits is None:
            return np.where(angles > self.offsets, -1, 1)
        return np.asarray(sines(self.phase_bits, self.wave_bits)[angles] + amplitude(self.wave_bits) - self.offsets)


class ImportedSinusoid(Untrainable):
    """A sinusoid encoder that was fitted elsewhere."""

    family: Literal["imported-sinusoid"] = "imported-sinusoid"
    """Selects an imported sinusoid encoder, which archsim cannot train."""
    projection_bits: int = Field(8, ge=2, le=16)
    """The bit width of an element of the projection matrix."""
    phase_bits: int = Field(16, ge=2, le=MAX_PHASE_BITS)
    """The bit width of a phase. One full turn is 2^`phase_bits`, so this also sets the scale of the weights."""
    wave_bits: int | None = Field(None, ge=WAVE_BITS[0], le=WAVE_BITS[-1])
    """The bit width of a query element. If it is not set, only the signs are kept."""

    parts = (Waves,)

    @property
    def offset_bits(self) -> int:
        return self.wave_bits - 1 if self.wave_bits else angle_bits(self.phase_bits, None)

    def query_bits(self, features: int) -> int:
        return self.wave_bits or 1

    def stored_bits(self, features: int) -> dict[str, int]:
        return {"weights": self.projection_bits, "biases": self.phase_bits, "offsets": self.offset_bits}

    def work(self, features: int) -> Work:
        weight_bytes = features * ceil_div(self.projection_bits, 8)
        bias_bytes = 4 if self.phase_bits > 16 else ceil_div(self.phase_bits, 8)
        own_bytes = self.dim * (weight_bytes + bias_bytes + ceil_div(self.offset_bits, 8))
        sine_bytes = 0
        if self.wave_bits:
            sine_bytes = 2 ** angle_bits(self.phase_bits, self.wave_bits) * ceil_div(self.wave_bits - 1, 8)
        return Work(
            multiply_adds=features * self.dim,
            adds=4 * self.dim,
            bits=max(self.input_bits, self.projection_bits),
            table_bytes=own_bytes + sine_bytes,
            c_cycles=(9 * features + 20) * self.dim,
        )

    def c_encoder(self, encoder: Waves) -> CEncoder:
        bits = angle_bits(self.phase_bits, self.wave_bits)
        tables = {"weights": encoder.weights.T, "biases": encoder.biases, "offsets": encoder.offsets}
        if self.wave_bits:
            tables["sines"] = sines(self.phase_bits, self.wave_bits) + amplitude(self.wave_bits)
        values = {"shift": self.phase_bits - bits, "mask": 2**bits - 1, "has_sines": "sines" in tables}
        return CEncoder(text=render(__package__, "sinusoid.c.j2", **values), tables=tables)

    def stage(self, features: int, lut_inputs: int) -> EncoderStage:
        bits = angle_bits(self.phase_bits, self.wave_bits)
        lut, ff = self.phase_bits + bits / 2, bits + self.offset_bits + 1
        cycles = 2
        if self.wave_bits:
            # Each bit of the sine is a truth table. With four-input LUTs, as many LUTs again select among its parts.
            table = (self.wave_bits - 1) * 2 ** max(0, bits - lut_inputs) * (1 if lut_inputs >= 6 else 2)
            lut, ff = self.phase_bits + table + self.wave_bits, bits + 3 * self.offset_bits + self.wave_bits
            cycles = 3
        tables = {"biases": Table(bits=self.phase_bits), "offsets": Table(bits=self.offset_bits)}
        return EncoderStage(
            term=Step(cycles=1, dsp=1, tables={"weights": Table(bits=self.projection_bits, per_feature=True)}),
            # The sum wraps around at a full turn, so a product's higher bits are not needed.
            term_bits=min(self.phase_bits, self.input_bits + self.projection_bits),
            signed=True,
            finish=Step(cycles=cycles, lut=lut, ff=ff, tables=tables),
        )

    def circuit(self, features: int) -> "SinusoidCircuit":
        from archsim.algorithms.imported.rtl import SinusoidCircuit  # only `verify` and `rtl` load Amaranth

        raised: tuple[int, ...] = ()
        if self.wave_bits:
            raised = tuple((sines(self.phase_bits, self.wave_bits) + amplitude(self.wave_bits)).tolist())
        return SinusoidCircuit(self.phase_bits, angle_bits(self.phase_bits, self.wave_bits), raised)
