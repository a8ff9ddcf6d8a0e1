"""`archsim.compare`."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from archsim.errors import InputError
from archsim.reporting import measures
from archsim.reporting.normalized import RATIOS
from archsim.reporting.paper import Paper
from archsim.run import run_folder
from archsim.run.config import dotted
from archsim.run.storage.outputs import Documents, claim
from archsim.schema.comparison import Comparison
from archsim.schema.result import Result
from archsim.studies.compare import baselines, side_by_side
from archsim.studies.grid import Names, grid, listed


def compare(
    *,
    workload: str | Path | None = None,
    workloads: Names = None,
    algorithms: Names = None,
    platforms: Names = None,
    baseline: str | None = None,
    batch: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    metrics: str | Sequence[str] | None = None,
    width: str | None = None,
    font_size: float | str | None = None,
    out: str | Path | None = None,
    force: bool = False,
) -> Comparison:
    """Train each algorithm once per workload, and estimate its costs on each platform.

    - `workload` is a single workload, as for `simulate`. `workloads` lists several names or paths in its place.
    - `algorithms` and `platforms` are lists of built-in names or paths.
    - `baseline` is the row that the ratios divide by: `"ALGORITHM@PLATFORM"`, an algorithm or a platform. The default
      is the first row of each workload.
    - `batch` is the number of queries that arrive together. By default, archsim chooses it for each processor.
    - `overrides` maps dotted keys to values. Each key applies to the rows that have it.
    - `out` is a folder in which to save the table, the plots and each row's run. With several workloads, or with any of
      the next three arguments, a bar chart that is normalized to the baseline is saved too.
    - `metrics`, `width` and `font_size` set up that chart. By default it shows energy and delay, is `"3.33in"` wide,
      and has 8-point text.
    - `force` allows overwriting a different result in `out`, or a file that archsim did not write.
    """
    overrides = dotted(overrides or {})
    space = {key: [value] for key, value in overrides.items()}
    if workload is not None and workloads is not None:
        raise InputError("give workload or workloads, not both")
    if isinstance(workload, list | tuple) and workload and isinstance(workload[0], str | Path):
        raise InputError("workload takes one; give several as workloads")
    shown, paper = measures.chosen(metrics, RATIOS), Paper.of(width, font_size)
    if out is None and (shown or paper):
        raise InputError("a metric, a width and a font size apply to the bars that are saved; give a folder with -o")
    data = [workload] if workloads is None else listed(workloads, "workload")
    cells = grid(data, listed(algorithms, "algorithm"), listed(platforms, "platform"), space)
    has_bars = bool(shown or paper) or len({cell.workload for cell in cells}) > 1
    against, batch = baselines(cells, baseline), _batch(batch, overrides)
    labels = [f"{cell.workload}-{cell.label}" if len(data) > 1 else cell.label for cell in cells]
    runs = ["runs/" + re.sub(r"[^\w-]+", "-", f"{number:02}-{label}")[:80] for number, label in enumerate(labels, 1)]
    names = [f"comparison.{suffix}" for suffix in ("json", "csv", "png", "svg")] + ["power.png", "power.svg"]
    names += [f"runs/[0-9][0-9]*-*/{name}" for name in (run_folder.RESULT_FILE, run_folder.CONFIG_FILE)]
    names += [f"bars.{suffix}" for suffix in ("csv", "pdf", "svg", "png")] if has_bars else []
    inputs = run_folder.inputs(cell.config for cell in cells).about(batch=[str(batch or "chosen")])
    with claim(out, "compare", names, inputs, force) as output:
        comparison, results = side_by_side(cells, against, batch)
        comparison = comparison.model_copy(update={"metrics": shown})
        if output:
            by_folder = dict(zip(runs, results, strict=True))
            try:
                bars = _bars(comparison, paper or Paper.column()) if has_bars else {}
            except InputError as error:
                # A saved metric that cannot be drawn would make every report fail.
                output.save(_documents(comparison.model_copy(update={"metrics": []}), by_folder))
                raise InputError(f"{error}; the comparison is saved, and `archsim report` can draw it") from error
            output.save({**_documents(comparison, by_folder), **bars})
    return comparison


def _batch(batch: int | None, overrides: Mapping[str, Any]) -> int | None:
    """Return the batch size of every row. A `hardware.batch` key counts as well as the argument."""
    key = "hardware.inference.batch" if "hardware.inference.batch" in overrides else "hardware.batch"
    if batch is None:
        return int(overrides[key]) if key in overrides else None
    if type(batch) is not int or batch < 1:
        raise InputError(f"the batch cannot be {batch!r}: it should be a whole number, at least 1")
    if overrides.get(key, batch) != batch:
        raise InputError(f"the batch is given as both {batch} and {key}={overrides[key]}; all rows share one")
    return batch


def _bars(comparison: Comparison, paper: Paper) -> Documents:
    from archsim.reporting import bar_plot, formats

    return formats.printed_files("bars", partial(bar_plot.plot, comparison, comparison.metrics), paper)


def _documents(comparison: Comparison, runs: Mapping[str, Result]) -> Documents:
    from archsim.reporting import comparison_plot as export

    documents = export.documents(comparison)
    for folder, result in runs.items():
        documents |= run_folder.documents(result, folder=folder)
    return documents
