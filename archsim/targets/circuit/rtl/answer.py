"""The logic that turns a row's scores into the result word of inference."""

from amaranth.hdl import Cat, Const, Mux, Shape

from archsim.arith import index_bits
from archsim.targets.circuit.rtl.arithmetic import largest
from archsim.targets.circuit.rtl.circuit import Bits, Circuit, Timed, fit, split, unit
from archsim.targets.circuit.rtl.memory import Memories
from archsim.targets.circuit.structure.pipeline import Stage


def two_largest(c: Circuit, count: int, shape: Shape) -> None:
    """Build a unit like `largest` that also outputs the `second` largest of two or more values.

    Each level after the first takes an extra cycle, in which the loser is compared with the winner's runner-up.
    """
    values = split(c.input("values", count * shape.width), shape.width)
    values = [value.as_signed() if shape.signed else value for value in values]
    nodes: list[tuple[Bits, Bits, Bits]] = [(value, Const(0, 0), None) for value in values]
    enable, level = c.input("valid"), 0
    while len(nodes) > 1:
        later = []
        for (a, a_index, a_second), (b, b_index, b_second) in zip(nodes[::2], nodes[1::2], strict=False):
            wins = c.wire(b > a)
            node = Mux(wins, b, a), Cat(Mux(wins, b_index, a_index)[:level], wins), Mux(wins, a, b)
            value, index, second = (c.register(bits, enable=enable) for bits in node)
            if level:
                # If `b` is a single value, it has no runner-up. That of `a` is safe to use: if `b` wins, the loser `a`
                # is at least as large as its runner-up.
                rival = c.register(a_second if b_second is None else Mux(wins, b_second, a_second))
                value, index, second = map(c.register, (value, index, Mux(rival > second, rival, second)))
            later.append((value, index, second))
        for value, index, second in nodes[2 * len(later) :]:
            waited = c.delay(value, 2) if level else c.register(value, enable=enable)
            later.append((waited, c.delay(index, 2), None if second is None else c.delay(second, 2)))
        nodes, enable, level = later, None, level + 1
    for name, bits in zip(("value", "index", "second"), nodes[0], strict=True):
        c.output(name, bits, 2 * level - 1)


def threshold_of(memories: Memories, stage: Stage) -> Bits:
    """Return the stage's confidence threshold, or None if the stage cannot answer "unknown"."""
    return memories.constant("threshold") if "threshold" in stage.memories else None


def judged(c: Circuit, index: Bits, best: Bits, second: Bits, threshold: Bits, score_bits: int) -> Timed:
    """Return the result word of a stage that can answer "unknown"."""
    confidence = c.register(best - second, len(best))
    unknown = c.register(confidence < threshold)
    return Timed(Cat(c.delay(index, 2), fit(c.register(confidence), score_bits), unknown), 2)


def answer(c: Circuit, scores: Bits, shape: Shape, valid: Bits, threshold: Bits, score_bits: int) -> Timed:
    """Return the result word for a row's `scores`, each of `shape`. Without a `threshold`, it has the best score."""
    classes = len(scores) // shape.width
    best = c.place(unit(largest if threshold is None else two_largest, classes, shape), values=scores, valid=valid)
    index, value = fit(best["index"].bits, index_bits(classes)), best["value"]
    if threshold is None:
        return Timed(Cat(index, fit(value.bits, score_bits)), value.at)
    word = judged(c, index, value.bits, best["second"].bits, threshold, score_bits)
    return Timed(word.bits, value.at + word.at)
