"""Detecting that retraining made a model worse (a fall), and choosing the epoch to keep. No test row is used here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

Retraining = Literal["guarded", "steady", "plain"]
"""The retraining modes. `guarded` trains by the plain rule, and again by the steady rule if the accuracy fell.

`plain` only reports a fall.
"""

Marks = NDArray[np.bool_]
"""For each row of a sample, whether a classifier answered it correctly."""

_CLEAR_FALL = 0.02, 3.0
"""A fall on training rows must exceed this share of the rows, and this many standard errors."""
POINT = 0.01 + 1e-9
"""A drop in validation accuracy counts as a fall if it ends more than this below the first pass."""

_HELD_STOPS = 12
"""The most stops that are held in memory before they are scored on the training rows."""


def leads(one: Marks, other: Marks, share: float, errors: float) -> bool:
    """Return whether `one` leads by more than `share` of the rows, and by more than `errors` standard errors."""
    lead = int(one.sum()) - int(other.sum())
    return bool(lead > max(share * len(one), errors * np.sqrt(np.count_nonzero(one != other))))


def fell(best: Marks, last: Marks) -> bool:
    return leads(best, last, *_CLEAR_FALL)


@dataclass(frozen=True, eq=False)
class Stop(Generic[T]):
    """A checkpoint: the training as it would end after `epochs` epochs."""

    epochs: int
    outcome: T
    marks: Marks | Callable[[], Marks]
    """Which sampled training rows the checkpoint answers correctly, or a function that computes this when needed."""
    validation: Callable[[], float]
    """A function that returns the validation accuracy of the classifier that would be deployed.

    It can be slow, so it is seldom called.
    """

    @cached_property
    def right(self) -> Marks:
        return self.marks() if callable(self.marks) else self.marks


Course = Callable[[], Iterator[Stop[T]]]
"""A function that trains from the start, repeatably. It yields a stop after the first pass and after each epoch."""


@dataclass(frozen=True, eq=False)
class _Attempt(Generic[T]):
    course: Course[T]
    contenders: list[Stop[T]]
    """The stops that are kept. They include the best on the training rows, and end with the last stop."""
    first_pass: float
    """The validation accuracy of the first pass."""

    @property
    def last(self) -> Stop[T]:
        return self.contenders[-1]

    @property
    def best(self) -> Stop[T]:
        return max(self.contenders, key=_rank)

    def fall(self) -> str | None:
        last = self.last
        # If the last stop has so few mistakes, no other stop can clearly lead it, so the others need not be scored.
        few_mistakes = np.count_nonzero(~last.right) <= _CLEAR_FALL[0] * len(last.right)
        if not few_mistakes and fell(self.best.right, last.right):
            best = self.best
            return f"from {best.right.mean():.1%} {_after(best)} to {last.right.mean():.1%} on training rows"
        if (final := last.validation()) < self.first_pass - POINT:
            return f"from {self.first_pass:.1%} after the first pass to {final:.1%} on validation rows"
        return None

    def allows(self, stop: Stop[T]) -> bool:
        """Return whether `stop` is at most one percentage point below the first pass on validation rows."""
        return stop.validation() >= self.first_pass - POINT


def _attempt(course: Course[T], earlier: _Attempt[T] | None = None) -> _Attempt[T]:
    """Run a course. A second attempt is also compared with the best epoch and the first pass of the `earlier` one."""
    stops = course()
    first = next(stops)
    contenders = [earlier.best, first] if earlier else [first]
    for stop in stops:
        if len(contenders) == _HELD_STOPS:
            contenders = [max(contenders, key=_rank)]
        contenders.append(stop)
    first_pass = max(earlier.first_pass, first.validation()) if earlier else first.validation()
    return _Attempt(course, contenders, first_pass)


def kept(
    rule: Retraining, epochs: int, plain: Course[T], steady: Callable[[int], Course[T]] | None
) -> tuple[T, tuple[str, ...]]:
    """Return the outcome to keep, and notes on any fall. `steady` gives the steady course for a number of epochs.

    A rule that runs on the host has no steady form, and the cost estimates include none of its epochs. Validation rows
    are only used to reject stops, because choosing the best stop on them would inflate their accuracy.
    """
    first = _attempt(steady(epochs) if steady and rule == "steady" else plain)
    if (fall := first.fall()) is None:
        return first.last.outcome, ()
    said, attempts = f"retraining fell {fall}", [first]
    if rule == "plain":
        return first.last.outcome, (f"{said}; the last epoch is kept because of algorithm.retraining=plain",)
    if steady and rule == "guarded":
        attempts.append(second := _attempt(steady(first.last.epochs), first))
        if second.fall() is None:
            return second.last.outcome, (f"{said}, so the model was trained again with algorithm.retraining=steady",)
        said += ", and algorithm.retraining=steady did not fix that"
    stop = _best_stop(attempts)
    said += f", so a model {_after(stop)} is kept"
    if steady and not stop.epochs:
        said += ", and the costs include one discarded epoch"
    return stop.outcome, (f"{said}; validation rows guided that choice, so their accuracy is optimistic",)


def _best_stop(attempts: list[_Attempt[T]]) -> Stop[T]:
    """Return the best stop that the validation rows allow. If they reject the best of all, the courses run again."""
    leader = max(attempts, key=lambda attempt: _rank(attempt.best))
    if leader.allows(leader.best):
        return leader.best
    return max((stop for attempt in attempts for stop in attempt.course() if attempt.allows(stop)), key=_rank)


def _rank(stop: Stop[T]) -> tuple[int, int]:
    return int(stop.right.sum()), stop.epochs


def _after(stop: Stop[T]) -> str:
    return f"after epoch {stop.epochs}" if stop.epochs else "after the first pass"
