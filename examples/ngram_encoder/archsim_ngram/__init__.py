"""The algorithm `ngram`, as a plug-in for archsim."""

import math
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from archsim.plugin import CEncoder, InputError, Rule, ScanStage, Step, Table, WindowAlgorithm, Work
from archsim_ngram.code import in_c
from archsim_ngram.encoder import NgramEncoder, draw
from archsim_ngram.rule import online_hd

if TYPE_CHECKING:
    from archsim_ngram.circuit import NgramCircuit


class Ngram(WindowAlgorithm):
    """The sum of a window's n-grams: runs of samples, each rotated by its age and bound to the others."""

    n: int = Field(3, ge=1, le=16)
    """The number of samples in an n-gram."""
    levels: int = Field(16, ge=2, le=256)
    rule: Literal["onlinehd", "paper"] = "onlinehd"
    """The learning rule. OnlineHD runs on the host, and the papers' rule can run on the device."""
    onlinehd_rate: float = Field(1.0, gt=0, le=100)
    """The weight of a correction, relative to a row in the first pass. `learning_rate` is for the papers' rule."""

    parts = (NgramEncoder,)

    def grams(self, features: int) -> int:
        """Return the number of n-grams in a window."""
        samples = features // self.channels
        if samples < self.n:
            raise InputError(f"algorithm.n is {self.n}, and a window has only {samples} samples")
        return samples - self.n + 1

    def query_bits(self, features: int) -> int:
        return self.grams(features).bit_length() + 1

    def fit_encoder(
        self, inputs: NDArray[np.uint16], labels: NDArray[np.intp], rng: np.random.Generator
    ) -> NgramEncoder:
        return draw(self.channels, self.n, self.dim, self.levels, self.input_bits, rng)

    def host_rule(self) -> Rule | None:
        if self.rule == "paper":
            return None
        return partial(online_hd, rate=self.onlinehd_rate, batch=self.batch)

    def work(self, features: int) -> Work:
        """Return the work with one byte per element: a vote for each sample, and n - 1 products for each n-gram."""
        samples, grams = features // self.channels, self.grams(features)
        adds = (2 * features + samples + grams * self.n) * self.dim
        return Work(
            adds=adds,
            bits=8 if grams < 128 else 16,
            table_bytes=(self.channels + self.levels + 1) * self.dim,
            read_bytes=(2 * features + samples) * self.dim,
            c_cycles=8 * adds,  # as measured by `verify -p stm32l4r5`
            ram_bytes=self.n * self.dim,
        )

    def c_encoder(self, encoder: NgramEncoder) -> CEncoder:
        return in_c(encoder)

    def stage(self, features: int, lut_inputs: int) -> ScanStage:
        """Return a scan of one sample per cycle. Its state is n - 1 unfinished n-grams, and a count of finished -1s."""
        # A LUT of six inputs picks one of four bits, and a smaller one picks one of two.
        ways = 4 if lut_inputs >= 6 else 2
        picking = math.ceil((self.levels - 1) / (ways - 1))
        voting = 1 if self.channels < lut_inputs else 2 * self.channels
        count_bits = self.grams(features).bit_length()
        tables = {"levels": Table(entries=self.levels), "ids": Table(entries=self.channels), "ties": Table()}
        return ScanStage(
            levels=self.levels,
            stride=self.channels,
            term=Step(cycles=2, lut=self.channels * (picking + 1) + voting, ff=self.channels + 2, tables=tables),
            term_bits=1,
            reach=self.n - 1,
            state_bits=self.n - 1 + count_bits,
            update_lut=self.n + count_bits + 1,
            finish=Step(cycles=0, lut=count_bits),
        )

    def circuit(self, features: int) -> "NgramCircuit":
        # Importing the circuit here means that only `verify` and `rtl` load Amaranth.
        from archsim_ngram.circuit import NgramCircuit

        return NgramCircuit(self.n, self.grams(features))
