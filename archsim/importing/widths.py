"""Choosing the bit widths that the user did not set: the narrowest that keep the original model's answers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from archsim.importing.fitted import Floats, Form, Index
from archsim.learning.outcome import Classifier

WANTED = 0.998
"""The share of the trial rows that must agree. It leaves room for new rows to agree less often."""
TRIAL_ROWS = 2000

_SLACK = 0.001
"""If even the widest integers miss `WANTED`, the agreement of narrower ones may be this much below theirs."""
_BLOCK_ROWS = 1000

Widths = dict[str, int]


@dataclass(frozen=True, eq=False)
class Trial:
    """Sets of rows, each with the original's answers. No test row is among them."""

    sets: tuple[tuple[Floats, Index], ...]

    @classmethod
    def of(cls, form: Form, x: Floats, seed: int) -> "Trial":
        """Return two sets: the rows `x`, and mixed rows, each of which takes its features from two rows of `x`.

        The model may have been fitted on `x`, whose rows then lie farther from its boundaries than new rows do.
        """
        rng = np.random.default_rng([seed, 7])
        first, second = x[rng.integers(len(x), size=(2, TRIAL_ROWS))]
        mixed = np.where(rng.random(first.shape) < rng.random((TRIAL_ROWS, 1)), first, second)
        return cls(tuple((rows, form.answers(rows)) for rows in (x, mixed)))

    def agreement(self, classifier: Classifier) -> float:
        """Return the agreement of the set that agrees least."""
        return min(float(np.mean(answers(classifier, x) == wanted)) for x, wanted in self.sets)


def answers(classifier: Classifier, x: NDArray[np.floating]) -> Index:
    """Return each row's class. It works in blocks, as a row's encoding is far larger than the row."""
    starts = range(0, len(x), _BLOCK_ROWS)
    return np.concatenate([classifier.predict(x[start : start + _BLOCK_ROWS]) for start in starts])


def narrowest(free: Mapping[str, range], agreement: Callable[[Widths], float]) -> tuple[Widths, float]:
    """Return the narrowest bit widths and their target agreement. All shrink together first, and then each in turn."""
    known: dict[tuple[int, ...], float] = {}

    def tried(widths: Widths) -> float:
        key = tuple(widths.values())
        if key not in known:
            known[key] = agreement(widths)
        return known[key]

    def together(bits: int) -> Widths:
        return {key: min(max(bits, values[0]), values[-1]) for key, values in free.items()}

    most = max((values[-1] for values in free.values()), default=1)
    wanted = min(WANTED, tried(together(most)) - _SLACK)
    widths = together(_least(1, most, lambda bits: tried(together(bits)) >= wanted))
    for key, values in free.items():

        def agrees(bits: int, key: str = key) -> bool:
            return tried(widths | {key: bits}) >= wanted

        widths[key] = _least(values[0], widths[key], agrees)
    return widths, wanted


def _least(low: int, high: int, agrees: Callable[[int], bool]) -> int:
    """Return the least value that agrees, by bisection. `high` must agree."""
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if agrees(middle) else (middle + 1, high)
    return high
