"""What an objective asks of an FPGA design: its energy, its time and its size."""

from dataclasses import replace

from archsim.targets.fpga.costing import Design
from archsim.targets.fpga.energy import Energy
from archsim.targets.search.objective import Aim, Figures

_AREA = ("lut", "ff", "dsp", "bram36")


def size(design: Design) -> float:
    """The sum of the shares that it needs of the part's resources, so that a scarce one is not spent to save LUTs."""
    return sum(needed / max(available, 0.5) for needed, available in map(design.demands.__getitem__, _AREA))


def figures(design: Design, cycles: int, spent: Energy) -> Figures:
    """A design that is too slow for its terms is behind all others in each figure. Among those, the faster wins."""
    score = design.score(cycles, spent)
    if score > spent.total_j:
        return Figures(score, score, score)
    return Figures(score, cycles / design.ports.clock_mhz, size(design))


def simulated(design: Design) -> Figures:
    return figures(design, design.cycles, design.energy(design.cycles))


def for_estimates(aim: Aim, leader: Design, estimate: Figures) -> Aim:
    """`aim` with its margin counted from the `estimate` of the leader, as the estimates of its rivals err alike."""
    assert aim.enough is not None
    return replace(aim, enough=aim.enough * aim.leading(estimate) / aim.leading(simulated(leader)))
