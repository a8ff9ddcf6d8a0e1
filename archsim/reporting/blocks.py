"""A phase's design as blocks and the arrows between them, from its result alone."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from archsim.reporting import asic
from archsim.reporting.document import Table
from archsim.reporting.tables import phase_title, phases_of, resource_names
from archsim.reporting.units import count
from archsim.schema.base import Phase, validate
from archsim.schema.platform import Controller, Fpga
from archsim.schema.result import AsicResources, PhaseResult, Resources, Result, StageResult
from archsim.targets.circuit.structure.pipeline import Dram, Input
from archsim.targets.circuit.structure.rows import Fetch
from archsim.targets.circuit.structure.search import Search, Update
from archsim.targets.fpga import dram_controller


class Block(NamedTuple):
    name: str
    width: str
    resources: list[str]
    """The stage's resources. For the DRAM, they are those of its controller."""
    stage: StageResult | None
    """It is None for a DRAM that only stores encodings, because that DRAM has no cycle counts."""


class Arrow(NamedTuple):
    source: str
    target: str
    label: str = ""


def blocks(result: Result, name: Phase) -> list[Block]:
    """Return the phase's blocks in the order in which the data flows."""
    phase = phases_of(result)[name]
    found = [Block(stage.name, _width(stage), _resources(result, stage), stage) for stage in phase.stages or ()]
    if _keeps_encodings(phase):
        found.insert(0, Block(Dram.name, "", _controller(result), None))
    return found


def arrows(name: Phase, phase: PhaseResult) -> list[Arrow]:
    """Return the data paths. The stages form a chain, and the DRAM is beside it."""
    names = [stage.name for stage in phase.stages or ()]
    found = [Arrow(*pair) for pair in pairwise(each for each in names if each != Dram.name)]
    if _keeps_encodings(phase):
        found.append(Arrow(Dram.name, Input.name, "encodings"))
    if Dram.name in names[1:-1]:
        place = names.index(Dram.name)
        before, reader = names[place - 1], names[place + 1]
        found.append(Arrow(Dram.name, reader, "words"))
        if before == Fetch.name:
            found.append(Arrow(before, Dram.name, "addresses"))
        else:
            found.append(Arrow(reader, Dram.name, "updates"))
        if before == Fetch.name and name == "inference" and phase.hardware.get("table_memory") == "dram":
            # All of a query's features go into the table's address, and it has no label, so no data bypasses the DRAM.
            found.remove(Arrow(before, reader))
    if Arrow(Search.name, Update.name) in found:
        found.append(Arrow(Update.name, Search.name, "model"))
    return found


def table(result: Result) -> Table:
    rows = []
    for name, phase in phases_of(result).items():
        paths = arrows(name, phase)
        for block in blocks(result, name):
            targets = ", ".join(arrow.target for arrow in paths if arrow.source == block.name)
            busy = share(block.stage.busy, phase.cycles or 0) if block.stage else ""
            rows.append([phase_title(result, name), block.name, block.width, targets, busy])
    columns = dict(zip(("phase", "stage", "width", "sends to", "busy"), zip(*rows, strict=True), strict=True))
    caption = "What each stage processes per cycle, where its output goes, and the share of cycles in which it is busy."
    return Table.of(caption, columns, sum(map(any, columns.values())) - 1, folded=True)


def controllers(result: Result) -> list[str]:
    """Return a sentence on the DRAM controller's resources, if any phase uses DRAM."""
    users = [
        name
        for name, phase in phases_of(result).items()
        if _keeps_encodings(phase) or any(_is_dram(result, stage) for stage in phase.stages or ())
    ]
    if not users:
        return []
    kind = "estimated" if "controller" in result.config["platform"]["dram"] else "assumed"
    used = ", ".join(_controller(result)) or "nothing"
    return [f"The DRAM's controller is {kind} to take {used}, in addition to the stages of {', '.join(users)}."]


def share(part: float, whole: float) -> str:
    """Return a whole percentage, which is 0% or 100% only if the share is exactly that."""
    percent = round(100 * part / whole) if whole else 0
    if percent == 0 and part > 0:
        return "<1%"
    return ">99%" if percent == 100 and part < whole else f"{count(percent)}%"


def _keeps_encodings(phase: PhaseResult) -> bool:
    return phase.hardware.get("encodings") == "keep"


def _is_dram(result: Result, stage: StageResult) -> bool:
    return stage.name == Dram.name and stage.resources is None and "dram" in result.config["platform"]


def _width(stage: StageResult) -> str:
    singular = {unit: re.sub("(?<=ss)es$|(?<!s)s$", "", unit) for unit, size in stage.width.items() if size == 1}
    sizes = (f"{count(size)} {singular.get(unit, unit)}" for unit, size in stage.width.items())
    return " \N{MULTIPLICATION SIGN} ".join(sizes)


def _resources(result: Result, stage: StageResult) -> list[str]:
    if _is_dram(result, stage):
        return _controller(result)
    if isinstance(stage.resources, AsicResources):
        return list(asic.of_a_block(stage.resources))
    return list(_of_the_device(result, stage.resources)) if stage.resources else []


def _controller(result: Result) -> list[str]:
    return list(_of_the_device(result, dram_controller.of(validate(Fpga, result.config["platform"], "platform"))))


def _of_the_device(result: Result, used: Resources | Controller) -> Iterator[str]:
    """Yield each resource that is used, with its share of the device if that is at least 1%."""
    for key, name in resource_names(result).items():
        amount, budget = getattr(used, key), result.config["platform"]["budget"][key]
        if amount:
            yield f"{count(amount)} {name}" + (f" ({share(amount, budget)})" if 0 < budget <= 100 * amount else "")
