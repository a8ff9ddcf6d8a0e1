# amaranth: UnusedElaboratable=no
"""The FIFOs, and the counters and registers that step a stage through a row.

The handshake works as follows. A sender may start work on a word only while `credit` is set, and raises `claim` when it
does. Some cycles later it raises `send`, and the word is `valid` from the next cycle. The receiver raises `free` when
it has finished with the word, and the credit returns in the next cycle.

No datapath therefore has to stall. No signal passes through a FIFO within one cycle, unless the FIFO `relays`.
"""

from typing import NamedTuple

from amaranth.hdl import Cat, Const, Mux, Signal
from amaranth.lib.memory import Memory

from archsim.targets.circuit.rtl.circuit import Bits, Circuit
from archsim.targets.circuit.structure.pipeline import Channel


class Counter(NamedTuple):
    value: Bits
    first: Bits
    last: Bits


def counter(c: Circuit, count: int, step: Bits, restart: Bits = 0) -> Counter:
    """Build a counter that advances on `step` and wraps at `count`, with flags for its first and last value."""
    if count == 1:
        return Counter(Const(0, 0), Const(1, 1), Const(1, 1))
    value = c.state(range(count))
    if c.fabric.registers_broadcasts:
        # The stages of a large design lie far apart, so every signal that decides whether a cycle is active comes
        # directly from a register.
        first, last = c.state(1, 1), c.state(1)
        c.set(first, last | restart, step)
        c.set(last, (value == count - 2) & (restart == 0), step)
    else:
        first, last = c.wire(value == 0), c.wire(value == count - 1)
    c.set(value, Mux(last | restart, 0, value + 1), step)
    return Counter(value, first, last)


def _level(c: Circuit, depth: int, start: int, up: Bits, down: Bits) -> tuple[Bits, Bits]:
    """Build an up/down counter of up to `depth`, and return whether it is above 0 and whether it is above 1."""
    level = c.state(range(depth + 1), start)
    c.set(level, level + Cat(1, down.replicate(len(level))), up ^ down)
    if depth == 1 or not c.fabric.registers_broadcasts:
        return level.any(), level[1:].any()
    occupied = c.state(1, start > 0)
    c.set(occupied, up | level[1:].any() | (occupied & ~down))
    return occupied, level[1:].any()


def small_style(c: Circuit) -> str:
    """Return the `ram_style` attribute for a memory with an asynchronous read."""
    return "distributed" if c.fabric.lutram else "logic"


def channel(c: Circuit, spec: Channel) -> None:
    free = c.input("free")
    credit, _ = _level(c, spec.depth, spec.depth, free, c.input("claim"))
    c.output("credit", credit | free if spec.relays else credit)
    if spec.guard:
        return
    send, word = c.input("send"), c.input("word", spec.width)
    c.wake(send)
    valid, several = _level(c, spec.depth, 0, send, free)
    c.output("valid", valid)
    if c.fabric.registers_broadcasts:
        # These say whether the FIFO will be valid in the next cycle: `follows` if its word is freed in this cycle, and
        # `stays` if it is not.
        c.output("follows", send | several)
        c.output("stays", send | valid)
    if spec.depth == 1 or not spec.width:
        c.output("data", c.register(word, enable=send))
        return
    c.m.submodules.words = words = Memory(
        shape=spec.width, depth=spec.depth, init=(), attrs={"ram_style": small_style(c)}
    )
    write, read = words.write_port(), words.read_port(domain="comb")
    c.drive(Cat(write.en, write.addr, write.data), Cat(send, counter(c, spec.depth, send).value, word))
    c.drive(read.addr, counter(c, spec.depth, free).value)
    c.output("data", read.data)


class Beats:
    """A stage's handshake. `fire` marks an active cycle, and is set when every FIFO that the cycle needs is ready."""

    def __init__(self, c: Circuit) -> None:
        self.fire = Signal(name="fire")
        self._c = c
        self._ready: list[Bits] = []

    def take(self, channel: str, width: int = 0, when: Bits = 1, *, frees: bool = True) -> Bits:
        """Return the FIFO's word, which is consumed in the active cycles that `when` marks."""
        self._ready.append(self._c.input(f"{channel}_valid") | (when == 0))
        if frees:
            self._c.output(f"{channel}_free", self.fire & when)
        return self._c.input(f"{channel}_data", width)

    def claim(self, channel: str, when: Bits = 1) -> None:
        self._ready.append(self._c.input(f"{channel}_credit") | (when == 0))
        self._c.output(f"{channel}_claim", self.fire & when)

    def close(self, *conditions: Bits) -> None:
        self._c.drive(self.fire, Cat(*self._ready, *conditions).all())
        self._c.wake(self.fire)

    def later(self, cycles: int) -> Bits:
        return self._c.flag(self.fire, cycles)

    def only(self, when: Bits) -> Bits:
        """Return `fire`, restricted to the cycles that `when` marks."""
        return self.fire if isinstance(when, Const) else self._c.wire(self.fire & when)


def send(c: Circuit, channel: str, flag: Bits, word: Bits) -> None:
    c.output(f"{channel}_send", flag)
    c.output(f"{channel}_word", word)
