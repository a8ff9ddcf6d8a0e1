"""An inference pipeline behind a UART with eight data bits, no parity and one stop bit.

The host pads its rows to match the pipeline's speed, so the line needs no flow control. After a wrong CRC, an unknown
command or a word that arrives too early, the design ignores its input until a break resets it. A lost byte therefore
cannot change an answer, or turn a row's data into a write to the model.
"""

from typing import NamedTuple

from amaranth.hdl import Cat, Const, Mux, Signal

from archsim.targets.circuit.rtl.circuit import Bits, Circuit, fit, split, unit
from archsim.targets.circuit.rtl.control import counter
from archsim.targets.circuit.rtl.holding import enables, fill
from archsim.targets.circuit.rtl.top import top
from archsim.targets.circuit.structure.broadcast import BITS_PER_COPY
from archsim.targets.circuit.structure.serial import BYTE_BITS, CHECK_BYTES, LOAD, PADDING, PIECE_BITS, QUERY, Serial


def _receiver(c: Circuit, bit_cycles: int) -> None:
    """Build the UART receiver, which samples each bit in its middle.

    A frame whose stop bit is low is a break, which lasts until the line rises.
    """
    low = c.register(c.register(~c.input("rx")))
    busy, broken, timer = c.state(1), c.state(1, reset=False), c.state(range(bit_cycles))
    sample = c.register(timer == 1, reset=True)
    place = counter(c, BYTE_BITS, sample)
    c.set(timer, Mux(busy, Mux(sample, bit_cycles - 1, timer - 1), bit_cycles // 2))
    c.set(busy, Mux(busy, ~(sample & place.last), low))
    c.set(broken, low & (broken | (sample & place.last)))
    data = c.state(8, reset=False)
    c.set(data, Cat(data[1:], ~low), sample & ~place.last)
    c.output("byte", data)
    c.output("received", c.register(sample & place.last & ~low, reset=True))
    c.output("broken", broken)


def _sender(c: Circuit, bit_cycles: int, size: int) -> None:
    """Build the UART transmitter, which sends a word of `size` bytes, the lowest byte first."""
    word, busy, rest = c.input("word", 8 * size), c.state(1), c.state(8 * size, reset=False)
    tick = c.register(counter(c, bit_cycles, busy).last & busy, reset=True)
    place = counter(c, BYTE_BITS, tick)
    ends = c.wire(counter(c, size, tick & place.last).last & tick & place.last)
    c.set(busy, Mux(busy, ~ends, c.input("valid")))
    c.set(rest, Mux(busy, rest[1:], word), ~busy | (tick & ~place.first & ~place.last))
    line = c.state(1, 1)
    c.set(line, ~busy | place.last | (~place.first & rest[0]))
    c.output("tx", line)
    c.output("ready", ~busy)


def _crc(c: Circuit, byte: Bits, counts: Bits) -> Bits:
    """Return a running CRC with the polynomial x^16 + x^12 + x^5 + 1. It takes a byte at a time, highest bit first."""
    crc = c.state(16)
    mixed = c.wire(crc[8:] ^ byte)
    folded = c.wire(mixed ^ (mixed >> 4))
    c.set(crc, (crc << 8) ^ (folded << 12) ^ (folded << 5) ^ folded, counts)
    return crc


class _Commands(NamedTuple):
    held: Bits
    """The bytes of the latest word. The last byte received is in the top bits."""
    word: Bits
    """A pulse for each input word. The pulse for a row's last word waits until the row's CRC has been checked."""
    write: Bits
    """A pulse for each write whose CRC was correct."""


def _commands(c: Circuit, link: Serial, offered: Bits) -> _Commands:
    """Decode the received bytes into input words and writes.

    `offered` is set until the pipeline has taken the latest word.
    """
    ports = c.place(unit(_receiver, link.bit_cycles), label="receiver", rx=c.input("rx"))
    c.output("broken", ports["broken"].bits)
    querying, loading, checking, lost = (c.state(1) for _ in range(4))
    byte, received = ports["byte"].bits, c.register(ports["received"].bits & ~lost, reset=True)
    # A byte is stable for a whole stop bit before it is received, so there is time to register its comparisons.
    is_query, is_load, is_padding = (c.register(byte == each) for each in (QUERY, LOAD, PADDING))
    starts, carries = c.wire(received & ~querying & ~loading & ~checking), c.wire(received & (querying | loading))

    held = c.state(8 * max(link.word_bytes, link.load_bytes), reset=False)
    if c.fabric.registers_broadcasts and len(held) > BITS_PER_COPY:
        # The enable of a wide word is computed one cycle ahead, so the previous word must have been taken by then.
        shifts = enables(c, ports["received"].bits & ~lost & (querying | loading) & ~offered, len(held))
        offered = c.register(offered)
    else:
        shifts = [carries & ~offered]
    fill(c, held, Cat(held[8:], byte), shifts)
    word_ends = c.wire(received & querying & counter(c, link.word_bytes, received & querying).last)
    row_ends = c.wire(word_ends & counter(c, link.row_words, word_ends).last)
    write_ends = c.wire(received & loading & counter(c, link.load_bytes, received & loading).last)
    c.set(querying, Mux(querying, ~row_ends, starts & is_query))
    c.set(loading, Mux(loading, ~write_ends, starts & is_load))

    crc, place = _crc(c, byte, carries | (starts & ~is_padding)), counter(c, CHECK_BYTES, received & checking)
    matches, check_ends = c.register(byte == crc.word_select(place.value, 8)), c.wire(received & checking & place.last)
    c.set(checking, Mux(checking, ~check_ends, row_ends | write_ends))
    is_unknown = ~is_query & ~is_load & ~is_padding
    c.set(lost, lost | (received & checking & ~matches) | (starts & is_unknown) | (carries & offered))
    passed, is_row = c.wire(check_ends & matches), c.register(is_query, enable=starts)
    return _Commands(held, (word_ends & ~row_ends) | (passed & is_row), passed & ~is_row)


def _answer(c: Circuit, link: Serial, result: Bits, taken: Bits) -> Bits:
    """Return the bytes that carry a result and a running count of the results.

    Only the last byte has its top bit set, so a host can tell from the bytes alone whether it has them all.
    """
    count = c.state(PIECE_BITS)
    c.set(count, count + 1, taken)
    pieces = split(fit(result, PIECE_BITS * (link.answer_bytes - 1)), PIECE_BITS)
    return Cat(*(Cat(piece, Const(0, 1)) for piece in pieces), count, Const(1, 1))


def serial(c: Circuit, link: Serial) -> None:
    offered, ready = c.state(1), Signal(name="ready")
    held, word_ends, write_ends = _commands(c, link, offered)
    fields, low = {}, len(held) - 8 * link.load_bytes
    for name, bits in link.load_fields.items():
        fields[name], low = held[low : low + bits], low + bits
    if c.fabric.registers_broadcasts:
        # Memories all over the chip read these fields. The bytes are stable for far longer than this extra cycle.
        fields = {name: c.delay(bits, 1) for name, bits in fields.items()}
    write, stage = c.register(write_ends, reset=True), fields.pop("stage")
    loads = {
        f"load_{each.name}": c.register(write & (stage == index), reset=True)
        for index, each in enumerate(link.pipeline.stages)
        if any(ram.loaded for ram in each.memories.values())
    }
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
    valid = core["m_axis_tvalid"].bits
    answer = _answer(c, link, core["m_axis_tdata"].bits, valid & ready)
    sender = c.place(unit(_sender, link.bit_cycles, link.answer_bytes), label="sender", word=answer, valid=valid)
    c.drive(ready, sender["ready"].bits)
    c.output("tx", sender["tx"].bits)
