"""Gradient descent on the cross-entropy of a classifier's scores. Nothing here sees a test row."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from archsim import progress
from archsim.arith import ceil_div
from archsim.errors import InputError
from archsim.learning.falls import Marks, Retraining, Stop, kept
from archsim.learning.gradient.keys import GradientKeys
from archsim.learning.gradient.shadows import Real, Shadow
from archsim.schema.algorithm import AlgorithmKeys
from archsim.schema.limits import MAX_ARRAY_BYTES
from archsim.schema.workload import Rows


class Predictor(Protocol):
    def predict(self, x: NDArray[np.floating]) -> NDArray[np.intp]: ...


C_co = TypeVar("C_co", bound=Predictor, covariant=True)
C = TypeVar("C", bound=Predictor)

Backward = Callable[[Real], None]
"""A function that takes the gradient of the loss with respect to the scores, and sets every shadow's gradient."""

_WARMING = 0.3
"""The share of the steps over which the rate rises."""
_JITTER = 0.3
"""The largest share by which augmentation moves a feature towards or away from its mean, unless it is hidden."""
_MARKED_ROWS = 512
_COUNTED = "passes of training"


class Trainable(Protocol[C_co]):
    """A classifier whose integers have shadows. It holds the training rows."""

    @property
    def shadows(self) -> Sequence[Shadow]: ...

    def forward(self, rows: NDArray[np.intp], shown: Real) -> tuple[Real, Backward]:
        """Return the integer datapath's scores for some training rows, scaled to be of the order of 1.

        Each feature's distance from its mean is first multiplied by its element of `shown`, which is rows x features.
        """

    def classifier(self) -> C_co:
        """Return the classifier with the integers that the shadows currently round to."""


class Descended(NamedTuple, Generic[C]):
    classifier: C
    validation_by_epoch: list[float]
    notes: tuple[str, ...]


def descend(
    algorithm: GradientKeys,
    begin: Callable[[np.random.Generator], Trainable[C]],
    rows: Rows,
    validation: Rows | None,
    retraining: Retraining,
) -> Descended[C]:
    """Train the classifier that `begin` creates. Every accuracy is measured on the integer classifier."""
    sampled = slice(None, None, max(1, len(rows) // _MARKED_ROWS))

    def marks(classifier: C) -> Marks:
        return np.asarray(classifier.predict(rows.x[sampled]) == rows.y[sampled])

    def stops() -> Iterator[Stop[tuple[C, list[float]]]]:
        progress.report(_COUNTED, 0, algorithm.epochs + 1)
        rng = np.random.default_rng([algorithm.seed, 5])
        trainable, curve = begin(rng), list[float]()
        for number in _epochs(algorithm, trainable, rows, rng):
            classifier = trainable.classifier()
            if validation is not None:
                curve = [*curve, float(np.mean(classifier.predict(validation.x) == validation.y))]
            progress.report(_COUNTED, number + 1, algorithm.epochs + 1)
            # Without validation rows, every stop has the same score.
            validated = partial(float, curve[-1] if curve else 0)
            yield Stop(number, (classifier, curve), partial(marks, classifier), validated)

    # Use one thread. Rounding depends on how threads share a product, and the same seed must give the same model.
    with ThreadpoolController().limit(limits=1):
        outcome, notes = kept(retraining, algorithm.epochs, stops, None)
    return Descended(*outcome, tuple(f"{note}; a lower algorithm.learning_rate may help" for note in notes))


def _epochs(algorithm: GradientKeys, trainable: Trainable[C], rows: Rows, rng: np.random.Generator) -> Iterator[int]:
    """Train, and yield 0 after the first pass and then the number of each finished epoch."""
    features = rows.x.shape[1]
    passes = [1] + [algorithm.passes_per_epoch(len(rows))] * algorithm.epochs
    batches = ceil_div(len(rows), algorithm.batch)
    rates = iter(algorithm.highest_rate(features) * one_cycle(sum(passes) * batches))
    # A factor that scales all the scores changes no answer, so the device does not need this one.
    log_scale = Shadow(0.0, bounded=False)
    noise = _noise(algorithm.dropout_share(features))
    for number, count in enumerate(passes):
        for _ in range(count):
            for batch in np.array_split(rng.permutation(len(rows)), batches):
                draws = np.frombuffer(rng.bytes(len(batch) * features), np.uint8).reshape(-1, features)
                scores, backward = trainable.forward(batch, noise.take(draws))
                scale = math.exp(log_scale.value)
                slopes = scale * loss_gradient(scale * scores, rows.y[batch], algorithm.smoothing)
                backward(slopes)
                log_scale.gradient[...] = np.vdot(slopes, scores)
                rate = float(next(rates))
                for shadow in (*trainable.shadows, log_scale):
                    shadow.step(rate)
                log_scale.value[...] = min(max(float(log_scale.value), -10), 10)
        yield number


def one_cycle(steps: int) -> NDArray[np.float64]:
    """Return each step's share of the peak rate. It rises to 1 and falls to 0 along two half cosines (Smith)."""
    along = (np.arange(steps) + 0.5) / steps
    return np.asarray(np.sin(np.pi / 2 * np.minimum(along / _WARMING, (1 - along) / (1 - _WARMING))) ** 2)


def loss_gradient(scores: Real, labels: NDArray[np.intp], smoothing: float) -> Real:
    """Return the gradient of the mean cross-entropy between the softmax of `scores` and the smoothed labels."""
    shares: Real = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
    shares /= shares.sum(axis=1, keepdims=True)
    shares -= smoothing / scores.shape[1]
    shares[np.arange(len(labels)), labels] -= 1 - smoothing
    shares /= len(labels)
    return shares


def _noise(dropout: float) -> Real:
    """Return 256 equally likely factors for a feature, with a mean of 1. A factor of 0 hides the feature."""
    kept = 256 - round(256 * dropout)
    factors = 1 + _JITTER * np.linspace(-1, 1, kept)
    return np.pad(factors * 256 / kept, (0, 256 - kept)).astype(np.float32)


def check_size(algorithm: AlgorithmKeys, values: int, remedy: str) -> None:
    """Reject a training whose largest array, of `values` elements, is too large. A step holds several such arrays."""
    if (needed := 4 * 8 * values) > MAX_ARRAY_BYTES:
        raise InputError(
            f"the gradient rule needs {needed / 2**30:.1f} GiB to train {algorithm.name} on these rows; "
            f"the limit is {MAX_ARRAY_BYTES // 2**30} GiB, so lower {remedy}"
        )
