"""An inference pipeline behind a UART: eight data bits, no parity and one stop bit.

The host sends a row and then waits for its answer, so the line needs no flow control. A break resets the design.
"""

from amaranth.hdl import Cat, Mux, Signal

from archsim.hdl.circuit import Bits, Circuit, unit
from archsim.hdl.control import counter
from archsim.hdl.top import top
from archsim.pipeline.serial import LOAD, QUERY, Serial

_FRAME_BITS = 10


def _receiver(c: Circuit, bit_cycles: int) -> None:
    """Samples each bit in its middle. A frame whose stop bit is low is a break, which lasts until the line rises."""
    low = c.register(c.register(~c.input("rx")))
    busy, broken, timer = c.state(1), c.state(1, reset=False), c.state(range(bit_cycles))
    sample = c.register(timer == 1, reset=True)
    place = counter(c, _FRAME_BITS, sample)
    c.set(timer, Mux(busy, Mux(sample, bit_cycles - 1, timer - 1), bit_cycles // 2))
    c.set(busy, Mux(busy, ~(sample & place.last), low))
    c.set(broken, low & (broken | (sample & place.last)))
    data = c.state(8, reset=False)
    c.set(data, Cat(data[1:], ~low), sample & ~place.last)
    c.output("byte", data)
    c.output("received", c.register(sample & place.last & ~low, reset=True))
    c.output("broken", broken)


def _sender(c: Circuit, bit_cycles: int, size: int) -> None:
    """Takes a word of `size` bytes, and sends them, the lowest first."""
    word, busy, rest = c.input("word", 8 * size), c.state(1), c.state(8 * size, reset=False)
    tick = c.register(counter(c, bit_cycles, busy).last & busy, reset=True)
    place = counter(c, _FRAME_BITS, tick)
    ends = c.wire(counter(c, size, tick & place.last).last & tick & place.last)
    c.set(busy, Mux(busy, ~ends, c.input("valid")))
    c.set(rest, Mux(busy, rest[1:], word), ~busy | (tick & ~place.first & ~place.last))
    line = c.state(1, 1)
    c.set(line, ~busy | place.last | (~place.first & rest[0]))
    c.output("tx", line)
    c.output("ready", ~busy)


def _commands(c: Circuit, link: Serial) -> tuple[Bits, Bits, Bits]:
    """The bytes of the latest word, the last at the top; and pulses for a whole input word and for a whole write."""
    ports = c.place(unit(_receiver, link.bit_cycles), label="receiver", rx=c.input("rx"))
    byte, received = ports["byte"].bits, ports["received"].bits
    c.output("broken", ports["broken"].bits)
    held = c.state(8 * max(link.word_bytes, link.load_bytes), reset=False)
    c.set(held, Cat(held[8:], byte), received)

    querying, loading = c.state(1), c.state(1)
    word_ends = c.wire(received & querying & counter(c, link.word_bytes, received & querying).last)
    row_ends = word_ends & counter(c, link.row_words, word_ends).last
    write_ends = c.wire(received & loading & counter(c, link.load_bytes, received & loading).last)
    starts = received & ~querying & ~loading
    c.set(querying, Mux(querying, ~row_ends, starts & (byte == QUERY)))
    c.set(loading, Mux(loading, ~write_ends, starts & (byte == LOAD)))
    return held, word_ends, write_ends


def serial(c: Circuit, link: Serial) -> None:
    held, word_ends, write_ends = _commands(c, link)
    fields, low = {}, len(held) - 8 * link.load_bytes
    for name, bits in link.load_fields.items():
        fields[name], low = held[low : low + bits], low + bits
    write, stage = c.register(write_ends, reset=True), fields.pop("stage")
    loads = {
        f"load_{each.name}": c.register(write & (stage == index), reset=True)
        for index, each in enumerate(link.pipeline.stages)
        if any(ram.loaded for ram in each.memories.values())
    }
    offered, ready = c.state(1), Signal(name="ready")
    core = c.place(
        unit(top, link.pipeline),
        label="core",
        s_axis_tvalid=offered,
        s_axis_tdata=held[-8 * link.word_bytes :],
        m_axis_tready=ready,
        **{f"load_{name}": bits for name, bits in fields.items()},
        **loads,
    )
    c.set(offered, word_ends | (offered & ~core["s_axis_tready"].bits))
    answer = {"word": core["m_axis_tdata"].bits, "valid": core["m_axis_tvalid"].bits}
    sender = c.place(unit(_sender, link.bit_cycles, link.answer_bytes), label="sender", **answer)
    c.drive(ready, sender["ready"].bits)
    c.output("tx", sender["tx"].bits)
