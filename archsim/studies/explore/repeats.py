"""A setting's accuracy over several seeds or folds: its mean, and how far that can be trusted."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from archsim.schema.goal import Goal
from archsim.schema.metrics import ACCURACIES, ACCURACY, BALANCED
from archsim.schema.result import Accuracy

_FIELDS = {ACCURACY: "validation", BALANCED: "balanced_validation", "test": "test"}


@dataclass(frozen=True)
class Repeats:
    """The trainings of one setting: one for each seed, or else the folds of the only one."""

    scores: dict[str, list[float]]
    """The scores of each validation accuracy and of `test`. A list is empty if some training lacks that score."""
    rows: int
    """The validation rows of one training."""
    over: str

    @classmethod
    def of(cls, runs: Sequence[Accuracy], rows: int) -> "Repeats":
        scores: dict[str, list[Any]] = {metric: [] for metric in _FIELDS}
        for run in runs:
            for metric, field in _FIELDS.items():
                scores[metric] += getattr(run.folds, field) if run.folds else [getattr(run, field)]
        known = {metric: [] if None in own else own for metric, own in scores.items()}
        return cls(known, rows, "folds" if runs and runs[0].folds else "seeds")

    @classmethod
    def together(cls, parts: Sequence["Repeats"]) -> "Repeats":
        """Average several workloads, seed by seed. Workloads with unequal numbers of folds give a single mean."""

        def means(lists: list[list[float]]) -> list[float]:
            if len(set(map(len, lists))) == 1:
                return list(map(fmean, zip(*lists, strict=True)))
            return [fmean(map(fmean, lists))] if all(lists) else []

        scores = {metric: means([part.scores[metric] for part in parts]) for metric in _FIELDS}
        # The mean of the workloads' accuracies is as noisy as one accuracy on this many rows.
        rows = round(len(parts) ** 2 / sum(1 / max(part.rows, 1) for part in parts))
        return cls(scores, rows, parts[0].over)

    def means(self) -> dict[str, float]:
        return {metric: fmean(self.scores[metric]) for metric in ACCURACIES if self.scores[metric]}

    def noise(self, metric: str) -> float:
        """Return the standard error of the mean, which is at least the binomial error: scores can agree by luck."""
        scores = self.scores[metric]
        mean, seen = fmean(scores), stdev(scores) if len(scores) > 1 else 0.0
        return max(seen, math.sqrt(mean * (1 - mean) / self.rows)) / math.sqrt(len(scores))

    def is_near_a_floor(self, goal: Goal) -> bool:
        """Return whether a mean lies within its noise of its required minimum, on either side."""
        return any(abs(fmean(self.scores[metric]) - floor) < self.noise(metric) for metric, floor in self._floors(goal))

    def doubts(self, goal: Goal, where: str) -> Iterator[str]:
        """Yield the evidence for each minimum accuracy that the mean meets, but not by a safe margin."""
        for metric, floor in self._floors(goal):
            scores = self.scores[metric]
            mean, noise, limit = fmean(scores), self.noise(metric), f"min_{metric} = {floor:g}{where}"
            if min(scores) < floor:
                yield f"{limit}: its {len(scores)} {self.over} score {min(scores):.1%} to {max(scores):.1%}"
            elif mean - noise < floor:
                yield f"{limit}: it scores {mean:.1%}, with a standard error of {100 * noise:.1f} points"

    def _floors(self, goal: Goal) -> Iterator[tuple[str, float]]:
        for metric in ACCURACIES:
            if self.scores[metric] and (floor := goal.constraints.get(f"min_{metric}")) is not None:
                yield metric, floor
