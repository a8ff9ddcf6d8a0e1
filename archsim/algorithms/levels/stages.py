"""The structure of the stages that encode by levels, that fold, and that train with counters."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from archsim.plugin.pipelines import Ram, Stage, Walk, threshold_memory
from archsim.plugin.values import ceil_div, index_bits


@dataclass(frozen=True)
class Lookup:
    """The division of chunks x dimensions into active cycles, each of `lanes` chunks by `window` dimensions.

    A row takes `windows` x `groups` cycles, with the groups innermost. Features and chunks that pad the last group are
    at level 0. They add a constant, which the bias removes.
    """

    features: int
    levels: int
    chunk: int
    dim: int
    lanes: int
    window: int
    bound: bool
    """Whether chunks are bound to position vectors. Baseline HDC rotates each feature by its index instead."""

    @cached_property
    def groups(self) -> int:
        return ceil_div(self.features, self.chunk * self.lanes)

    @cached_property
    def windows(self) -> int:
        return ceil_div(self.dim, self.window)

    @property
    def level_bits(self) -> int:
        return index_bits(self.levels)

    @property
    def pattern_bits(self) -> int:
        """The bits of a chunk's concatenated levels, which address the table."""
        return self.chunk * self.level_bits

    @property
    def row_bits(self) -> int:
        return self.features * self.level_bits

    @property
    def group_bits(self) -> int:
        return self.lanes * self.pattern_bits

    @property
    def element_bits(self) -> int:
        """The bits of a table element, which counts the +1s among a chunk's terms."""
        return self.chunk.bit_length()

    def table(self, readers: int) -> Ram:
        return Ram(self.windows << self.pattern_bits, self.window * self.element_bits, readers, fixed=True)


@dataclass(frozen=True)
class Encode(Walk):
    """Counts each dimension's +1 terms, and sends the window `2 * count + bias`."""

    name = "encode"
    addressed_by_group = True
    lookup: Lookup
    source: Literal["direct", "bram", "dram"]
    query_bits: int
    lut_inputs: int

    @property
    def per_beat(self) -> dict[str, int]:
        lookup = self.lookup
        return {"features": min(lookup.lanes * lookup.chunk, lookup.features), "dimensions": lookup.window}

    @property
    def reach(self) -> int:
        """The largest difference in rotation between the features of one active cycle."""
        return (self.lookup.chunk if self.lookup.bound else self.lookup.lanes) - 1

    @property
    def rotation_step(self) -> int:
        """The number of dimensions between adjacent words of the level memory.

        Baseline HDC needs a word for each rotation at which a cycle starts.
        """
        lookup = self.lookup
        rotates = not lookup.bound and self.groups > 1
        return math.gcd(lookup.window * (self.windows > 1), lookup.lanes * rotates) or 1

    @property
    def strides(self) -> tuple[int, int]:
        """The distance in words of the level memory between adjacent windows, and between adjacent groups."""
        lookup, step = self.lookup, self.rotation_step
        return lookup.window // step * (self.windows > 1), lookup.lanes // step * (not lookup.bound)

    @cached_property
    def tallies(self) -> tuple[int, ...]:
        """The sizes of the groups in which the direct encoder counts terms. A group and its sign fit one LUT."""
        run, limit = self.reach + 1, self.lut_inputs - self.lookup.bound
        sizes = (limit,) * (run // limit) + (run % limit,) * bool(run % limit)
        return sizes * (self.lookup.lanes if self.lookup.bound else 1)

    @cached_property
    def memories(self) -> dict[str, Ram]:
        lookup = self.lookup
        memories = {"bias": Ram(lookup.windows, lookup.window * self.query_bits, fixed=True)}
        if lookup.bound:
            memories["positions"] = Ram(lookup.windows * lookup.groups, lookup.lanes * lookup.window, fixed=True)
        if self.source == "bram":
            memories["table"] = lookup.table(lookup.lanes)
        if self.source == "direct":
            per_window, per_group = self.strides
            words = (lookup.windows - 1) * per_window + (lookup.groups - 1) * per_group + 1
            memories["levels"] = Ram(words, lookup.levels * (lookup.window + self.reach), fixed=True)
        return memories


@dataclass(frozen=True)
class Fold(Walk):
    """Adds up the class scores that each feature's level looks up, for `lanes` features per active cycle."""

    name = "fold"
    sends = "results"
    lanes: int
    classes: int
    entry_bits: int
    score_bits: int
    narrowed: bool
    host_flops: int
    """The floating-point operations with which the host folds the model."""
    doubts: bool = field(default=False, repr=False)

    @property
    def per_beat(self) -> dict[str, int]:
        return {"features": self.lanes, "classes": self.classes}

    @property
    def level_bits(self) -> int:
        return self.group_bits // self.lanes

    @property
    def table(self) -> Ram:
        """The score table that one lane reads: a row for each of its features and each level."""
        return Ram(self.groups << self.level_bits, self.classes * self.entry_bits, pooled=self.lanes > 1)

    @cached_property
    def memories(self) -> dict[str, Ram]:
        tables = {f"scores{lane}": self.table for lane in range(self.lanes)}
        return (
            tables | {"bias": Ram(1, self.classes * self.score_bits)} | threshold_memory(self.score_bits, self.doubts)
        )


@dataclass(frozen=True)
class Count(Walk):
    """Counts how often each chunk shows each pattern. Every lane has its own counters."""

    name = "count"
    lookup: Lookup
    class_rows: int
    sparse: bool
    """Whether each lane also lists the counters that it has touched."""

    @property
    def per_beat(self) -> dict[str, int]:
        return {"chunks": self.lookup.lanes}

    @property
    def count_bits(self) -> int:
        return self.class_rows.bit_length()

    @property
    def counters(self) -> Ram:
        return Ram(self.lookup.groups << self.lookup.pattern_bits, self.count_bits, loaded=False, written=True)

    @property
    def touched(self) -> Ram:
        entries = self.lookup.groups * min(self.class_rows, 1 << self.lookup.pattern_bits)
        return Ram(entries, self.counters.address_bits, loaded=False, written=True)


@dataclass(frozen=True)
class Weigh(Stage):
    """Adds table rows weighted by their counters, and clears the counters during the last window."""

    name = "weigh"
    count: Count
    in_luts: bool = False
    """Whether the products are computed in LUTs, as in the paper, instead of in DSPs."""

    @property
    def per_beat(self) -> dict[str, int]:
        return {"chunks": self.count.lookup.lanes, "dimensions": self.count.lookup.window}

    @property
    def lane_sum_bits(self) -> int:
        lookup = self.count.lookup
        return lookup.element_bits + self.count.count_bits + index_bits(lookup.groups)

    @property
    def sum_bits(self) -> int:
        return self.lane_sum_bits + index_bits(self.count.lookup.lanes)

    @property
    def positions(self) -> Ram:
        """The memory of one lane's position vectors.

        Each lane needs a separate memory, because the lanes' listed counters can lie in different groups.
        """
        lookup = self.count.lookup
        return Ram(lookup.windows << index_bits(lookup.groups), lookup.window, fixed=True)

    @cached_property
    def memories(self) -> dict[str, Ram]:
        lookup = self.count.lookup
        table = lookup.table(lookup.lanes if self.count.sparse else 1)
        return {"table": table} | {f"positions{lane}": self.positions for lane in range(lookup.lanes)}
