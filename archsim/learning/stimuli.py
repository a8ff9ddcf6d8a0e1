"""The rows on which RTL and C are checked: the user's rows if the model has them, and otherwise synthetic rows."""

import numpy as np
from numpy.typing import NDArray

from archsim.learning.outcome import TrainedModel
from archsim.learning.scaling import Scaler
from archsim.schema.workload import Rows

_MADE_ROWS = 256


def training_rows(model: TrainedModel) -> Rows:
    return model.dataset.train if model.dataset else _made(model, seed=0)


def held_out_rows(model: TrainedModel) -> Rows:
    return model.dataset.test if model.dataset else _made(model, seed=1)


def described(model: TrainedModel) -> str:
    """Return a phrase that says which kind of rows the model is checked on."""
    return "rows of your data" if model.dataset else "random rows within the model's ranges"


def _made(model: TrainedModel, seed: int) -> Rows:
    """Return synthetic rows. Their labels cycle through the classes and have no meaning."""
    rng, preparation = np.random.default_rng(seed), model.preparation
    if preparation and preparation.front_end:
        x = _windows(preparation.front_end.scaler, preparation.front_end.front.window, rng)
    else:
        x = np.zeros((_MADE_ROWS, model.shape.features))
        columns = preparation.columns if preparation else slice(None)
        # Rows near the middle of every range would all get the same answer.
        x[:, columns] = _within(model.scaler, rng.beta(0.5, 0.5, (_MADE_ROWS, len(model.scaler.low))))
    return Rows(x, np.arange(_MADE_ROWS) % model.shape.classes)


def _windows(scaler: Scaler, window: int, rng: np.random.Generator) -> NDArray[np.float64]:
    """Return synthetic windows.

    Each channel of each window has a random level and amplitude, so that the windows' statistics differ.
    """
    channels = len(scaler.low)
    levels, amplitudes = rng.random((2, _MADE_ROWS, 1, channels))
    shares = levels + amplitudes**3 * (rng.random((_MADE_ROWS, window, channels)) - levels)
    return _within(scaler, shares).reshape(_MADE_ROWS, -1)


def _within(scaler: Scaler, shares: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return values at `shares` of each range. A constant feature has an infinite span, and keeps its one value."""
    return scaler.low + shares * np.where(np.isfinite(scaler.span), scaler.span, 0)
