"""The UART around an inference pipeline in a bitstream, over which a host sends rows and new models."""

from dataclasses import dataclass
from functools import cached_property

from archsim.arith import ceil_div, index_bits
from archsim.targets.circuit.structure.pipeline import Input, Output, Pipeline
from archsim.targets.circuit.structure.rows import Gather

QUERY, LOAD = b"QL"
"""The byte that starts a row, and the byte that starts one write to a memory."""
PADDING = 0
"""The byte that is ignored between two commands."""
CHECK_BYTES = 2
"""The length of the CRC that ends each command.

It is the CRC-16/XMODEM of all commands since the reset, without their CRCs and padding.
"""
PIECE_BITS = 7
"""The data bits in each byte of an answer. Only the last byte sets the eighth bit, and it counts the answers."""
BYTE_BITS = 10
"""The bits per byte on the line: a start bit, eight data bits and a stop bit."""


@dataclass(frozen=True)
class Serial:
    pipeline: Pipeline
    bit_cycles: int
    """The number of clock cycles per bit on the line."""

    @property
    def row_words(self) -> int:
        return next(stage for stage in self.pipeline.stages if isinstance(stage, Gather)).beats

    @property
    def word_bytes(self) -> int:
        return ceil_div(self.pipeline[Input].bits, 8)

    @property
    def row_bytes(self) -> int:
        """The bytes of a row, including the command and the CRC."""
        return 1 + self.row_words * self.word_bytes + CHECK_BYTES

    @property
    def answer_bytes(self) -> int:
        return ceil_div(self.pipeline[Output].bits, PIECE_BITS) + 1

    @cached_property
    def load_fields(self) -> dict[str, int]:
        """The bit width of each field of a write, starting from the lowest field."""
        fabric, stages = self.pipeline.fabric, self.pipeline.stages
        rams = [ram for stage in stages for ram in stage.memories.values() if ram.loaded]
        return {
            "data": fabric.block_ram.load_bits,
            "address": max((ram.address_bits for ram in rams), default=0),
            "bank": index_bits(max((ram.banks(fabric) for ram in rams), default=1)),
            "memory": index_bits(max(1, *(len(stage.memories) for stage in stages))),
            "stage": index_bits(len(stages)),
        }

    @property
    def load_bytes(self) -> int:
        return ceil_div(sum(self.load_fields.values()), 8)
