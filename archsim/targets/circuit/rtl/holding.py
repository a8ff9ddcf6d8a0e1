"""Wide registers that load a FIFO's word, and output it whole or part by part."""

from collections.abc import Sequence

from amaranth.hdl import Cat, Mux

from archsim.arith import ceil_div
from archsim.targets.circuit.rtl.broadcast import copy
from archsim.targets.circuit.rtl.circuit import Bits, Circuit, Timed, split, unit
from archsim.targets.circuit.structure.broadcast import BITS_PER_COPY


def fill(c: Circuit, register: Bits, value: Bits, enables: Sequence[Bits]) -> None:
    """Load `value` into `register`. With several `enables`, each one controls `BITS_PER_COPY` of its bits."""
    run = len(register) if len(enables) == 1 else BITS_PER_COPY
    for bits, new, enable in zip(split(register, run), split(value, run), enables, strict=True):
        c.set(bits, new, enable)


def enables(c: Circuit, flag: Bits, bits: int) -> list[Bits]:
    """Return the copies of `flag`, one cycle later, that `fill` needs for a register of `bits` bits."""
    return [copy(c, flag) for _ in range(0, bits, BITS_PER_COPY)]


def _holder(c: Circuit, parts: int, bits: int, wraps: bool) -> None:
    load, data = c.input("load"), split(c.input("data", parts * bits), bits)
    held = [c.state(bits, reset=False) for _ in data]
    shifted = parts if wraps and parts > 1 else parts - 1
    for index in range(shifted):
        c.set(held[index], Mux(load, data[index], held[(index + 1) % parts]), c.input("step"))
    if shifted < parts:
        c.set(held[-1], data[-1], load)
    c.output("part", held[0], 1)


def _early_holder(c: Circuit, parts: int, bits: int, wraps: bool) -> None:
    """Build a `_holder` whose `load` and `step` arrive a cycle early. Each column registers its own copies."""
    data, column = split(c.input("data", parts * bits), bits), ceil_div(BITS_PER_COPY, parts)
    shown = []
    for low in range(0, bits, column):
        own = [part[low : low + column] for part in data]
        flags = {name: copy(c, c.input(name)) for name in ("load", "step")[: 1 + (parts > 1)]}
        shown.append(c.place(unit(_holder, parts, len(own[0]), wraps), data=Cat(own), **flags)["part"].bits)
    c.output("part", Cat(shown), 1)


def hold(
    c: Circuit, channel: str, data: Bits, parts: int, bits: int, fire: Bits, first: Bits, last: Bits, *, wraps: bool
) -> Timed:
    """Load `data` from a FIFO, padded with zeros, and output one part in the cycle after each active cycle.

    `first` marks the active cycle that takes the FIFO's word, and `last` marks the one before the next word is taken.
    """
    if not c.fabric.registers_broadcasts:
        return c.place(unit(_holder, parts, bits, wraps), data=data, load=fire & first, step=fire)["part"]
    # The `fire` signal arrives too late in its cycle to cross the chip. So the word is loaded while it waits for its
    # first active cycle, and the parts shift in the cycle after an active one. Both are known a cycle ahead.
    follows, stays = c.input(f"{channel}_follows"), c.input(f"{channel}_stays")
    again, waits = c.wire(last & Mux(first, follows, stays)), c.wire(first & stays)
    flags = {"load": Mux(fire, again, waits), "step": Mux(fire, again | ~last, waits)}
    return c.place(unit(_early_holder, parts, bits, wraps), data=data, **flags)["part"]


def taken(c: Circuit, channel: str, word: Bits, fire: Bits) -> Timed:
    """Return the word that an active cycle takes from a FIFO, one cycle later."""
    if not (c.fabric.registers_broadcasts and len(word)):
        return Timed(c.register(word, enable=fire), 1)
    register = c.state(len(word), reset=False)
    waiting = c.wire(Mux(fire, c.input(f"{channel}_follows"), c.input(f"{channel}_stays")))
    fill(c, register, word, enables(c, waiting, len(word)))
    return Timed(register, 1)
