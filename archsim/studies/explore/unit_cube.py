"""An Optuna distribution as an axis from 0 to 1, on which equal steps matter equally."""

import math
from dataclasses import dataclass

import numpy as np
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from archsim.studies.explore.pareto import Points


@dataclass(frozen=True)
class Axis:
    """A parameter's range. Its values are numbers as Optuna stores them, so a categorical value is an index.

    A share says how far along the axis a value lies, from 0 to 1.
    """

    low: float
    high: float
    step: float = 0
    """The distance between successive values, or 0 for a continuous parameter."""
    log: bool = False
    ordered: bool = True

    @property
    def count(self) -> float:
        """How many values there are."""
        return round((self.high - self.low) / self.step) + 1 if self.step else math.inf

    def values(self, shares: Points) -> Points:
        start, end = self._ends()
        along = start + shares * (end - start)
        values = np.exp(along) if self.log else along
        if self.step:
            values = self.low + np.round((values - self.low) / self.step) * self.step
        return np.asarray(np.clip(values, self.low, self.high))

    def shares(self, values: Points) -> Points:
        start, end = self._ends()
        return np.asarray(((np.log(values) if self.log else values) - start) / (end - start))

    def coordinates(self, values: Points) -> Points:
        """Return a row for each value, for the Gaussian processes. Unordered choices get a column each."""
        if self.ordered:
            return self.shares(values)[:, None]
        return np.asarray(np.eye(int(self.count))[values.astype(int)] / math.sqrt(2))

    def _ends(self) -> tuple[float, float]:
        """Return limits half a step beyond the first and last values, so that all values are drawn equally often."""
        start, end = self.low - self.step / 2, self.high + self.step / 2
        return (math.log(start), math.log(end)) if self.log else (start, end)


def axis_of(distribution: BaseDistribution) -> Axis:
    if isinstance(distribution, CategoricalDistribution):
        return Axis(0, len(distribution.choices) - 1, step=1, ordered=False)
    assert isinstance(distribution, IntDistribution | FloatDistribution)
    return Axis(distribution.low, distribution.high, distribution.step or 0, distribution.log)
