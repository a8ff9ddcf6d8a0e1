"""Pipelined arithmetic. A function that takes values adds logic to a circuit, and any other builds a unit."""

import itertools
from collections.abc import Sequence
from functools import reduce
from operator import add, or_

from amaranth.hdl import Cat, Const, Mux, Shape, signed

from archsim.targets.circuit.rtl.broadcast import copy
from archsim.targets.circuit.rtl.circuit import Bits, Circuit, Timed, fit, split, unit


def skew(c: Circuit, index: Bits) -> Bits:
    """Delay an index for `select`, so that each level's bits arrive one cycle after the previous level's."""
    return Cat(c.delay(bits, level) for level, bits in enumerate(split(index, c.fabric.select_bits)))


def select(c: Circuit, options: Sequence[Bits], skewed: Bits) -> Timed:
    """Select one of `options` through levels of registered multiplexers, each of one LUT per bit."""
    levels, bits, ways = 0, c.fabric.select_bits, 1 << c.fabric.select_bits
    while len(options) > 1:
        index = skewed[bits * levels : bits * (levels + 1)]
        options = [c.register(_mux(options[start : start + ways], index)) for start in range(0, len(options), ways)]
        levels += 1
    return Timed(options[0], levels)


def _mux(options: Sequence[Bits], index: Bits) -> Bits:
    if len(options) <= 2:
        return options[0] if len(options) == 1 else Mux(index[0], options[1], options[0])
    return Mux(index[1], _mux(options[2:], index), _mux(options[:2], index))


def function(inputs: Bits, values: Sequence[int]) -> Bits:
    """Return `values[inputs]` as a truth table, which needs fewer LUTs than the equivalent arithmetic."""
    columns = (
        sum((value >> bit & 1) << row for row, value in enumerate(values)) for bit in range(max(values).bit_length())
    )
    return Cat(Const(column, 2 ** len(inputs)).bit_select(inputs, 1) for column in columns)


def any_of(bits: Sequence[Bits]) -> Bits:
    # Amaranth walks an expression recursively, so a long chain is split in two to limit its depth.
    if len(bits) > 32:
        return any_of(bits[: len(bits) // 2]) | any_of(bits[len(bits) // 2 :])
    return reduce(or_, bits) if bits else Const(0, 1)


def add_signed(a: Bits, b: Bits, negate: Bits, width: int) -> Bits:
    """Return `a + b`, or `a - b` if `negate` is set, using one carry chain."""
    return (Cat(1, fit(a, width)) + Cat(negate, fit(b, width) ^ negate.replicate(width)))[1 : width + 1]


def tree(c: Circuit, terms: Sequence[Bits], limit: int, enable: Bits = None) -> Timed:
    """Return the sum of `terms`, modulo 2**limit. With `enable`, the tree switches only when it is enabled."""
    shape = Shape(min(max(map(len, terms)), limit), terms[0].shape().signed)
    levels = 0
    while len(terms) > 1:
        wider = Shape(min(shape.width + 1, limit), shape.signed)
        odd = [c.register(terms[-1], Shape(min(len(terms[-1]), limit), shape.signed), enable)] if len(terms) % 2 else []
        terms = [c.register(a + b, wider, enable) for a, b in zip(terms[::2], terms[1::2], strict=False)] + odd
        shape, levels, enable = wider, levels + 1, None
    return Timed(terms[0], levels)


def signed_tree(c: Circuit, terms: Sequence[Bits], signs: Sequence[Bits], limit: int) -> tuple[Timed, Bits]:
    """Sum terms that are negated where their sign is set. Return the sum and a sign that is still to be applied.

    Each node adds or subtracts according to whether two signs differ, so no term needs a separate negation.
    """
    nodes, width, levels = list(zip(terms, signs, strict=True)), min(len(terms[0]), limit), 0
    while len(nodes) > 1:
        width = min(width + 1, limit)
        pairs = zip(nodes[::2], nodes[1::2], strict=False)
        sums = [(add_signed(a, b, a_sign ^ b_sign, width).as_signed(), a_sign) for (a, a_sign), (b, b_sign) in pairs]
        nodes = [(c.register(value), c.register(sign)) for value, sign in sums + nodes[2 * len(sums) :]]
        levels += 1
    return Timed(nodes[0][0], levels), nodes[0][1]


def accumulate(c: Circuit, term: Bits, shape: Shape, *, sign: Bits = None, start: int = 0) -> Bits:
    """Return a running sum that is controlled by the ports `valid` and `first`, which arrive with the term."""
    total = c.state(shape, reset=False)
    before = Mux(c.input("first"), Const(start, shape), total)
    c.set(total, before + term if sign is None else add_signed(before, term, sign, shape.width), c.input("valid"))
    return total


def _product(c: Circuit) -> Bits:
    """Return the product inside a DSP, before the DSP's last register."""
    dsp = c.fabric.dsp
    a, b = c.register(c.input("a", signed(dsp.a_bits))), c.register(c.input("b", signed(dsp.b_bits)))
    return c.delay(a * b, dsp.cycles - 2)


def _multiplier(c: Circuit) -> None:
    c.output("product", c.register(_product(c)), c.fabric.dsp.cycles)


def _mac(c: Circuit) -> None:
    c.output("total", accumulate(c, _product(c), signed(c.fabric.dsp.sum_bits)), c.fabric.dsp.cycles)


DSP_UNITS = unit(_multiplier), unit(_mac)
"""The units that each describe exactly one DSP."""


def _bare(c: Circuit) -> None:
    """Build a DSP that only multiplies. It has input and output registers if the fabric's DSPs do."""
    cycles = int(c.fabric.dsp.holds == "registers")
    a, b = (c.delay(c.input(name, signed(c.fabric.dsp.a_bits)), cycles) for name in "ab")
    c.output("product", c.delay(a * b, cycles), 2 * cycles)


def _built_product(c: Circuit, a: Bits, b: Bits, width: int) -> Bits:
    """Return a product after two cycles, from one bare DSP per pair of operand pieces, or from an ASIC's gates."""
    if c.is_asic:
        product = c.register(a) * c.register(b)
        return c.register(product, Shape(min(len(product), width), product.shape().signed))
    dsp, outside = c.fabric.dsp, int(c.fabric.dsp.holds == "nothing")

    def limbs(value: Bits) -> list[tuple[int, Bits]]:
        *lower, top = (limb * (dsp.a_bits - 1) for limb in range(dsp.limbs(_signed_width(value))))
        # Without a copy, a bit that all lanes share becomes one register, far from most of their DSPs.
        value = copy(c, value) if outside and c.fabric.registers_broadcasts else c.delay(value, outside)
        highest = value[top:].as_signed() if value.shape().signed else value[top:]
        return [*((low, value[low : low + dsp.a_bits - 1]) for low in lower), (top, highest)]

    parts = []
    for (a_low, x), (b_low, y) in itertools.product(limbs(a), limbs(b)):
        bits = max(1, min(_signed_width(x) + _signed_width(y), width - a_low - b_low))
        product = c.delay(c.place(unit(_bare), a=x, b=y)["product"].bits[:bits], outside)
        parts.append(Cat(Const(0, a_low + b_low), product).as_signed())
    return reduce(add, parts)


def _signed_width(value: Bits) -> int:
    return len(value) + (not value.shape().signed)


def multiply(c: Circuit, a: Bits, b: Bits, width: int) -> Timed:
    """Multiply in a DSP. Its ports have their full width, so that synthesis never moves a narrow product to LUTs."""
    if c.fabric.dsp.holds != "everything":
        return Timed(c.register(_built_product(c, a, b, width), signed(width)), c.fabric.dsp.cycles)
    product = c.place(unit(_multiplier), a=a, b=b)["product"]
    return Timed(product.bits[:width].as_signed(), product.at)


def mac(c: Circuit, a: Bits, b: Bits, width: int) -> Timed:
    """Multiply and accumulate in a DSP. Only the lowest `width` bits of the sum are valid.

    The ports `valid` and `first` must arrive one cycle before the sum.
    """
    if c.fabric.dsp.holds != "everything":
        return Timed(accumulate(c, _built_product(c, a, b, width), signed(width)), c.fabric.dsp.cycles)
    return c.place(unit(_mac), a=a, b=b, valid=c.input("valid"), first=c.input("first"))["total"]


def largest(c: Circuit, count: int, shape: Shape) -> None:
    """Build a unit that outputs the largest of `values` and its index. A tie goes to the lowest index."""
    values = split(c.input("values", count * shape.width), shape.width)
    nodes = [(value.as_signed() if shape.signed else value, Const(0, 0)) for value in values]
    levels, enable = 0, c.input("valid") if count > 1 else None
    while len(nodes) > 1:
        winners = []
        for (a, a_index), (b, b_index) in zip(nodes[::2], nodes[1::2], strict=False):
            second = c.wire(b > a)
            winners.append((Mux(second, b, a), Cat(Mux(second, b_index, a_index)[:levels], second)))
        winners += nodes[2 * len(winners) :]
        nodes = [(c.register(value, enable=enable), c.register(index, enable=enable)) for value, index in winners]
        levels, enable = levels + 1, None
    c.output("value", nodes[0][0], levels)
    c.output("index", nodes[0][1], levels)
