"""The structure of the multiply-add array that trains.

One array of `feature_lanes` x `component_lanes` multipliers works through every layer, a tile of weights at a time, and
holds each tile for all the rows of a batch.
"""

from dataclasses import dataclass
from functools import cached_property

from archsim.arith import ceil_div
from archsim.schema.trace import Layer
from archsim.targets.circuit.structure.pipeline import Stage

TRAINING_BITS = 16
"""The bit width of both operands in training. Training at this width is assumed to match floating point."""

STATE_BITS = 2 * 24
"""The bits of a weight and its velocity during training."""


@dataclass(frozen=True)
class MacArray(Stage):
    name = "array"
    layers: tuple[Layer, ...]
    feature_lanes: int
    component_lanes: int
    multipliers: str
    streamed: bool
    """Whether the weights come from DRAM."""
    batch: int

    @property
    def per_beat(self) -> dict[str, int]:
        return {"inputs": self.feature_lanes, "outputs": self.component_lanes}

    @property
    def lanes(self) -> int:
        return self.feature_lanes * self.component_lanes

    def tiles(self, layer: Layer) -> int:
        return ceil_div(layer.inputs, self.feature_lanes) * ceil_div(layer.outputs, self.component_lanes)

    @cached_property
    def all_tiles(self) -> int:
        return sum(map(self.tiles, self.layers))

    @property
    def parts(self) -> int:
        """The number of words in which a tile is fetched. A tile that is held for a batch can use a narrower memory."""
        return min(self.batch, self.lanes)

    @property
    def word_bits(self) -> int:
        return ceil_div(self.lanes, self.parts) * STATE_BITS

    @property
    def row_beats(self) -> int:
        return ceil_div(self.layers[0].inputs, self.feature_lanes)
