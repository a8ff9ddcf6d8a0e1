"""Running a planned study, and summing its trials up as an `Exploration`."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from threadpoolctl import threadpool_limits

from archsim.migrations.studies import as_begun
from archsim.plugin.algorithm import Algorithm
from archsim.progress import Progress
from archsim.schema.goal import Goal
from archsim.schema.kept import Kept
from archsim.schema.metrics import ACCURACY, BALANCED
from archsim.schema.study import PICKS, POINTS_FOLDER, Design, Exploration, FrontPoint
from archsim.schema.workload import MemoryWorkload
from archsim.studies import workers
from archsim.studies.explore import database, diagnostics, ledger, recommend, samplers, trial_job
from archsim.studies.explore.plan import Plan
from archsim.studies.explore.repeats import Repeats
from archsim.studies.explore.study_folder import NEAREST_FILE, Outputs, SavedRun
from archsim.studies.explore.trial_designs import Found
from archsim.studies.explore.trial_loop import TrialLoop
from archsim.studies.figures import warnings
from archsim.studies.learned import Learned
from archsim.studies.pool import Pool, Task

_MAJORITY_MARGIN = 0.02


@dataclass(frozen=True)
class RunOptions:
    """How a study is run. Only `sampler` and `seed` bear on what it finds."""

    sampler: samplers.Sampler = samplers.DEFAULT
    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None
    storage: str | None = None


@contextlib.contextmanager
def run(
    plan: Plan, replan: Callable[[int], Plan], folder: Path | None, options: RunOptions, progress: Progress
) -> Iterator[Outputs]:
    """Run the study and yield its outputs. `folder` stays locked until the caller, having saved them, leaves.

    `replan` is for a stored study that resumes. It plans it in the format version in which it was begun.
    """
    with database.opened(folder, options.storage) as storage:
        plan = as_begun(plan, ledger.headers(storage, plan.study.name), replan)
        # One BLAS thread here too, so that no figure depends on the number of jobs.
        with workers.pool(options.jobs, options.scheduler) as pool, threadpool_limits(1):
            loop = TrialLoop(plan, ledger.Ledger(storage, plan), pool, options.sampler, options.seed)
            loop.run(progress)
            outputs = _conclude(plan, loop, pool, folder is not None, progress)
        yield outputs


def _conclude(plan: Plan, loop: TrialLoop, pool: Pool, saved: bool, progress: Progress) -> Outputs:
    goal, notes = plan.study, [*loop.notes(), *plan.notes]
    everything, front, repeats = _settled(plan, loop, notes, progress)
    fitting = [item for item in everything if isinstance(item, Found)]
    feasible = [found for found in fitting if found.row.status != "infeasible"]
    others = [item for item in everything if isinstance(item, Design)]
    shortfall, nearest = (None, None) if front else recommend.shortfall(goal, fitting, others)
    picks, noise = _picks(goal, front, repeats)
    recommended = _recommended(goal) if front else None
    binding = set(recommend.binding(goal, [found.row for found in fitting], [found.row for found in front]))
    if nearest:
        binding.update(goal.missed(dict(nearest.row.judged())))

    cell, whole_run = plan.base.usage.cell, None
    if recommended:
        design = front[picks[recommended]]
        notes += _doubts(goal, front, picks[recommended], repeats)
        if cell and design.row.average_power_w:
            notes += (f"for the recommended design: {caveat}" for caveat in cell.caveats(design.row.average_power_w))
        whole_run = _simulated(plan, design, pool, notes)
        if whole_run:
            own = (note for note in warnings(whole_run.result) if note not in plan.notes)
            notes += (f"for the recommended design: {note}" for note in own)

    files = _file_names(front, nearest) if saved else {}
    rows = {found: found.row.model_copy(update={"config_file": files.get(found)}) for found in fitting}
    rows |= {found: rows[found].model_copy(update={"status": "front"}) for found in front}
    points = [
        _point(rows[found], found, repeats[found.row.trial], recommend.robust(goal, found, feasible)) for found in front
    ]
    workload = plan.base.workload
    for point, found in zip(points, front, strict=True):
        data = workload.held.data if isinstance(workload, MemoryWorkload) else None
        point._kept = Kept(found.tables(plan.file_fingerprint), data=data)
    exploration = Exploration(
        study=goal,
        workload=plan.base.workload.name,
        energy_boundary=plan.base.simulation.energy_boundary,
        queries_per_s=plan.base.usage.queries_per_s,
        inputs=plan.inputs,
        battery=cell.title if cell else None,
        settings=plan.space.size(),
        trials=loop.total,
        trainings=sum(_trained(entry.record.learned) for entry in loop.ledger.entries.values()),
        front=points,
        **{name: points[picks[name]] if name in picks else None for name in PICKS},
        noise=noise,
        validation_rows=plan.validation_rows,
        recommended=recommended,
        binding=[key for key in goal.constraints if key in binding],
        repeated_over="folds" if plan.base.workload.folds else "seeds",
        shortfall=shortfall and shortfall.model_copy(update={"nearest": nearest and rows[nearest]}),
        hypervolume=diagnostics.hypervolume_by_trial(goal, [found.row for found in feasible], points, loop.total),
        importance=diagnostics.importance(goal, [found.row for found in fitting]),
        notes=list(dict.fromkeys([*notes, *_notes(plan, loop.total, points, others)])),
        designs=[rows[item] if isinstance(item, Found) else item for item in everything],
    )
    configs = {name: found.tables(plan.file_fingerprint) for found, name in files.items()}
    configs |= {f"{name}.toml": front[index].tables(plan.file_fingerprint) for name, index in picks.items()}
    return Outputs(exploration, configs, whole_run)


def _settled(
    plan: Plan, loop: TrialLoop, notes: list[str], progress: Progress
) -> tuple[list[Found | Design], list[Found], dict[int, Repeats]]:
    """Every design, the front, and by trial the trainings of each setting that has been on it.

    The front's settings are trained with further seeds. One whose mean misses a constraint leaves, and those that
    take its place are trained in their turn.
    """
    goal, repeats = plan.study, dict[int, Repeats]()
    everything = [item for number in sorted(loop.rows) for item in loop.rows[number]]
    while True:
        feasible = [item for item in everything if isinstance(item, Found) and item.row.status != "infeasible"]
        front = recommend.front(goal, feasible)
        new = {found.row.trial: _seeds(plan, found.algorithm) for found in front if found.row.trial not in repeats}
        if not new:
            return everything, front, repeats
        loop.rerun((algorithm for seeds in new.values() for algorithm in seeds), notes, progress)
        for trial, seeds in new.items():
            trainings = filter(None, map(loop.learned, seeds))
            repeats[trial] = Repeats([each.accuracy for each in trainings if each.accuracy], plan.validation_rows)
        everything = [
            _with_means(goal, item, repeats[item.row.trial])
            if isinstance(item, Found) and item.row.trial in new
            else item
            for item in everything
        ]


def _with_means(goal: Goal, found: Found, repeats: Repeats) -> Found:
    row = found.row.model_copy(update={"means": repeats.means()})
    if row.status != "infeasible" and (missed := goal.missed(dict(row.judged()))):
        reason = f"misses {' and '.join(missed)} on the mean over the {repeats.over}"
        row = row.model_copy(update={"status": "infeasible", "reason": reason})
    return replace(found, row=row)


def _picks(goal: Goal, front: list[Found], repeats: dict[int, Repeats]) -> tuple[dict[str, int], float | None]:
    """The place of each named design on the front, and the noise by which `best` was chosen."""
    if not front:
        return {}, None
    judged = [found.row.judged() for found in front]
    picks = {"cheapest": 0, "knee": recommend.knee(goal, judged)}
    if goal.accuracy not in goal.objectives:
        return picks, None
    noises = [repeats[design.trial].noise(goal.accuracy) for design in judged]
    best, noise = recommend.within_noise([getattr(design, goal.accuracy) for design in judged], noises)
    return picks | {"best": best}, noise


def _recommended(goal: Goal) -> Literal["cheapest", "knee", "best"]:
    """With no floor under its accuracy, the cheapest design is seldom of any use."""
    if goal.accuracy_floor is not None:
        return "cheapest"
    return "best" if goal.accuracy in goal.objectives else "knee"


def _doubts(goal: Goal, front: list[Found], recommended: int, repeats: dict[int, Repeats]) -> Iterator[str]:
    doubts = [list(repeats[found.row.trial].doubts(goal)) for found in front]
    clear = next((found.row.trial for found, own in zip(front, doubts, strict=True) if not own), None)
    other = "no design on the front is clear of it" if clear is None else f"trial {clear} is the cheapest that is clear"
    for doubt in doubts[recommended]:
        yield f"on new rows, the recommended design may miss {doubt}; {other}"


def _trained(learned: Learned | None) -> bool:
    return learned is not None and learned.accuracy is not None


def _simulated(plan: Plan, found: Found, pool: Pool, notes: list[str]) -> SavedRun | None:
    """Run the recommended design in every phase. That gives its warnings, and the run to save with its model."""

    def failed(error: BaseException) -> None:
        notes.append(f"the recommended design could not be simulated in full: {trial_job.describe(error)}")

    results: list[SavedRun] = []
    pool.run([Task.on_rows(trial_job.simulate, found.config, plan.fingerprint, results.append, failed)])
    return results[0] if results else None


def _seeds(plan: Plan, algorithm: Algorithm) -> list[Algorithm]:
    """Folds take the place of further seeds."""
    if plan.fingerprint is None:
        return []
    count = 1 if plan.base.workload.folds else plan.study.seeds
    return [algorithm.model_copy(update={"seed": (algorithm.seed + more) % 2**32}) for more in range(count)]


def _file_names(front: list[Found], nearest: Found | None) -> dict[Found, str]:
    names = {nearest: NEAREST_FILE} if nearest else {}
    earlier = Counter[int]()
    for found in front:
        trial = found.row.trial
        names[found] = f"{POINTS_FOLDER}/trial-{trial}-{earlier[trial]}.toml"
        earlier[trial] += 1
    return names


def _point(row: Design, found: Found, repeats: Repeats, robust: bool) -> FrontPoint:
    parts = found.costs.energy_ranges_j["energy_per_query_j"].values()
    accuracy = found.learned.accuracy
    folds = accuracy.folds if accuracy else None
    return FrontPoint(
        **dict(row),
        test_accuracy=accuracy.test if accuracy else None,
        majority_accuracy=accuracy.majority if accuracy else None,
        balanced_test_accuracy=accuracy.balanced if accuracy else None,
        validation_by_seed=repeats.scores(ACCURACY),
        balanced_by_seed=repeats.scores(BALANCED),
        test_by_seed=folds.test if folds else [run.test for run in repeats.runs],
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
    if majority and best < majority + _MAJORITY_MARGIN and plan.study.accuracy != BALANCED:
        yield (
            f"no design on the front does much better than the {majority:.1%} of always answering the majority class; "
            f"if a rare class matters, put {BALANCED} among the objectives"
        )
