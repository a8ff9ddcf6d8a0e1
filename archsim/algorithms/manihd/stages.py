"""The stages that multiply a row by one of ManiHD's matrices."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from archsim.plugin.pipelines import Gather, Ram, Walk
from archsim.plugin.values import Layer, index_bits

LUT_WEIGHT_BITS = 4
"""The widest weights that are multiplied in LUTs, by picking among a feature's odd multiples."""

LIMB_BITS = 16
"""Half the bits of the widest weight. A weight that is too wide for a DSP is multiplied in two such limbs."""


@dataclass(frozen=True)
class Project(Walk):
    """Takes `lanes` features by `window` dimensions per active cycle. A dimension is the top bit of a wrapping sum."""

    name = "project"
    wraps: ClassVar[bool] = True
    layer: Layer
    lanes: int
    window: int
    in_luts: bool
    dsp_bits: int
    """The bit width of a DSP's wider operand."""

    @property
    def per_beat(self) -> dict[str, int]:
        return {"features": self.lanes, "dimensions" if self.wraps else "components": self.window}

    @property
    def matrix(self) -> Ram:
        return Ram(self.windows * self.groups, self.lanes * self.window * self.layer.weight_bits)

    @cached_property
    def memories(self) -> dict[str, Ram]:
        bias = {"bias": Ram(self.windows, self.window * self.layer.sum_bits)}
        return bias if self.streamed else bias | {"matrix": self.matrix}

    @property
    def multiple_bits(self) -> int:
        return multiple_bits(self.layer.input_bits, self.layer.weight_bits)

    @property
    def limbs(self) -> int:
        """The number of DSPs per product. The upper limb is not needed if the sum wraps below it."""
        return 2 if self.layer.weight_bits >= self.dsp_bits and self.layer.sum_bits > LIMB_BITS else 1

    @property
    def lane_sum_bits(self) -> int:
        """The bit width of the sum that one DSP accumulates over a window."""
        weight_bits = self.layer.weight_bits if self.layer.weight_bits < self.dsp_bits else LIMB_BITS
        return self.layer.input_bits + weight_bits + 1 + index_bits(self.groups)

    def limb_sum_bits(self, limb: int) -> int:
        return self.layer.sum_bits - limb * LIMB_BITS


@dataclass(frozen=True)
class Reduce(Project):
    """The first matrix of a factored projection, whose sums are shifted and clipped."""

    name = "reduce"
    takes = "whole"
    sends = "components"
    wraps = False


def multiple_bits(input_bits: int, weight_bits: int) -> int:
    return int((2**input_bits - 1) * (2**weight_bits - 1)).bit_length()


@dataclass(frozen=True)
class Regather(Gather):
    """Collects the row between the two matrices of a factored projection."""

    name = "regather"
    takes = "components"


@dataclass(frozen=True)
class FirstGather(Gather):
    """Collects the row before the first matrix of a factored projection."""

    sends = "whole"
