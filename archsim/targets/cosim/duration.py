"""Warning that a simulation of the RTL will be slow."""

from collections.abc import Callable, Iterator, Sequence

from archsim.schema.result import AsicResources
from archsim.targets.cosim import tools
from archsim.targets.cosim.case import Case

_SLOW_S = 30
_LANES, _FEW_LANES = ("encode_window", "chunk_lanes", "feature_lanes", "component_lanes"), 4
_SECONDS = {"verilator": (16, 2.5e-4, 1.9e-9), "amaranth": (0, 2.3e-4, 1.5e-7)}
"""For each simulator, the seconds to start, to build one cell, and to run one cell for a cycle.

A cell is a LUT or a flip-flop. benchmarks/validation tests these values.
"""
_DSP_LUTS = 50
_CELLS_PER_FF = 2
"""An ASIC is treated as an FPGA design with one LUT for each flip-flop."""


def seconds(case: Case, simulator: str, cycles: int | None = None) -> float:
    """Estimate how long the whole simulation takes on one core, or its first `cycles`."""
    (start, build, cycle), used = _SECONDS[simulator], case.design.resources
    size = _CELLS_PER_FF * used.ff if isinstance(used, AsicResources) else used.lut + used.ff + _DSP_LUTS * used.dsp
    return start + size * (build + cycle * (cycles or case.design.cycles))


def warn_if_slow(cases: Sequence[Case], simulator: str, tell: Callable[[str], None]) -> None:
    if (total := sum(seconds(case, simulator) for case in cases)) > _SLOW_S:
        span = f"{round(total, -1):.0f} s" if total < 150 else f"{total / 60:.0f} min"
        shortcuts = ", or ".join(_shortcuts(cases, simulator))
        tell(f"{simulator} will take about {span} on one core; to shorten that, {shortcuts}")


def _shortcuts(cases: Sequence[Case], simulator: str) -> Iterator[str]:
    if len(cases) > 1:
        yield "use fewer --queries or one --phase"
    else:
        yield "use fewer --queries"
    points = [each.design.point for each in cases]
    wide = [key for key in _LANES if any(point.get(key, 0) > _FEW_LANES for point in points)]
    if wide:
        yield "narrow the design with " + " ".join(f"--set hardware.{key}={_FEW_LANES}" for key in wide)
    if simulator == "verilator":
        return
    if tools.find("verilator"):
        yield "install make, which Verilator needs"
    else:
        yield f"install Verilator: {tools.INSTALL}"
