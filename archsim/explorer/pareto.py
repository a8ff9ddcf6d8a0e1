"""Dominance and hypervolume. Less is better in every column."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float64]

REFERENCE = 1.1
"""The corner from which hypervolume is measured, where 0 and 1 are the ends of the front."""

_EXACT_COLUMNS = 2
_SAMPLES = 2**12


def undominated(points: Points) -> list[int]:
    """The rows that no other row beats, ascending in the first column. Of equal rows, the first."""
    kept: list[int] = []
    for row in np.lexsort(points.T[::-1]).tolist() if len(points) else ():
        if not (points[kept] <= points[row]).all(axis=1).any():
            kept.append(row)
    return kept


def scaled(points: Points, front: Points) -> Points:
    """With the front's extent as the unit."""
    extent = np.ptp(front, axis=0)
    return np.asarray((points - front.min(axis=0)) / np.where(extent > 0, extent, 1))


def heights(points: Points, where: Points, ceiling: float) -> Points:
    """The least last column among the points that are no worse than each row of `where` in the others."""
    reached = (points[None, :, :-1] <= where[:, None, :]).all(axis=2)
    return np.asarray(np.where(reached, points[:, -1], ceiling).min(axis=1, initial=ceiling))


def spread(count: int, columns: int) -> Points:
    """Evenly spread points of the unit cube, the same at every call."""
    from scipy.stats import qmc

    return np.asarray(qmc.Sobol(columns, scramble=False).random(count) + 0.5 / count) if columns else np.empty((1, 0))


def hypervolume(points: Points) -> float:
    """Of scaled points. Exact for one or two objectives, and integrated numerically for more."""
    points = points[(points < REFERENCE).all(axis=1)]
    points = points[undominated(points)]
    columns = points.shape[1]
    if columns == _EXACT_COLUMNS:
        return float(np.diff(points[:, 0], append=REFERENCE) @ (REFERENCE - points[:, 1]))
    depths = REFERENCE - heights(points, spread(_SAMPLES, columns - 1) * REFERENCE, REFERENCE)
    return float(depths.mean() * REFERENCE ** (columns - 1))
