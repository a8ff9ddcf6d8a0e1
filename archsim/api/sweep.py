"""`archsim.sweep`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from archsim import files
from archsim.errors import InputError
from archsim.migrations import tables
from archsim.migrations.chain import upgraded
from archsim.progress import Progress
from archsim.reporting import measures
from archsim.reporting.paper import Paper
from archsim.run import run_folder, subjects
from archsim.run.config import check_overrides
from archsim.run.storage.outputs import Output, claim
from archsim.schema.base import validate
from archsim.schema.sweep import Row, Sweep
from archsim.studies import sweep as rows
from archsim.studies.grid import Cell, Names, grid, listed
from archsim.studies.store import Store
from archsim.studies.values import flatten, values_of
from archsim.studies.workers import check_jobs

MAX_RUNS = 10_000
_KEPT = ".sweep"
_LISTS = ("workload.drop", "workload.keep", "workload.text", "platform.liberty")
"""The keys for which a list is a single value, and not a set of values to sweep."""


def sweep(
    *,
    workloads: Names = None,
    algorithms: Names = None,
    platforms: Names = None,
    overrides: Mapping[str, Any] | None = None,
    seeds: int = 1,
    metrics: str | Sequence[str] | None = None,
    width: str | None = None,
    font_size: float | str | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Sweep:
    """Run every combination of workloads, algorithms, platforms, key values and seeds.

        archsim.sweep(algorithms=["lookhd", "manihd"], overrides={"algorithm.dim": [500, 1000]}, seeds=3)

    - `workloads`, `algorithms` and `platforms` are lists of built-in names or paths.
    - `overrides` maps dotted keys to a value, a list or a range. Each key applies to the rows that have it.
    - `seeds` is the number of seeds for each setting, counting up from `algorithm.seed`.
    - `metrics` lists what the plot shows. The default is accuracy and energy.
    - `width`, such as `"3.33in"`, and `font_size`, in points, also save the plot for print, as `figure.pdf`.
    - `jobs` is the number of trainings that run in parallel.
    - `scheduler` is the address of a Dask cluster to run on, in place of local processes.
    - `out` is a folder in which to save the table, the plot, and each run as it finishes. The same call then resumes
      the sweep.
    - `force` allows overwriting a different result in `out`, or a file that archsim did not write.
    - `progress` is called with the name of what is counted, the number done, and the total.
    """
    check_jobs(jobs)
    if type(seeds) is not int or seeds < 1:
        raise InputError(f"seeds cannot be {seeds!r}: it should be a whole number, at least 1")
    shown, paper = measures.chosen(metrics), Paper.of(width, font_size)
    if out is None and (shown or paper):
        raise InputError("metrics, a width and a font size apply to the plot that is saved; give a folder as out")
    names = listed(workloads, "workload"), listed(algorithms, "algorithm"), listed(platforms, "platform")
    space = _space({} if overrides is None else overrides)
    if (count := math.prod(map(len, (*names, *space.values()))) * seeds) > MAX_RUNS:
        raise InputError(f"this sweep has {count:,} runs; the limit is {MAX_RUNS:,}, but explore can search them")
    cells, keys = grid(*names, space), [key for key, values in space.items() if len(values) > 1]
    saved = [f"sweep.{suffix}" for suffix in ("json", "csv", "png", "svg")]
    saved += [f"figure.{suffix}" for suffix in ("csv", "pdf", "svg", "png")] if paper else []
    inputs = run_folder.inputs(cell.config for cell in cells).about(seeds=map(str, range(seeds)))
    with claim(out, "sweep", saved, replace(inputs, extends=partial(_extends, cells, seeds)), force) as output:
        store = Store.in_folder(output.folder / _KEPT) if output else None
        found = rows.sweep(store, cells, keys, seeds, jobs, scheduler, progress or (lambda *_: None))
        found = found.model_copy(update={"metrics": shown})
        if output:
            _save(output, found, paper)
    return found


def _save(output: Output, found: Sweep, paper: Paper | None) -> None:
    from archsim.reporting import formats, sweep_plot, sweep_report

    documents = sweep_report.documents(found)
    if paper:
        try:
            documents |= formats.printed_files("figure", partial(sweep_plot.plot, found, found.metrics), paper)
        except InputError as error:
            output.save(documents)
            raise InputError(f"{error}; the sweep is saved, and `archsim report` can draw it") from error
    output.save(documents)


def _extends(cells: Sequence[Cell], seeds: int, folder: Path) -> bool:
    """Return whether `cells` includes every row of the sweep in `folder`, judging by names and swept keys."""
    path = folder / "sweep.json"
    saved = validate(Sweep, upgraded(files.read_json(path), tables.SWEEP, str(path)), "sweep")

    def place(row: Cell | Row) -> str:
        return subjects.short(row.workload, row.algorithm, row.platform, [row.settings.get(key) for key in saved.keys])

    return saved.seeds <= seeds and set(map(place, saved.rows)) <= set(map(place, cells))


def _space(overrides: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Return the distinct values of each key."""
    check_overrides(overrides)
    space = {}
    for key, given in flatten(overrides).items():
        is_one = key in _LISTS and not (isinstance(given, list) and any(type(each) is list for each in given))
        space[key] = list({repr(value): value for value in ([given] if is_one else values_of(key, given))}.values())
    if len(space.get("algorithm.seed", ())) > 1:
        raise InputError("algorithm.seed takes one value, the first seed; --seeds says how many follow on from it")
    return space
