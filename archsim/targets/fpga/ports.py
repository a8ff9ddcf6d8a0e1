"""The timing of the streams and the DRAM, in cycles of the design's clock."""

import math
from dataclasses import dataclass

from archsim.arith import ceil_div
from archsim.schema.device import InputLink
from archsim.schema.platform import Dram, Fpga, Silicon
from archsim.targets.circuit.structure.serial import BYTE_BITS


@dataclass(frozen=True)
class Ports:
    platform: Silicon
    clock_mhz: float
    link: InputLink | None = None
    baud: int | None = None
    """The baud rate, if the link is a bitstream's UART. The UART carries each word as whole bytes."""

    @property
    def fpga(self) -> Fpga:
        assert isinstance(self.platform, Fpga)
        return self.platform

    @property
    def dram(self) -> Dram:
        assert self.platform.dram is not None, "only a platform with DRAM has designs that use it"
        return self.platform.dram

    @property
    def clock_manager_w(self) -> float:
        """The power to generate the clock. A bitstream needs the PLL unless it only halves the oscillator."""
        board, always_w = self.fpga.board, self.fpga.energy.clock_manager_w
        if not (self.baud and board):
            return always_w
        halvings = round(math.log2(board.oscillator_mhz / self.clock_mhz), 6)
        return always_w if halvings >= 0 and halvings.is_integer() else always_w + board.pll_w

    def stream_interval(self, bits: int) -> int:
        """Return the cycles that the output stream needs per word."""
        return self._cycles(bits / 8 / self.platform.stream_gb_s)

    def input_interval(self, bits: int) -> int:
        """Return the cycles that the input stream needs per word, which the input link may limit."""
        if self.baud:
            return round(ceil_div(bits, 8) * BYTE_BITS * self.clock_mhz * 1e6) // self.baud
        return max(self.stream_interval(bits), self._cycles(bits / 8 / self.link.bandwidth_gb_s) if self.link else 0)

    def burst_bytes(self, bits: int) -> int:
        """Return the bytes that the DRAM transfers for one word, rounded up to whole bursts."""
        burst = self.dram.burst_bytes
        return ceil_div(bits, 8 * burst) * burst

    def dram_interval(self, bits: int) -> int:
        return self._cycles(self.burst_bytes(bits) / self.dram.bandwidth_gb_s)

    @property
    def dram_latency(self) -> int:
        """The number of cycles from the end of a read's turn on the bus until its word arrives."""
        return self._cycles(self.dram.latency_ns)

    def _cycles(self, nanoseconds: float) -> int:
        # Round first, so that floating-point error does not turn a time of exactly n cycles into n + 1.
        return max(1, math.ceil(round(nanoseconds * self.clock_mhz / 1000, 9)))
