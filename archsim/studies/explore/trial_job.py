"""What a worker does for one trial. It is handed everything, the rows included, and writes nothing."""

import math
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field, replace

from pydantic import Field

from archsim.datasets.load import given, nominal_shape
from archsim.errors import InputError, describe_memory
from archsim.learning.outcome import TrainedModel
from archsim.plugin.algorithm import Algorithm
from archsim.run.configuration import simulated
from archsim.run.functional import to_cost
from archsim.run.scores import completed
from archsim.run.settings import Config
from archsim.schema.base import Frozen
from archsim.schema.goal import Goal, metric_of
from archsim.schema.metrics import ACCURACIES
from archsim.schema.trace import Trace
from archsim.schema.workload import Dataset, Workload
from archsim.studies.explore.costs import Costs, designs, needs_every_update
from archsim.studies.explore.study_folder import RUN_FOLDER, SavedRun
from archsim.studies.learned import Learned
from archsim.studies.pool import DIED
from archsim.targets.search import keys
from archsim.targets.search.designs import asks_only_for_energy, hardware_goal, misfit

_SLOW_TRAINING_VALUES = 200_000
"""From this many training values (rows times features), a training takes longer than a hardware search."""
_CLEAR_MISS = math.log(1.25)
"""A cost that is estimated from the data's shape is within this margin of the trained model's cost."""


class Offer(Frozen):
    """The hardware designs that one target offers for a setting, or why there are none."""

    designs: list[Costs] = Field(default_factory=list)
    misfit: str | None = None
    error: str | None = None


class Record(Frozen):
    """The result of a job, as it is stored. `offers` maps the key of each target to its `Offer`."""

    learned: Learned | None = None
    assumed: Learned | None = None
    """The stand-in for `learned` if the costs that were estimated from the data's shape ruled out training."""
    offers: dict[str, Offer] = Field(default_factory=dict)
    error: str | None = None


@dataclass(frozen=True)
class Job:
    """One setting to train, and the targets on which to estimate its costs."""

    workload: Workload
    algorithm: Algorithm
    goal: Goal
    targets: dict[str, Config] = field(default_factory=dict)
    """The targets, by their keys. With no targets, the job only trains."""
    learned: Learned | None = None
    """The stored training of this setting, if there is one."""


def run(job: Job, dataset: Dataset | None) -> Record:
    """Train the setting, and search the hardware of each target.

    Training is skipped if it is stored, or if the data's shape alone shows that no target has room, or that
    no design comes near the constraints.
    """
    configs = {key: replace(config, algorithm=job.algorithm) for key, config in job.targets.items()}
    assumed = job.algorithm.assume(dataset.shape if dataset else nominal_shape(job.workload), job.workload)
    # The costs of a model that is compiled into logic depend on its trained values. Neither the data's shape nor a
    # stored training has those.
    needs_values = any(config.is_constant for config in configs.values())
    if job.learned is None and not needs_values:
        refused = _all_refused(configs, assumed.trace)
        if refused:
            return Record(offers=refused)
        if hopeless := _all_miss(configs, assumed, job.goal):
            return Record(assumed=Learned.of(assumed, None, with_updates=False), offers=hopeless)
    if job.learned and not (needs_values or needs_every_update(job.goal)):
        learned, model = job.learned, replace(assumed, trace=job.learned.trace(assumed.trace))
    else:
        model = job.algorithm.train(dataset) if dataset else assumed
        learned = job.learned or _learned(job.algorithm, model, dataset)
    offers = {key: _offer(config, to_cost(config, model).trace, job.goal) for key, config in configs.items()}
    return Record(learned=learned, offers=offers)


def simulate(config: Config, dataset: Dataset | None) -> SavedRun:
    with given(config.workload, config.algorithm.seed, dataset):
        return SavedRun(*simulated(config, RUN_FOLDER))


def describe(error: BaseException) -> str:
    if isinstance(error, BrokenExecutor):
        return DIED
    if isinstance(error, MemoryError):
        return describe_memory(error)
    return " ".join((str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}").split())


def _learned(algorithm: Algorithm, outcome: TrainedModel, dataset: Dataset | None) -> Learned:
    accuracy = completed(algorithm, outcome, dataset, by_group=False) if dataset else None
    return Learned.of(outcome, accuracy, with_updates=False)


def _all_refused(configs: dict[str, Config], trace: Trace) -> dict[str, Offer]:
    """Return the reason why each target rejects the setting, or nothing if any target has room for it."""
    refused = {}
    for key, config in configs.items():
        if (offer := _refuse(config, trace)) is None:
            return {}
        refused[key] = offer
    return refused


def _all_miss(configs: dict[str, Config], assumed: TrainedModel, goal: Goal) -> dict[str, Offer]:
    """Return each target's designs if they all miss the cost constraints by far. Otherwise return nothing.

    The hardware is searched again after a training, so this is tried only where a training takes longer than a search.
    """
    is_slow = assumed.shape.train_rows * assumed.trace.features >= _SLOW_TRAINING_VALUES
    limits_a_cost = any(metric_of(key) not in ACCURACIES for key in goal.constraints)
    offers = {}
    for key, config in configs.items() if is_slow and limits_a_cost else ():
        if not asks_only_for_energy(config.usage.rate(assumed.trace.windowing), hardware_goal(goal)):
            return {}
        offers[key] = _offer(config, assumed.trace, goal)
        for costs in offers[key].designs:
            values = {**costs.metrics, "in_training": costs.in_training, "model_bytes": assumed.model_bytes}
            if max(goal.overshoots(values).values(), default=0) <= _CLEAR_MISS:
                return {}
    return offers


def _refuse(config: Config, trace: Trace) -> Offer | None:
    try:
        keys.check(config, trace)
        reason = misfit(config, trace)
    except InputError as error:
        return Offer(error=describe(error))
    return Offer(misfit=reason) if reason else None


def _offer(config: Config, trace: Trace, goal: Goal) -> Offer:
    try:
        if refusal := _refuse(config, trace):
            return refusal
        found = designs(config, trace, goal)
        return Offer(misfit=found) if isinstance(found, str) else Offer(designs=found)
    except Exception as error:  # The training and the other targets remain valid.
        return Offer(error=describe(error))
