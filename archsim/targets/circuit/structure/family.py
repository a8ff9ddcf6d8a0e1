"""The interface through which an algorithm family describes its hardware."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from archsim.arith import ceil_div
from archsim.learning.learner import Learner
from archsim.schema.base import Phase
from archsim.schema.fabric import Fabric
from archsim.schema.trace import Trace
from archsim.targets.circuit.structure.answer import answer_bits
from archsim.targets.circuit.structure.bundle import TRAIN_TAG_BITS, WRITES_IN_FLIGHT, Bundle
from archsim.targets.circuit.structure.front_end import source_stages
from archsim.targets.circuit.structure.pipeline import READS_IN_FLIGHT, Channel, Dram, Output, Pipeline, Stage
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.circuit.structure.rows import Fetch, Gather, Walk
from archsim.targets.circuit.structure.search import QUERY_SLOTS, Search, Update

Point = Mapping[str, Any]
"""A value for each hardware key that a design has."""

Parts = tuple[list[Stage], list[Channel]]


class Family(ABC):
    """The designs of one algorithm for one shape of data, one phase and one fabric."""

    dim = 1
    """The number of dimensions that `encode_window` divides, in a family that has that key."""

    def __init__(self, phase: Phase, trace: Trace, fabric: Fabric) -> None:
        self.phase, self.trace, self.fabric = phase, trace, fabric
        self.features = trace.features
        self.doubts = phase == "inference" and trace.threshold is not None
        """Whether the design can answer "unknown"."""

    @abstractmethod
    def variants(self) -> list[dict[str, Any]]:
        """Return every combination of the keys that select a structure. Earlier keys win in a conflict."""

    @abstractmethod
    def extents(self, variant: Point) -> dict[str, int]:
        """Return the most lanes that can be used, for each key that sizes the encoder."""

    @abstractmethod
    def row_beats(self, point: Point) -> int:
        """Return the encoder's active cycles per row. The other stages are sized to keep up."""

    @abstractmethod
    def build(self, point: Point) -> Pipeline | None:
        """Build the pipeline for a point, or return None if its keys are incompatible."""

    def windows(self, point: Point) -> int:
        """Return the number of words in which a row's outputs are sent, which determines the FIFO depth."""
        return ceil_div(self.dim, point.get("encode_window", self.dim))

    def input_lanes(self, point: Point, enough: int) -> int:
        """Return the number of features to take per cycle, given that `enough` would keep up."""
        return enough

    def unasked(self, variant: Point) -> bool:
        """Whether the structure may be chosen when the user has not named it."""
        return True

    def needs_dram(self, variant: Point) -> bool:
        """Whether the structure is ruled out on a platform without DRAM."""
        return "dram" in variant.values()

    def ignores(self, variant: Point) -> frozenset[str]:
        """Return the keys that this structure does not use. Setting one does not rule the structure out."""
        return frozenset()

    def join(self, *parts: Parts) -> Pipeline:
        stages = tuple(stage for stages, _ in parts for stage in stages)
        channels = tuple(channel for _, channels in parts for channel in channels)
        return Pipeline(self.phase, stages, channels, self.fabric)

    def gathering(self, gather: Gather, depth: int) -> Parts:
        """Return the stages up to `gather`: the input, and any feature extraction."""
        stages, channels = source_stages(self.trace.front, gather.lanes, gather.input_bits, gather.tag_bits, depth)
        features = Channel("features", stages[-1].name, depth, gather.lanes * gather.input_bits + gather.tag_bits)
        return [*stages, gather], [*channels, features, Channel(gather.sends, gather.name, 1)]

    def reading(self, reader: Walk, words: Ram) -> Parts:
        """Return `reader`, preceded by the stages that stream its `words` from DRAM if it needs them."""
        if not reader.streamed:
            return [reader], []
        fetch = Fetch(reader)
        widths = {"requests": words.address_bits, "words": words.width}
        widths |= {"pending": fetch.pending_bits} if fetch.pending_bits else {}
        channels = [Channel(name, fetch.name, READS_IN_FLIGHT, width) for name, width in widths.items()]
        return [fetch, Dram(words.depth, words.width), reader], channels


class HdcFamily(Family):
    """The designs of a hyperdimensional classifier. A subclass supplies the encoder, and shares the later stages."""

    def __init__(self, algorithm: Learner, phase: Phase, trace: Trace, fabric: Fabric) -> None:
        super().__init__(phase, trace, fabric)
        self.algorithm, self.path = algorithm, algorithm.datapath(trace.features, len(trace.class_rows))
        self.dim = self.path.dim
        self.class_rows = max(trace.class_rows)
        """The number of training rows in the largest class."""

    def after_encoder(self, point: Point) -> tuple[int, Parts] | None:
        """Return the bit width of a row's tag, and the stages that consume the encoder's windows."""
        depth = point["fifo_depth"]
        if self.phase == "train":
            return TRAIN_TAG_BITS, self._bundling(point["encode_window"], TRAIN_TAG_BITS, depth)
        search = self._search(point)
        return (search.tag_bits, self._searching(search, depth)) if search else None

    def accumulator_variants(self) -> list[dict[str, Any]]:
        return [{}] if self.phase == "train" else [{"accumulators": "lut"}, {"accumulators": "dsp"}]

    def _search(self, point: Point) -> Search | None:
        retrains, dsp = self.phase == "retrain", self.fabric.dsp
        sizes = point["window"], point["encode_window"]
        search = Search(self.path, *sizes, point["accumulators"], retrains, dsp.a_bits, self.doubts)
        return None if search.accumulators == "dsp" and search.lane_sum_bits > dsp.sum_bits else search

    def _searching(self, search: Search, depth: int) -> Parts:
        width = search.encode_window * self.path.query_bits + search.tag_bits
        windows = Channel("windows", "search", depth, width)
        if not search.retrains:
            bits = answer_bits(self.path.classes, self.path.score_bits, search.doubts)
            return [search, Output(bits)], [windows, Channel("results", "output", depth, bits)]
        return [search, Update(search), Output(search.class_bits)], [
            windows,
            Channel("batch", "search", 1, guard=True),
            Channel("verdicts", "update", QUERY_SLOTS, search.class_bits + search.tag_bits),
            Channel("pass", "update", 1, guard=True),
            Channel("results", "output", depth, search.class_bits),
        ]

    def _bundling(self, window: int, tag_bits: int, depth: int) -> Parts:
        query_bits = self.path.query_bits
        windows = ceil_div(self.path.dim, window)
        bundle = Bundle(window, windows, query_bits, query_bits + self.class_rows.bit_length())
        return [bundle, Output(window * bundle.sum_bits)], [
            Channel("windows", "bundle", depth, window * query_bits + tag_bits),
            Channel("writes", "bundle", min(windows, WRITES_IN_FLIGHT), guard=True),
            Channel("results", "output", depth, window * bundle.sum_bits),
        ]
