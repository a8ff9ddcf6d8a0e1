"""`lookhd-logic` on a processor. Its C reads only the chunks that each class has kept."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from archsim.algorithms.logic.keys import LogicKeys
from archsim.plugin.c import Routine, Source, render
from archsim.plugin.programs import LABEL_BYTES, Access, Batch, Kernel, Plan, Programs, adds, sizes, total, word_bytes
from archsim.plugin.values import ConstantTables, Phase, Trace, ceil_div, index_bits

_SCORE_BITS = 32
_CYCLES = {"quantizer": 10, "edge": 4, "class": 12, "chunk": 12, "place": 4}
"""The Cortex-M4 cycles per iteration of each loop, counted from its instructions."""
_CODE_BYTES = {"loops": 130, "place": 10}


@dataclass(frozen=True)
class TableCode:
    keys: LogicKeys
    tables: ConstantTables

    @property
    def field_bits(self) -> int:
        """The bits that a table row takes in memory. Narrow rows share a byte."""
        return 1 << index_bits(self.keys.table_bits)

    @property
    def table_size(self) -> int:
        """The bytes of one chunk's table."""
        return ceil_div(self.tables.rows.shape[-1] * self.field_bits, 8)

    @property
    def feature_size(self) -> int:
        """The bytes of a feature's index."""
        return word_bytes(index_bits(int(self.tables.features.max()) + 1))

    @property
    def quantizer_size(self) -> int:
        return word_bytes(index_bits(len(self.tables.features)))

    @property
    def lookups(self) -> int:
        return self.tables.chunks.size // self.keys.chunk

    @property
    def wiring_bytes(self) -> int:
        """The bytes that one query reads, apart from the tables."""
        own = self.tables
        quantizers = own.features.size * self.feature_size + own.edges.size * word_bytes(own.input_bits)
        return quantizers + own.chunks.size * self.quantizer_size + own.bias.size * _SCORE_BITS // 8

    @property
    def stored_bytes(self) -> int:
        return self.wiring_bytes + self.lookups * self.table_size

    @property
    def working_bytes(self) -> int:
        return self.tables.features.size + self.tables.bias.size * _SCORE_BITS // 8

    def routine(self) -> Routine:
        own = self.tables
        turns = {"quantizer": own.features.size, "edge": own.edges.size, "class": own.bias.size}
        turns |= {"chunk": self.lookups, "place": own.chunks.size}
        return Routine(
            "search",
            {},
            table_bytes=self.stored_bytes,
            ram_bytes=self.working_bytes,
            read_bytes=self.wiring_bytes + self.lookups,
            own_cycles=sum(_CYCLES[name] * count for name, count in turns.items()),
            own_code_bytes=_CODE_BYTES["loops"] + _CODE_BYTES["place"] * self.keys.chunk,
        )

    def kernel(self, rows: int) -> Kernel:
        own = self.tables
        compares = adds(own.input_bits, rows * own.edges.size)
        # Each feature, level and row is fetched from a separate address, so vector units do not speed up the fetches.
        fetches = rows * (own.features.size + own.chunks.size + self.lookups)
        operations = total(compares, {"scalar": fetches}, adds(_SCORE_BITS, rows * self.lookups))
        tables = Access(rows * self.lookups, self.lookups * self.table_size, piece=1)
        return Kernel(
            "search", operations, (Access(rows * self.wiring_bytes, self.wiring_bytes), tables), rows * self.lookups
        )

    def source(self) -> Source:
        per_byte, rows = 8 // self.field_bits, self.tables.rows.reshape(self.lookups, -1)
        fields = np.pad(rows, ((0, 0), (0, self.table_size * per_byte - rows.shape[1]))).reshape(-1, per_byte)
        packed = (fields << self.field_bits * np.arange(per_byte)).sum(axis=1)
        text = render(__package__, "tables.c.j2", code=self, keys=self.keys, own=self.tables, packed=packed)
        return Source((text,), _SCORE_BITS, self.tables.scores)


@dataclass(frozen=True)
class TablePrograms(Programs):
    keys: LogicKeys

    def _code(self, trace: Trace) -> TableCode:
        assert isinstance(trace.constants, ConstantTables)
        return TableCode(self.keys, trace.constants)

    def routines(self, trace: Trace, point: Mapping[str, Any]) -> tuple[Routine, ...]:
        return (self._code(trace).routine(),)

    def plan(self, phase: Phase, trace: Trace, point: Mapping[str, Any]) -> Plan:
        code, row_bytes = self._code(trace), trace.features * word_bytes(self.keys.input_bits)

        def step(rows: int) -> Batch:
            return Batch((code.kernel(rows).fused({}, Access(rows * row_bytes)),), rows * row_bytes, rows * LABEL_BYTES)

        stream = tuple((step(rows), times) for rows, times in sizes(trace.queries, point["batch"]))
        return Plan((stream,), (stream[0][0],), code.stored_bytes, point["batch"] * (row_bytes + code.working_bytes))
