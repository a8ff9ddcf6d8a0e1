"""The driver of the Gaussian processes, for the sampler `gp` and for `archsim.FrontSampler`.

A search opens with trials that are spread evenly. It then takes the untried point with the greatest expected gain.
The two samplers differ only in their points: the settings of a study, or the parameters of any Optuna study.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from archsim.studies.explore import acquisition
from archsim.studies.explore.pareto import Points

OPENING = 8
"""How many trials are spread evenly over the space before any model is asked."""
_TIE = 1e-6

P = TypeVar("P", bound=Hashable)


@dataclass(frozen=True)
class Finished(Generic[P]):
    point: P
    losses: Sequence[float] | None
    """The trial's objectives, turned so that less is better. It is None if the trial gave no result."""
    overshoot: float
    """How far the trial misses the constraints, from -1 to 1. At 0 or below it meets them."""


@dataclass
class Search(ABC, Generic[P]):
    """The choice of one trial, from the trials before it."""

    finished: Sequence[Finished[P]]
    running: Sequence[P]

    @abstractmethod
    def opening(self) -> Sequence[P]:
        """Return the points to take without asking a model, in order of preference. Later trials have none."""

    @abstractmethod
    def candidates(self) -> Sequence[P]:
        """Return the points among which the models choose."""

    @abstractmethod
    def coordinates(self, points: Sequence[P]) -> Points:
        """Return a row in the unit cube for each point."""

    def gains(self, seen: acquisition.Outlook) -> Points:
        """Return each candidate's expected gain, assuming that it meets the constraints."""
        return acquisition.front_gains(seen)

    def history(self) -> acquisition.History:
        places = self.coordinates([*(trial.point for trial in self.finished), *self.running])
        return acquisition.History(
            finished=places[: len(self.finished)],
            losses=[trial.losses for trial in self.finished],
            overshoots=np.array([trial.overshoot for trial in self.finished]),
            running=places[len(self.finished) :],
        )

    def next_point(self) -> P:
        taken = {*(trial.point for trial in self.finished), *self.running}
        for point in self.opening():
            if point not in taken:
                return point
        offered = self.candidates()
        # A small space can run out, and Optuna must still be given a point.
        candidates = [point for point in offered if point not in taken] or offered
        if len(candidates) == 1:
            return candidates[0]
        history, places = self.history(), self.coordinates(candidates)
        seen = acquisition.outlook(history, places)
        gains = acquisition.chances(history, places) * (1 if seen is None else self.gains(seen))
        # Gains that differ only by a processor's rounding are a tie, which goes to the first.
        return candidates[int(np.argmax(gains >= gains.max() * (1 - _TIE)))]


def latin_hypercube(rows: int, axes: int, seed: int | np.random.Generator) -> Points:
    """Return a Latin hypercube sample, in which each of `rows` equal parts of every axis has one point."""
    rng = np.random.default_rng(seed)
    parts = rng.permuted(np.repeat(np.arange(rows)[:, None], axes, axis=1), axis=0)
    return np.asarray((parts + rng.random((rows, axes))) / rows)
