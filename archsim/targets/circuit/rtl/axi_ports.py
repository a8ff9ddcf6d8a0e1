"""The AXI wrapper's interface to a host: the widths of its buses, and its registers."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from archsim.arith import ceil_div, index_bits
from archsim.targets.circuit.structure.pipeline import Dram, Input, Output, Pipeline
from archsim.targets.circuit.structure.ram import Ram

WIDEST_BUS = 512
LITE_BITS = 32
PAGE_BYTES = 4096
"""No AXI4 burst may cross a multiple of this."""

REGISTERS = {"status": 0x00, "memory": 0x04, "address": 0x08, "data": 0x0C, "dram_base": 0x10}
STATUS = ("idle", "short_packet", "dram_error")
"""The bits of `status`, from the lowest."""


class Bus(NamedTuple):
    """A bus of `bits` bits, which carries a word in `beats` transfers, the lowest bits first."""

    bits: int
    beats: int

    @classmethod
    def of(cls, word_bits: int, narrowest: int = 8) -> "Bus":
        bits = min(WIDEST_BUS, max(narrowest, 1 << index_bits(word_bits)))
        return cls(bits, ceil_div(word_bits, bits))

    @property
    def stride(self) -> int:
        """Bytes from one word to the next in DRAM. As a power of two, it keeps each burst within a page."""
        return self.bits // 8 << index_bits(self.beats)


class Loaded(NamedTuple):
    stage: str
    place: int
    """The memory's index among those of its stage."""
    name: str
    ram: Ram


@dataclass(frozen=True)
class Wrapper:
    pipeline: Pipeline
    row_words: int
    result_words: int
    """The result words per row, or per class in training."""
    drain: int
    """The number of cycles after the last result in which a memory may still be written."""

    @property
    def input(self) -> Bus:
        """The input bus. A word's tag lies above its values."""
        return Bus.of(self.pipeline[Input].bits + self.pipeline[Input].tag_bits)

    @property
    def output(self) -> Bus:
        return Bus.of(self.pipeline[Output].bits)

    @property
    def dram(self) -> Bus | None:
        stage = self.pipeline.find(Dram)
        return Bus.of(stage.bits, 32) if stage else None

    @cached_property
    def memories(self) -> list[Loaded]:
        """The loadable memories, in the order in which the register `memory` numbers them."""
        return [
            Loaded(stage.name, place, name, ram)
            for stage in self.pipeline.stages
            for place, (name, ram) in enumerate(stage.memories.items())
            if ram.on_the_bus(self.pipeline.fabric)
        ]
