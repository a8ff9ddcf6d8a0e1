"""Copies of a register, one for each group of its readers."""

from amaranth.hdl import Const, Signal

from archsim.targets.circuit.rtl.circuit import Bits, Circuit, unit
from archsim.targets.circuit.structure.broadcast import lanes_per_copy


def _copy(c: Circuit, bits: int) -> None:
    """Synthesis would merge equal registers. Yosys keeps those of separate modules, and Vivado those marked `keep`."""
    kept = Signal(bits, reset_less=True, name="kept", attrs={"keep": "true"})
    c.set(kept, c.input("value", bits))
    c.output("copy", kept, 1)


def copy(c: Circuit, value: Bits) -> Bits:
    """`value` a cycle later, in a register that nothing else shares."""
    if isinstance(value, Const) or not len(value):
        return value
    bits = c.place(unit(_copy, len(value)), value=value)["copy"].bits
    return bits.as_signed() if value.shape().signed else bits


def broadcast(c: Circuit, value: Bits, cycles: int, lanes: int, *, reset: bool = False) -> list[Bits]:
    """`value`, delayed by `cycles`, for each lane. If the design registers its broadcasts, the last delay is copied."""
    if not (c.fabric.registers_broadcasts and cycles):
        return [c.delay(value, cycles, reset=reset)] * lanes
    earlier, share = c.delay(value, cycles - 1, reset=reset), lanes_per_copy(len(value))
    copies = [copy(c, earlier) for _ in range(0, lanes, share)]
    return [copies[lane // share] for lane in range(lanes)]


def sum_ports(c: Circuit, fire: Bits, first: Bits, at: int, lanes: int) -> list[dict[str, Bits]]:
    """For each lane, the ports of an accumulator whose term comes `at` cycles after the beat."""
    flags = zip(broadcast(c, fire, at, lanes, reset=True), broadcast(c, first, at, lanes), strict=True)
    return [{"valid": valid, "first": starts} for valid, starts in flags]
