"""Keeping a study's trials in an Optuna storage, so that it can resume and the dashboard can show it.

Optuna cannot change the objectives or the choices of a study. So a change of space, objectives or constraints starts
a new Optuna study in the same storage. It reuses each earlier training and cost whose inputs have the same digest.
"""

import warnings
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.exceptions import ExperimentalWarning
from optuna.storages import BaseStorage
from optuna.study import StudyDirection
from optuna.trial import TrialState, create_trial
from pydantic import Field

from archsim.errors import InputError
from archsim.migrations import open_trials
from archsim.migrations.chain import upgraded
from archsim.migrations.studies import STORED_STUDY
from archsim.schema.base import Frozen, validate
from archsim.schema.goal import limited
from archsim.schema.metrics import METRICS, Values
from archsim.studies.digests import TRAINING_REVISION
from archsim.studies.explore.plan import Plan
from archsim.studies.explore.space import Setting, numeric, scalar
from archsim.studies.explore.trial_job import Record

LEDGER_VERSION = len(STORED_STUDY) + 1

_RERUN = "rerun "
_DIRECTIONS = {False: StudyDirection.MINIMIZE, True: StudyDirection.MAXIMIZE}
_RETRAINED = (
    "this study was begun by an earlier archsim, which split rows and retrained models differently; "
    "its settings are trained again, and its stored results are not used"
)


class Work(Frozen):
    """What a trial did on one workload."""

    training_key: str
    record: Record


class Entry(Work):
    """A finished trial."""

    algorithm: dict[str, Any]
    cut: dict[str, int] = Field(default_factory=dict, exclude_if=lambda cut: not cut)
    """The trial's window, hop and decimation, as far as the study searches them."""
    others: list[Work] = Field(default_factory=list, exclude_if=lambda others: not others)
    """In a study of several workloads, the trial's work on each workload after the first."""

    @property
    def records(self) -> list[Record]:
        return [self.record, *(work.record for work in self.others)]


class Earlier(NamedTuple):
    """The setting of another study's trial."""

    algorithm: dict[str, Any]
    cut: dict[str, int]


class Header(Frozen):
    """The inputs of an Optuna study that archsim made. They are stored as the study's attribute `archsim`."""

    format_version: int = LEDGER_VERSION
    data: str
    revision: int
    """The `TRAINING_REVISION` of its trainings."""
    platforms: dict[str, str]
    objectives: list[str]


class StoredStudy(Header):
    """An Optuna study that archsim made, as it is read from the storage."""

    name: str
    """The name that the study file gives."""
    results: dict[int, dict[str, Any]]
    """Each trial's `Entry`, by its number. Another study's entries are validated only as far as they are used."""
    reruns: dict[str, Any]
    """The trainings with further seeds, by their keys."""


def _own_studies(storage: BaseStorage) -> list[optuna.Study]:
    studies = (optuna.load_study(study_name=name, storage=storage) for name in optuna.get_all_study_names(storage))
    return [study for study in studies if "archsim" in study.user_attrs]


def _file_name(study: optuna.Study) -> str:
    return study.study_name.rpartition("-")[0]


def headers(storage: BaseStorage, name: str) -> list[dict[str, Any]]:
    """Return the stored headers of the studies that were made from a study file of this name."""
    return [study.user_attrs["archsim"] for study in _own_studies(storage) if _file_name(study) == name]


def _stored_studies(storage: BaseStorage) -> dict[str, StoredStudy]:
    """Return archsim's studies in the storage, by their names in Optuna."""
    found = {}
    for study in _own_studies(storage):
        name, attributes = study.study_name, study.user_attrs
        trials = study.get_trials(deepcopy=False)
        document = attributes["archsim"] | {
            "name": _file_name(study),
            "results": {trial.number: trial.user_attrs["result"] for trial in trials if "result" in trial.user_attrs},
            "reruns": {key.removeprefix(_RERUN): value for key, value in attributes.items() if key.startswith(_RERUN)},
        }
        where = f"the stored study {name}"
        found[name] = validate(StoredStudy, upgraded(document, STORED_STUDY, where), where)
    return found


def offer_key(training_key: str, target_key: str) -> str:
    """Return the key under which the designs of one training on one target are stored."""
    return f"{training_key} {target_key}"


class Ledger:
    """The stored record of one study. It is told which setting each trial has, and chooses none.

    It is also the backend of a `Store`, which then finds the trainings and costs of every study in the storage.
    """

    def __init__(self, storage: BaseStorage, plan: Plan) -> None:
        self._storage, self._plan = storage, plan
        name, stored = f"{plan.study.name}-{plan.key}", _stored_studies(storage)
        self._work: dict[str, Any] = {}
        for study in stored.values():
            self._work |= study.reruns
            for result in study.results.values():
                self._index(result)
        others = [study for other, study in stored.items() if other != name]
        self.inherited = {key for study in others for key in study.reruns}
        """The keys of the trainings with further seeds that the storage's other studies made."""
        earlier = [result for study in others if _leads_to(study, plan) for result in study.results.values()]
        ran = (result for result in earlier if not result["record"]["error"])
        self.earlier = [Earlier(result["algorithm"], result.get("cut", {})) for result in ran]
        """The setting of each trial that ran in the earlier studies that this study continues."""
        self.notes = [] if name in stored else [note for study in others for note in _changes(study, plan)]
        own = stored[name].results if name in stored else {}
        self.entries = {number: validate(Entry, result, f"stored trial {number}") for number, result in own.items()}
        self._study = _opened(storage, name, plan)
        trials = self._study.get_trials(deepcopy=False)
        self._count, self._ids = len(trials), dict[int, int]()
        self.settings: dict[int, Setting] = {}
        for trial in trials:
            setting = plan.space.find(*trial.user_attrs["setting"]) if "setting" in trial.user_attrs else None
            if setting:
                self.settings[trial.number] = setting
        self.samplers = {trials[number].user_attrs["sampler"] for number in self.settings}
        """The names of the samplers under which the stored trials were begun."""
        self.unclosed = [trial.number for trial in trials if not trial.state.is_finished()]
        """Trials that an interruption left open, with or without a result."""

    def read(self, key: str) -> Any:
        return self._work.get(key)

    def write(self, key: str, document: Any) -> None:
        """Store work that is not a trial. `finish` stores a trial's work together with the trial, in one write."""
        self._study.set_user_attr(_RERUN + key, document)

    def _index(self, result: dict[str, Any]) -> None:
        """Make a trial's work findable. A target that failed is left out, so that a later study tries it again."""
        for work in (result, *result.get("others", ())):
            training_key, record = work["training_key"], work["record"]
            if not record["learned"]:
                continue
            self._work[training_key] = record["learned"]
            for target_key, offer in record["offers"].items():
                if not offer["error"]:
                    self._work[offer_key(training_key, target_key)] = offer

    def begin(self, number: int, setting: Setting, sampler: str) -> None:
        """Open the next trial, in one write, or take up one that was interrupted."""
        space = self._plan.space
        attributes = {"sampler": sampler, "setting": [setting.algorithm, space.values(setting)]}
        axes = {"algorithm": list(space.axes), **space.parameters(setting.algorithm)}
        params = dict(zip(axes, map(scalar, (setting.algorithm, *space.values(setting).values())), strict=True))
        kinds = {key: _distribution(values) for key, values in axes.items()}
        opened = create_trial(state=TrialState.RUNNING, params=params, distributions=kinds, user_attrs=attributes)
        if number < self._count:
            open_trials.complete(self._storage, self._trial_id(number), opened)
        else:
            self._ids[number] = self._storage.create_new_trial(self._study_id, opened)
            self._count = number + 1
            if self._storage.get_trial_number_from_id(self._ids[number]) != number:
                raise InputError("another explore is writing to this study; to run in parallel, use --jobs instead")
        self.settings[number] = setting

    def finish(self, number: int, entry: Entry, designs: list[dict[str, Any]]) -> None:
        """Store a trial's result, and close it.

        Optuna holds one value of each objective for a trial. It gets those of the design that misses the constraints
        least, and among such designs the best in the first objective.
        """
        trial_id, goal = self._trial_id(number), self._plan.study
        result = entry.model_dump(mode="json")
        self._storage.set_trial_user_attr(trial_id, "result", result)
        self.entries[number] = entry
        self._index(result)
        whole = [design for design in designs if all(design[name] is not None for name in goal.objectives)]
        if not whole:
            unfit = designs or any(offer.misfit for record in entry.records for offer in record.offers.values())
            self._storage.set_trial_state_values(trial_id, TrialState.PRUNED if unfit else TrialState.FAIL)
            return
        best = min(whole, key=lambda design: (goal.miss(design), goal.losses(design)))
        if goal.constraints:
            self._store_constraints(optuna.Trial(self._study, trial_id), best)
        self._storage.set_trial_state_values(trial_id, TrialState.COMPLETE, [best[name] for name in goal.objectives])

    def _store_constraints(self, trial: optuna.Trial, design: Values) -> None:
        """Store the constraints three ways: by name for Optuna, as a list for its dashboard, and in words."""
        limits, overshoots = self._plan.study.constraints, self._plan.study.overshoots(design)
        for key in overshoots.keys() - trial.constraints.keys():
            trial.set_constraint(key, overshoots[key])
        # optuna-dashboard 0.21 reads only this list, which is how Optuna kept constraints before version 5.
        listed = [overshoots.get(key, 0.0) for key in limits]
        self._storage.set_trial_system_attr(self._trial_id(trial.number), "constraints", listed)
        for key, overshoot in overshoots.items():
            verdict = "misses" if overshoot > 0 else "meets"
            trial.set_user_attr(key, f"{limited(design, key):.4g} {verdict} {limits[key]:g}")

    def _trial_id(self, number: int) -> int:
        if number not in self._ids:
            self._ids[number] = self._storage.get_trial_id_from_study_id_trial_number(self._study_id, number)
        return self._ids[number]

    @cached_property
    def _study_id(self) -> int:
        return self._storage.get_study_id_from_name(self._study.study_name)


def _distribution(values: list[Any]) -> BaseDistribution:
    """Return a key's distribution. Numbers get a range of their real values, so the dashboard plots them to scale."""
    if not numeric(values):
        return CategoricalDistribution([scalar(value) for value in values])
    kind = IntDistribution if all(isinstance(value, int) for value in values) else FloatDistribution
    return kind(values[0], values[-1])


def _opened(storage: BaseStorage, name: str, plan: Plan) -> optuna.Study:
    """Return the Optuna study of that name, creating it if it is missing."""
    goal = plan.study
    directions = [_DIRECTIONS[METRICS[key].maximise] for key in goal.objectives]
    study = optuna.create_study(storage=storage, study_name=name, directions=directions, load_if_exists=True)
    header = Header(
        data=plan.data_key,
        revision=TRAINING_REVISION,
        platforms=plan.platform_keys,
        objectives=goal.objectives,
    )
    # The study's name is derived from everything in the header, except the format in which the study was begun.
    if "archsim" not in study.user_attrs:
        study.set_user_attr("archsim", header.model_dump())
    study.set_user_attr("constraints", goal.constraints)
    with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
        study.set_metric_names(goal.objectives)
    return study


def _is_retrained(study: StoredStudy, plan: Plan) -> bool:
    """Return whether this is the planned study under another `TRAINING_REVISION`. If so, no data key is comparable."""
    return study.name == plan.study.name and study.revision != TRAINING_REVISION


def _leads_to(study: StoredStudy, plan: Plan) -> bool:
    return study.data == plan.data_key or _is_retrained(study, plan)


def _changes(study: StoredStudy, plan: Plan) -> Iterator[str]:
    """Yield notes on the differences between a stored study and the planned one."""
    if _is_retrained(study, plan):
        yield _RETRAINED
    elif not plan.has_rows_of(study.data):
        yield "earlier trials in this storage had other data, or another split of it; they are not used"
    else:
        for platform, key in plan.platform_keys.items():
            if study.platforms.get(platform, key) != key:
                yield f"{platform}, or the model of it, has changed; stored trainings are reused, with new costs"
