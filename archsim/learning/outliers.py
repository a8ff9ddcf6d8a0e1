"""Outliers: values so far from a feature's other values that they would take up nearly all of its range."""

import numpy as np
from numpy.typing import NDArray

_TRIMMED_SHARE = 0.03
"""The share of a feature's values, at each end, that is left out of its core."""

_REACH = 20
"""A value is an outlier if it lies more than this many core widths outside the core. UCI HAR's tails reach 15."""

_FEWEST_VALUES = 20
"""A feature has no outliers if fewer than this many of its values differ from its median.

An example is a pixel that is nearly always dark.
"""

_SAMPLE_ROWS = 2048

Bounds = tuple[NDArray[np.float64], NDArray[np.float64]]
"""A low and a high value for each feature."""


def fences(x: NDArray[np.floating], *, pooled: bool) -> Bounds:
    """Return the bounds beyond which a feature's values are outliers. With `pooled`, one core spans all features."""
    ordered = np.sort(x[:: max(1, len(x) // _SAMPLE_ROWS)].T).T
    varied = (ordered != ordered[len(ordered) // 2]).sum(axis=0)
    trimmed, features = np.ceil(_TRIMMED_SHARE * varied).astype(int), np.arange(x.shape[1])
    low, high = (ordered[place, features].astype(np.float64) for place in (trimmed, -1 - trimmed))
    if pooled:
        low, high = np.full_like(low, low.min()), np.full_like(high, high.max())
        varied = np.full_like(varied, varied.max())
    reach = np.where((varied >= _FEWEST_VALUES) & (high > low), _REACH * (high - low), np.inf)
    return low - reach, high + reach


def clipped_values(values: NDArray[np.floating], low: float, high: float) -> NDArray[np.float64]:
    """Return one feature's values with those beyond the fences clipped.

    Clipped values stay half a range away from the others, because an outlier may be what identifies a class.
    """
    values = values.astype(np.float64)
    inliers = values[(values >= low) & (values <= high)]
    gap = (inliers.max() - inliers.min()) / 2
    return np.asarray(np.clip(values, inliers.min() - gap, inliers.max() + gap))


def note(x: NDArray[np.floating], *, pooled: bool, clipped: bool) -> str | None:
    """Return a note on the outliers among the training rows `x`, or None if there are none."""
    low, high = fences(x, pooled=pooled)
    far = (x < low) | (x > high)
    if not far.any():
        return None
    rows, features, values = int(far.any(axis=1).sum()), int(far.any(axis=0).sum()), x[far]
    found = (
        f"{rows:,} training {'row has' if rows == 1 else 'rows have'} outliers, such as "
        f"{values[np.abs(values).argmax()]:g}, in {features:,} of the {x.shape[1]:,} features"
    )
    if clipped:
        return f"{found}; they are clipped, so that the other values keep their resolution"
    return f"{found}; they leave the other values little resolution, so try algorithm.outliers=clip"
