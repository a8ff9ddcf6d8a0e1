"""A quick logistic regression, which shows whether a classifier is much less accurate than it could be.

It has its own L-BFGS. Importing SciPy's would add a quarter to the time of a default run, and importing scikit-learn's
would add more.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from archsim.learning.falls import leads
from archsim.learning.outcome import TrainedModel
from archsim.learning.scaling import fit_scaler
from archsim.schema.workload import Rows

Array = NDArray[np.float32]

_WELL_BELOW = 0.05, 2.0
"""The gap that causes a note: more than this share of the rows, and more than this many standard errors."""

_MOST_ROWS = 2000
_MOST_PRODUCTS = 3 * 10**7
"""The limit on rows x features x classes, which bounds the time of a step."""

_STEPS = 25
_REMEMBERED_STEPS = 6


def comparison(run: TrainedModel, asked: bool) -> str | None:
    """Return a note that compares the run with a logistic regression, if it was `asked` for or the run is much
    worse.
    """
    if run.dataset is None or run.classifier is None:
        return None
    train, classes, features = run.dataset.train, run.shape.classes, run.preparation or np.asarray
    count = min(_MOST_ROWS, _MOST_PRODUCTS // (run.trace.features * classes))
    if count < classes:
        return None
    x, y = run.dataset.validation.x[:_MOST_ROWS], run.dataset.validation.y[:_MOST_ROWS]
    theirs = logistic_answers(Rows(features(train.x[:count]), train.y[:count]), classes, features(x)) == y
    ours = run.classifier.predict(x) == y
    said = (
        f"a quick logistic regression scores {theirs.mean():.1%} on the validation rows, against this run's "
        f"{ours.mean():.1%}"
    )
    if leads(theirs, ours, *_WELL_BELOW):
        return f"{said}; -a auto looks for a family and keys that suit the data"
    return said if asked else None


def logistic_answers(train: Rows, classes: int, x: NDArray[np.floating]) -> NDArray[np.intp]:
    """Classify `x` with a logistic regression on standardized features, with an L2 penalty of 1."""
    scaler = fit_scaler(train.x, "feature", 16, clip=True)
    known, asked = (scaler(rows).astype(np.float32) for rows in (train.x, x))
    mean, deviation = known.mean(axis=0), np.maximum(known.std(axis=0), 1)
    known, asked = (np.insert((rows - mean) / deviation, 0, 1, axis=1) for rows in (known, asked))
    right = np.arange(len(train)), train.y

    def loss(weights: Array) -> tuple[float, Array]:
        scores = known @ weights
        scores -= scores.max(axis=1, keepdims=True)
        # Denormal numbers would slow the product below many times over.
        shares = np.exp(np.maximum(scores, -30))
        totals = shares.sum(axis=1, keepdims=True)
        shares /= totals
        shares[right] -= 1
        value = np.log(totals).sum() - scores[right].sum() + np.vdot(weights, weights) / 2
        return float(value), known.T @ shares + weights

    return np.asarray((asked @ _minimum(loss, np.zeros((known.shape[1], classes), np.float32))).argmax(axis=1))


def _minimum(loss: Callable[[Array], tuple[float, Array]], point: Array) -> Array:
    """Minimize `loss` with L-BFGS. A step that does not lower the loss is tried again at a quarter of its length."""
    value, slope = loss(point)
    history: list[tuple[Array, Array]] = []
    step = -slope / (np.linalg.norm(slope) or 1)
    for _ in range(_STEPS):
        new_value, new_slope = loss(point + step)
        if new_value >= value or np.vdot(step, new_slope - slope) <= 0:
            step = step / 4
            continue
        history = [*history[1 - _REMEMBERED_STEPS :], (step, new_slope - slope)]
        point, value, slope = point + step, new_value, new_slope
        step = _newton_step(slope, history)
    return point


def _newton_step(slope: Array, history: list[tuple[Array, Array]]) -> Array:
    """Return the next step, using the curvature that the last steps and their changes of slope imply."""
    step, amounts = -slope, []
    for moved, change in reversed(history):
        amounts.append(np.vdot(moved, step) / np.vdot(moved, change))
        step = step - amounts[-1] * change
    moved, change = history[-1]
    step = step * (np.vdot(moved, change) / np.vdot(change, change))
    for (moved, change), amount in zip(history, reversed(amounts), strict=True):
        step = step + (amount - np.vdot(change, step) / np.vdot(moved, change)) * moved
    return step
