"""Confidence intervals for an accuracy that was measured on a limited number of rows."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

MEANING = "95% confidence interval"
"""The interval is Wilson's, which assumes independent rows. Accuracy varies more between seeds or subjects."""
_Z = 1.959964


def around(accuracy: ArrayLike, rows: ArrayLike) -> NDArray[np.float64]:
    """Return the distances down and up to the ends of the interval, as Matplotlib's `errorbar` takes them."""
    share, weight = np.atleast_1d(np.asarray(accuracy, float)), _Z**2 / np.asarray(rows, float)
    shift = weight * (0.5 - share) / (1 + weight)
    half = np.sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return np.maximum([half - shift, half + shift], 0)


def ends(middle: float, bar: ArrayLike | None) -> dict[str, float | None]:
    """Return the ends of an error bar, for a CSV file. `bar` is one distance, or the distances down and up."""
    if bar is None:
        return {"low": None, "high": None}
    down, up = np.broadcast_to(np.asarray(bar, float).ravel(), 2).tolist()
    return {"low": middle - down, "high": middle + up}
