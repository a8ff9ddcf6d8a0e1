"""Registered broadcasts, and the number of copies that each such register has.

A *broadcast* is a signal that many lanes or memory tiles read: an address, an enable, or a beat's features. In a large
design its wire crosses the chip. It then comes straight from a register, of which each group of readers has a copy.
"""

from functools import cache

from archsim.schema.fabric import Fabric

TILES_PER_COPY = 6
"""The number of block RAM tiles, distributed RAM banks or pooled memories that share their port registers."""

BITS_PER_COPY = 128
"""The number of bits of a wide register that share one copy of its enable."""


def lanes_per_copy(bits: int) -> int:
    """Return how many lanes share one copy of a signal of this bit width. Copies of a flag are nearly free."""
    return 4 if bits == 1 else 16


@cache
def registered(fabric: Fabric) -> Fabric:
    """Return the fabric for a design with `hardware.broadcast=registered`."""
    return fabric.model_copy(update={"registers_broadcasts": True})
