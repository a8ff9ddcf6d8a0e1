"""The algorithm `record`, as a plug-in for archsim."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from archsim.plugin import CEncoder, EncoderAlgorithm, EncoderStage, Step, Table, Work
from archsim_record.code import in_c
from archsim_record.encoder import RecordEncoder, draw

if TYPE_CHECKING:
    from archsim_record.circuit import RecordCircuit


class Record(EncoderAlgorithm):
    """Binary HDC: ID vectors bound to level vectors, a majority, and a Hamming search."""

    levels: int = Field(16, ge=2, le=256)
    model_bits: int = Field(1, ge=1, le=16)
    margin: float = Field(0.05, ge=0, le=2)

    parts = (RecordEncoder,)

    def fit_encoder(
        self, inputs: NDArray[np.uint16], labels: NDArray[np.intp], rng: np.random.Generator
    ) -> RecordEncoder:
        return draw(inputs.shape[1], self.dim, self.levels, self.input_bits, rng)

    def work(self, features: int) -> Work:
        """Return the work with one byte per element: a negation and an add per feature, and then the sign."""
        adds = (2 * features + 1) * self.dim
        return Work(
            adds=adds,
            bits=8 if features < 128 else 16,
            table_bytes=(features + self.levels + 1) * self.dim,
            read_bytes=adds,
            c_cycles=6 * adds,  # as measured by `verify -p stm32l4r5`
        )

    def c_encoder(self, encoder: RecordEncoder) -> CEncoder:
        return in_c(encoder)

    def stage(self, features: int, lut_inputs: int) -> EncoderStage:
        # A LUT of six inputs picks one of four bits, and a smaller one picks one of two.
        ways = 4 if lut_inputs >= 6 else 2
        picking = math.ceil((self.levels - 1) / (ways - 1))
        tables = {"levels": Table(entries=self.levels), "ids": Table(per_feature=True)}
        comparing = math.ceil(features.bit_length() / (lut_inputs - 1))
        return EncoderStage(
            levels=self.levels,
            term=Step(cycles=1, lut=picking + 1, ff=1, tables=tables),
            term_bits=1,
            finish=Step(cycles=1, lut=comparing, ff=1, tables={"ties": Table()}),
        )

    def circuit(self, features: int) -> "RecordCircuit":
        # Importing the circuit here means that only `verify` and `rtl` load Amaranth.
        from archsim_record.circuit import RecordCircuit

        return RecordCircuit(features)
