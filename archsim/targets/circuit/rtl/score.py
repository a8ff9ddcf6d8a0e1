"""Four units that multiply and add to compute one class's score for a query.

A unit that accumulates has an output `summed` with no bits. Its time says when `valid` and `first` must arrive.
"""

from amaranth.hdl import Cat, Const, signed

from archsim.targets.circuit.rtl.arithmetic import accumulate, function, mac, multiply, signed_tree, tree
from archsim.targets.circuit.rtl.circuit import Bits, Circuit, split
from archsim.targets.circuit.structure.search import Search


def weight(stored: Bits) -> Bits:
    """Return the weight 2v + 1 that a stored value v represents. Inverting the bits of v negates the weight."""
    return Cat(1, stored).as_signed()


def _finish(c: Circuit, score: Bits, at: int, summed_at: int) -> None:
    c.output("score", score, at)
    c.output("summed", Const(0, 0), summed_at)


def products(c: Circuit, stage: Search) -> None:
    """Build a unit that multiplies a slice of the query by a slice of one model vector, element by element."""
    path = stage.path
    queries = split(c.input("query", stage.window * path.query_bits), path.query_bits)
    stored = split(c.input("stored", stage.window * path.model_bits), path.model_bits)
    results = [multiply(c, weight(v), q.as_signed(), path.product_bits) for q, v in zip(queries, stored, strict=True)]
    c.output("terms", Cat(result.bits for result in results), results[0].at)


def added(c: Circuit, lanes: int, bits: int, score_bits: int, with_signs: bool, start: int) -> None:
    terms = [term.as_signed() for term in split(c.input("terms", lanes * bits), bits)]
    if with_signs:
        total, sign = signed_tree(c, terms, list(c.input("signs", lanes)), score_bits)
    else:
        total, sign = tree(c, terms, score_bits), None
    _finish(c, accumulate(c, total.bits, signed(score_bits), sign=sign, start=start), total.at + 1, total.at)


def hamming(c: Circuit, lanes: int, score_bits: int, start: int) -> None:
    """Build a unit whose score is `start` plus twice the number of bits in which query and model agree."""
    counts, pairs = [], c.fabric.lut_inputs // 2
    for ours, theirs in zip(*(split(c.input(name, lanes), pairs) for name in ("terms", "signs")), strict=True):
        size = len(ours)
        agree = [size - ((pair ^ pair >> size) % 2**size).bit_count() for pair in range(4**size)]
        counts.append(c.register(function(c.wire(Cat(ours, theirs)), agree)))
    total = tree(c, counts, score_bits - 1)
    score = accumulate(c, Cat(0, total.bits), signed(score_bits), start=start)
    _finish(c, score, total.at + 2, total.at + 1)


def in_dsps(c: Circuit, stage: Search, term_bits: int, factor_bits: int) -> None:
    """Build a unit in which each lane accumulates in a DSP. The lanes' sums are added at the end of the query."""
    terms = split(c.input("terms", stage.window * term_bits), term_bits)
    factors = split(c.input("factors", stage.window * factor_bits), factor_bits)
    totals = [
        mac(c, term.as_signed(), weight(factor), stage.lane_sum_bits)
        for term, factor in zip(terms, factors, strict=True)
    ]
    lanes = [total.bits[: stage.lane_sum_bits].as_signed() for total in totals]
    score = tree(c, lanes, stage.path.score_bits, c.input("through") if stage.window > 1 else None)
    _finish(c, score.bits, totals[0].at + score.at, totals[0].at - 1)
