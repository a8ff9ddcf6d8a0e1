"""The highest clock of a design, from the slowest kind of path that it has."""

import math
import re

from archsim.schema.fabric import Fabric
from archsim.targets.fpga.cells import Cells

_STEP_MHZ = 5
"""A clock that has to be lowered is a multiple of this, which a PLL can make."""


def fmax_mhz(cells: Cells, fabric: Fabric, part: str) -> float:
    timing = fabric.timing
    paths = (
        timing.add_ns + timing.add_ns_per_bit * cells.widest_add,
        timing.choose_ns + timing.choose_ns_per_bit * cells.widest_choice if cells.widest_choice else 0,
        timing.dsp_ns if cells.dsp else 0,
        timing.ram_ns if cells.bram else 0,
    )
    speed = next((share for pattern, share in timing.speeds.items() if re.match(pattern, part, re.IGNORECASE)), 1)
    return 1000 / (max(paths) * timing.routing_factor * speed)


def range_mhz(predicted_mhz: float, fabric: Fabric) -> tuple[float, float]:
    low, high = fabric.timing.spread
    return low * predicted_mhz, high * predicted_mhz


def lowered_mhz(limit_mhz: float) -> float:
    return float(math.floor(limit_mhz / _STEP_MHZ) * _STEP_MHZ) or limit_mhz
