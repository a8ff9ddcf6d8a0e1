"""The highest clock frequency of a design, estimated from its slowest kind of path."""

import math
import re
from collections.abc import Iterator

from archsim.schema.fabric import FpgaFabric
from archsim.schema.result import Resources
from archsim.targets.circuit.structure.pipeline import Pipeline
from archsim.targets.fpga.cells import Cells

_STEP_MHZ = 5
"""A clock that has to be lowered is rounded down to a multiple of this, so that a PLL can generate it."""

SMALL = {"lut": 8000, "bram36": 32, "dsp": 32}
"""The most of each resource that a design can use and still count as small, with short wires."""


def is_large(resources: Resources, times: int = 1) -> bool:
    return any(getattr(resources, name) > times * most for name, most in SMALL.items())


def fmax_mhz(cells: Cells, fabric: FpgaFabric, part: str) -> float:
    timing = fabric.timing
    paths = (
        timing.add_ns + timing.add_ns_per_bit * cells.widest_add,
        timing.choose_ns + timing.choose_ns_per_bit * cells.widest_choice if cells.widest_choice else 0,
        timing.dsp_ns if cells.dsp else 0,
        timing.ram_ns if cells.bram else 0,
    )
    speed = next((share for pattern, share in timing.speeds.items() if re.match(pattern, part, re.IGNORECASE)), 1)
    return 1000 / (max(paths) * timing.routing_factor * speed)


def range_mhz(predicted_mhz: float, fabric: FpgaFabric) -> tuple[float, float]:
    low, high = fabric.timing.spread
    return low * predicted_mhz, high * predicted_mhz


def size_notes(pipeline: Pipeline, resources: Resources) -> Iterator[str]:
    checked = pipeline.family.timing.checked_luts
    if checked and resources.lut > checked:
        yield (
            f"{pipeline.phase}: this design has {resources.lut:,} LUTs, but the predicted clock is based on routed "
            f"designs of up to {checked:,} LUTs, so the design may be slower"
        )


def notes(pipeline: Pipeline, resources: Resources) -> Iterator[str]:
    """Yield a note if the design is unlike those against which the clock was checked."""
    yield from size_notes(pipeline, resources)
    if is_large(resources) and not pipeline.fabric.registers_broadcasts:
        yield (
            f"{pipeline.phase}: the predicted clock assumes hardware.broadcast=registered; "
            "with direct broadcasts, a design of this size may be much slower"
        )


def lowered_mhz(limit_mhz: float) -> float:
    return float(math.floor(limit_mhz / _STEP_MHZ) * _STEP_MHZ) or limit_mhz
