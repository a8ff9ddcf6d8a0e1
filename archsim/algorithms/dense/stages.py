"""The stages of inference: one for each layer, and one that finds the best class.

All the layers work at once, each on a different row.
"""

from dataclasses import dataclass, field
from functools import cached_property

from archsim.plugin.pipelines import Dsp, Gather, Ram, Walk, threshold_memory
from archsim.plugin.values import Layer, ceil_div, index_bits


@dataclass(frozen=True)
class Product:
    """A layer's arithmetic: `lanes` inputs by `window` outputs per active cycle."""

    layer: Layer
    number: int
    """The layer's place in the network, from 1."""
    hidden: bool
    """Whether the layer's sums are shifted and clipped. The last layer's sums are the scores."""
    lanes: int
    window: int
    in_luts: bool

    @property
    def groups(self) -> int:
        return ceil_div(self.layer.inputs, self.lanes)

    @property
    def windows(self) -> int:
        return ceil_div(self.layer.outputs, self.window)

    @property
    def product_bits(self) -> int:
        return self.layer.input_bits + self.layer.weight_bits

    @property
    def lane_sum_bits(self) -> int:
        """The bit width of the sum that one lane accumulates over a window."""
        return min(self.product_bits + index_bits(self.groups), self.layer.sum_bits)

    def sums_in(self, dsp: Dsp) -> bool:
        """Return whether each DSP accumulates, so that the lanes are added once per window instead of every cycle."""
        return not self.in_luts and self.groups > 1 and dsp.holds == "everything" and self.lane_sum_bits <= dsp.sum_bits

    def shifted_bits(self, first: int, count: int) -> int:
        """Return the bit width of the lanes' sum in LUTs over `count` weight bits, starting at bit `first`."""
        count = min(count, self.layer.weight_bits - first)
        return self.layer.input_bits + index_bits(self.lanes) + count * (count > 1)

    @property
    def matrix(self) -> Ram:
        return Ram(self.windows * self.groups, self.lanes * self.window * self.layer.weight_bits)

    @property
    def bias(self) -> Ram:
        return Ram(self.windows, self.window * self.layer.sum_bits)

    @property
    def sends(self) -> str:
        return f"hidden{self.number}" if self.hidden else "sums"


@dataclass(frozen=True)
class HeldLayer(Walk):
    """Holds a row, and steps through it once for each window of outputs."""

    product: Product

    @property
    def per_beat(self) -> dict[str, int]:
        return {"inputs": self.product.lanes, "outputs": self.product.window}

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"layer{self.product.number}"

    @property
    def takes(self) -> str:  # type: ignore[override]
        return f"rows{self.product.number}"

    @property
    def sends(self) -> str:  # type: ignore[override]
        return self.product.sends

    @cached_property
    def memories(self) -> dict[str, Ram]:
        return {"bias": self.product.bias} | ({} if self.streamed else {"matrix": self.product.matrix})


@dataclass(frozen=True)
class FlowingLayer(Gather):
    """A layer with all its outputs in one window. It reads each input only once, so it stores sums but no row."""

    hands_over = False
    source: str
    product: Product

    @property
    def per_beat(self) -> dict[str, int]:
        return {"inputs": self.product.lanes, "outputs": self.product.window}

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"layer{self.product.number}"

    @property
    def takes(self) -> str:  # type: ignore[override]
        return self.source

    @property
    def sends(self) -> str:  # type: ignore[override]
        return self.product.sends

    @cached_property
    def memories(self) -> dict[str, Ram]:
        return {"bias": self.product.bias, "matrix": self.product.matrix}


@dataclass(frozen=True)
class LayerGather(Gather):
    """Collects the row for a layer that holds its row."""

    source: str
    number: int

    @property
    def name(self) -> str:  # type: ignore[override]
        return f"gather{self.number}"

    @property
    def takes(self) -> str:  # type: ignore[override]
        return self.source

    @property
    def sends(self) -> str:  # type: ignore[override]
        return f"rows{self.number}"


@dataclass(frozen=True)
class Decide(Gather):
    """Takes `lanes` scores per active cycle, and keeps the best so far. Its `features` are the classes."""

    name = "decide"
    takes = "sums"
    sends = "results"
    hands_over = False
    doubts: bool = field(default=False, repr=False)

    @property
    def memories(self) -> dict[str, Ram]:
        return threshold_memory(self.input_bits, self.doubts)

    @property
    def per_beat(self) -> dict[str, int]:
        return {"classes": self.lanes}

    @property
    def class_bits(self) -> int:
        return index_bits(self.features)
