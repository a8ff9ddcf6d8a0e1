"""The resources of a board's DRAM controller. It is not a stage, because the generated RTL ends at its port."""

import re
from collections.abc import Iterator

from archsim.schema.platform import Controller, Fpga, Silicon
from archsim.targets.circuit.structure.pipeline import Dram, Input, Pipeline

_HARD = re.compile(r"x[caq](7z|zu|k2[46])", re.IGNORECASE)
"""Matches the Zynq parts, which have a hard controller in their processing system."""
_SLOWEST_DDR3_GB_S = 0.6
"""The bandwidth of 8 bits at 300 MHz. A slower memory, such as SDRAM, needs no calibration logic."""
_WIDEST_BURST_BYTES = 72


def needed(pipeline: Pipeline, platform: Silicon) -> Controller | None:
    """Return the controller if the design streams from DRAM or reads kept encodings from it, and otherwise None."""
    uses_dram = pipeline.find(Dram) or pipeline[Input].sends == "windows"
    return of(platform) if uses_dram and isinstance(platform, Fpga) else None


def notes(pipeline: Pipeline, platform: Silicon) -> Iterator[str]:
    if controller := needed(pipeline, platform):
        yield (
            f"{pipeline.phase}: the DRAM's controller takes about {controller.lut:,} LUTs and {controller.ff:,} "
            "flip-flops, which count against the budget but are not included in the design's resources"
        )


def of(platform: Fpga) -> Controller:
    """Return the platform's controller, or else an assumed one that grows with the width of the memory."""
    dram = platform.dram
    assert dram is not None, "only a platform with DRAM has designs that use it"
    if dram.controller:
        return dram.controller
    burst = min(dram.burst_bytes, _WIDEST_BURST_BYTES)
    if _HARD.match(platform.part) or dram.bandwidth_gb_s < _SLOWEST_DDR3_GB_S:
        return Controller(lut=64 * burst, ff=80 * burst)
    # These lines are fitted to Xilinx's MIG at 16 and 64 bits, as given in the Arty's and KC705's platform files.
    lutram = 35 * burst if platform.budget.lutram else 0
    return Controller(lut=2900 + 140 * burst, lutram=lutram, ff=2700 + 100 * burst)
