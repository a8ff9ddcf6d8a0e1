"""Noticing that retraining has made a model worse, and choosing the training to keep. Nothing here sees a test row."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")

Retraining = Literal["guarded", "steady", "plain"]
"""`guarded` trains by the plain rule, and again by the steady one if that fell. `plain` only reports a fall."""

Marks = NDArray[np.bool_]
"""For each of some rows, whether a classifier answered it rightly."""

_CLEAR_FALL = 0.02, 3.0
"""On training rows: more than this share of them, and more than this many standard errors."""
POINT = 0.01 + 1e-9
"""On validation rows, below the first pass."""

_HELD_STOPS = 12
"""The most stops that wait in memory for their marks."""


def leads(one: Marks, other: Marks, share: float, errors: float) -> bool:
    """Whether `one` is ahead by more than `share` of the rows, and by more than `errors` standard errors."""
    lead = int(one.sum()) - int(other.sum())
    return bool(lead > max(share * len(one), errors * np.sqrt(np.count_nonzero(one != other))))


def fell(best: Marks, last: Marks) -> bool:
    return leads(best, last, *_CLEAR_FALL)


@dataclass(frozen=True, eq=False)
class Stop(Generic[T]):
    """A training as it would end after so many epochs."""

    epochs: int
    outcome: T
    marks: Marks | Callable[[], Marks]
    """Of a sample of the training rows. A function is called only if they are needed."""
    validation: Callable[[], float]
    """Of the classifier that would be deployed. It can be costly, and is asked for at few stops."""

    @cached_property
    def right(self) -> Marks:
        return self.marks() if callable(self.marks) else self.marks


Course = Callable[[], Iterator[Stop[T]]]
"""Trains from the start, alike each time. It yields after the first pass and after each epoch."""


@dataclass(frozen=True, eq=False)
class _Attempt(Generic[T]):
    course: Course[T]
    contenders: list[Stop[T]]
    """The best stop on the training rows is among these, and they end with the last."""
    first_pass: float
    """On the validation rows."""

    @property
    def last(self) -> Stop[T]:
        return self.contenders[-1]

    @property
    def best(self) -> Stop[T]:
        return max(self.contenders, key=_rank)

    def fall(self) -> str | None:
        last = self.last
        # If the last stop has so few mistakes, no other can clearly lead it, and so none needs its marks.
        few_mistakes = np.count_nonzero(~last.right) <= _CLEAR_FALL[0] * len(last.right)
        if not few_mistakes and fell(self.best.right, last.right):
            best = self.best
            return f"from {best.right.mean():.1%} {_after(best)} to {last.right.mean():.1%} on training rows"
        if (final := last.validation()) < self.first_pass - POINT:
            return f"from {self.first_pass:.1%} after the first pass to {final:.1%} on validation rows"
        return None

    def allows(self, stop: Stop[T]) -> bool:
        """Whether it is at most a point below the first pass."""
        return stop.validation() >= self.first_pass - POINT


def _attempt(course: Course[T], earlier: _Attempt[T] | None = None) -> _Attempt[T]:
    """A second attempt must also stand up to the best epoch and the first pass of the `earlier` one."""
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
    """The outcome to keep, and notes on any fall. `steady` gives the course of so many epochs.

    A rule that runs on the host has no steady form, and none of its epochs is costed.

    Validation rows only rule a stop out. Picking their favourite would make their accuracy too high.
    """
    first = _attempt(steady(epochs) if steady and rule == "steady" else plain)
    if (fall := first.fall()) is None:
        return first.last.outcome, ()
    said, attempts = f"retraining fell {fall}", [first]
    if rule == "plain":
        return first.last.outcome, (f"{said}; the last epoch is kept, as algorithm.retraining=plain",)
    if steady and rule == "guarded":
        attempts.append(second := _attempt(steady(first.last.epochs), first))
        if second.fall() is None:
            return second.last.outcome, (f"{said}, so the model was trained again with algorithm.retraining=steady",)
        said += ", and algorithm.retraining=steady did not mend that"
    stop = _best_stop(attempts)
    said += f", so a model {_after(stop)} is kept"
    if steady and not stop.epochs:
        said += ", and one discarded epoch is costed"
    return stop.outcome, (f"{said}; validation rows had a say in that, which flatters their accuracy",)


def _best_stop(attempts: list[_Attempt[T]]) -> Stop[T]:
    """Of those that the validation rows allow. Unless that is the best of all, the courses must be run again."""
    leader = max(attempts, key=lambda attempt: _rank(attempt.best))
    if leader.allows(leader.best):
        return leader.best
    return max((stop for attempt in attempts for stop in attempt.course() if attempt.allows(stop)), key=_rank)


def _rank(stop: Stop[T]) -> tuple[int, int]:
    return int(stop.right.sum()), stop.epochs


def _after(stop: Stop[T]) -> str:
    return f"after epoch {stop.epochs}" if stop.epochs else "after the first pass"
