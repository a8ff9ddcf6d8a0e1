"""How much each candidate is expected to add to the front: the mathematics of archsim's own sampler.

A trial or a candidate is a point in the unit cube. Its losses are its objectives, turned so that less is better.
One Gaussian process predicts each loss, and one more predicts whether the constraints will be met.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from archsim.studies.explore.pareto import Points
from archsim.studies.explore.surrogate import predict

_SLICES = 64

Focus = Callable[[float, Points], Points]
"""A function that maps shares from 0 to 1 onto the values of the first loss that matter, given the least so far."""


@dataclass(frozen=True)
class History:
    finished: Points
    """The point of each finished trial."""
    losses: Sequence[Sequence[float] | None]
    """The losses of each finished trial, or None if it gave no result. A loss that was not measured is NaN."""
    overshoots: Points
    """For each finished trial, how far it misses the constraints. At 0 or below it meets them."""
    running: Points
    """The point of each trial that has no result yet. Its result is assumed to equal the prediction."""


@dataclass(frozen=True)
class Outlook:
    """The predictions of the Gaussian processes. Each array has a column for each loss."""

    reached: Points
    """The losses of the trials that meet the constraints, and those predicted for the running ones."""
    smoothed: Points
    """The same losses as the models predict them, which removes their noise."""
    mean: Points
    """The predicted losses. Like `deviation`, this has a row for each candidate."""
    deviation: Points
    noise: Points


def chances(history: History, candidates: Points) -> Points:
    """Return, for each candidate, the probability that it meets the constraints."""
    if not (history.overshoots > 0).any():
        return np.ones(len(candidates))
    mean, deviation, noise = predict(history.finished, history.overshoots, candidates, history.running)
    return below(-mean / np.hypot(deviation, noise))


def outlook(history: History, candidates: Points) -> Outlook | None:
    """Predict the candidates' losses. Return None until each loss has been measured twice."""
    scored = [row for row, losses in enumerate(history.losses) if losses is not None]
    observed, x = np.array([history.losses[row] for row in scored]), history.finished[scored]
    measured = ~np.isnan(observed)
    if len(scored) < 2 or measured.sum(axis=0).min() < 2:
        return None
    whole = measured.all(axis=1)
    counted = whole & (history.overshoots[scored] <= 0)
    counted = counted if counted.any() or len(history.running) else whole
    asked = np.vstack([x[counted], history.running, candidates])
    columns = zip(observed.T, measured.T, strict=True)
    predictions = [predict(x[known], column[known], asked, history.running) for column, known in columns]
    mean, deviation = (np.column_stack([each[part] for each in predictions]) for part in (0, 1))
    tried = len(asked) - len(candidates)
    reached = np.vstack([observed[counted], mean[counted.sum() : tried]])
    noise = np.array([each.noise for each in predictions])
    return Outlook(reached, mean[:tried], mean[tried:], deviation[tried:], noise)


def front_gains(seen: Outlook, focus: Focus | None = None) -> Points:
    """Return each candidate's expected gain in hypervolume, up to a constant factor.

    A slice is a limit on every loss but the last, such as "an error of at most 5%". Within a slice, a candidate gains
    the expected improvement of the last loss, times its chance of keeping to the limit. The slices are averaged.
    """
    reached, mean, deviation = seen.reached, seen.mean, np.hypot(seen.deviation, seen.noise)
    everything, limited = np.vstack([reached, mean]), mean.shape[1] - 1
    low, high = everything.min(axis=0), everything.max(axis=0)
    low, high = low - 0.1 * (high - low), high + 0.1 * (high - low)
    shares = _spread(_SLICES * limited, limited)
    slices = low[:-1] + shares * (high - low)[:-1]
    if focus:
        slices[:, 0] = focus(reached[:, 0].min(), shares[:, 0])
    within = (reached[None, :, :-1] <= slices[:, None, :]).all(axis=2)
    to_beat = np.where(within, reached[:, -1], high[-1]).min(axis=1)
    inside = below((slices[None] - mean[:, None, :-1]) / deviation[:, None, :-1]).prod(axis=2)
    return np.asarray((inside * improvement(to_beat - mean[:, -1:], deviation[:, -1:])).mean(axis=1))


def below(z: Points) -> Points:
    """Return the normal distribution function, to within 0.0002 (Page, 1977)."""
    return np.asarray((1 + np.tanh(math.sqrt(2 / math.pi) * z * (1 + 0.044715 * z * z))) / 2)


def improvement(lead: Points, deviation: Points) -> Points:
    """Return the expected improvement: the mean of a normally distributed lead, with negative leads counted as 0."""
    z = lead / deviation
    return np.asarray(deviation * np.maximum(z * below(z) + np.exp(-z * z / 2) / math.sqrt(2 * math.pi), 0))


def _spread(count: int, columns: int) -> Points:
    """Return evenly spread points of the unit cube, the same at every call (Roberts's additive sequence)."""
    if not columns:
        return np.empty((1, 0))
    ratio = 2.0
    for _ in range(30):
        ratio = (1 + ratio) ** (1 / (columns + 1))
    return np.asarray((0.5 + np.outer(np.arange(count), ratio ** -np.arange(1.0, columns + 1))) % 1)
