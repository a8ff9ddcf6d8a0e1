"""Choosing the algorithm setting of each trial: the rules that hold whichever sampler makes the choice.

No setting is chosen twice. A choice never depends on which of the running trials happens to finish first.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from archsim.schema.goal import Goal
from archsim.schema.metrics import Values, loss
from archsim.studies.explore.space import Setting, Space

LAG = 4
"""Trial 20 is chosen from the results of trials 0 to 16 only, so that four trials can run in parallel."""

_QUEUED_AHEAD = 64
"""Queued settings need no results, so this many may be open at once."""
_CANDIDATES = 2_000
_RECENT_TRIALS = 100
_DECIMALS = 3
"""A sampler is told costs to a thousandth, so that a processor's rounding does not change its choices."""


@dataclass(frozen=True)
class Score:
    """A finished trial as a sampler sees it. The defaults stand for a trial that gave no design."""

    costs: tuple[float, ...] | None = None
    """For each cost among the objectives, the least `loss` of the designs that best meet the constraints on cost."""
    error: float | None = None
    """The share of validation rows that are classified wrongly. None if the setting was not trained."""
    overshoot: float = 1.0
    """How far the best design misses the constraints on cost, from -1 to 1. At 0 or below it meets them."""


def score(goal: Goal, designs: Sequence[Values]) -> Score:
    """Sum up the hardware designs of one trial. They share a training, and so an accuracy."""
    if not designs:
        return Score()
    overshoots = [max(goal.overshoots({**design, goal.accuracy: None}).values(), default=-1.0) for design in designs]
    best = [design for design, over in zip(designs, overshoots, strict=True) if over <= max(0, min(overshoots))]
    costs = tuple(round(min(loss(name, design[name]) for design in best), _DECIMALS) for name in goal.costs)
    accuracy = designs[0][goal.accuracy] if goal.uses(goal.accuracy) else 1.0
    error = None if accuracy is None else round(1 - accuracy, 2 * _DECIMALS)
    # The overshoot is rounded up, so that even a tiny miss still counts as a miss.
    overshoot = math.ceil(min(max(min(overshoots), -1.0), 1.0) * 10**_DECIMALS) / 10**_DECIMALS
    return Score(costs, error, overshoot)


class Chooser(ABC):
    """The base class that chooses the setting of each trial.

    Call `propose` for trials 0, 1, 2... as each is `ready`, and put their scores in `results` in any order.
    """

    def __init__(self, space: Space, goal: Goal, seed: int, lag: int = LAG) -> None:
        self.space, self.goal, self.seed, self.lag = space, goal, seed, lag
        self.constant_accuracy = 0.0
        """The accuracy of always answering the majority class."""
        self.queue: Sequence[Setting] = ()
        """Settings to take first, in this order, without asking the sampler."""
        self.settings: dict[int, Setting] = {}
        """The settings by trial number. To resume a study, fill this and `results` with its stored trials."""
        self.results: dict[int, Score] = {}

    def ready(self, number: int) -> bool:
        """Return whether the results on which trial `number` depends are available."""
        lag = max(self.lag, _QUEUED_AHEAD) if self._queued() else self.lag
        return all(earlier in self.results for earlier in range(number - lag + 1))

    def propose(self, number: int) -> Setting:
        """Return the setting of trial `number`. Asking again returns the same setting."""
        if number not in self.settings:
            self.settings[number] = self._queued() or self._choose(number)
        return self.settings[number]

    @abstractmethod
    def _choose(self, number: int) -> Setting:
        """Return a setting that no trial before `number` has."""

    def _queued(self) -> Setting | None:
        taken = set(self.settings.values())
        return next((setting for setting in self.queue if setting not in taken), None)

    def before(self, number: int) -> list[Setting]:
        return [self.settings[earlier] for earlier in range(number)]

    def untried(self, number: int, near: Sequence[Setting] = ()) -> list[Setting]:
        """Return the settings that no trial before `number` has, shuffled.

        For a large space, return a random sample, with the neighbours of recent trials and of `near`.
        """
        rng, earlier = np.random.default_rng([self.seed, number, 1]), self.before(number)
        taken, pool = set(earlier), list[Setting]()
        for name in self.space.axes:
            if self.space.size(name) <= _CANDIDATES + 2 * len(taken):
                pool += self.space.settings(name)
            else:
                lengths = self.space.lengths(name)
                drawn = rng.integers(lengths, size=(_CANDIDATES, len(lengths)))
                pool += (Setting(name, tuple(places)) for places in drawn.tolist())
        pool += (other for setting in (*earlier[-_RECENT_TRIALS:], *near) for other in self.space.neighbours(setting))
        left = [setting for setting in dict.fromkeys(pool) if setting not in taken]
        return [left[index] for index in rng.permutation(len(left))[: 2 * _CANDIDATES]]
