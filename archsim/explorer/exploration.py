"""Running a planned study, and summing its trials up as an `Exploration`."""

import contextlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from archsim.algorithms.base import Algorithm
from archsim.config import override
from archsim.explorer import dask_workers, diagnostics, ledger, local_workers, recommend, samplers, trial_job
from archsim.explorer.plan import Plan
from archsim.explorer.pool import Pool, Task
from archsim.explorer.study_folder import NEAREST_FILE, Outputs
from archsim.explorer.trial_designs import Found
from archsim.explorer.trial_job import Learned
from archsim.explorer.trial_loop import Progress, TrialLoop
from archsim.schema.result import Result
from archsim.schema.study import POINTS_FOLDER, Design, Exploration, FrontPoint

_MAJORITY_MARGIN = 0.02


@dataclass(frozen=True)
class Means:
    """How a study is run. Only `sampler` and `seed` bear on what it finds."""

    sampler: samplers.Sampler = samplers.DEFAULT
    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None
    storage: str | None = None


@contextlib.contextmanager
def run(plan: Plan, folder: Path | None, means: Means, progress: Progress) -> Iterator[Outputs]:
    """Run the study and yield its outputs. `folder` stays locked until the caller, having saved them, leaves."""
    with ledger.opened(folder, means.storage) as storage:
        if means.scheduler is not None:
            workers = dask_workers.workers(means.scheduler, means.jobs, plan.fingerprint)
        else:
            workers = local_workers.workers(means.jobs or 1, plan.fingerprint)
        # One BLAS thread here too, so that no figure depends on the number of jobs.
        with workers as started, threadpool_limits(1):
            pool = Pool(started)
            loop = TrialLoop(plan, storage, pool, means.sampler, means.seed)
            loop.run(progress)
            outputs = _conclude(plan, loop, pool, folder is not None, progress)
        yield outputs


def _conclude(plan: Plan, loop: TrialLoop, pool: Pool, saved: bool, progress: Progress) -> Outputs:
    goal, notes = plan.study, [*loop.notes(), *plan.notes]
    everything = [item for number in sorted(loop.rows) for item in loop.rows[number]]
    fitting = [item for item in everything if isinstance(item, Found)]
    feasible = [found for found in fitting if found.row.status != "infeasible"]
    others = [item for item in everything if isinstance(item, Design)]
    front = recommend.front(goal, feasible)
    shortfall, nearest = (None, None) if front else recommend.shortfall(goal, fitting, others)
    picks = {"cheapest": 0, "knee": recommend.knee(goal, [found.row for found in front])} if front else {}
    # With no floor under its accuracy, the cheapest design is seldom of any use.
    recommended = "knee" if goal.accuracy_floor is None else "cheapest"

    simulated: list[Result] = []
    if front and saved:
        _simulate(front[picks[recommended]], pool, simulated, notes)
    reseeded = {found: _seeds(plan, found.algorithm) for found in front}
    learned = loop.rerun((algorithm for seeds in reseeded.values() for algorithm in seeds), notes, progress)

    files = _file_names(front) | ({nearest: NEAREST_FILE} if nearest else {}) if saved else {}
    rows = {found: found.row.model_copy(update={"config_file": files.get(found)}) for found in fitting}
    rows |= {found: rows[found].model_copy(update={"status": "front"}) for found in front}
    points = []
    for found in front:
        runs = [learned[key] for key in map(plan.training_key, reseeded[found]) if key in learned]
        points.append(_point(rows[found], found, runs, recommend.robust(goal, found, feasible)))
    exploration = Exploration(
        study=goal,
        workload=plan.base.workload.name,
        energy_boundary=plan.base.simulation.energy_boundary,
        settings=plan.space.size(),
        trials=loop.total,
        trainings=sum(_trained(entry.record.learned) for entry in loop.ledger.entries.values()),
        front=points,
        cheapest=points[picks["cheapest"]] if points else None,
        knee=points[picks["knee"]] if points else None,
        recommended=recommended if points else None,
        shortfall=shortfall and shortfall.model_copy(update={"nearest": nearest and rows[nearest]}),
        hypervolume=diagnostics.hypervolume_by_trial(goal, [found.row for found in feasible], points, loop.total),
        importance=diagnostics.importance(goal, [found.row for found in fitting]),
        notes=list(dict.fromkeys([*notes, *_notes(plan, loop.total, points, others)])),
        designs=[rows[item] if isinstance(item, Found) else item for item in everything],
    )
    configs = {name: found.tables() for found, name in files.items()}
    configs |= {f"{name}.toml": front[index].tables() for name, index in picks.items()}
    return Outputs(exploration, configs, simulated[0] if simulated else None)


def _trained(learned: Learned | None) -> bool:
    return learned is not None and learned.validation is not None


def _simulate(found: Found, pool: Pool, results: list[Result], notes: list[str]) -> None:
    """Queue the recommended design's run in every phase, for its utilization report."""

    def failed(error: BaseException) -> None:
        notes.append(f"the recommended design could not be simulated in full: {trial_job.describe(error)}")

    config = override(replace(found.target.config, algorithm=found.algorithm), {"hardware": found.costs.hardware})
    pool.add(Task(trial_job.simulate, config, results.append, failed))


def _seeds(plan: Plan, algorithm: Algorithm) -> list[Algorithm]:
    count = plan.study.seeds if plan.fingerprint else 0
    return [algorithm.model_copy(update={"seed": (algorithm.seed + more) % 2**32}) for more in range(count)]


def _file_names(front: list[Found]) -> dict[Found, str]:
    names, earlier = {}, Counter[int]()
    for found in front:
        trial = found.row.trial
        names[found] = f"{POINTS_FOLDER}/trial-{trial}-{earlier[trial]}.toml"
        earlier[trial] += 1
    return names


def _point(row: Design, found: Found, runs: list[Learned], robust: bool) -> FrontPoint:
    parts = found.costs.energy_ranges_j["energy_per_query_j"].values()
    return FrontPoint(
        **dict(row),
        test_accuracy=found.learned.test,
        majority_accuracy=found.learned.majority,
        validation_by_seed=[run.validation for run in runs if run.validation is not None],
        test_by_seed=[run.test for run in runs if run.test is not None],
        energy_per_query_range_j=(sum(low for low, _ in parts), sum(high for _, high in parts)),
        robust=robust,
    )


def _notes(plan: Plan, trials: int, front: list[FrontPoint], others: list[Design]) -> Iterator[str]:
    if trials > plan.study.trials:
        yield f"the study already holds {trials:,} trials; ask for more than that to go on"
    if failures := [design for design in others if design.status == "failed"]:
        count = len({design.trial for design in failures})
        yield f"{count} of the trials failed, in whole or part; trial {failures[0].trial}: {failures[0].reason}"
    if plan.fingerprint is None:
        yield f"no rows of {plan.base.workload.name} were found, so costs follow from its shape alone"
    best, majority = max(((point.test_accuracy or 0, point.majority_accuracy or 0) for point in front), default=(0, 0))
    if majority and best < majority + _MAJORITY_MARGIN:
        yield f"no design on the front does much better than the {majority:.1%} of always answering the majority class"
