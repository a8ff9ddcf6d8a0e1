"""The stages that gather a row, and the base class of the stages that step through a row."""

from dataclasses import dataclass
from typing import ClassVar

from archsim.arith import ceil_div, index_bits
from archsim.targets.circuit.structure.pipeline import Stage
from archsim.targets.circuit.structure.ram import Ram


@dataclass(frozen=True)
class Gather(Stage):
    """Shifts `lanes` features per cycle into a register that holds the row."""

    name = "gather"
    takes: ClassVar[str] = "features"
    sends: ClassVar[str] = "rows"
    hands_over: ClassVar[bool] = True
    """Whether the next row must wait until this one is taken. If not, the stage sends one word per row."""
    features: int
    lanes: int
    input_bits: int
    tag_bits: int

    @property
    def per_beat(self) -> dict[str, int]:
        return {"features": self.lanes}

    @property
    def beats(self) -> int:
        return ceil_div(self.features, self.lanes)

    @property
    def value_bits(self) -> int:
        return self.input_bits


@dataclass(frozen=True)
class Quantize(Gather):
    """Compares each feature with the level edges, and gathers the levels."""

    name = "quantize"
    levels: int
    own_edges: bool = False
    """Whether each feature has separate edges. The memory then has one word per active cycle, for all lanes."""

    @property
    def value_bits(self) -> int:
        return index_bits(self.levels)

    @property
    def memories(self) -> dict[str, Ram]:
        bits = (self.levels - 1) * self.input_bits
        return {"edges": Ram(self.beats, self.lanes * bits) if self.own_edges else Ram(1, bits)}


@dataclass(frozen=True)
class Walk(Stage):
    """Steps through a row in `windows` x `groups` active cycles, and sends a word at the end of each window.

    A group is the part of the row that one active cycle reads. Groups form the inner loop, and the last group is padded
    with zeros.
    """

    takes: ClassVar[str] = "rows"
    sends: ClassVar[str] = "windows"
    addressed_by_group: ClassVar[bool] = False
    """Whether the group is part of the address that an active cycle reads. Otherwise it is an operand."""
    tag_bits: int
    row_bits: int
    group_bits: int
    windows: int
    streamed: bool
    """Whether the words that the stage reads come from DRAM."""

    @property
    def per_beat(self) -> dict[str, int]:
        return {"bits": self.group_bits}

    @property
    def groups(self) -> int:
        return ceil_div(self.row_bits, self.group_bits)


@dataclass(frozen=True)
class Fetch(Stage):
    """Steps through the row ahead of `reader`, and requests each of its words from DRAM."""

    name = "fetch"
    reader: Walk

    @property
    def per_beat(self) -> dict[str, int]:
        return {"reads": 1}

    @property
    def pending_bits(self) -> int:
        """The number of bits that are queued on the chip while a word is being read from DRAM."""
        return self.reader.tag_bits + (0 if self.reader.addressed_by_group else self.reader.group_bits)
