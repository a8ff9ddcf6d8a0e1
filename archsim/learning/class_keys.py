"""Learning the keys of a compressed model, on the host.

Under random keys, each class's score carries the noise of the other classes in its vector. A learned key holds the
signs of its class vector, and the model vector their mean magnitude, so the classes no longer disturb each other.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from archsim.learning.compress import Compressed, master_copy
from archsim.learning.falls import Marks, fell
from archsim.learning.learner import Learner
from archsim.learning.retrain import schedule

_MOST_EPOCHS = 4
_BATCH_ROWS = 128
_SIGN_SHARE = 2 / math.pi
"""The share of a class's score that its signs keep. The margin and the step shrink with it."""
_ROUNDS = 3
"""The number of rounds that alternately fit the keys and the vectors, if several vectors share the keys."""


def key_epochs(algorithm: Learner) -> int:
    """Return the number of passes in which the host learns the keys, before retraining starts."""
    return min(algorithm.epochs, _MOST_EPOCHS)


def with_learned_keys(
    algorithm: Learner,
    start: Compressed,
    queries: NDArray[np.signedinteger],
    labels: NDArray[np.intp],
    sampled: slice,
    query_length: float,
    rng: np.random.Generator,
) -> Compressed:
    """Retrain real-valued class vectors on the mistakes of their compressed model, and return that model.

    The last epoch is kept, unless an earlier one is clearly better on the `sampled` rows.
    """

    def marked(model: Compressed) -> tuple[Marks, Compressed]:
        return np.asarray(model.memory.predict(queries[sampled]) == labels[sampled]), model

    classes = start.classes.copy()
    current, one_hot = _keyed(classes, start), np.eye(len(classes), dtype=np.float32)
    stops = [marked(current)]
    for epoch in range(key_epochs(algorithm)):
        halvings = epoch // algorithm.decay_epochs if algorithm.decay_epochs else 0
        step = algorithm.learning_rate / 2**halvings / (query_length or 1.0)
        order = rng.permutation(len(labels))
        for first in range(0, len(order), _BATCH_ROWS):
            batch = order[first : first + _BATCH_ROWS]
            scores = current.memory.scores(rows := queries[batch])
            scores[np.arange(len(batch)), labels[batch]] -= schedule(algorithm, current, query_length).margin
            winners = scores.argmax(axis=1)
            wrong = np.flatnonzero(winners != labels[batch])
            signs = one_hot[labels[batch[wrong]]] - one_hot[winners[wrong]]
            # These sums are of integers below 2**24, so they are exact, and the same on every machine.
            classes += np.multiply(signs.T @ rows[wrong].astype(np.float32), step, dtype=np.float64)
            current = _keyed(classes, start)
        stops.append(marked(current))
    best_marks, best = max(stops, key=lambda stop: int(stop[0].sum()))
    return best if fell(best_marks, stops[-1][0]) else current


def _keyed(classes: NDArray[np.float64], like: Compressed) -> Compressed:
    """Return the compressed model that is nearest to `classes`.

    The mean of the classes is removed first, because it cannot change a winner.
    """
    path = like.memory.datapath
    placed = np.zeros((path.vectors, path.per_vector, path.dim))
    centred = np.subtract(classes, classes.mean(axis=0), out=placed.reshape(-1, path.dim)[: path.classes])
    # A vector is the mean of its classes, and the last vector may have fewer.
    placed[:-1] /= path.per_vector
    placed[-1] /= path.classes - path.per_vector * (path.vectors - 1)
    keys = _signs(placed[0])
    for _ in range(_ROUNDS if path.vectors > 1 else 0):
        vectors = np.einsum("vpd,pd->vd", placed, keys.astype(np.float64))
        keys = _signs(np.einsum("vpd,vd->pd", placed, vectors))
    compressed = master_copy(centred, keys, path)
    return replace(compressed, class_length=_SIGN_SHARE * compressed.class_length)


def _signs(values: NDArray[np.float64]) -> NDArray[np.int8]:
    return np.asarray(1 - 2 * (values < 0).view(np.int8), np.int8)
