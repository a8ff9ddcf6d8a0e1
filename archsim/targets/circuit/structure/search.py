"""The stages that score a query against the model, and that update the model."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from archsim.arith import ceil_div, index_bits
from archsim.learning.datapath import Datapath
from archsim.targets.circuit.structure.answer import threshold_memory
from archsim.targets.circuit.structure.pipeline import Stage
from archsim.targets.circuit.structure.ram import Ram

QUERY_SLOTS = 4
"""The number of queries that retraining stores while their search results are pending."""


@dataclass(frozen=True)
class Search(Stage):
    """Splits each encoded window into slices of `window` dimensions, and scores one slice per cycle."""

    name = "search"
    path: Datapath
    window: int
    encode_window: int
    accumulators: Literal["dsp", "lut"]
    retrains: bool
    dsp_bits: int
    """The bit width of a DSP's wider operand."""
    doubts: bool = field(default=False, repr=False)
    """Whether it can answer "unknown". It is left out of the stage's `repr`, from which module names are derived."""

    @property
    def per_beat(self) -> dict[str, int]:
        return {"dimensions": self.window, "classes": self.path.classes}

    @property
    def windows(self) -> int:
        return ceil_div(self.path.dim, self.encode_window)

    @property
    def slices(self) -> int:
        return ceil_div(self.encode_window, self.window)

    @property
    def last_slices(self) -> int:
        return ceil_div(self.path.dim - (self.windows - 1) * self.encode_window, self.window)

    @cached_property
    def beats(self) -> int:
        return (self.windows - 1) * self.slices + self.last_slices

    @property
    def shares_products(self) -> bool:
        """Whether the classes of one vector share one multiplier per lane, and differ only in their signs."""
        if self.accumulators == "lut":
            return self.path.model_bits > 1 and self.path.query_bits > 1
        return self.path.compressed and self.path.product_bits <= self.dsp_bits

    @property
    def lane_sum_bits(self) -> int:
        """The bit width of the sum that one lane's DSP accumulates over a query."""
        return self.path.product_bits + index_bits(self.beats)

    @property
    def short_lanes(self) -> int:
        """The number of lanes that are not padding in a window's last slice."""
        return (self.encode_window - 1) % self.window + 1

    @property
    def last_lanes(self) -> int:
        """The number of lanes that are not padding in the query's last slice."""
        return (self.path.dim - 1) % self.encode_window % self.window + 1

    @property
    def padding_flags(self) -> int:
        """The number of flag bits that mark a slice as padded. One-bit elements need them, as they cannot be 0."""
        padded = self.path.query_bits == 1 and self.beats * self.window > self.path.dim
        return 2 if padded and (self.retrains or self.accumulators == "dsp") else 0

    @property
    def class_bits(self) -> int:
        return index_bits(self.path.classes)

    @property
    def tag_bits(self) -> int:
        """The bit width of a retraining row's tag: its class, its step, and a flag for the end of a batch."""
        return self.class_bits + self.path.step_bits + 1 if self.retrains else 0

    @property
    def keys(self) -> dict[str, Ram]:
        return {"keys": Ram(self.beats, self.window * self.path.per_vector)} if self.path.compressed else {}

    @cached_property
    def memories(self) -> dict[str, Ram]:
        model = Ram(self.beats, self.window * self.path.vectors * self.path.model_bits, written=self.retrains)
        margin = {"margin": Ram(1, self.path.score_bits - 1)} if self.retrains else {}
        return {"model": model, **self.keys, **margin, **threshold_memory(self.path.score_bits, self.doubts)}


@dataclass(frozen=True)
class Update(Stage):
    """Adds a misclassified query to the master copy, and copies the master to the model when a batch ends."""

    name = "update"
    search: Search

    @property
    def per_beat(self) -> dict[str, int]:
        return {"dimensions": self.search.window, "vectors": self.search.path.vectors}

    @cached_property
    def memories(self) -> dict[str, Ram]:
        search, path = self.search, self.search.path
        return {
            "master": Ram(search.beats, search.window * path.vectors * path.master_bits, written=True),
            "queries": Ram(
                search.beats * QUERY_SLOTS,
                search.window * path.query_bits + search.padding_flags,
                loaded=False,
                written=True,
            ),
            **search.keys,
        }
