"""Finding the reports in a folder, and choosing the latest of each kind for one design."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from archsim.errors import InputError
from archsim.schema.base import PHASES
from archsim.targets.vivado import figures
from archsim.targets.vivado.header import STAGES, START, Header, Part

KINDS = ("utilization", "timing", "power")
MAX_ENTRIES = 50_000
"""The most files and folders that are searched, at any depth."""
_HEAD_CHARACTERS = 4096
_MAX_CHARACTERS = 16 << 20
"""The most characters that are read from a report. Its summary comes first, so the rest is not needed."""
_ONE_RUN = timedelta(days=1)


@dataclass(frozen=True)
class Report:
    name: str
    """The report's path, relative to the folder."""
    header: Header
    kind: str
    figures: figures.Figures

    @property
    def rank(self) -> int:
        return STAGES.index(self.header.stage)


@dataclass(frozen=True)
class ReportSet:
    top: str
    part: Part
    reports: dict[str, Report]
    """The chosen report of each kind."""
    notes: list[str]


def phase_of(top: str) -> str | None:
    """Return the phase of a module that `archsim rtl` named, with or without its AXI wrapper."""
    named = re.fullmatch(rf"\w+_({'|'.join(PHASES)})(_axi)?", top)
    return named[1] if named else None


def read(folder: Path, part: str = "", phase: str = "inference") -> ReportSet:
    """Read the reports of one design in `folder`.

    If there are several designs, prefer one of `phase`, then one of another phase, then the one at the latest stage,
    and then one on `part`.
    """
    designs = _by_design([report for path in _files(folder) for report in _reports(path, folder)])
    if not designs:
        raise InputError(
            f"{folder} holds no utilization, timing summary or power report from Vivado; "
            "run the vivado.tcl that `archsim rtl` exports to write them"
        )
    preferences: tuple[Callable[[list[Report]], int], ...] = (
        lambda design: phase_of(design[0].header.top) == phase,
        lambda design: phase_of(design[0].header.top) is not None,
        lambda design: min(max(report.rank for report in design), STAGES.index("routed")),
        lambda design: bool(part) and design[0].header.part.agrees(Part(part)),
    )
    best = designs
    for score in preferences:
        best = [design for design in best if score(design) == max(map(score, best))]
    if len(best) > 1:
        raise InputError(f"{folder} holds reports of several designs ({_listed(best)}); give the folder of one")
    (own,) = best
    latest = {kind: _latest(found, folder) for kind in KINDS if (found := [r for r in own if r.kind == kind])}
    notes = list(_date_warnings(own, list(latest.values())))
    if others := [design for design in designs if design is not own]:
        notes.append(f"Vivado's reports of other designs are left out: {_listed(others)}.")
    return ReportSet(own[0].header.top, own[0].header.part, latest, notes)


def _files(folder: Path) -> list[Path]:
    """List the files, without entering hidden folders or links to folders."""

    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read the folder {error.filename}: {error.strerror}") from error

    found: list[Path] = []
    entries = 0
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        entries += len(folders) + len(names)
        if entries > MAX_ENTRIES:
            raise InputError(f"{folder} holds over {MAX_ENTRIES:,} files; give the folder of one Vivado run")
        found += (Path(parent, name) for name in names)
    return sorted(path for path in found if path.is_file())


def _reports(path: Path, folder: Path) -> Iterator[Report]:
    """Yield the reports in a file. There are several if they were written with -append."""
    try:
        # Vivado writes paths and the host's name in the system's encoding. All the values that are read are ASCII.
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            head = file.read(_HEAD_CHARACTERS)
            text = head + file.read(_MAX_CHARACTERS) if START.search(head) else ""
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    for report in START.split(text)[1:]:
        header = Header.of(report)
        try:
            found = figures.read(report, header.command)
        except ValueError as error:
            raise InputError(f"{path} is a Vivado report that is cut short or changed; generate it again") from error
        if found:
            yield Report(path.relative_to(folder).as_posix(), header, *found)


def _by_design(reports: Sequence[Report]) -> list[list[Report]]:
    """Group the reports by design. In each group, the report with the fullest part name comes first."""
    designs: dict[str, list[list[Report]]] = {}
    for report in sorted(reports, key=lambda each: -len(each.header.part.spelled.replace("-", ""))):
        of_top = designs.setdefault(report.header.top, [])
        if design := next((each for each in of_top if each[0].header.part.agrees(report.header.part)), None):
            design.append(report)
        else:
            of_top.append([report])
    return [design for top in sorted(designs) for design in designs[top]]


def _listed(designs: Sequence[Sequence[Report]]) -> str:
    names = [f"{design[0].header.top} on {design[0].header.part.spelled}" for design in designs]
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def _latest(reports: Sequence[Report], folder: Path) -> Report:
    """Return the report from the latest stage. Reject reports of one stage that disagree, as they mix runs."""
    first: dict[int, Report] = {}
    last = max(report.rank for report in reports)
    for report in reports:
        earlier = first.setdefault(report.rank, report)
        is_other_run = report.rank >= STAGES.index("placed") and Path(earlier.name).parent != Path(report.name).parent
        if earlier.figures != report.figures and (report.rank == last or is_other_run):
            raise InputError(
                f"{folder} holds {report.kind} reports of several runs ({earlier.name}, {report.name}); "
                "give the folder of one run"
            )
    return first[last]


def _date_warnings(reports: Sequence[Report], used: Sequence[Report]) -> Iterator[str]:
    """Yield a note if the dates suggest that the chosen reports mix several runs, or are out of date."""
    dates = [report.header.date for report in used if report.header.date]
    if not dates:
        return
    if max(dates) - min(dates) > _ONE_RUN:
        yield f"Vivado's reports date from {min(dates):%Y-%m-%d} to {max(dates):%Y-%m-%d}, so they may mix runs."
    for report in reports:
        is_earlier = any(report.kind == each.kind and report.rank < each.rank for each in used)
        if is_earlier and report.header.date and report.header.date > max(dates):
            yield f"Vivado's {report.name} is newer than the reports of later stages, which may be out of date."
            return
