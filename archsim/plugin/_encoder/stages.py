"""The structure of a plug-in's stage."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from archsim.plugin._encoder.description import EncoderStage, ScanStage, Table
from archsim.plugin.pipelines import Ram, Walk
from archsim.plugin.values import index_bits


@dataclass(frozen=True)
class Encode(Walk):
    """A plug-in's stage, which takes `lanes` features for each of `window` dimensions per active cycle."""

    name = "encode"
    described: EncoderStage | ScanStage
    dim: int
    features: int
    lanes: int
    window: int
    query_bits: int
    circuit: Callable[[], Any] = field(compare=False, repr=False)

    @property
    def per_beat(self) -> dict[str, int]:
        return {"features": self.lanes, "dimensions": self.window}

    @property
    def feature_bits(self) -> int:
        return self.group_bits // self.lanes

    @property
    def reach(self) -> int:
        """The number of dimensions below the window whose terms are also needed."""
        return 0

    @property
    def tables(self) -> dict[str, Table]:
        return {**self.described.term.tables, **self.described.finish.tables}

    def dimensions(self, table_name: str) -> int:
        """Return the number of dimensions in one memory word of the table."""
        return self.window + self.reach if table_name in self.described.term.tables else self.window

    def dimension_bits(self, table: Table) -> int:
        """Return one dimension's bits in a memory word of the table."""
        return table.entries * table.bits * (self.lanes if table.per_feature else 1)

    @cached_property
    def memories(self) -> dict[str, Ram]:
        return {
            name: Ram(
                self.windows * (self.groups if table.per_feature else 1),
                self.dimensions(name) * self.dimension_bits(table),
            )
            for name, table in self.tables.items()
        }


@dataclass(frozen=True)
class Sum(Encode):
    """A stage that adds up one term for each feature."""

    described: EncoderStage

    @property
    def total_bits(self) -> int:
        return self.described.term_bits + index_bits(self.features)

    @property
    def padded_lanes(self) -> int:
        """The lanes that have no feature in the last group. Their terms are replaced by 0."""
        return -self.features % self.lanes


@dataclass(frozen=True)
class Scan(Encode):
    """A stage that updates each dimension's state with one term of each active cycle's features."""

    described: ScanStage

    @property
    def reach(self) -> int:
        return self.described.reach
