"""A count of FPGA primitives, which the stages' models add up."""

from dataclasses import dataclass, field
from functools import lru_cache


@dataclass(slots=True)
class Cells:
    """A count of FPGA primitives, which can be added to another and multiplied by an integer.

    Instances are shared, so never modify one. The class is not frozen, because that would triple its construction time.
    """

    lut: float = 0
    """LUTs used as logic."""
    lutram: int = 0
    ff: int = 0
    dsp: int = 0
    bram: float = 0
    """Block RAM, in the blocks that a platform's budget counts."""
    dsp_fill: float = 0
    """The DSPs, each weighted by the fraction of its multiplier that the operands fill."""
    bram_ports: float = 0
    """The block RAM that one access enables. A second port counts again."""
    paired: int = field(default=0, compare=False)
    """The flip-flops that follow a LUT which nothing else reads, so that the two can share a cell."""
    widest_add: int = field(default=0, compare=False)
    """The bits of the longest carry chain. Like `widest_choice`, this is a maximum and not a sum."""
    widest_choice: int = field(default=0, compare=False)
    """The bits of the widest comparison whose outcome picks a word within the same cycle."""
    shifting: int = field(default=0, compare=False)
    """The LUTs and flip-flops through which a row of features shifts."""
    resting: int = field(default=0, compare=False)
    """The flip-flops that change only while the memories are loaded."""

    def __add__(self, other: "Cells") -> "Cells":
        return Cells(
            self.lut + other.lut,
            self.lutram + other.lutram,
            self.ff + other.ff,
            self.dsp + other.dsp,
            self.bram + other.bram,
            self.dsp_fill + other.dsp_fill,
            self.bram_ports + other.bram_ports,
            self.paired + other.paired,
            self.widest_add if self.widest_add > other.widest_add else other.widest_add,
            self.widest_choice if self.widest_choice > other.widest_choice else other.widest_choice,
            self.shifting + other.shifting,
            self.resting + other.resting,
        )

    def __mul__(self, count: int) -> "Cells":
        return Cells(
            self.lut * count,
            self.lutram * count,
            self.ff * count,
            self.dsp * count,
            self.bram * count,
            self.dsp_fill * count,
            self.bram_ports * count,
            self.paired * count,
            count and self.widest_add,
            count and self.widest_choice,
            self.shifting * count,
            self.resting * count,
        )


NO_CELLS = Cells()
MUX_INPUTS = 3


@lru_cache(maxsize=4096)
def registers(bits: int) -> Cells:
    """Return the cells of a plain register."""
    return Cells(ff=bits)


@lru_cache(maxsize=4096)
def logic(bits: int) -> Cells:
    """Return the cells of registered bits that are each a function of one LUT."""
    return Cells(lut=bits, ff=bits, paired=bits)
