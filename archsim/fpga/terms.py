"""The terms on which the designs of one phase are costed."""

from dataclasses import dataclass

from archsim.schema.base import Phase
from archsim.schema.config import Boundary, Config
from archsim.schema.device import InputLink
from archsim.schema.trace import Trace


@dataclass(frozen=True)
class Terms:
    boundary: Boundary
    link: InputLink | None = None
    """What brings the rows. Only inference has one."""
    row_bits: int = 0
    """What it carries for each row."""
    queries_per_s: float | None = None
    """If given, a design that is slower ranks behind every design that is not."""

    @classmethod
    def of(cls, config: Config, phase: Phase, trace: Trace) -> "Terms":
        bits = trace.features * config.algorithm.input_bits
        if front := trace.front:
            bits = front.window * len(front.channels) * front.sample_bits
        return cls(config.simulation.energy_boundary, config.link if phase == "inference" else None, bits)
