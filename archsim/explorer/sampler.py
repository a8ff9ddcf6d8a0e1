"""The Optuna sampler that proposes algorithm settings, none of them twice."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import FrozenTrial
from scipy.stats import qmc

from archsim.explorer.acquisition import Seen, promise
from archsim.explorer.space import Setting, Space, numeric
from archsim.schema.study import Goal

LAG = 6
"""Trial n is chosen from the results of trials up to n - LAG, however fast the later ones finish."""

_OPENING = 12
"""Trials spread evenly over the space before any model is asked."""
_QUEUED_AHEAD = 64
_CANDIDATES = 2_000


@dataclass
class FrontSampler(optuna.samplers.BaseSampler):
    """A proposal follows from the seed and from earlier trials alone, so timing and interruptions change nothing."""

    space: Space
    goal: Goal
    seed: int
    lag: int = LAG
    queue: Sequence[Setting] = ()
    """Settings to propose first, in this order."""
    settings: dict[int, Setting] = field(default_factory=dict)
    results: dict[int, Seen] = field(default_factory=dict)

    def ready(self, number: int) -> bool:
        """Whether the results on which trial `number` depends are in."""
        lag = max(self.lag, _QUEUED_AHEAD) if self._queued() else self.lag
        return all(earlier in self.results for earlier in range(number - lag + 1))

    def propose(self, number: int) -> Setting:
        if number not in self.settings:
            self.settings[number] = self._queued() or self._opening(number) or self._most_promising(number)
        return self.settings[number]

    def _queued(self) -> Setting | None:
        taken = set(self.settings.values())
        return next((setting for setting in self.queue if setting not in taken), None)

    def _opening(self, number: int) -> Setting | None:
        """A Latin hypercube for each algorithm, taken in turns."""
        names = list(self.space.axes)
        rows = max(3, _OPENING // len(names))
        row, turn = divmod(number, len(names))
        if row >= rows:
            return None
        lengths = self.space.lengths(names[turn])
        shares = qmc.LatinHypercube(len(lengths), seed=np.random.default_rng([self.seed, turn])).random(rows)[row]
        setting = Setting(names[turn], tuple((shares * lengths).astype(int).tolist()))
        return None if setting in self.settings.values() else setting

    def _most_promising(self, number: int) -> Setting:
        known = range(max(0, number - self.lag + 1))
        candidates = self._candidates(np.random.default_rng([self.seed, number, 1]))
        if len(known) < 2 or len(candidates) == 1:
            return candidates[0]
        earlier = self.space.coordinates([self.settings[trial] for trial in range(number)])
        results = [self.results[trial] for trial in known]
        gains = promise(
            self.goal, earlier[: len(known)], results, earlier[len(known) :], self.space.coordinates(candidates)
        )
        return candidates[int(gains.argmax())]

    def _candidates(self, rng: np.random.Generator) -> list[Setting]:
        """Shuffled: all the settings left, or of a large space a sample and the neighbours of recent trials."""
        taken, pool = set(self.settings.values()), list[Setting]()
        for name in self.space.axes:
            if self.space.size(name) <= _CANDIDATES + 2 * len(taken):
                pool += self.space.settings(name)
            else:
                lengths = self.space.lengths(name)
                pool += (
                    Setting(name, tuple(row))
                    for row in rng.integers(lengths, size=(_CANDIDATES, len(lengths))).tolist()
                )
        pool += (near for trial in sorted(self.settings)[-100:] for near in self.space.neighbours(self.settings[trial]))
        left = [setting for setting in dict.fromkeys(pool) if setting not in taken]
        return [left[index] for index in rng.permutation(len(left))[: 2 * _CANDIDATES]]

    def suggest(self, trial: optuna.Trial) -> Setting:
        """Give a new trial its parameters."""
        name = trial.suggest_categorical("algorithm", list(self.space.axes))
        for key, values in self.space.axes[name].items():
            match distribution(values):
                case IntDistribution(low=low, high=high):
                    trial.suggest_int(key, low, high)
                case FloatDistribution(low=least, high=most):
                    trial.suggest_float(key, least, most)
                case CategoricalDistribution(choices=choices):
                    trial.suggest_categorical(key, choices)
        return self.propose(trial.number)

    def sample_independent(
        self, study: optuna.Study, trial: FrozenTrial, param_name: str, param_distribution: BaseDistribution
    ) -> Any:
        setting = self.propose(trial.number)
        return setting.algorithm if param_name == "algorithm" else _plain(self.space.values(setting)[param_name])

    def infer_relative_search_space(self, study: optuna.Study, trial: FrozenTrial) -> dict[str, BaseDistribution]:
        return {}

    def sample_relative(
        self, study: optuna.Study, trial: FrozenTrial, search_space: Mapping[str, BaseDistribution]
    ) -> dict[str, Any]:
        return {}


def distribution(values: list[Any]) -> BaseDistribution:
    if not numeric(values):
        return CategoricalDistribution([_plain(value) for value in values])
    kind = IntDistribution if all(isinstance(value, int) for value in values) else FloatDistribution
    return kind(values[0], values[-1])


def _plain(value: Any) -> Any:
    """Optuna stores only scalars."""
    return json.dumps(value) if isinstance(value, list) else value
