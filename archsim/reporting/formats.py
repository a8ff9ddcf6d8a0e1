"""The formats in which a run, a study, a comparison, a sweep or a drift experiment can be exported."""

from collections.abc import Callable, Sequence
from functools import partial
from json import dumps, loads
from typing import Any

from matplotlib.figure import Figure

from archsim.reporting import (
    comparison_report,
    markup,
    measures,
    page,
    pareto,
    routed,
    rpt,
    run_report,
    study_report,
    sweep_report,
    tables,
    timeline,
    typeset,
    utilization,
)
from archsim.reporting.document import Document, Draw
from archsim.reporting.figures import IMAGE_FORMATS, render
from archsim.reporting.normalized import RATIOS
from archsim.reporting.paper import Paper
from archsim.schema import comparison as compare
from archsim.schema import sweep
from archsim.schema.comparison import Comparison
from archsim.schema.drift import Drift, period_rows
from archsim.schema.result import Result
from archsim.schema.study import Exploration, design_rows
from archsim.schema.sweep import Sweep
from archsim.targets.fpga.timeline import Timeline

Subject = Result | Exploration | Comparison | Drift | Sweep

DOCUMENT_FORMATS = {"html": page.html, "md": markup.markdown, "tex": markup.latex}
FORMATS = (*DOCUMENT_FORMATS, "rpt", "csv", "json", *IMAGE_FORMATS, "trace", "actions", "accelergy")


def document(subject: Subject, recommended: Result | None = None, metrics: Sequence[str] = ()) -> Document:
    """Return the report of any result. A study's includes its `recommended` run.

    `metrics` replace those that a comparison or a sweep was saved with.
    """
    match subject:
        case Result():
            return run_report.document(subject)
        case Exploration():
            return study_report.document(subject, recommended)
        case Comparison():
            return comparison_report.document(subject, metrics or measures.chosen(subject.metrics, RATIOS))
        case Sweep():
            return sweep_report.document(subject, metrics or measures.chosen(subject.metrics))
    return comparison_report.drift_document(subject)


def figure_files(draw: Draw, paper: Paper | None, kinds: Sequence[str]) -> dict[str, str | bytes]:
    """Return one figure in each image format of `kinds`, and its numbers under "csv"."""
    if paper:
        drawing, images = typeset.printed(draw, paper, kinds)
    else:
        drawing = draw()
        images = [render(drawing, kind) for kind in kinds]
    return {**dict(zip(kinds, images, strict=True)), "csv": tables.to_csv(drawing.numbers)}


def printed_files(stem: str, draw: Draw, paper: Paper) -> dict[str, str | bytes]:
    """Return a figure for print in every image format, and its numbers, by file name."""
    return {f"{stem}.{suffix}": content for suffix, content in figure_files(draw, paper, IMAGE_FORMATS).items()}


def csv(subject: Subject) -> str:
    match subject:
        case Result():
            return tables.to_csv(_run_rows(subject))
        case Exploration():
            return tables.to_csv(design_rows(subject))
        case Comparison():
            return tables.to_csv(compare.records(subject))
        case Sweep():
            return tables.to_csv(sweep.records(subject))
    return tables.to_csv(period_rows(subject))


def _run_rows(result: Result) -> list[dict[str, Any]]:
    rows = tables.stage_rows(result)
    if result.routed:
        rows.append(routed.record(result.routed) | {"energy_boundary": result.energy_boundary})
    return rows


def json(subject: Subject) -> str:
    return (subject.summary_json() if isinstance(subject, Exploration) else subject.model_dump_json(indent=2)) + "\n"


def trace(recorded: Timeline, run: Result) -> str:
    text = timeline.trace(recorded, tables.title(run))
    if run.routed is None:
        return text
    document = loads(text)
    document["otherData"]["routed"] = run.routed.model_dump()
    return dumps(document, separators=(",", ":")) + "\n"


def _png(plot: Callable[[Exploration], Figure], exploration: Exploration) -> bytes:
    return render(plot(exploration), "png")


STUDY_FILES: dict[str, Callable[[Exploration], str | bytes]] = {
    "trials.csv": csv,
    "pareto.png": partial(_png, pareto.front),
    "hypervolume.png": partial(_png, pareto.hypervolume),
    "importance.png": partial(_png, pareto.importance),
}
UTILIZATION_FILES: dict[str, Callable[[Result], str | bytes]] = {
    "utilization.rpt": rpt.utilization,
    "utilization.png": lambda result: render(utilization.plot(result), "png"),
}
