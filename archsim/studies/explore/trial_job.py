"""What a worker does for one trial. It is handed everything, the rows included, and writes nothing."""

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
from archsim.schema.goal import Goal
from archsim.schema.trace import Trace
from archsim.schema.workload import Dataset, Workload
from archsim.studies.explore.costs import Costs, designs
from archsim.studies.explore.study_folder import RUN_FOLDER, SavedRun
from archsim.studies.learned import Learned
from archsim.studies.pool import DIED
from archsim.targets.search import keys
from archsim.targets.search.designs import misfit


class Offer(Frozen):
    """The hardware designs that one target offers for a setting, or why there are none."""

    designs: list[Costs] = Field(default_factory=list)
    misfit: str | None = None
    error: str | None = None


class Record(Frozen):
    """The result of a job, as it is stored. `offers` is by the key of each target."""

    learned: Learned | None = None
    offers: dict[str, Offer] = Field(default_factory=dict)
    error: str | None = None


@dataclass(frozen=True)
class Job:
    """One setting to train, and the targets to cost it on."""

    workload: Workload
    algorithm: Algorithm
    goal: Goal
    targets: dict[str, Config] = field(default_factory=dict)
    """With no targets, the job only trains."""
    learned: Learned | None = None
    """The stored training of this setting, if there is one."""


def run(job: Job, dataset: Dataset | None) -> Record:
    """Train the setting, and search the hardware of each target.

    Training is skipped if it is stored, or if the data's shape alone shows that no target has room.
    """
    configs = {key: replace(config, algorithm=job.algorithm) for key, config in job.targets.items()}
    assumed = job.algorithm.assume(dataset.shape if dataset else nominal_shape(job.workload), job.workload)
    # The costs of a model that is logic follow from its values, which neither its shape nor a stored training has.
    needs_values = any(config.is_constant for config in configs.values())
    if job.learned is None and not needs_values:
        refused = _all_refused(configs, assumed.trace)
        if refused:
            return Record(offers=refused)
    if job.learned and not (needs_values or job.goal.uses("training_energy_j")):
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
    """Why each target refuses the setting. If any target has room for it, the result is empty."""
    refused = {}
    for key, config in configs.items():
        if (offer := _refuse(config, trace)) is None:
            return {}
        refused[key] = offer
    return refused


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
    except Exception as error:  # The training, and the other targets, are still good.
        return Offer(error=describe(error))
