"""The conversion of a trained model to bit heaps, whose sums are the class scores."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from archsim.arith import index_bits
from archsim.schema.constants import ConstantMatrix, ConstantTables, Integers
from archsim.targets.circuit.structure.logic.heap import Columns
from archsim.targets.circuit.structure.logic.netlist import ZERO, Builder

Heap = tuple[Columns, int]
"""The columns of one class, and the constant that is added to them."""


def of_matrix(builder: Builder, matrix: ConstantMatrix, width: int) -> Iterator[Heap]:
    """Yield each class's heap for a matrix of weights.

    A weight is a sum of signed powers of two. Each power adds the feature's bits, shifted, and inverted if negative.
    """
    top = 2**matrix.input_bits - 1
    for weights, constant in zip(matrix.weights.T.tolist(), matrix.bias.tolist(), strict=True):
        columns: Columns = [[] for _ in range(width)]
        for feature, weight in enumerate(weights):
            for shift, negative in signed_digits(weight):
                constant -= negative * top << shift
                for column, bit in zip(columns[shift:], _feature(builder, matrix.input_bits, feature), strict=False):
                    column.append(bit + negative)
        yield columns, constant


@cache
def signed_digits(number: int) -> tuple[tuple[int, bool], ...]:
    """Return the fewest signed powers of two that add up to `number`, as pairs of (exponent, is subtracted)."""
    digits, shift = [], 0
    while number:
        if number & 1:
            digits.append((shift, negative := number & 3 == 3))
            number += 1 if negative else -1
        number, shift = number >> 1, shift + 1
    return tuple(digits)


def _feature(builder: Builder, bits: int, feature: int) -> tuple[int, ...]:
    return builder.row[feature * bits : (feature + 1) * bits]


def of_tables(builder: Builder, tables: ConstantTables, width: int) -> Iterator[Heap]:
    """Yield each class's heap for tables. Each output bit is one gate, and a table's minimum joins the constant."""
    level_bits = index_bits(tables.levels)
    levels = [
        _level(builder, _feature(builder, tables.input_bits, feature), sorted(edges))
        for feature, edges in zip(tables.features.tolist(), tables.edges.tolist(), strict=True)
    ]
    together = max(1, builder.lut_inputs // (level_bits * tables.chunks.shape[-1]))
    for chunks, rows, constant in zip(tables.chunks.tolist(), _by_address(tables), tables.bias.tolist(), strict=True):
        columns: Columns = [[] for _ in range(width)]
        for first in range(0, len(chunks), together):
            address = [bit for chunk in chunks[first : first + together] for place in chunk for bit in levels[place]]
            joined = _joined(rows[first : first + together])
            constant += (least := int(joined.min()))
            for column, table in zip(columns, _planes(joined - least), strict=False):
                column.append(builder.gate(address, table))
        yield columns, constant


def _by_address(tables: ConstantTables) -> Integers:
    """Return the tables' rows, indexed by the concatenated bits of the levels.

    A code above the last level never occurs.
    """
    places, bits = np.arange(tables.chunks.shape[-1]), index_bits(tables.levels)
    codes = (np.arange(1 << bits * len(places))[:, None] >> bits * places) % (1 << bits)
    return np.asarray(tables.rows[..., np.minimum(codes, tables.levels - 1) @ tables.levels**places])


def _joined(tables: Integers) -> Integers:
    """Merge tables that are small enough to share LUTs into one. The first has the lowest bits of the address."""
    joined = tables[0]
    for rows in tables[1:]:
        joined = np.add.outer(rows, joined).ravel()
    return np.asarray(joined)


def _planes(rows: Integers) -> list[int]:
    """Return the truth table of each bit of `rows`."""
    bits = rows >> np.arange(int(rows.max()).bit_length())[:, None] & 1
    return [int.from_bytes(plane.tobytes(), "little") for plane in np.packbits(bits, axis=1, bitorder="little")]


def _level(builder: Builder, feature: Sequence[int], edges: list[int]) -> list[int]:
    """Return the bits of a feature's level, which is the number of the ascending `edges` that it exceeds."""
    bits = index_bits(len(edges) + 1)
    if len(feature) <= builder.lut_inputs:
        tables = _planes(np.searchsorted(edges, np.arange(1 << len(feature))))
        return [builder.gate(feature, table) for table in tables] + [ZERO] * (bits - len(tables))
    above = [_exceeds(builder, feature, edge) for edge in edges]
    # Bit n of a count changes at every 2**n-th edge.
    return [_parity(builder, above[(1 << bit) - 1 :: 1 << bit]) for bit in range(bits)]


def _exceeds(builder: Builder, feature: Sequence[int], edge: int) -> int:
    """Compare a feature with a constant edge, in a chain of gates. The edge's trailing ones need no gate."""
    if not 0 <= edge < (1 << len(feature)) - 1:
        return int(edge < 0)
    low, above = (edge ^ edge + 1).bit_length() - 1, ZERO
    while low < len(feature):
        own = feature[low : low + builder.lut_inputs - (above != ZERO)]
        # The comparison of the lower bits is the gate's lowest input. So its output is 1 in the rows above twice this
        # part of the edge.
        last_clear = 2 * (edge >> low) % (2 << len(own))
        above, low = builder.gate([above, *own], (1 << (2 << len(own))) - (2 << last_clear)), low + len(own)
    return above


def _parity(builder: Builder, bits: list[int]) -> int:
    while len(bits) > 1:
        groups = (bits[first : first + builder.lut_inputs] for first in range(0, len(bits), builder.lut_inputs))
        bits = [builder.function(group, lambda row: row.bit_count() % 2) for group in groups]
    return bits[0]
