"""Training from end to end. Nothing here sees a test row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.hdc.compress import compress, noise_to_signal
from archsim.hdc.encoding import encode, queries_of
from archsim.hdc.learner import Learner
from archsim.hdc.memory import Memory
from archsim.hdc.model import Model
from archsim.hdc.retrain import Schedule, retrainer_for, schedule
from archsim.hdc.vectors import bipolar
from archsim.schema.workload import Rows

_SAMPLE_ROWS = 1024
"""Training rows from which the mean query length and the compression noise are measured."""


@dataclass(frozen=True, eq=False)
class Trained:
    model: Model
    first_pass: Memory
    """The memory that retraining starts from."""
    schedule: Schedule
    updates: NDArray[np.bool_]
    occupancy: NDArray[np.int64] | None
    validation_by_epoch: list[float]
    saturations: int
    noise_to_signal: float | None
    learned: Any = None
    """As `FirstPass.learned`."""


def train(algorithm: Learner, rows: Rows, validation: Rows, classes: int) -> Trained:
    """Train on `rows`. The validation rows are scored after each epoch, and can only stop the retraining."""
    # One stream for each use, so that changing the compression leaves the encoder as it was.
    encoder_rng, key_rng, order_rng = np.random.default_rng([algorithm.seed, 1]).spawn(3)
    path = algorithm.datapath(rows.x.shape[1], classes)
    scaler, encoding = encode(algorithm, rows, classes, encoder_rng)

    keys = bipolar(path.per_vector, path.dim, key_rng) if path.compressed else np.ones((1, path.dim), np.int8)
    start = compress(encoding.sums, keys, path, algorithm.decorrelates())
    sample = encoding.queries[:: max(1, len(rows) // _SAMPLE_ROWS)]
    lengths = np.sqrt(np.einsum("ij,ij->i", sample, sample, dtype=np.int64))
    plan = schedule(algorithm, start, float(lengths.mean()))
    model = Model(scaler, encoding.encoder, encoding.centre, start.memory)
    held_out = queries_of(model, validation)

    memory, saturations = start.memory, start.saturations
    updates = np.zeros((algorithm.epochs, len(rows)), bool)
    curve = [float(np.mean(memory.predict(held_out) == validation.y))]
    for number, epoch in enumerate(epochs(memory, encoding.queries, rows.y, plan, algorithm.batch, order_rng)):
        memory, updates[number], saturations = epoch.memory, epoch.updates, saturations + epoch.saturations
        curve.append(float(np.mean(memory.predict(held_out) == validation.y)))
        if algorithm.patience and number + 1 - np.argmax(curve) >= algorithm.patience:
            plan, updates = replace(plan, shifts=plan.shifts[: number + 1]), updates[: number + 1]
            break

    noise = noise_to_signal(start.classes, keys, sample) if path.compressed else None
    model = replace(model, memory=memory)
    return Trained(model, start.memory, plan, updates, encoding.occupancy, curve, saturations, noise, encoding.learned)


@dataclass(frozen=True, eq=False)
class Epoch:
    memory: Memory
    updates: NDArray[np.bool_]
    """In the order visited."""
    saturations: int


def epochs(
    memory: Memory,
    queries: NDArray[np.signedinteger],
    labels: NDArray[np.intp],
    plan: Schedule,
    batch_rows: int,
    rng: np.random.Generator,
) -> Iterator[Epoch]:
    """Retrain, visiting the rows in a fresh order each time."""
    kind = retrainer_for(len(plan.shifts) * queries.size * memory.datapath.classes)
    for shift in plan.shifts:
        order = rng.permutation(len(labels))
        retrainer, updates = kind(memory), np.zeros(len(labels), bool)
        for first in range(0, len(labels), batch_rows):
            index = order[first : first + batch_rows]
            winners = retrainer.batch(queries[index], labels[index], plan.margin, shift)
            updates[first : first + len(index)] = winners != labels[index]
        memory = retrainer.memory
        yield Epoch(memory, updates, retrainer.saturations)
