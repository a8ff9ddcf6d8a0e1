"""The UART that `archsim build` puts around a pipeline: its primitives, and the time that a query takes on its line."""

import math
from dataclasses import dataclass

from archsim.targets.circuit.structure.pipeline import Pipeline
from archsim.targets.circuit.structure.serial import BYTE_BITS, Serial
from archsim.targets.fpga.cells import Cells, logic, registers
from archsim.targets.fpga.mapper import Mapper
from archsim.targets.fpga.ports import Ports

_CONTROL = Cells(lut=60, ff=28, paired=20)
"""The flags of the receiver, the sender, the commands and the reset, as Yosys counts them."""
_CHECKS = Cells(lut=45, ff=30, paired=26)
"""The cells of the CRC, its comparison and the answer counter. They were checked against Yosys on both families."""

_BIT_CYCLES = 50
"""The assumed cycles per UART bit in a design that uses another link. It only sizes two counters."""
_HANDOVER_CYCLES = 4
"""The cycles from the receiver to the pipeline, and from the pipeline to the sender."""
_FAST_HOST = 1.01
"""The factor by which a host's baud rate may exceed the nominal rate."""


def around(pipeline: Pipeline, ports: Ports) -> Serial:
    return Serial(pipeline, round(ports.clock_mhz * 1e6 / ports.baud) if ports.baud else _BIT_CYCLES)


def model(link: Serial, cells: Mapper) -> Cells:
    counts = (
        link.bit_cycles,
        link.bit_cycles,
        BYTE_BITS,
        BYTE_BITS,
        link.word_bytes,
        link.row_words,
        link.load_bytes,
        link.answer_bytes,
    )
    held = registers(8 * (1 + max(link.word_bytes, link.load_bytes))) + logic(8 * link.answer_bytes)
    held += registers(cells.registered * sum(link.load_fields.values()))
    return sum(map(cells.counter, counts), _CONTROL + _CHECKS + held)


@dataclass(frozen=True)
class Line:
    """The timing of the UART, on which the host sends rows without waiting for their answers.

    There is no flow control. The host pads each row, so that the next row cannot be complete before this one is
    answered.
    """

    link: Serial
    clock_mhz: float
    baud: int
    work_cycles: int
    """The cycles from a row's last word to its result, in an empty pipeline."""

    @property
    def _byte_cycles(self) -> float:
        return BYTE_BITS * self.clock_mhz * 1e6 / self.baud

    @property
    def _answer_cycles(self) -> int:
        return self.link.answer_bytes * BYTE_BITS * self.link.bit_cycles

    @property
    def padding_bytes(self) -> int:
        needed_cycles = (max(self.work_cycles, self._answer_cycles) + _HANDOVER_CYCLES) * _FAST_HOST
        return max(0, math.ceil(needed_cycles / self._byte_cycles) - self.link.row_bytes)

    @property
    def waits_for_the_work(self) -> bool:
        return self.padding_bytes > 0 and self.work_cycles > self._answer_cycles

    @property
    def query_bytes(self) -> int:
        """The bytes that the host sends per query, including padding."""
        return self.link.row_bytes + self.padding_bytes

    @property
    def queries_per_s(self) -> float:
        return self.baud / BYTE_BITS / self.query_bytes

    @property
    def interval_cycles(self) -> int:
        return round(self.query_bytes * self._byte_cycles)

    @property
    def latency_cycles(self) -> int:
        """The cycles from a row's first bit to its answer's last bit, at the FPGA's pins."""
        return round(self.link.row_bytes * self._byte_cycles) + self.work_cycles + self._answer_cycles
