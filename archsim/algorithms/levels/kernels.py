"""The kernels with which a processor encodes by levels, folds, and trains with counters."""

from dataclasses import dataclass

from archsim.algorithms.levels.keys import LevelKeys, LookHDKeys
from archsim.plugin.programs import (
    SUM_BYTES,
    Access,
    EncoderKernels,
    Kernel,
    Operations,
    adds,
    macs,
    product,
    total,
    whole,
    word_bytes,
)
from archsim.plugin.values import Datapath, ceil_div

_BYTE_TERMS = 127
"""The number of +1 or -1 terms that an 8-bit lane can add before its sum must be widened."""

_MAX_PATTERNS = 2**128
"""A larger table is counted as this many patterns, so that its size stays a finite float. No memory is that large."""


@dataclass(frozen=True)
class Levels(EncoderKernels):
    """Adds a rotated level vector for each feature or, with `table`, one stored sum for each chunk."""

    algorithm: LevelKeys
    path: Datapath
    features: int
    table: bool

    @property
    def chunk(self) -> int:
        """The number of features that are summed before widening: LookHD's chunk, or as many as a byte can sum."""
        return min(self.features, self.algorithm.chunk if isinstance(self.algorithm, LookHDKeys) else _BYTE_TERMS)

    @property
    def chunks(self) -> int:
        return ceil_div(self.features, self.chunk)

    @property
    def patterns(self) -> int:
        return int(min(self.algorithm.levels**self.chunk, _MAX_PATTERNS))

    @property
    def source_bytes(self) -> int:
        """The size of the table, or of the level vectors with their ends repeated so that a rotation is an offset."""
        if self.table:
            return self.patterns * self.path.dim
        turns = self.chunk if isinstance(self.algorithm, LookHDKeys) else min(self.features, self.path.dim)
        return self.algorithm.levels * (self.path.dim + turns)

    @property
    def position_bytes(self) -> int:
        return self.chunks * self.path.dim if isinstance(self.algorithm, LookHDKeys) else 0

    @property
    def centre_bytes(self) -> int:
        return self.algorithm.centre * self.path.dim * word_bytes(self.path.query_bits)

    @property
    def edge_bytes(self) -> int:
        return self.algorithm.stored_edges(self.features) * word_bytes(self.algorithm.input_bits)

    @property
    def constant_bytes(self) -> float:
        return self.source_bytes + self.position_bytes + self.centre_bytes + self.edge_bytes

    def quantizing(self, rows: int) -> Kernel:
        """Return the kernel that compares each feature with every edge.

        With a table, computing the address takes one more step per feature.
        """
        values, bits = rows * self.features, self.algorithm.input_bits
        operations = total(adds(bits, values * (self.algorithm.levels - 1)), adds(16, values * self.table))
        edges = [Access(rows * self.edge_bytes, self.edge_bytes)] if self.edge_bytes else []
        return Kernel("encode", operations, (Access(values * word_bytes(bits)), *edges), values)

    def kernels(self, rows: int) -> tuple[Kernel, ...]:
        dim, bits = self.path.dim, self.path.query_bits
        terms = rows * dim * (self.chunks if self.table else self.features)
        quantizing = self.quantizing(rows)
        operations = total(
            quantizing.operations,
            adds(8, terms * (not self.table) + rows * self.position_bytes),
            adds(max(16, bits), rows * dim * (self.chunks + self.algorithm.centre)),
        )
        accesses = (
            *quantizing.accesses,
            Access(terms, self.source_bytes, piece=dim),
            Access(rows * self.position_bytes, self.position_bytes),
            Access(rows * self.centre_bytes, self.centre_bytes),
            whole(rows * dim * word_bytes(bits)),
        )
        return (Kernel("encode", operations, accesses, rows * dim),)


@dataclass(frozen=True)
class FoldedTable:
    """Encoding and search as one table: the scores are a bias plus one row of numbers for each feature."""

    levels: Levels

    @property
    def entry_bits(self) -> int:
        return self.levels.algorithm.entry_bits(self.levels.path)

    @property
    def entries(self) -> int:
        return self.levels.features * self.levels.algorithm.levels * self.levels.path.classes

    @property
    def sum_bits(self) -> int:
        return self.levels.algorithm.folded_score_bits(self.levels.path, self.levels.features)

    @property
    def table_bytes(self) -> float:
        return self.entries * word_bytes(self.entry_bits) + self.levels.path.classes * word_bytes(self.sum_bits)

    @property
    def constant_bytes(self) -> float:
        return self.table_bytes + self.levels.edge_bytes

    def kernel(self, rows: int) -> Kernel:
        classes, values = self.levels.path.classes, rows * self.levels.features
        piece, quantizing = classes * word_bytes(self.entry_bits), self.levels.quantizing(rows)
        addressing: Operations = {"scalar": values}
        operations = total(quantizing.operations, addressing, adds(self.sum_bits, (values + rows) * classes))
        accesses = (*quantizing.accesses, Access(values * piece, self.table_bytes, piece))
        threads = product("search", rows * classes, self.levels.features, {}, ()).threads
        return Kernel("search", operations, accesses, threads)


def counter_bytes(levels: Levels, largest_class: int) -> int:
    """Return the size of one class's counters."""
    return levels.chunks * levels.patterns * word_bytes(largest_class.bit_length())


def count(levels: Levels, largest_class: int, rows: int) -> Kernel:
    counted, size = rows * levels.chunks, word_bytes(largest_class.bit_length())
    counters = Access(2 * counted * size, counter_bytes(levels, largest_class), piece=2 * size)
    return levels.quantizing(rows).fused({"scalar": counted}, counters)


def weigh(levels: Levels, largest_class: int, occupied: int | None) -> Kernel:
    """Return the kernel that multiplies a class's counters by the table: all at once, or the `occupied` row by row."""
    dim, bits = levels.path.dim, largest_class.bit_length()
    counters, size = levels.chunks * levels.patterns, counter_bytes(levels, largest_class)
    if occupied is None:
        table = (whole(levels.source_bytes),)
        kernel = product("update", levels.chunks * dim, levels.patterns, macs(bits, counters * dim), table)
    else:
        # Scattered rows do not form a matrix, so the processor's units for 8-bit products cannot be used.
        operations = total(adds(bits, counters), macs(max(16, bits), occupied * dim), {"scalar": occupied})
        kernel = Kernel("update", operations, (Access(occupied * dim, levels.source_bytes, dim),), levels.chunks * dim)
    binding = adds(8 * SUM_BYTES, 2 * levels.chunks * dim)
    return kernel.fused(binding, Access(2 * size, size), whole(levels.position_bytes), whole(dim * SUM_BYTES))
