"""Updating a deployed classifier from recent rows (ManiHD paper, section IV-A)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from archsim.learning.falls import Course, Retraining, Stop, kept
from archsim.learning.learner import Learner
from archsim.learning.memory import Memory
from archsim.learning.model import Model
from archsim.learning.retrain import Schedule
from archsim.learning.scaling import Scaler
from archsim.learning.train import Trained, epochs
from archsim.schema.trace import Layer
from archsim.schema.workload import Rows


@dataclass(frozen=True, eq=False)
class Adapter(ABC):
    """The state that the host keeps from training, in order to update the classifier.

    Every new encoder is aligned with the trained encoder, so errors do not accumulate.
    """

    algorithm: Learner
    trained: Trained
    mean: NDArray[np.float64]
    deviation: NDArray[np.float64]
    class_shares: NDArray[np.float64]
    held_out: Rows
    """Rows of the training period that were not trained on."""

    @classmethod
    def of(cls, algorithm: Learner, trained: Trained, rows: Rows, held_out: Rows) -> Self:
        counts = np.bincount(rows.y, minlength=trained.first_pass.datapath.classes)
        return cls(algorithm, trained, *_moments(rows.x), counts / len(rows), held_out)

    def with_ranges(self, model: Model, x: NDArray[np.floating]) -> Model:
        """Move and stretch each feature's range, so that `x` gets the training rows' mean and deviation."""
        scaler, (mean, deviation) = self.trained.model.scaler, _moments(x)
        varies = (deviation > 0) & (self.deviation > 0)
        stretch = np.divide(deviation, self.deviation, out=np.ones_like(mean), where=varies)
        return replace(
            model, scaler=Scaler(mean - (self.mean - scaler.low) * stretch, scaler.span * stretch, scaler.bits)
        )

    @abstractmethod
    def with_manifold(self, model: Model, x: NDArray[np.floating]) -> Model:
        """Learn the encoder again from the unlabelled rows `x`, so that the class vectors still apply."""

    @abstractmethod
    def manifold_flops(self, rows: int) -> int:
        """Return the host's floating-point operations in `with_manifold`."""

    @abstractmethod
    def sampled_rows(self, rows: int) -> int:
        """Return how many of `rows` training rows the first encoder was learned from."""

    @property
    @abstractmethod
    def layers(self) -> tuple[Layer, ...]:
        """The encoder's layers, as in `Trace.layers`."""

    def ranges_pass(self, new: Model, old: Model, x: NDArray[np.floating]) -> bool:
        """Return whether the class shares that `new` predicts for `x` are as near to the training shares as `old`'s."""

        def distance(model: Model) -> float:
            answered = np.bincount(model.predict(x), minlength=len(self.class_shares)) / len(x)
            return round(float(np.abs(answered - self.class_shares).sum()), 9)

        return distance(new) <= distance(old)

    def manifold_passes(self, new: Model) -> bool:
        """Return whether the new encoder classifies the held-out rows at least as well as the trained encoder does."""
        answers = replace(self.trained.model, encoder=new.encoder).predict(self.held_out.x)
        return float(np.mean(answers == self.held_out.y)) >= self.trained.validation_by_epoch[-1]

    def retrained(self, model: Model, rows: Rows, rng: np.random.Generator) -> tuple[Model, NDArray[np.bool_], bool]:
        """Continue retraining, and return the model, its updates as epochs x rows, and whether its accuracy fell.

        A fall is judged on `rows` themselves. The device runs every epoch that is tried, so the updates include them
        all.
        """
        queries, updates, plan = model.queries(rows.x), list[NDArray[np.bool_]](), self.trained.schedule

        def course(plan: Schedule) -> Course[Memory]:
            passes = list(epochs(model.memory, queries, rows.y, plan, self.algorithm.batch, rng))
            updates.extend(epoch.updates for epoch in passes)
            stops = []
            for number, memory in enumerate([model.memory, *(epoch.memory for epoch in passes)]):
                marks = memory.predict(queries) == rows.y
                stops.append(Stop(number, memory, marks, marks.mean))
            return lambda: iter(stops)

        # With `steady`, the training's schedule already has a decaying step.
        rule: Retraining = "plain" if self.algorithm.retraining == "plain" else "guarded"
        memory, notes = kept(rule, len(plan.shifts), course(plan), lambda _: course(plan.settling()))
        return replace(model, memory=memory), np.stack(updates), bool(notes)


def _moments(x: NDArray[np.floating]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return each column's mean and standard deviation. A constant column's deviation is exactly 0 despite rounding."""
    return x.mean(axis=0, dtype=np.float64), x.std(axis=0, dtype=np.float64) * (x != x[0]).any(axis=0)
