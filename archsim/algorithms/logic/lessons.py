"""The training batches and the loss. Nothing here sees a validation row or a test row."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from archsim.algorithms.logic.keys import LogicKeys
from archsim.plugin.gradient import Real, one_cycle, report_progress

_STAGES = {"teacher": 0.25, "quantizers": 0.3, "chunks": 0.55, "rows": 0.15}
"""The length of each stage, as a share of the steps that the keys give."""
_COUNTED = "steps of training"
_SMOOTHING = 0.02
_REPORTED_EVERY = 50
_HEAT = 1.5
"""The temperature that divides the teacher's scores, so that its second choices get a noticeable probability."""


class Lesson(NamedTuple):
    along: float
    """The share of the training stage that has been completed."""
    rate: float
    values: Real
    """The batch's feature values, as features x rows."""
    wanted: Real
    """The target probabilities for the softmax of the scores, as classes x rows."""

    def slopes(self, scores: Real) -> Real:
        """Return the gradient of the mean cross-entropy with respect to `scores`. Both are classes x rows."""
        return (_softmax(scores) - self.wanted) / np.float32(scores.shape[1])


def _softmax(scores: Real) -> Real:
    shares: Real = np.exp(np.maximum(scores - scores.max(axis=0), -30))
    shares /= shares.sum(axis=0)
    return shares


class Lessons:
    """The source of augmented batches.

    Each row is moved by a random multiple of another row's distance from its class mean. This noise has the
    correlations of the data, so it imitates a new speaker or subject.
    """

    def __init__(
        self,
        keys: LogicKeys,
        inputs: NDArray[np.uint16],
        labels: NDArray[np.intp],
        classes: int,
        rng: np.random.Generator,
    ) -> None:
        self.values, self.rng = inputs.astype(np.float32), rng
        self.teacher: Callable[[Real], Real] | None = None
        """The trained teacher, whose scores are mixed into the targets."""
        self._targets = np.eye(classes, dtype=np.float32) * (1 - _SMOOTHING) + _SMOOTHING / classes
        self._keys, self._labels, self._noise = keys, labels, keys.noise_for(inputs.shape[1])
        self._residues = self.values.copy()
        for label in np.unique(labels):
            self._residues[labels == label] -= self.values[labels == label].mean(axis=0)
        stages = [name for name in _STAGES if name != "teacher" or keys.teaching]
        self._steps = {name: max(1, round(_STAGES[name] * keys.steps(len(inputs)))) for name in stages}
        self._done, self._total = 0, sum(self._steps.values())
        report_progress(_COUNTED, 0, self._total)

    def stage(self, name: str, ends_at: float = 1.0) -> Iterator[Lesson]:
        """Yield a stage's batches. The learning rate follows the first `ends_at` share of a one-cycle schedule."""
        keys, rng, steps = self._keys, self.rng, self._steps[name]
        for step, rate in enumerate(one_cycle(round(steps / ends_at))[:steps].tolist()):
            self._done += 1
            if self._done % _REPORTED_EVERY == 0 or self._done == self._total:
                report_progress(_COUNTED, self._done, self._total)
            rows, others = rng.integers(len(self.values), size=(2, keys.batch))
            moves = self._noise * rng.standard_normal((keys.batch, 1), np.float32) * self._residues[others]
            values = np.ascontiguousarray((self.values[rows] + moves).T)
            wanted = self._targets[:, self._labels[rows]]
            if self.teacher:
                wanted += keys.teaching * (_softmax(self.teacher(values) / _HEAT) - wanted)
            yield Lesson((step + 1) / steps, keys.learning_rate * rate, values, wanted)
