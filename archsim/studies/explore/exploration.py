"""Running a planned study, and summing its trials up as an `Exploration`."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from threadpoolctl import threadpool_limits

from archsim.datasets.source import counted
from archsim.migrations.studies import as_begun
from archsim.progress import Progress
from archsim.run import functional
from archsim.run.configuration import in_use
from archsim.schema.kept import Kept
from archsim.schema.metrics import ACCURACY, BALANCED
from archsim.schema.study import PICKS, POINTS_FOLDER, Design, Exploration, FrontPoint, file_of
from archsim.schema.usage import shared_rate
from archsim.schema.workload import MemoryWorkload
from archsim.studies import links, workers
from archsim.studies.explore import database, diagnostics, ledger, recommend, samplers, trial_job
from archsim.studies.explore.chooser import LAG
from archsim.studies.explore.plan import Plan
from archsim.studies.explore.repeats import Repeats
from archsim.studies.explore.settle import Settled
from archsim.studies.explore.study_folder import NEAREST_FILE, Outputs, SavedRun
from archsim.studies.explore.trial_designs import Found
from archsim.studies.explore.trial_loop import TrialLoop
from archsim.studies.figures import warnings
from archsim.studies.pool import Pool, Task

_MAJORITY_MARGIN = 0.02
_WORTH_MORE_TRIALS = 1.15
"""More trials are advised while an untried setting is expected to improve on the recommendation by this factor."""
_USUAL_TRIALS = 32
_MOST_NOISE = 0.02
_FEWEST_SHARED, _MOST_SHARED_VALUES = 16, 10**7
"""By default, a study runs in parallel from this many trials, and up to this many training values."""
_ON_TEST_ROWS = {"test_accuracy": "test", "majority_accuracy": "majority", "balanced_test_accuracy": "balanced"}
"""The test fields of a `FrontPoint`, each with the field of `Accuracy` that it comes from."""


@dataclass(frozen=True)
class RunOptions:
    """How a study is run. Only `sampler` and `seed` affect what it finds."""

    sampler: samplers.Sampler = samplers.DEFAULT
    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None
    storage: str | None = None


def jobs_for(plan: Plan) -> int:
    """Return the default number of jobs: one per core, up to the most that leave the trials unchanged.

    A short or large study gets one job, because each process takes a second to start and holds a copy of the rows.
    """
    shapes = [functional.assumed(part.base.workload, part.base.algorithm).shape for part in plan.parts]
    is_short = min(plan.study.trials, plan.space.size()) * len(shapes) < _FEWEST_SHARED
    is_large = any(shape.train_rows * shape.features > _MOST_SHARED_VALUES for shape in shapes)
    return 1 if is_short or is_large else min(workers.cores(), LAG)


@contextlib.contextmanager
def run(
    plan: Plan, replan: Callable[[int], Plan], folder: Path | None, options: RunOptions, progress: Progress
) -> Iterator[Outputs]:
    """Run the study and yield its outputs. `folder` stays locked until the caller has saved them and leaves.

    `replan` plans the study again in a given format version. A stored study resumes in the version in which it began.
    """
    with database.opened(folder, options.storage) as storage:
        plan = as_begun(plan, ledger.headers(storage, plan.study.name), replan)
        # This process also uses one BLAS thread, so that no result depends on the number of jobs.
        with workers.pool(options.jobs, options.scheduler) as pool, threadpool_limits(1):
            loop = TrialLoop(plan, ledger.Ledger(storage, plan), pool, options.sampler, options.seed)
            loop.run(progress)
            outputs = _conclude(plan, loop, pool, folder is not None, progress)
        yield outputs


def _conclude(plan: Plan, loop: TrialLoop, pool: Pool, saved: bool, progress: Progress) -> Outputs:
    goal, notes, settled = plan.study, [*loop.notes(), *plan.notes], Settled(plan, loop)
    settled.run(notes, progress)
    everything, front = settled.designs, settled.front
    fitting = [item for item in everything if isinstance(item, Found)]
    feasible = [found for found in fitting if found.row.status != "infeasible"]
    others = [item for item in everything if isinstance(item, Design)]
    shortfall, nearest = (None, None) if front else recommend.shortfall(goal, fitting, others)
    best = settled.best()
    picks = {"cheapest": 0, "knee": recommend.knee(goal, [found.row for found in front])} if front else {}
    picks |= {"best": best.place} if best else {}
    recommended = recommend.rule(goal) if front else None
    binding = set(recommend.binding(goal, [found.row for found in fitting], [found.row for found in front]))
    if nearest:
        binding.update(goal.missed(dict(nearest.row.judged())))
    saving = loop.expected_saving() if front else None

    uses = [in_use(part.base).usage for part in plan.parts]
    cell, whole_run = next((use.cell for use in uses if use.cell), None), None
    if recommended:
        design = front[picks[recommended]]
        notes += _doubts(settled, picks[recommended])
        if recommended == "best":
            notes += _too_noisy(settled.repeats(design), goal.accuracy)
        if cell and plan.members and design.row.battery_life_s is None:
            notes.append(
                f"{cell.title} cannot supply the recommended design; run `archsim simulate` on its configs to see why"
            )
        own_plan = plan.at(loop.ledger.settings[design.row.trial])
        whole_run = None if plan.members else _simulated(own_plan, design, pool, notes)
        if whole_run:
            own = (note for note in warnings(whole_run.result) if note not in plan.notes)
            notes += (f"for the recommended design: {note}" for note in own)

    files = _file_names(front, nearest) if saved else {}
    rows = {found: _with_files(found, files.get(found)) for found in fitting}
    rows |= {found: rows[found].with_row(status="front") for found in front}
    points = [_point(plan, rows[found], settled, recommend.robust(goal, found, feasible)) for found in front]
    exploration = Exploration(
        study=goal,
        workload=plan.workload_name,
        energy_boundary=plan.base.simulation.energy_boundary,
        queries_per_s=shared_rate(
            [found.row.queries_per_s for found in fitting] or [use.queries_per_s for use in uses]
        ),
        inputs=plan.inputs,
        battery=cell.title if cell else None,
        settings=plan.space.size(),
        trials=loop.total,
        trainings=sum(any(map(_trained, entry.records)) for entry in loop.ledger.entries.values()),
        front=points,
        **{name: points[picks[name]] if name in picks else None for name in PICKS},
        tolerance=goal.tolerance if best else None,
        per_doubling=goal.per_doubling,
        noise=settled.repeats(front[best.place]).noise(goal.accuracy) if best else None,
        contenders=best.contenders if best and recommended == "best" else [],
        enough_trials=(saving is not None and saving < _WORTH_MORE_TRIALS) if front else None,
        validation_rows=plan.validation_rows,
        recommended=recommended,
        binding=[key for key in goal.constraints if key in binding],
        repeated_over="folds" if plan.base.workload.folds else "seeds",
        shortfall=shortfall and shortfall.model_copy(update={"nearest": nearest and rows[nearest].row}),
        hypervolume=diagnostics.hypervolume_by_trial(goal, [found.row for found in feasible], points, loop.total),
        importance=diagnostics.importance(goal, [found.row for found in fitting]),
        notes=links.said_once(
            dict.fromkeys(
                [*notes, *_too_few(plan, loop.total, saving, front), *_notes(plan, loop.total, points, others)]
            )
        ),
        designs=[rows[item].row if isinstance(item, Found) else item for item in everything],
    )
    named = [*files.items(), *((front[index], f"{name}.toml") for name, index in picks.items())]
    configs = {file: tables for found, name in named for file, tables in _configs(plan, found, name)}
    return Outputs(exploration, configs, whole_run)


def _doubts(settled: Settled, recommended: int) -> Iterator[str]:
    doubts = [list(settled.doubts(found)) for found in settled.front]
    clear = next((found.row.trial for found, own in zip(settled.front, doubts, strict=True) if not own), None)
    other = "no design on the Pareto front meets it with a safe margin"
    if clear is not None:
        other = f"trial {clear} is the cheapest design with a safe margin"
    for doubt in doubts[recommended]:
        yield f"on new rows, the recommended design may miss {doubt}; {other}"


def _too_noisy(repeats: Repeats, accuracy: str) -> Iterator[str]:
    if (noise := repeats.noise(accuracy)) > _MOST_NOISE:
        yield (
            f"the recommended design's accuracy has a standard error of {100 * noise:.1f} points, so a design of a "
            "very different cost may be as good; more seeds, workload.folds or more rows would lower the error"
        )


def _too_few(plan: Plan, trials: int, saving: float | None, front: list[Found]) -> Iterator[str]:
    if front and (saving is None or saving >= _WORTH_MORE_TRIALS):
        more = min(max(2 * trials, _USUAL_TRIALS), plan.space.size())
        yield f"{counted(trials, 'trial')} cannot show reliably which design is best; continue with --trials {more}"


def _trained(record: trial_job.Record) -> bool:
    return record.learned is not None and record.learned.accuracy is not None


def _simulated(plan: Plan, found: Found, pool: Pool, notes: list[str]) -> SavedRun | None:
    """Run the recommended design in every phase. That gives its warnings, and the run to save with its model."""

    def failed(error: BaseException) -> None:
        notes.append(f"the recommended design could not be simulated in full: {trial_job.describe(error)}")

    results: list[SavedRun] = []
    pool.run([Task.on_rows(trial_job.simulate, found.config, plan.fingerprint, results.append, failed)])
    return results[0] if results else None


def _file_names(front: list[Found], nearest: Found | None) -> dict[Found, str]:
    names = {nearest: NEAREST_FILE} if nearest else {}
    earlier = Counter[int]()
    for found in front:
        trial = found.row.trial
        names[found] = f"{POINTS_FOLDER}/trial-{trial}-{earlier[trial]}.toml"
        earlier[trial] += 1
    return names


def _with_files(found: Found, name: str | None) -> Found:
    if not (name and found.members):
        return found.with_row(config_file=name)
    members = {own: each.with_row(config_file=file_of(name, own)) for own, each in found.members.items()}
    return found.with_members(members)


def _configs(plan: Plan, found: Found, name: str) -> Iterator[tuple[str, dict[str, dict[str, Any]]]]:
    """Yield the name and the tables of a design's config file, or of one file for each workload."""
    if not found.members:
        yield name, found.tables(plan.file_fingerprint)
    for part, (workload, each) in zip(plan.members, found.members.items(), strict=True):
        yield file_of(name, workload), each.tables(part.file_fingerprint)


def _point(plan: Plan, found: Found, settled: Settled, robust: bool) -> FrontPoint:
    by_workload = settled.by_workload[found.row.trial]
    if not found.members:
        return _own_point(plan, found, by_workload[0], robust)
    triples = zip(plan.members, found.members.items(), by_workload, strict=True)
    points = {name: _own_point(part, each.with_row(status="front"), own, robust) for part, (name, each), own in triples}
    tests = {field: [getattr(point, field) for point in points.values()] for field in _ON_TEST_ROWS}
    means = {field: None if None in own else fmean(own) for field, own in tests.items()}
    return _front_point(found, settled.repeats(found), robust, **means, by_workload=points)


def _own_point(plan: Plan, found: Found, repeats: Repeats, robust: bool) -> FrontPoint:
    accuracy, workload = found.learned.accuracy, plan.base.workload
    tests = {field: accuracy and getattr(accuracy, source) for field, source in _ON_TEST_ROWS.items()}
    point = _front_point(found, repeats, robust, **tests)
    data = workload.held.data if isinstance(workload, MemoryWorkload) else None
    point._kept = Kept(found.tables(plan.file_fingerprint), data=data)
    return point


def _front_point(found: Found, repeats: Repeats, robust: bool, **fields: Any) -> FrontPoint:
    parts = found.costs.energy_ranges_j["energy_per_query_j"].values()
    return FrontPoint(
        **(dict(found.row) | fields),
        validation_by_seed=repeats.scores[ACCURACY],
        balanced_by_seed=repeats.scores[BALANCED],
        test_by_seed=repeats.scores["test"],
        energy_per_query_range_j=(sum(low for low, _ in parts), sum(high for _, high in parts)),
        robust=robust,
    )


def _notes(plan: Plan, trials: int, front: list[FrontPoint], others: list[Design]) -> Iterator[str]:
    if trials > plan.study.trials:
        yield f"the study already holds {trials:,} trials; to continue, give a larger --trials"
    if failures := [design for design in others if design.status == "failed"]:
        count = len({design.trial for design in failures})
        yield f"{count} of the trials failed, wholly or in part; trial {failures[0].trial}: {failures[0].reason}"
    for part in (part for part in plan.parts if part.fingerprint is None):
        yield f"no rows of {part.base.workload.name} were found, so the costs are based on its shape alone"
    if front and plan.study.accuracy != BALANCED:
        for workload in front[0].by_workload or [""]:
            yield from _near_the_majority([point.by_workload.get(workload, point) for point in front], workload)


def _near_the_majority(points: list[FrontPoint], workload: str) -> Iterator[str]:
    best, majority = max((point.test_accuracy or 0, point.majority_accuracy or 0) for point in points)
    if majority and best < majority + _MAJORITY_MARGIN:
        where = f"on {workload}, " if workload else ""
        yield (
            f"{where}no design on the Pareto front does much better than the {majority:.1%} of always answering the "
            f"majority class; if a rare class matters, put {BALANCED} among the objectives"
        )
