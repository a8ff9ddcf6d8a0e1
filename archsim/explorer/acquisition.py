"""Which setting to train next: the one expected to add most to the front's hypervolume.

Gaussian processes predict each cost, the error, and whether the constraints on cost can be met.
"""

import math
import warnings
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import ndtr
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Kernel, Matern, WhiteKernel

from archsim.explorer import pareto
from archsim.explorer.pareto import Points
from archsim.schema.study import ACCURACY, NEAR_BEST, Goal, Values, loss

_REFIT_RATIO = 1.4
"""Length scales are fitted again whenever the results have grown by this factor."""
_FITTED_ROWS = 120
_MODELLED_ROWS = 600
_SLICES = 128
_ERROR_OFFSET = 0.02
"""Error is modelled as a logarithm, which this keeps finite."""


@dataclass(frozen=True)
class Seen:
    """A finished trial, reduced to the best of each cost among its designs."""

    costs: tuple[float, ...] | None = None
    error: float | None = None
    overshoot: float = 1.0
    """Of the constraints on cost, from -1 to 1; above 0, no design meets them."""


def seen(goal: Goal, designs: list[Values]) -> Seen:
    if not designs:
        return Seen()
    overshoots = [max(goal.overshoots({**design, ACCURACY: None}).values(), default=-1.0) for design in designs]
    best = [design for design, over in zip(designs, overshoots, strict=True) if over <= max(0, min(overshoots))]
    costs = tuple(min(loss(name, design[name]) for design in best) for name in goal.costs)
    error = 1 - designs[0][ACCURACY] if goal.uses(ACCURACY) else 0.0
    return Seen(costs, error, min(max(min(overshoots), -1.0), 1.0))


def promise(goal: Goal, known: Points, results: list[Seen], pending: Points, candidates: Points) -> Points:
    """Each candidate's expected gain. Trials still running are taken to come out as predicted."""
    costed = [row for row, result in enumerate(results) if result.costs is not None]
    overshoots = np.array([result.overshoot for result in results])
    chance = np.ones(len(candidates))
    if (overshoots > 0).any():
        _, mean, deviation = _predict(known, overshoots, pending, candidates)
        chance = ndtr(-mean / deviation)
    if len(costed) < 2:
        return chance
    observed = np.array([[_warp(results[row].error or 0.0), *(results[row].costs or ())] for row in costed])
    predictions = [_predict(known[costed], column, pending, candidates) for column in observed.T]
    believed, mean, deviation = (np.column_stack(part) for part in zip(*predictions, strict=True))
    reached = np.vstack([observed[overshoots[costed] <= 0], believed])
    return np.asarray(chance * _gain(goal, reached if len(reached) else observed, mean, deviation))


def _warp(error: float | Points) -> Points:
    return np.asarray(np.log(error + _ERROR_OFFSET))


def _gain(goal: Goal, reached: Points, mean: Points, deviation: Points) -> Points:
    """Slice along all columns but the last; in each slice the gain is the expected improvement of the last."""
    best = math.exp(reached[:, 0].min()) - _ERROR_OFFSET
    worst = best + NEAR_BEST * pareto.REFERENCE if goal.accuracy_floor is None else 1 - goal.accuracy_floor
    everything = np.vstack([reached, mean])[:, 1:]
    low, high = everything.min(axis=0), everything.max(axis=0)
    low, high = low - 0.1 * (high - low), high + 0.1 * (high - low)
    shares = pareto.spread(_SLICES * len(goal.costs), len(goal.costs))
    lowest = max(0.0, min(best, worst) - NEAR_BEST / 2) if ACCURACY in goal.objectives else worst
    slices = np.column_stack(
        [_warp(lowest + shares[:, 0] * (worst - lowest)), low[:-1] + shares[:, 1:] * (high - low)[:-1]]
    )
    inside = ndtr((slices[None] - mean[:, None, :-1]) / deviation[:, None, :-1]).prod(axis=2)
    z = (pareto.heights(reached, slices, high[-1]) - mean[:, -1:]) / deviation[:, -1:]
    improvement = deviation[:, -1:] * (z * ndtr(z) + np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi))
    return np.asarray((inside * improvement).mean(axis=1))


def _predict(x: Points, y: Points, pending: Points, candidates: Points) -> tuple[Points, Points, Points]:
    """The mean at `pending`, and the mean and deviation at `candidates` once those are in."""
    fitted = min(_FITTED_ROWS, math.ceil(_REFIT_RATIO ** math.floor(math.log(len(y), _REFIT_RATIO))))
    kernel = _kernel(tuple(map(tuple, x[:fitted])), tuple(y[:fitted]))
    x, y = x[-_MODELLED_ROWS:], y[-_MODELLED_ROWS:]
    process = GaussianProcessRegressor(kernel, optimizer=None, normalize_y=True)
    believed = process.fit(x, y).predict(pending) if len(pending) else np.empty(0)
    mean, deviation = process.fit(np.vstack([x, pending]), np.append(y, believed)).predict(candidates, return_std=True)
    return believed, mean, np.maximum(deviation, 1e-9)


@lru_cache(maxsize=32)
def _kernel(x: tuple[tuple[float, ...], ...], y: tuple[float, ...]) -> Kernel:
    # The longest scale is bounded, so that a key which has not mattered yet is still tried.
    smooth = Matern(np.ones(len(x[0])), (0.3, 8.0), nu=2.5)
    kernel = ConstantKernel(1.0, (0.3, 30.0)) * smooth + WhiteKernel(0.02, (1e-3, 0.5))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return GaussianProcessRegressor(kernel, normalize_y=True).fit(x, y).kernel_
