"""Gradient descent with momentum, by scikit-learn. Nothing here sees a test row."""

import warnings
from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from archsim.algorithms.dense.keys import DenseKeys
from archsim.algorithms.dense.network import Affine, Network, quantize
from archsim.plugin.learning import Scaler, Stop, kept
from archsim.plugin.values import MAX_ARRAY_BYTES, InputError, Rows

_LEAST_DEVIATION = 0.1
"""The lower limit on a feature's standard deviation, as a share of the common one.

Without it, a nearly constant feature would get so large a weight that the others round to 0.
"""

_CALIBRATION_ROWS = 2048
"""The number of evenly spaced training rows that set the shifts, and on which a fall in accuracy is measured."""

Learned = tuple[Network, list[float]]
"""An integer network, and its validation accuracy after the first pass and after each further epoch."""


def train(algorithm: DenseKeys, scaler: Scaler, rows: Rows, validation: Rows) -> tuple[Learned, tuple[str, ...]]:
    """Return the trained network with its validation accuracies, and notes on any fall in accuracy."""
    inputs, held_out = scaler(rows.x), scaler(validation.x)
    sampled = slice(None, None, max(1, len(inputs) // _CALIBRATION_ROWS))

    def stops(*, steady: bool) -> Iterator[Stop[Learned]]:
        curve: list[float] = []
        for number, affines in enumerate(descend(algorithm, inputs, rows.y)):
            network = quantize(algorithm, affines, inputs[sampled], steady=steady)
            curve = [*curve, float(np.mean(network.predict(held_out) == validation.y))]
            marks = network.predict(inputs[sampled]) == rows.y[sampled]
            yield Stop(number, (network, curve), marks, partial(float, curve[-1]))

    plain, steady = partial(stops, steady=False), partial(stops, steady=True)
    return kept(algorithm.retraining, algorithm.epochs, plain, lambda _: steady)


def descend(algorithm: DenseKeys, inputs: NDArray[np.uint16], labels: NDArray[np.intp]) -> Iterator[list[Affine]]:
    """Yield the floating-point layers, as functions of the integer inputs, after the first pass and each epoch."""
    from sklearn.neural_network import MLPClassifier

    _check_size(algorithm, *inputs.shape)
    x, mean, deviation = _centred(inputs, algorithm.standardize)
    batch, rate = min(algorithm.batch, len(x)), algorithm.first_rate(x.shape[1])
    classifier = MLPClassifier(
        algorithm.hidden_sizes,
        solver="sgd",
        alpha=algorithm.penalty * batch / len(x),
        nesterovs_momentum=False,
        batch_size=batch,
        n_iter_no_change=np.inf,
        warm_start=True,
        # All the calls share one generator, so that each epoch has a different order.
        random_state=np.random.RandomState(algorithm.seed),
    )
    for epoch in range(1 + algorithm.epochs):
        halvings = epoch // algorithm.decay_epochs if algorithm.decay_epochs else 0
        passes = algorithm.passes_per_epoch(len(x)) if epoch else 1
        _fit(classifier.set_params(learning_rate_init=rate / 2**halvings, max_iter=passes), x, labels)
        yield _affines(classifier, mean, deviation)


def _centred(
    inputs: NDArray[np.uint16], standardize: bool
) -> tuple[NDArray[np.float32], NDArray[np.float64], NDArray[np.float64]]:
    """Return the centred and scaled inputs, with each feature's mean and the standard deviation that divided it."""
    mean = inputs.mean(axis=0)
    x = inputs.astype(np.float32)
    x -= mean.astype(np.float32)
    deviation = np.full_like(mean, np.sqrt(np.einsum("ij,ij->", x, x, dtype=np.float64) / x.size) or 1.0)
    if standardize:
        own = np.sqrt(np.einsum("ij,ij->j", x, x, dtype=np.float64) / len(x))
        deviation = np.maximum(own, _LEAST_DEVIATION * deviation)
    x /= deviation.astype(np.float32)
    return x, mean, deviation


@cache
def _thread_pools() -> ThreadpoolController:
    """Return the cached thread pools. Finding them scans the loaded libraries, which is as slow as a small epoch."""
    return ThreadpoolController()


def _fit(classifier: Any, x: NDArray[np.float32], labels: NDArray[np.intp]) -> None:
    # Use one thread. Rounding depends on how threads share a product, and the same seed must give the same model.
    with warnings.catch_warnings(record=True) as caught, _thread_pools().limit(limits=1):
        warnings.simplefilter("always")
        try:
            classifier.fit(x, labels)
        except ValueError as error:
            if "non-finite" not in str(error):
                raise
            raise InputError("gradient descent diverged; lower algorithm.learning_rate") from None
    # scikit-learn turns Ctrl-C into a warning, and would carry on with half an epoch.
    if any("interrupted" in str(warning.message) for warning in caught):
        raise KeyboardInterrupt


def _affines(classifier: Any, mean: NDArray[np.float64], deviation: NDArray[np.float64]) -> list[Affine]:
    affines = [
        (w.astype(float), b.astype(float)) for w, b in zip(classifier.coefs_, classifier.intercepts_, strict=True)
    ]
    weights, biases = affines[0]
    weights = weights / deviation[:, None]
    affines[0] = weights, biases - mean @ weights
    weights, biases = affines[-1]
    if len(biases) == 1:
        # scikit-learn learns two classes as one score, which is the second class's score minus the first's.
        affines[-1] = np.hstack([-weights, weights]), np.hstack([-biases, biases])
    return affines


def _check_size(algorithm: DenseKeys, rows: int, features: int) -> None:
    hidden = max(algorithm.hidden_sizes, default=0)
    needed = 4 * max(rows * features, min(rows, algorithm.batch) * hidden, features * hidden)
    if needed > MAX_ARRAY_BYTES:
        raise InputError(
            f"training {algorithm.name} on {rows:,} rows needs an array of {needed / 2**30:.1f} GiB; "
            f"the limit is {MAX_ARRAY_BYTES // 2**30} GiB, so use fewer rows or a smaller algorithm.batch"
        )
