"""The first training pass, which adds up the queries of each class."""

from amaranth.hdl import Cat, Mux, Shape, Signal

from archsim.targets.circuit.rtl.circuit import CIRCUITS, Circuit, split, unit
from archsim.targets.circuit.rtl.control import Beats, counter, send
from archsim.targets.circuit.rtl.memory import Memories
from archsim.targets.circuit.structure.bundle import TRAIN_TAG_BITS, Bundle


def _sum(c: Circuit, query_bits: int, sum_bits: int) -> None:
    """Build one lane, which adds a query element to the class sum.

    For one-bit elements it counts those that are -1, and the host computes the sum as rows - 2 x count.
    """
    before = Mux(c.input("first"), 0, c.input("before", sum_bits))
    c.output("after", c.register(before + c.input("query", Shape(query_bits, query_bits > 1)), sum_bits), 1)


@CIRCUITS.of(Bundle)
def bundle(c: Circuit, stage: Bundle) -> None:
    beats, width = Beats(c), stage.window * stage.query_bits
    window, memories = counter(c, stage.windows, beats.fire), Memories(c, stage, beats.fire)
    word = beats.take("windows", width + TRAIN_TAG_BITS)
    first, last = word[width], word[width + 1]
    beats.claim("writes")
    beats.claim("results", last)
    beats.close()

    lane, read_at = unit(_sum, stage.query_bits, stage.sum_bits), max(1, memories.cycles("sums"))
    written_at, after = read_at + c.times(lane)["after"], Signal(stage.window * stage.sum_bits, name="after")
    write = {"write": beats.later(written_at), "write_address": c.delay(window.value, written_at), "data": after}
    sums = split(memories.word("sums", window.value, read_at, **write), stage.sum_bits)
    queries = split(c.delay(word[:width], read_at), stage.query_bits)
    lanes = (
        c.place(lane, first=c.delay(first, read_at), before=old, query=new)
        for old, new in zip(sums, queries, strict=True)
    )
    c.drive(after, Cat(outputs["after"].bits for outputs in lanes))
    c.output("writes_free", write["write"])
    send(c, "results", c.flag(c.wire(beats.fire & last), written_at), after)
