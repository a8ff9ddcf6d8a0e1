"""Adapters between AXI4-Streams of standard widths and a pipeline's native words.

For each pending result, the FIFO `ends` holds one bit that says whether its row ended a packet.
"""

from amaranth.hdl import Cat, Const, Mux

from archsim.targets.circuit.rtl.axi_ports import Wrapper
from archsim.targets.circuit.rtl.circuit import Circuit, fit
from archsim.targets.circuit.rtl.control import counter
from archsim.targets.circuit.structure.pipeline import Input, Output


def receiver(c: Circuit, wrapper: Wrapper) -> None:
    """Build the adapter from the input stream to the pipeline's words.

    A packet that ends within a row is padded with zeros, so that the next packet starts a row.
    """
    bus, stream = wrapper.input, wrapper.pipeline[Input]
    full, padding, pending = c.state(1), c.state(1), c.state(1)
    room = c.wire((~full | c.input("taken")) & c.input("ends_credit") & ~c.input("paused"))
    moves = c.wire(room & (c.input("tvalid") | padding))
    beat = counter(c, bus.beats, moves)
    word = counter(c, wrapper.row_words, moves & beat.last)
    ends_row, ends_packet = c.wire(beat.last & word.last), c.wire(c.input("tlast") | padding)
    c.output("tready", room & ~padding)

    held, data = c.state(bus.bits * bus.beats, reset=False), c.wire(Mux(padding, 0, c.input("tdata", bus.bits)))
    c.set(held, Cat(held[bus.bits :], data), moves)
    c.set(full, moves & beat.last | full & ~c.input("taken"))
    c.set(padding, ends_packet & ~ends_row, moves)
    c.output("valid", full)
    c.output("data", held[: stream.bits])
    c.output("tag", held[stream.bits :][: stream.tag_bits])

    # In training, only the last row of a class has a result. The top bit of the tag marks that row.
    trains = wrapper.pipeline.phase == "train"
    answered = c.wire(ends_row & (data[(stream.bits + stream.tag_bits - 1) % bus.bits] if trains else Const(1)))
    c.set(pending, ~answered, moves)
    c.output("ends_send", moves & answered)
    c.output("ends_word", ends_packet)
    c.output("pending", pending)
    c.output("short", padding)


def sender(c: Circuit, wrapper: Wrapper) -> None:
    bus, bits = wrapper.output, wrapper.pipeline[Output].bits
    moves = c.wire(c.input("valid") & c.input("tready"))
    beat = counter(c, bus.beats, moves)
    ends_word = c.wire(moves & beat.last)
    word = counter(c, wrapper.result_words, ends_word)
    padded = c.wire(fit(c.input("data", bits), bus.bits * bus.beats))
    c.output("tdata", padded.word_select(beat.value, bus.bits) if bus.beats > 1 else padded)
    c.output("tlast", c.input("ends_data") & beat.last & word.last)
    c.output("taken", ends_word)
    c.output("ends_free", ends_word & word.last)
