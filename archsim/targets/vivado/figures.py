"""Parsing the numbers in a utilization, timing or power report."""

import re
from dataclasses import dataclass

from archsim.schema.result import Resources

_NUMBER = r"-?\d{1,12}(?:\.\d{1,12})?"


@dataclass(frozen=True)
class Clock:
    name: str
    period_ns: float
    slack_ns: float
    """The least setup slack of the paths that start and end on this clock."""
    endpoints: int

    @property
    def mhz(self) -> float:
        return 1000 / self.period_ns

    @property
    def fmax_mhz(self) -> float | None:
        """The highest frequency, or None if the slack is a period or more, as it can be on a multicycle path."""
        return 1000 / (self.period_ns - self.slack_ns) if self.slack_ns < self.period_ns else None


@dataclass(frozen=True)
class Timing:
    clocks: tuple[Clock, ...]
    """The clocks that have at least one timed path. The clock with the most endpoints comes first."""
    met: bool | None
    """Whether all setup and hold constraints are met, or None if the design has no constraints."""


@dataclass(frozen=True)
class Power:
    total_w: float
    processor_w: float
    """The part of the total that a Zynq's processor draws."""


Figures = Resources | Timing | Power


def read(report: str, command: str) -> tuple[str, Figures] | None:
    """Return a report's kind and values, or None for another kind. Raise `ValueError` if values are missing."""
    if re.search(r" -(cells|pblocks|slr)\b", command):  # the report covers only a part of the design
        return None
    title = re.search(r"^(Utilization Design Information|Timing Summary Report|Power Report) *$", report, re.M)
    if title is None:
        return None
    if title[1] == "Power Report":
        processor = re.search(rf"^\| *PS[78] *\| *({_NUMBER}) *\|", report, re.M)
        return "power", Power(_cell(report, r"Total On-Chip Power \(W\)"), float(processor[1]) if processor else 0)
    if title[1] == "Timing Summary Report":
        return "timing", _timing(report)
    return "utilization", _hierarchy(report) if "Utilization by Hierarchy" in report else _flat(report)


def _cell(report: str, label: str) -> float:
    """Return the number in the first table row whose label matches `label`."""
    found = re.search(rf"^\| *(?:{label})\*? *\| *({_NUMBER})(?: [^|\n]*)?\|", report, re.M)
    if found is None:
        raise ValueError(label)
    return float(found[1])


def _flat(report: str) -> Resources:
    return Resources(
        lut=int(_cell(report, "Slice LUTs|CLB LUTs")),
        lutram=int(_cell(report, "LUT as Memory")),
        ff=int(_cell(report, "Slice Registers|CLB Registers")),
        dsp=int(_cell(report, "DSPs")),
        bram36=_cell(report, "Block RAM Tile"),
    )


def _hierarchy(report: str) -> Resources:
    """Read the resources from the first row of a hierarchical report, which covers the whole design."""
    found = re.search(r"^(\| *Instance *\|.*)\n\+[-+ ]*\n(\|.*\(top\).*\|) *$", report, re.M)
    if found is None:
        raise ValueError("no row for the top module")
    names, cells = ([cell.strip() for cell in line.strip().split("|")[3:-1]] for line in found.groups())
    # A count may have its percentage after it.
    used = {name.replace("48", ""): int(cell.partition("(")[0]) for name, cell in zip(names, cells, strict=True)}
    try:
        return Resources(
            lut=used["Total LUTs"],
            lutram=used["LUTRAMs"] + used["SRLs"],
            ff=used["FFs"],
            dsp=used["DSP Blocks"],
            bram36=used["RAMB36"] + used["RAMB18"] / 2,
        )
    except KeyError as error:
        raise ValueError(error) from error


def _section(report: str, title: str) -> list[str]:
    """Return the lines of one section of a timing summary. The next section's title must follow it."""
    _, *after = re.split(rf"^\| {title} *\n.*\n", report, maxsplit=1, flags=re.M)
    lines, next_title, _ = "".join(after).partition("\n| ")
    if not next_title:
        raise ValueError(title)
    return lines.expandtabs().splitlines()


def _timing(report: str) -> Timing:
    verdict = " ".join(_section(report, "Design Timing Summary"))
    periods = {}
    for line in _section(report, "Clock Summary"):
        if row := re.match(rf" *(\S+) +\{{[^}}]*\}} +({_NUMBER})", line):
            periods[row[1]] = float(row[2])
    clocks, column_end = [], 0
    for line in _section(report, "Intra Clock Table"):
        if heading := re.match(r"Clock +WNS\(ns\)", line):
            column_end = heading.end()
        # A clock with no timed path has a blank in the WNS column, so its first number is further to the right.
        row = re.match(rf" *(\S+) +({_NUMBER}) +{_NUMBER} +\d+ +(\d+)", line)
        if row and row.start(2) < column_end and periods.get(row[1], 0) > 0:
            clocks.append(Clock(row[1], periods[row[1]], float(row[2]), int(row[3])))
    clocks.sort(key=lambda clock: -clock.endpoints)
    if "constraints are not met" in verdict:
        return Timing(tuple(clocks), met=False)
    return Timing(tuple(clocks), met=True if clocks and "constraints are met" in verdict else None)
