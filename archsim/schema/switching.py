"""What a design switched, in the terms that its dynamic energy follows."""

from collections.abc import Iterable
from typing import NamedTuple


class Switching(NamedTuple):
    """Totals over a run. The fast model estimates them, and `archsim verify --power` counts them in the netlist."""

    clocked: float = 0.0
    """Flip-flops and LUTs used as memory, times all cycles. The clock reaches them whether or not they work."""
    toggles: float = 0.0
    """Changes at the cells' pins. A net that changes counts once for its driver, and once for each input it drives."""
    products: float = 0.0
    """DSPs, times the cycles in which an operand changes."""
    filled_products: float = 0.0
    """The same, each weighted by the share of its multiplier that the operands fill."""
    accesses: float = 0.0
    """Reads and writes of block RAM, in the blocks that a platform's budget counts."""


def total(parts: Iterable[Switching]) -> Switching:
    return Switching(*map(sum, zip(*parts, strict=True)))
