"""The sampler `gp`: a few evenly spread trials, and then always the untried setting with the highest expected gain.

The gain counts both a better Pareto front and a better design to recommend.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from archsim.schema.goal import KEPT_LEAD, NEAR_BEST
from archsim.studies.explore import acquisition, pareto
from archsim.studies.explore.chooser import Chooser, Score
from archsim.studies.explore.gp_search import OPENING, Finished, Search, latin_hypercube
from archsim.studies.explore.pareto import Points
from archsim.studies.explore.space import Setting

_ERROR_OFFSET = 0.02
_RECOMMENDATION_WEIGHT = 0.5
"""The weight of a cheaper recommended design, relative to the same saving at every accuracy of the front."""
_PRICE_OF_ERROR = math.log(2) / 0.02
"""The log cost of a unit of error. Two points of accuracy count as twice the cost.

Error has a price because a design that only just reaches the tolerance may drop out of it.
"""


def log_error(error: float | Points) -> Points:
    """Return the error on a scale where 2% to 4% is a larger step than 40% to 42%. The offset keeps 0 finite."""
    return np.asarray(np.log(error + _ERROR_OFFSET))


class GpChooser(Chooser):
    """Chooses settings from the seed and the earlier trials alone, so it has no state to restore on resuming."""

    def _choose(self, number: int) -> Setting:
        return _Search.of(self, number, known=max(0, number - self.lag + 1)).next_point()


def expected_saving(chooser: Chooser) -> float | None:
    """Return the factor by which the best untried setting is expected to improve on the recommended design.

    It is None if the trials are too few to model.
    """
    search = _Search.of(chooser, len(chooser.results), known=len(chooser.results))
    history, places = search.history(), search.coordinates(search.candidates())
    seen = acquisition.outlook(history, places) if len(chooser.results) >= OPENING else None
    if seen is None:
        return None
    return math.exp((acquisition.chances(history, places) * _savings(chooser, seen)).max())


def _savings(chooser: Chooser, seen: acquisition.Outlook) -> Points:
    """Return each candidate's expected improvement on the recommended design, as a logarithm of the first cost."""
    (errors, costs), (error_deviations, cost_deviations) = seen.mean.T[:2], seen.deviation.T[:2]
    cost_deviations = np.hypot(cost_deviations, seen.noise[1])
    goal, (tried_errors, tried_costs) = chooser.goal, seen.smoothed.T[:2]
    floor, price = goal.accuracy_floor, 0.0
    if goal.accuracy in goal.objectives and not goal.has_floor:
        highest = 1 + _ERROR_OFFSET - math.exp(tried_errors.min())
        # The most accurate design costs about four times as much as the recommended one.
        given_up = min(2 * goal.tolerance, (1 - KEPT_LEAD) * max(highest - chooser.constant_accuracy, 0))
        floor, price = highest - given_up, _PRICE_OF_ERROR
    limit = math.inf if floor is None else float(log_error(1 - floor)) + 1e-9
    charged, tried = costs + price * np.exp(errors), tried_costs + price * np.exp(tried_errors)
    to_beat = tried[tried_errors <= limit].min(initial=max(charged.max(), tried.max()))
    deviations = np.hypot(cost_deviations, price * np.exp(errors) * error_deviations)
    chance = acquisition.below((limit - errors) / error_deviations)
    return chance * acquisition.improvement(to_beat - charged, deviations)


@dataclass
class _Search(Search[Setting]):
    chooser: Chooser
    number: int

    @classmethod
    def of(cls, chooser: Chooser, number: int, known: int) -> "_Search":
        """Set up the search for trial `number`, from the results of the first `known` trials."""
        earlier = chooser.before(number)
        finished = [_finished(earlier[trial], chooser.results[trial]) for trial in range(known)]
        return cls(finished, earlier[known:], chooser, number)

    def gains(self, seen: acquisition.Outlook) -> Points:
        front = acquisition.front_gains(seen, self._errors_worth_having)
        return front + _RECOMMENDATION_WEIGHT * _savings(self.chooser, seen)

    def _errors_worth_having(self, least_log_error: float, shares: Points) -> Points:
        """Map `shares` from 0 to 1 onto the log errors that matter.

        These run from a little below the best so far up to the constraint, or else to 11 points above the best.
        """
        goal, best = self.chooser.goal, math.exp(least_log_error) - _ERROR_OFFSET
        worst = best + NEAR_BEST * pareto.REFERENCE if goal.accuracy_floor is None else 1 - goal.accuracy_floor
        lowest = max(0.0, min(best, worst) - NEAR_BEST / 2) if goal.accuracy in goal.objectives else worst
        return log_error(lowest + shares * (worst - lowest))

    def opening(self) -> Sequence[Setting]:
        """Return the opening settings. The algorithms take turns, each with the rows of its own Latin hypercube."""
        space, spread = self.chooser.space, []
        names = list(space.axes)
        rows = max(3, OPENING // len(names))
        row, turn = divmod(self.number, len(names))
        if row < rows:
            lengths = space.lengths(names[turn])
            shares = latin_hypercube(rows, len(lengths), np.random.default_rng([self.chooser.seed, turn]))[row]
            spread.append(Setting(names[turn], tuple((shares * lengths).astype(int).tolist())))
        if len(self.finished) < 2:
            # There are too few results to model, so a random setting replaces one that was already tried.
            spread += self.candidates()
        return spread

    def candidates(self) -> Sequence[Setting]:
        return self.chooser.untried(self.number)

    def coordinates(self, points: Sequence[Setting]) -> Points:
        return self.chooser.space.coordinates(list(points))


def _finished(setting: Setting, score: Score) -> Finished[Setting]:
    error = math.nan if score.error is None else float(log_error(score.error))
    losses = None if score.costs is None else (error, *score.costs)
    return Finished(setting, losses, score.overshoot)
