"""Estimating a design's switching activity from its primitives and their active cycles.

reports/activity.md fits these rates to toggles that were counted in netlists, and tests them on other designs.
"""

from collections import Counter, defaultdict

from archsim.schema.switching import Switching
from archsim.targets.fpga.inventory import Parts

TOGGLES_PER_CELL = 1.1
"""The toggles of a LUT or a flip-flop per active cycle, unless a row shifts through it."""
TYPICAL_TOGGLES = 2.5
"""The toggles per active LUT of a typical Xilinx design. A platform's `lut_pj` is the energy of this many toggles."""
ASSUMED_FLIPS = 0.47
"""The fraction of a row's bits that change as it shifts, for a workload without rows."""

SHIFTING_PINS = 2
"""The number of pins that toggle when a shifted bit changes: a cell's input and its output."""


def by_stage(parts: Parts, activity: Counter[str], cycles: int, flips: float | None) -> dict[str, Switching]:
    """Estimate each stage's switching. `flips` is the fraction of a row's bits that change as it shifts."""
    shifting = SHIFTING_PINS * (ASSUMED_FLIPS if flips is None else flips)
    sums: defaultdict[str, list[float]] = defaultdict(lambda: [0.0] * len(Switching._fields))
    for stage, name, cells in parts:
        beats, own, clocked = activity[name], sums[stage], cells.ff + cells.lutram
        own[0] += clocked * cycles
        working = cells.lut + clocked - cells.shifting - cells.resting
        own[1] += (working * TOGGLES_PER_CELL + cells.shifting * shifting) * beats
        own[2] += cells.dsp * beats
        own[3] += cells.dsp_fill * beats
        own[4] += cells.bram_ports * beats
    return {stage: Switching(*own) for stage, own in sums.items()}
