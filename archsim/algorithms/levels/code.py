"""Baseline HDC and LookHD in C: the direct encoder, the table encoder and the folded table."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.levels.encoder import LevelEncoder, quantize
from archsim.algorithms.levels.fold import Folded
from archsim.algorithms.levels.keys import LevelKeys, LookHDKeys
from archsim.plugin.c import Routine, Search, Source, render, sum_bytes
from archsim.plugin.learning import Trained
from archsim.plugin.programs import word_bytes
from archsim.plugin.values import Datapath, ceil_div, index_bits, signed_bits

_RUN, _BYTE = 15, 255
"""The largest values of a 4-bit counter and of an 8-bit counter."""
_OVERREAD = 3
"""The words past a table's end that a NEON load may touch."""
_MAX_PATTERNS = 2**128
"""A larger table is counted as this many patterns, so that its size stays a finite float. No memory is that large."""


@dataclass(frozen=True)
class Quantizer:
    """The C that finds a feature's level: a product for linear levels, and otherwise a binary search of the edges."""

    keys: LevelKeys
    features: int

    @property
    def steps(self) -> int:
        return index_bits(self.keys.levels) * (self.keys.quantizer != "linear")

    @property
    def stride(self) -> int:
        """The distance from one feature's edges to the next feature's."""
        return ((1 << self.steps) - 1) * self.keys.own_edges

    @property
    def table_bytes(self) -> int:
        return (self.stride * self.features or (1 << self.steps) - 1) * word_bytes(self.keys.input_bits)

    @property
    def read_bytes(self) -> int:
        return self.table_bytes

    def counts(self, function: str, times: int) -> Counter[str]:
        steps = {"linear": self.steps == 0, "first_edge": self.steps > 0, "next_edge": max(0, self.steps - 1)}
        steps["own_edges"] = self.keys.own_edges
        return Counter({f"{function}.{name}": times * count for name, count in steps.items()})

    def text(self, edges: NDArray[np.int64]) -> str:
        """Return the C text. The edges are padded with the largest value, which no feature exceeds."""
        spare = max(0, 2**self.steps - self.keys.levels)
        padded = np.pad(np.atleast_2d(edges), ((0, 0), (0, spare)), constant_values=2**self.keys.input_bits - 1)
        tree = [(2 * node + 1 << self.steps - depth - 1) - 1 for depth in range(self.steps) for node in range(2**depth)]
        return render(__package__, "quantize.c.j2", code=self, keys=self.keys, edges=padded[:, tree])


@dataclass(frozen=True)
class EncoderCode:
    """The C of the direct and table encoders, which count each dimension's -1 terms at one bit per element.

    Bit b of word w is dimension b * words + w, so that a rotation is an offset in words. The table holds each pattern's
    count of such terms as planes of bits, and a plane is added like a level vector, with its weight.
    """

    keys: LevelKeys
    path: Datapath
    features: int
    table: bool

    @property
    def quantizer(self) -> Quantizer:
        return Quantizer(self.keys, self.features)

    @property
    def bound(self) -> bool:
        """Whether there are position vectors."""
        return isinstance(self.keys, LookHDKeys)

    @property
    def chunk(self) -> int:
        return min(self.features, self.keys.chunk) if isinstance(self.keys, LookHDKeys) else self.features

    @property
    def chunks(self) -> int:
        return ceil_div(self.features, self.chunk)

    @property
    def terms(self) -> int:
        return self.chunks if self.table else self.features

    @property
    def planes(self) -> int:
        return self.chunk.bit_length() if self.table else 1

    @property
    def words(self) -> int:
        return ceil_div(self.path.dim, 32)

    @property
    def stride(self) -> int:
        """The number of words in a level vector, or in a pattern."""
        return self.planes * self.words if self.table else self.words + self.chunk - 1

    @property
    def vector_words(self) -> int:
        count = min(self.keys.levels**self.chunk, _MAX_PATTERNS) if self.table else self.keys.levels
        return int(count * self.stride + _OVERREAD)

    @property
    def position_words(self) -> int:
        return (self.chunks * self.words + _OVERREAD) * self.bound

    @property
    def index_bytes(self) -> int:
        return 2 if max(self.vector_words, self.position_words) <= 2**16 else 4

    @property
    def has_base(self) -> bool:
        """Whether each dimension's sum has a separate starting value."""
        return self.table or self.keys.centre

    @cached_property
    def search(self) -> Search:
        reach = 2 * self.features + 2 * self.terms * (2**self.planes - 1)
        return Search(self.path, signed_bits(reach), 32 * self.words)

    @property
    def _spills(self) -> int:
        """The number of times that the 8-bit counters are emptied for each word."""
        spills, held = 1, 0
        for plane in range(self.planes):
            for _ in range(ceil_div(self.terms, _RUN)):
                spills, held = (spills + 1, 0) if held + (_RUN << plane) > _BYTE else (spills, held)
                held += _RUN << plane
        return spills

    def routine(self) -> Routine:
        sweeps, quantizer = self.words * self.planes, self.quantizer
        term = "count_run." + ("bound_term" if self.bound else "term")
        listing = "list_terms." + ("pattern" if self.table else "bound_term" if self.bound else "term")
        runs, dim, totals = sweeps * ceil_div(self.terms, _RUN), self.path.dim, not self.path.compressed
        turns = {
            "list_terms.call": 1,
            listing: self.features,
            "list_terms.chunk": self.chunks * self.table,
            term: sweeps * self.terms,
            "count_run.call": runs,
            "spill.call": self.words * self._spills,
            "encode.call": 1,
            "encode.word": self.words,
            "encode.run": runs,
            "encode.base" if self.has_base else "encode.start": dim,
            "encode.tail": -dim % 32,
            "encode.total": dim * totals,
        }
        pieces = {
            listing: 1,
            "list_terms.loop": self.features > 2,
            "list_terms.chunks": self.bound and self.chunks > 1 and self.chunk > 1,
            term: 1,
            "count_run.planes": self.planes > 1,
            "spill.call": 1,
            "spill.words": self.words > 1,
            "encode.call": 1,
            "encode.word": self.words > 1,
            "encode.run": self.terms > _RUN,
            "encode.planes": self.planes > 1,
            "encode.spills": runs > self.words,
            "encode.base": self.has_base,
            "encode.tail": dim % 32 > 0,
            "encode.total": totals,
        }
        base = dim * self.search.query_bytes * self.has_base
        return Routine(
            "encode",
            quantizer.counts("list_terms", self.features) + Counter(turns),
            quantizer.counts("list_terms", 1) + Counter(pieces),
            table_bytes=4 * (self.vector_words + self.position_words) + base + quantizer.table_bytes,
            ram_bytes=self.terms * self.index_bytes * (1 + self.bound),
            read_bytes=4 * sweeps * self.terms * (1 + self.bound) + base + quantizer.read_bytes,
        )

    def source(self, trained: Trained) -> Source:
        encoder, dim = trained.model.encoder, self.path.dim
        assert isinstance(encoder, LevelEncoder)
        starts = np.arange(32) * self.words
        places = (starts + np.arange(self.words)[:, None]) % dim
        base, turned = self.features - trained.model.centre.astype(np.int64), encoder.positions < 0
        if self.table:
            vectors = np.concatenate([self._planes(encoder, pattern, places) for pattern in self._patterns()])
            # A position of -1 inverts every bit of a count, and a short last chunk is padded with level 0. Both add a
            # constant error, so the base is chosen to give the right query for a row of zeros.
            counts = (self.chunk - encoder.chunk_vectors(np.zeros((1, self.chunk), np.uint8))) // 2
            counted = np.where(turned, 2**self.planes - 1 - counts, counts).sum(axis=0)
            base += encoder.encode_levels(np.zeros((1, self.features), np.uint8))[0] + 2 * counted - self.features
        else:
            vectors = _words(encoder.levels[:, (starts + np.arange(1 - self.chunk, self.words)[:, None]) % dim] < 0)
        vectors, positions = (np.pad(each.ravel(), (0, _OVERREAD)) for each in (vectors, _words(turned[:, places])))
        text = render(__package__, "encode.c.j2", code=self, vectors=vectors, positions=positions, base=base)
        return self.search.source((self.quantizer.text(encoder.edges), text), trained, self.keys.batch)

    def _patterns(self) -> list[NDArray[np.uint8]]:
        """Return all the patterns, in blocks. A chunk's first feature is the lowest digit of its address."""
        levels = self.keys.levels
        digits = np.arange(levels**self.chunk)[:, None] // levels ** np.arange(self.chunk) % levels
        return np.array_split(digits.astype(np.uint8), ceil_div(len(digits), 256))

    def _planes(
        self, encoder: LevelEncoder, patterns: NDArray[np.uint8], places: NDArray[np.int64]
    ) -> NDArray[np.uint32]:
        counts = ((self.chunk - encoder.chunk_vectors(patterns)) // 2).astype(np.uint8)[:, places]
        return np.stack([_words(counts >> plane & 1 > 0) for plane in range(self.planes)], axis=1)


def _words(bits: NDArray[np.bool_]) -> NDArray[np.uint32]:
    """Pack the 32 bits of the last axis into a word, lowest bit first."""
    return np.ascontiguousarray(np.packbits(bits, axis=-1, bitorder="little")).view("<u4")[..., 0]


@dataclass(frozen=True)
class FoldedCode:
    """The C of the folded table. Entries of up to 8 bits share a word, and two are summed at once in a register."""

    keys: LevelKeys
    path: Datapath
    features: int

    @property
    def quantizer(self) -> Quantizer:
        return Quantizer(self.keys, self.features)

    @property
    def entry_bits(self) -> int:
        return self.keys.entry_bits(self.path)

    @property
    def score_bits(self) -> int:
        return self.keys.folded_score_bits(self.path, self.features)

    @property
    def field_bits(self) -> int:
        return max(4, 1 << index_bits(self.entry_bits))

    @property
    def packed(self) -> bool:
        return self.field_bits <= 8

    @property
    def per_cell(self) -> int:
        return 32 // self.field_bits if self.packed else 1

    @property
    def cell_bytes(self) -> int:
        return 4 if self.packed else self.field_bits // 8

    @property
    def row_cells(self) -> int:
        return ceil_div(self.path.classes, self.per_cell)

    @property
    def passes(self) -> int:
        """The number of passes over the table. Each pass keeps at most eight registers of sums."""
        return ceil_div(self.row_cells, 16 // self.per_cell if self.packed else 32 // sum_bytes(self.score_bits))

    @property
    def pass_cells(self) -> int:
        return ceil_div(self.row_cells, self.passes)

    @property
    def span(self) -> int:
        """The number of features whose entries can be summed in half a register."""
        return min(self.features, (2**16 - 1) // (2**self.field_bits - 1)) if self.packed else self.features

    @property
    def cells(self) -> int:
        """The table's length in cells, with padding because the last pass may read past the end of a row."""
        spare = self.passes * self.pass_cells - self.row_cells + _OVERREAD * (self.field_bits == 8)
        return self.features * self.keys.levels * self.row_cells + spare

    @property
    def sums(self) -> int:
        return self.passes * self.pass_cells * self.per_cell

    def routine(self) -> Routine:
        quantizer, size, listed = self.quantizer, sum_bytes(self.score_bits), self.passes > 1
        cell = "add_rows.cell" + ("_wide" if size > 4 and not self.packed else str(self.field_bits))
        spans, visits = ceil_div(self.features, self.span), self.features * self.passes
        leveller, row = ("entry", "add_rows.listed_row") if listed else ("add_rows", "add_rows.row")
        registers = self.pass_cells * (self.per_cell // 2 or size // 4)
        crowded = max(0, registers + (quantizer.steps > 1) + self.keys.own_edges - 8) * (not listed)
        turns = {
            "entry.level": self.features * listed,
            "entry.bias": self.sums,
            "entry.pass": self.passes * spans,
            row: visits,
            cell: visits * self.pass_cells,
            "add_rows.crowded": visits * crowded,
            "add_rows.product": visits * (self.row_cells.bit_count() > 1),
            "add_rows.call": self.passes * spans,
            "add_rows.sum": self.sums * spans,
        }
        pieces = {
            "entry.level": listed,
            "entry.bias": min(3, self.sums) * size // 4,
            "entry.padding": self.sums > self.path.classes,
            "entry.pass": spans > 1,
            row: 1,
            cell: self.pass_cells,
            "add_rows.crowded": crowded,
            "add_rows.loop": self.features > 1,
        }
        bias = self.path.classes * size
        return Routine(
            "search",
            quantizer.counts(leveller, self.features) + Counter(turns),
            quantizer.counts(leveller, 1) + Counter(pieces),
            table_bytes=self.cells * self.cell_bytes + bias + quantizer.table_bytes,
            ram_bytes=self.sums * size + self.features * listed,
            read_bytes=visits * self.pass_cells * self.cell_bytes + bias + quantizer.read_bytes,
        )

    def source(self, edges: NDArray[np.int64], folded: Folded) -> Source:
        offset, classes = self.packed << (self.field_bits - 1), self.path.classes
        fields = np.pad(folded.table + offset, ((0, 0), (0, 0), (0, self.row_cells * self.per_cell - classes)))
        cells = (fields.reshape(-1, self.per_cell) << np.arange(self.per_cell) * self.field_bits).sum(axis=1)
        values = {"cells": np.pad(cells, (0, self.cells - len(cells))), "bias": folded.bias - offset * self.features}
        text = render(__package__, "fold.c.j2", code=self, size=sum_bytes(self.score_bits), **values)
        return Source((self.quantizer.text(edges), text), self.score_bits, lambda x: folded.scores(quantize(edges, x)))
