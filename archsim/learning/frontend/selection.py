"""Ranking features by their usefulness on the training rows."""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

_RIDGE = 0.03
"""The ridge penalty, relative to a feature's variance. It keeps near-duplicate features from all looking useless."""
_MOST = 2048
"""The most features that are ranked jointly, which takes time in proportion to the cube of their number.

Any further features are ranked one by one.
"""


def ranking(x: NDArray[np.floating], labels: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return the features' indices, the most useful first.

    A ridge regression from the features to the classes is fitted. The feature whose removal raises its error least is
    dropped, the fit is corrected, and this repeats. Of two redundant features, one is therefore dropped early.
    """
    targets = (labels[:, None] == np.unique(labels)).astype(np.float32)
    targets -= targets.mean(axis=0)
    standard = (x - x.mean(axis=0, dtype=np.float64)).astype(np.float32)
    standard /= np.where(np.ptp(x, axis=0) > 0, standard.std(axis=0), np.inf)
    # Use one thread. Rounding depends on how threads share a product, and the same rows must give the same ranking.
    with threadpool_limits(1):
        moments = (standard.T @ targets).astype(np.float64) / len(x)
        alone = np.argsort(-np.square(moments).sum(axis=1), kind="stable")
        joint = np.sort(alone[:_MOST])
        gram = (standard[:, joint].T @ standard[:, joint]).astype(np.float64) / len(x)
        return np.concatenate([joint[_eliminated(gram, moments[joint])[::-1]], alone[_MOST:]])


def _eliminated(gram: NDArray[np.float64], moments: NDArray[np.float64]) -> list[int]:
    """Return the features in the order in which they are dropped.

    Dropping feature j raises the error by |w[j]|^2 / inverse[j, j], and changes both by a term of rank one.
    """
    inverse = np.linalg.inv(gram + _RIDGE * np.eye(len(gram)))
    weights, left, order = inverse @ moments, list(range(len(gram))), []
    while left:
        last = len(left) - 1
        worst = int((np.square(weights).sum(axis=1) / inverse.diagonal()).argmin())
        # The worst feature is moved to the end, so that it can be dropped without copying the rest.
        swap, swapped = [worst, last], [last, worst]
        weights[swap], inverse[swap], left[worst], left[last] = (
            weights[swapped],
            inverse[swapped],
            left[last],
            left[worst],
        )
        inverse[:, swap] = inverse[:, swapped]
        share = inverse[:last, last] / inverse[last, last]
        weights[:last] -= np.outer(share, weights[last])
        inverse[:last, :last] -= np.outer(share, inverse[last, :last])
        weights, inverse = weights[:last], inverse[:last, :last]
        order.append(left.pop())
    return order
