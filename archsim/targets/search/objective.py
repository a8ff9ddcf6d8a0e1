"""`hardware.objective`: which of the designs that will do is the best, on every kind of platform."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from archsim.schema.base import Phase
from archsim.schema.hardware import MARGINS, Objective, objective_of
from archsim.targets.setup import Setup

D = TypeVar("D")
Order = tuple[float, ...]


class Figures(NamedTuple):
    """What an objective asks of a design. Less is better in each, and only ratios count."""

    energy: float
    time: float
    size: float


@dataclass(frozen=True)
class Aim:
    """What one search minimizes."""

    objective: Objective
    enough: float | None = None
    """If given, all designs whose `leading` figure is within this are equal in it, and the smallest wins."""

    @property
    def follows_energy(self) -> bool:
        return self.objective in ("balanced", "energy")

    def leading(self, figures: Figures) -> float:
        if self.follows_energy:
            return figures.energy
        return figures.size if self.objective == "area" else figures.time

    def order(self, figures: Figures) -> Order:
        """Less is better."""
        if self.enough is None:
            return self.leading(figures), figures.energy
        return max(self.leading(figures), self.enough), figures.size, figures.energy


def of(setup: Setup, phase: Phase) -> Objective:
    return objective_of(phase, setup.hardware, setup.preset_hardware)


def pursue(objective: Objective, find: Callable[[Aim, D | None], D], measure: Callable[[D], Figures]) -> D:
    """The best design in the objective's leading figure. Where that has a margin, the smallest design within it.

    `find` searches for an aim. The second time, it is also given what it found the first time.
    """
    aim = Aim(objective)
    leader = find(aim, None)
    if objective not in MARGINS:
        return leader
    return find(Aim(objective, aim.leading(measure(leader)) * (1 + MARGINS[objective])), leader)
