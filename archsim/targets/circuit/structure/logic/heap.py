"""The summation of a *bit heap*, which has a column for each power of two that holds the bits of that weight.

Each round takes a cycle, and replaces groups of bits by their sums. Nearly every LUT takes one bit off the heap.
"""

from functools import cache

from archsim.targets.circuit.structure.logic.netlist import ONE, ZERO, Builder

Columns = list[list[int]]

_COUNTED = 6
"""The number of a column's bits that three six-input LUTs can count."""


def total(builder: Builder, columns: Columns, constant: int, shortest_chain: int) -> list[int]:
    """Return the sum of the heap and `constant`, in as many bits as there are columns.

    A sum of fewer places than `shortest_chain` takes fewer LUTs without a carry chain.
    """
    constant += sum(column.count(ONE) << place for place, column in enumerate(columns))
    columns = [
        [ONE] * (constant >> place & 1) + [bit for bit in column if bit > ONE] for place, column in enumerate(columns)
    ]
    while not _is_two_numbers(columns):
        columns = _round(builder, columns, shortest_chain)
    return _last_sum(builder, columns)


def _lowest_crowded(columns: Columns) -> int:
    return next((place for place, column in enumerate(columns) if len(column) > 1), len(columns))


def _is_two_numbers(columns: Columns) -> bool:
    """Whether one adder can sum the heap: each column has at most two bits, plus a carry where the addition starts."""
    first = _lowest_crowded(columns)
    return all(len(column) <= 2 + (place == first) for place, column in enumerate(columns))


def _round(builder: Builder, columns: Columns, shortest_chain: int) -> Columns:
    sums: Columns = [[] for _ in columns]

    def put(place: int, bits: tuple[int, ...]) -> None:
        for column, bit in zip(sums[place:], bits, strict=False):
            column += [bit] * (bit != ZERO)

    for place, column in enumerate(columns):
        while builder.lut_inputs >= _COUNTED and len(column) - (column[:1] == [ONE]) >= _COUNTED:
            # A count of six has room for a constant 1.
            put(place, _count(builder, _take(column, _COUNTED) + ([column.pop(0)] if column[:1] == [ONE] else [])))
    for place, column in enumerate(columns):
        while len(column) >= 3:
            end = next((end for end in range(place + 1, len(columns)) if len(columns[end]) < 2), len(columns))
            if end - place < shortest_chain:
                put(place, _count(builder, _take(column, 3)))
            else:
                carry, pairs = column.pop(), [_take(each, 2) for each in columns[place:end]]
                put(place, builder.adder(carry, pairs, min(end + 1, len(columns)) - place))
    # Bits are taken from the end, so those that have waited go first. A constant stays in front.
    return [sorted([*new, *old], key=lambda bit: bit != ONE) for new, old in zip(sums, columns, strict=True)]


def _take(column: list[int], count: int) -> list[int]:
    return [column.pop() for _ in range(count)]


def _count(builder: Builder, bits: list[int]) -> tuple[int, ...]:
    return tuple(builder.gate(bits, table) for table in _count_tables(len(bits)))


@cache
def _count_tables(inputs: int) -> list[int]:
    rows = range(1 << inputs)
    return [sum((row.bit_count() >> bit & 1) << row for row in rows) for bit in range(inputs.bit_length())]


def _last_sum(builder: Builder, columns: Columns) -> list[int]:
    first = _lowest_crowded(columns)
    low = [column[0] if column else ZERO for column in columns[:first]]
    if first == len(columns):
        return low
    end = 1 + max(place for place, column in enumerate(columns) if column)
    carry = columns[first].pop() if len(columns[first]) == 3 else ZERO
    pairs = [[*column, ZERO, ZERO][:2] for column in columns[first:end]]
    bits = [*low, *builder.adder(carry, pairs, min(end + 1, len(columns)) - first)]
    return bits + [ZERO] * (len(columns) - len(bits))
