"""Letting any Optuna sampler choose the settings.

The sampler works on a study of its own, in memory, which is put in the form that samplers do best with:

- A key with numbers is an integer: the position in its ascending list. Any other key is categorical.
- Every trial has every key. One that the chosen algorithm lacks is ignored.
- Every objective is minimised, and is a logarithm.

Only the settings and their results are stored. On resuming, the sampler is led through them again.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, IntDistribution
from optuna.samplers import BaseGASampler, BaseSampler
from optuna.trial import TrialState

from archsim.errors import InputError
from archsim.schema.goal import Goal
from archsim.studies.explore.chooser import LAG, Chooser, Score
from archsim.studies.explore.gp_chooser import log_error
from archsim.studies.explore.space import Setting, Space, numeric, scalar

ASKS = 10
"""A sampler that names a tried setting this many times in a row gets the untried setting nearest to its last."""

_PENALTY = 0.1
"""A trial without a design is reported as this much worse than the worst so far, in every objective."""


class _Study(optuna.Study):
    def stop(self) -> None:
        """Do nothing. A grid sampler calls this at the end of its grid, but only the number of trials ends a study."""


class OptunaChooser(Chooser):
    def __init__(self, sampler: BaseSampler, space: Space, goal: Goal, seed: int, lag: int = LAG) -> None:
        super().__init__(space, goal, seed, lag)
        study = optuna.create_study(
            storage=(storage := optuna.storages.InMemoryStorage()), directions=["minimize"] * len(goal.objectives)
        )
        self._study = _Study(study.study_name, storage, sampler)
        axes = {key: values for name in space.axes for key, values in space.parameters(name).items()}
        self._distributions: dict[str, BaseDistribution] = {
            "algorithm": CategoricalDistribution(list(space.axes)),
            **{key: _distribution(values) for key, values in axes.items()},
        }
        self._trials: list[optuna.Trial] = []
        """The sampler's own trial for each trial of the study."""
        self._told: dict[Setting, Score] = {}
        self._in_step = True
        """Whether the sampler has so far repeated the choices of the stored trials."""
        self.substitutions = 0
        """How many trials got the nearest untried setting in place of the sampler's own."""

    def _choose(self, number: int) -> Setting:
        while len(self._trials) < number:
            self._replay(len(self._trials))
        trial, setting = self._ask(number)
        self._trials.append(trial)
        return setting

    def _replay(self, number: int) -> None:
        """Show the sampler a trial that it has not seen.

        A seeded sampler that is asked again makes its stored choices again, and so comes back to the state in which it
        was interrupted. Any other is handed the trials.
        """
        stored = self.settings[number]
        if self._in_step and stored not in self.queue:
            trial, setting = self._ask(number)
            if setting == stored:
                self._trials.append(trial)
                return
            self._in_step = False
            self._study.tell(trial, state=TrialState.FAIL)
        self._tell_results_for(number)
        self._trials.append(self._impose(stored))

    def _ask(self, number: int) -> tuple[optuna.Trial, Setting]:
        """Ask until the setting is new. A repeat is answered from the known result, and nothing is evaluated."""
        self._tell_results_for(number)
        taken = set(self.before(number))
        for _ in range(ASKS):
            trial = self._study.ask(self._distributions)
            if (setting := self._setting(trial.params)) not in taken:
                return trial, setting
            if setting in self._told:
                self._tell(trial, self._told[setting])
            else:
                self._study.tell(trial, state=TrialState.FAIL)
        self.substitutions += 1
        untried = self.untried(number, near=[setting])
        distances = np.linalg.norm(self.space.coordinates(untried) - self.space.coordinates([setting]), axis=1)
        nearest = untried[int(distances.argmin())]
        return self._impose(nearest), nearest

    def _impose(self, setting: Setting) -> optuna.Trial:
        """Open a trial whose setting the sampler did not choose."""
        places = dict(zip(self.space.parameters(setting.algorithm), setting.places, strict=True))
        params = {key: kind.to_external_repr(places.get(key, 0)) for key, kind in self._distributions.items()}
        self._study.enqueue_trial(params | {"algorithm": setting.algorithm})
        trial = self._study.ask(self._distributions)
        if isinstance(sampler := self._study.sampler, BaseGASampler):
            # A genetic sampler breeds only from the trials that it has put in a generation.
            sampler.get_trial_generation(self._study, self._study.get_trials(deepcopy=False)[trial.number])
        return trial

    def _tell_results_for(self, number: int) -> None:
        """Report, in the trials' order, the results from which trial `number` is chosen."""
        for earlier in range(len(self._told), number - self.lag + 1):
            self._told[self.settings[earlier]] = self.results[earlier]
            self._tell(self._trials[earlier], self.results[earlier])

    def _tell(self, trial: optuna.Trial, score: Score) -> None:
        if self.goal.constraints.keys() - {f"min_{self.goal.accuracy}"}:
            trial.set_constraint("costs", score.overshoot)
        if (floor := self.goal.accuracy_floor) is not None:
            error = 1.0 if score.error is None else score.error
            trial.set_constraint("accuracy", float(log_error(error) - log_error(1 - floor)))
        if score.costs is not None:
            self._study.tell(trial, self._losses(score))
        elif others := [self._losses(other) for other in self._told.values() if other.costs is not None]:
            # Samplers learn nothing from a failed trial, and would keep returning to what does not fit.
            self._study.tell(trial, (np.max(others, axis=0) + _PENALTY).tolist())
        else:
            self._study.tell(trial, state=TrialState.FAIL)

    def _losses(self, score: Score) -> list[float]:
        costs = dict(zip(self.goal.costs, score.costs or (), strict=True))
        errors = [other.error for other in self._told.values() if other.error is not None]
        error = max(errors, default=1.0) if score.error is None else score.error
        return [costs[name] if name in costs else float(log_error(error)) for name in self.goal.objectives]

    def _setting(self, params: Mapping[str, Any]) -> Setting:
        axes = self.space.parameters(params["algorithm"])
        places = {key: int(self._distributions[key].to_internal_repr(params[key])) for key in axes}
        for key, place in places.items():
            if not 0 <= place < len(axes[key]):
                raise InputError(
                    f"the sampler chose {params[key]} for {key}; it should choose a position in that key's list, "
                    f"0 to {len(axes[key]) - 1}"
                )
        return Setting(params["algorithm"], tuple(places.values()))


def _distribution(values: list[Any]) -> BaseDistribution:
    if numeric(values):
        return IntDistribution(0, len(values) - 1)
    return CategoricalDistribution([scalar(value) for value in values])
