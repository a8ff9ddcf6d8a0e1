"""Training from end to end. Nothing here sees a test row."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from archsim.errors import InputError
from archsim.learning.adding import class_means
from archsim.learning.class_keys import with_learned_keys
from archsim.learning.compress import Compressed, compress, master_copy, noise_to_signal, steadied
from archsim.learning.encoding import encode, queries_of
from archsim.learning.falls import Course, Marks, Stop, kept
from archsim.learning.first_pass import FirstPass
from archsim.learning.learner import Learner, Rule
from archsim.learning.memory import Memory
from archsim.learning.model import Model
from archsim.learning.retrain import Schedule, retrainer_for, schedule
from archsim.learning.vectors import bipolar
from archsim.schema.workload import Rows

_SAMPLE_ROWS = 1024
"""The number of training rows on which the mean query, the compression noise and a fall in accuracy are measured."""
_STREAMS = ("encoder", "keys", "order", "offsets")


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
    learned: Any
    """The same as `FirstPass.learned`."""
    noise_to_signal: float | None = None
    notes: tuple[str, ...] = ()
    """Notes on any fall in accuracy during retraining."""
    means: NDArray[np.int32] | None = None
    """The `class_means`, with which a device can add a class. None if the learning rule runs on the host."""


def train(algorithm: Learner, rows: Rows, validation: Rows | None, classes: int) -> Trained:
    """Train on `rows`. The validation rows are scored after each epoch, and can stop training or reject its result."""
    path = algorithm.datapath(rows.x.shape[1], classes)
    scaler, encoding = encode(algorithm, rows, classes, _stream(algorithm, "encoder"))
    keys = np.ones((1, path.dim), np.int8)
    if path.compressed:
        keys = bipolar(path.per_vector, path.dim, _stream(algorithm, "keys"))
    start = compress(encoding.sums, keys, path, algorithm.decorrelates())
    model = Model(scaler, encoding.encoder, encoding.centre, start.memory)
    held_out = None if validation is None else queries_of(model, validation)
    job = _Job(algorithm, model, encoding, rows.y, validation, held_out)
    if rule := algorithm.host_rule():
        trained, notes = kept(algorithm.retraining, algorithm.epochs, partial(job.stops_of, rule), None)
        return replace(trained, notes=notes)
    # A batch's products are too small to divide among threads, and on a busy machine the threads would wait for each
    # other.
    with ThreadpoolController().limit(limits=1):
        return _retrained(job, start)


def _retrained(job: "_Job", start: Compressed) -> Trained:
    algorithm, encoding, path, keys = job.algorithm, job.encoding, start.memory.datapath, start.memory.keys
    sample = encoding.queries[job.sampled]
    query_length = float(np.sqrt(np.einsum("ij,ij->i", sample, sample, dtype=np.int64)).mean())
    learns_keys = path.compressed and algorithm.learns_keys()
    if learns_keys:
        order = _stream(algorithm, "keys")
        start = with_learned_keys(algorithm, start, encoding.queries, job.labels, job.sampled, query_length, order)
    plan = schedule(algorithm, start, query_length)

    def steady(count: int) -> Course[tuple[Trained, Compressed]]:
        # A second attempt runs for as many epochs as the first, so that its step has time to decay.
        patience = algorithm.patience if algorithm.retraining == "steady" else 0
        own = steadied(start, sample, _stream(algorithm, "offsets"))
        return partial(job.stops, own, plan.until(count).settling(), patience)

    plain = partial(job.stops, start, plan, algorithm.patience)
    (trained, begun), notes = kept(algorithm.retraining, algorithm.epochs, plain, steady)
    noise = noise_to_signal(begun.classes, keys, sample) if path.compressed and not learns_keys else None
    return replace(trained, noise_to_signal=noise, notes=notes, means=class_means(encoding.sums, job.labels))


def _stream(algorithm: Learner, use: str) -> np.random.Generator:
    """Return a separate generator for each use, so that changing the compression does not change the encoder."""
    return np.random.default_rng([algorithm.seed, 1]).spawn(len(_STREAMS))[_STREAMS.index(use)]


@dataclass(frozen=True, eq=False)
class _Job:
    """The encoded rows, which every attempt at retraining shares."""

    algorithm: Learner
    model: Model
    encoding: FirstPass
    labels: NDArray[np.intp]
    validation: Rows | None
    held_out: NDArray[np.signedinteger] | None
    """The queries of `validation`."""

    @property
    def sampled(self) -> slice:
        return slice(None, None, max(1, len(self.labels) // _SAMPLE_ROWS))

    def stops(self, start: Compressed, plan: Schedule, patience: int) -> Iterator[Stop[tuple[Trained, Compressed]]]:
        encoding, order = self.encoding, _stream(self.algorithm, "order")
        later = epochs(start.memory, encoding.queries, self.labels, plan, self.algorithm.batch, order)
        updates = np.zeros((1 + len(plan.shifts), len(self.labels)), bool)
        curve, saturations = list[float](), 0
        for number, epoch in enumerate(chain([Epoch(start.memory, updates[0], start.saturations)], later)):
            updates[number], saturations = epoch.updates, saturations + epoch.saturations
            curve = self._extended(curve, epoch.memory)
            # Even if the first pass is kept, the device has to run one epoch. Its row of `updates` is filled next.
            costed = max(number, 1)
            model, ran = replace(self.model, memory=epoch.memory), updates[1 : costed + 1]
            trained = Trained(
                model, start.memory, plan.until(costed), ran, encoding.occupancy, curve, saturations, encoding.learned
            )
            yield Stop(number, (trained, start), partial(self._marks, epoch.memory), partial(self._validation, trained))
            if patience and number - np.argmax(curve) >= patience:
                return

    def stops_of(self, rule: Rule) -> Iterator[Stop[Trained]]:
        """Yield the stops of a rule that runs on the host. The device makes no updates, so the schedule is empty."""
        algorithm, encoding, bundled = self.algorithm, self.encoding, self.model.memory
        course = rule(encoding.queries, self.labels, bundled.datapath.classes, _stream(algorithm, "order"))
        no_updates, no_steps = np.zeros((0, len(self.labels)), bool), Schedule(0, ())
        curve, trained = list[float](), None
        for number, vectors in enumerate(islice(course, 1 + algorithm.epochs)):
            rounded = master_copy(self._checked(vectors), bundled.keys, bundled.datapath)
            curve = self._extended(curve, rounded.memory)
            model = replace(self.model, memory=rounded.memory)
            trained = Trained(model, bundled, no_steps, no_updates, None, curve, rounded.saturations, encoding.learned)
            yield Stop(number, trained, partial(self._marks, rounded.memory), partial(self._validation, trained))
            if algorithm.patience and number - np.argmax(curve) >= algorithm.patience:
                return
        if trained is None:
            raise InputError(f"the learning rule of {algorithm.name} yields no class vectors")

    def _checked(self, vectors: NDArray[Any]) -> NDArray[np.float64]:
        path, name = self.model.memory.datapath, self.algorithm.name
        if np.shape(vectors) != (path.classes, path.dim):
            raise InputError(
                f"the learning rule of {name} must yield arrays of shape {(path.classes, path.dim)}, "
                f"not {np.shape(vectors)}"
            )
        if not np.isfinite(vectors).all():
            raise InputError(f"the learning rule of {name} yields a class vector that is not finite")
        return np.array(vectors, np.float64)

    def _extended(self, curve: list[float], memory: Memory) -> list[float]:
        """Return `curve` followed by the accuracy of `memory` on the validation rows, if there are any."""
        if self.validation is None or self.held_out is None:
            return curve
        return [*curve, float(np.mean(memory.predict(self.held_out) == self.validation.y))]

    def _marks(self, memory: Memory) -> Marks:
        return np.asarray(memory.predict(self.encoding.queries[self.sampled]) == self.labels[self.sampled])

    def _validation(self, trained: Trained) -> float:
        """Return the validation accuracy. Without validation rows, every stop scores 0."""
        if self.validation is None:
            return 0.0
        deployed = self.algorithm.deployed_accuracy(trained.model, self.validation)
        return trained.validation_by_epoch[-1] if deployed is None else deployed


@dataclass(frozen=True, eq=False)
class Epoch:
    memory: Memory
    updates: NDArray[np.bool_]
    """Whether each row caused an update, in the order visited."""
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
