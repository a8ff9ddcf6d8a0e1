"""A classifier's confidence, and when it answers "unknown". The C and the RTL are checked against this module.

A row's *confidence* is the lead of its best score over the second best. The row is unknown if its confidence is below
the *threshold*.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from archsim.learning.outcome import Classifier, PreparedModel
from archsim.schema.unknown import UnknownRows

UNKNOWN = -2
"""The answer "unknown", in place of a class index. The C uses -1 where there is no answer at all."""

_BLOCK_ROWS = 8192


@dataclass(frozen=True, eq=False)
class Answers:
    best: NDArray[np.intp]
    """Each row's best class; a tie goes to the lowest index."""
    confidence: NDArray[np.int64]

    @classmethod
    def of(cls, scores: NDArray[np.int64]) -> Self:
        """Return the answers for `scores`, which are rows x classes."""
        ranked = np.sort(scores, axis=1)
        return cls(scores.argmax(axis=1), ranked[:, -1] - ranked[:, -2])

    def unknown(self, threshold: int | None) -> NDArray[np.bool_]:
        return self.confidence < (threshold or 0)

    def given(self, threshold: int | None) -> NDArray[np.intp]:
        """Return each row's class, or `UNKNOWN`."""
        return np.where(self.unknown(threshold), UNKNOWN, self.best)


def has_confidence(classifier: Classifier) -> bool:
    """Return whether the classifier has `class_scores`, which a plug-in's classifier may lack."""
    return hasattr(classifier.classifier if isinstance(classifier, PreparedModel) else classifier, "class_scores")


def answers(classifier: Any, x: NDArray[np.floating]) -> Answers:
    """Return the answers of a classifier that `has_confidence`. It works in blocks, as encodings are large."""
    blocks: Iterable[NDArray[np.floating]] = (x[start : start + _BLOCK_ROWS] for start in range(0, len(x), _BLOCK_ROWS))
    if isinstance(classifier, PreparedModel):
        blocks, classifier = map(classifier.preparation, blocks), classifier.classifier
    parts = [Answers.of(classifier.class_scores(block)) for block in blocks]
    return Answers(np.concatenate([part.best for part in parts]), np.concatenate([part.confidence for part in parts]))


def allowed_rows(share: float, rows: int) -> int:
    """Return `share` of `rows`, rounded down with a tolerance, as 0.29 * 100 falls just short of 29."""
    return min(math.floor(share * rows + 1e-9), rows - 1)


def threshold_for(confidence: NDArray[np.int64], share: float) -> int:
    """Return the highest threshold that calls at most `share` of these rows unknown.

    With a share of 0, no row is unknown.
    """
    return int(np.sort(confidence)[allowed_rows(share, len(confidence))]) if share else 0


def counted(given: NDArray[np.intp], truth: NDArray[np.intp]) -> UnknownRows:
    """Count the unknown rows, and score the others. `given` has each row's class, or `UNKNOWN`."""
    rest = given != UNKNOWN
    accuracy = float(np.mean(given[rest] == truth[rest])) if rest.any() else None
    return UnknownRows(rows=len(given), unknown=int(np.count_nonzero(~rest)), accuracy_of_rest=accuracy)
