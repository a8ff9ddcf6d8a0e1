"""Learning ManiHD's projection on the host, in floating point (ManiHD paper, section III-B)."""

import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.manihd.keys import ManiHDKeys
from archsim.plugin.values import InputError

Matrix = NDArray[np.float64]

MAX_ISOMAP_ROWS = 6000
"""The most rows that Isomap learns from, as it keeps several matrices of the distances between all of them."""

_NEGLIGIBLE = 1e-9


def directions(algorithm: ManiHDKeys, inputs: NDArray[np.uint16], labels: NDArray[np.intp], size: int) -> Matrix:
    """Return the directions that are learned from the sampled rows, as features x `size`.

    If the rows span fewer than `size` directions, the remaining columns are zero.
    """
    found = np.zeros((inputs.shape[1], size))
    if algorithm.projection != "none" and (inputs != inputs[0]).any():
        learned = _LEARNERS[algorithm.projection](algorithm, inputs - inputs.mean(axis=0), labels, size)
        found[:, : learned.shape[1]] = learned
    # An eigenvector's sign depends on the linear algebra library, so it is normalized to make the encoder portable.
    return np.asarray(found * np.sign(found[np.abs(found).argmax(axis=0), np.arange(size)]))


def _isomap(algorithm: ManiHDKeys, x: Matrix, _labels: NDArray[np.intp], size: int) -> Matrix:
    """Return the linear map that best fits the Isomap embedding, as Isomap itself gives no matrix."""
    if len(x) > MAX_ISOMAP_ROWS:
        raise InputError(
            f"Isomap would learn from {len(x):,} rows and the limit is {MAX_ISOMAP_ROWS:,}; "
            "lower algorithm.sample_share"
        )
    from sklearn.manifold import Isomap

    # scikit-learn joins a disconnected graph at its nearest points, and warns. It rejects components with negative
    # eigenvalues, which a small sample soon reaches, so only its geodesic distances are used.
    with warnings.catch_warnings(action="ignore"):
        graph = Isomap(n_neighbors=min(algorithm.neighbours, len(x) - 1), n_components=1, eigen_solver="dense").fit(x)
    gram = -0.5 * graph.dist_matrix_**2
    gram -= gram.mean(axis=0)
    gram -= gram.mean(axis=1, keepdims=True)
    values, vectors = _leading(gram, size)
    return _regress(x, vectors * np.sqrt(values), _penalty(algorithm, x))


def _pca(_algorithm: ManiHDKeys, x: Matrix, _labels: NDArray[np.intp], size: int) -> Matrix:
    if len(x) >= x.shape[1]:
        return _leading(x.T @ x, size)[1]
    values, vectors = _leading(x @ x.T, size)
    return np.asarray(x.T @ vectors / np.sqrt(values))


def _lda(algorithm: ManiHDKeys, x: Matrix, labels: NDArray[np.intp], size: int) -> Matrix:
    """Return the directions of shrinkage LDA, solved in the span of a ridge regression on the classes."""
    members = (labels[:, None] == np.unique(labels)).astype(np.float64)
    counts, penalty = members.sum(axis=0), _penalty(algorithm, x)
    span = _regress(x, members, penalty)
    scores = x @ span
    means = members.T @ scores / counts[:, None]
    spread = scores - members @ means
    values, vectors = _leading(spread.T @ spread + penalty * span.T @ span, len(counts) - 1)
    whiten = vectors / np.sqrt(values)
    apart = np.sqrt(counts)[:, None] * means @ whiten
    return np.asarray(span @ whiten @ _leading(apart.T @ apart, size)[1])


def _penalty(algorithm: ManiHDKeys, x: Matrix) -> float:
    """Return the ridge penalty. `ridge` is relative to the mean feature variance, so it suits any input width."""
    return float(algorithm.ridge * np.vdot(x, x) / x.shape[1])


def _regress(x: Matrix, targets: Matrix, penalty: float) -> Matrix:
    """Solve a ridge regression through the smaller of the two Gram matrices."""
    if len(x) < x.shape[1]:
        return np.asarray(x.T @ np.linalg.solve(x @ x.T + penalty * np.eye(len(x)), targets))
    return np.asarray(np.linalg.solve(x.T @ x + penalty * np.eye(x.shape[1]), x.T @ targets), np.float64)


def _leading(symmetric: Matrix, count: int) -> tuple[Matrix, Matrix]:
    """Return at most `count` clearly positive eigenvalues, largest first, and their vectors."""
    from scipy.linalg import eigh

    size = len(symmetric)
    if not (size and count):
        return np.zeros(0), np.zeros((size, 0))
    values, vectors = eigh(symmetric, subset_by_index=(max(0, size - count), size - 1))
    kept = np.flatnonzero(values > _NEGLIGIBLE * np.abs(values).max(initial=0))[::-1]
    return values[kept], vectors[:, kept]


_LEARNERS: dict[str, Callable[[ManiHDKeys, Matrix, NDArray[np.intp], int], Matrix]] = {
    "isomap": _isomap,
    "pca": _pca,
    "lda": _lda,
}
