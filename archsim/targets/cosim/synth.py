"""Counting a design's cells with Yosys."""

import functools
import json
import re
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from archsim.schema.fabric import Yosys
from archsim.schema.result import Resources
from archsim.targets.circuit.rtl.arithmetic import DSP_UNITS
from archsim.targets.circuit.rtl.verilog import Verilog
from archsim.targets.circuit.structure.pipeline import Pipeline
from archsim.targets.cosim import tools

# Hierarchy is kept, so each distinct block is mapped once.
_SCRIPT = """
read_verilog design.v
{yosys.command} -top {top}
tee -q -o cells.json stat -json
flatten
read_verilog -lib -specify {yosys.delay_options} {yosys.library}
tee -q -o timing.txt sta
"""


@dataclass(frozen=True)
class Synthesis:
    total: Resources
    stages: dict[str, Resources]
    beside_dsps: Resources
    """The part of `total` that belongs to the DSPs' registers and accumulators, but that Yosys left outside."""
    logic_delay_s: float | None
    """The delay of the slowest logic path, or None if the cells' models have no delays."""
    modules: dict[str, dict[str, int]]
    """The number of cells and submodules of each type that each module contains directly."""
    critical_path: str


def synthesize(pipeline: Pipeline, design: Verilog) -> Synthesis:
    yosys = pipeline.family.yosys
    with tempfile.TemporaryDirectory(prefix="archsim-") as name:
        folder = Path(name)
        (folder / "design.v").write_text(design.text, encoding="utf-8")
        (folder / "synth.ys").write_text(_SCRIPT.format(top=design.top, yosys=yosys), encoding="utf-8")
        tools.call([tools.require("yosys"), "-q", "-s", "synth.ys"], folder)
        found = json.loads((folder / "cells.json").read_text(encoding="utf-8"))["modules"]
        timing = (folder / "timing.txt").read_text(encoding="utf-8")
    modules = {module.removeprefix("\\"): counts["num_cells_by_type"] for module, counts in found.items()}

    @functools.cache
    def cells(module: str) -> Counter[str]:
        """Count a module's cells and submodules, at every depth."""
        total = Counter(modules.get(module, {}))
        for kind, count in modules.get(module, {}).items():
            total.update({inner: count * each for inner, each in cells(kind).items()})
        return total

    owners = {f"{channel.name}_channel": channel.owner for channel in pipeline.channels}
    stages: dict[str, Counter[str]] = {}
    for label, module in design.parts.items():
        stages.setdefault(owners.get(label, label), Counter()).update(cells(module))
    delay_s = max((int(ps) * 1e-12 for ps in re.findall(r"Latest arrival time in .* is (\d+)", timing)), default=None)
    by_stage = {stage: resources(counts, yosys) for stage, counts in stages.items()}
    whole, in_dsps = cells(design.top), Counter[str]()
    for name in (f"{design.top}_{dsp.name}" for dsp in DSP_UNITS):
        in_dsps.update({cell: whole[name] * each for cell, each in cells(name).items()})
    beside_dsps = resources(in_dsps, yosys).model_copy(update={"dsp": 0})
    return Synthesis(resources(whole, yosys), by_stage, beside_dsps, delay_s, modules, timing)


def resources(cells: Counter[str], names: Yosys) -> Resources:
    """Convert cell counts to resources. Distributed RAM counts as LUTs, and cells not in `names` are ignored."""
    used = {
        key: sum(cells[cell] * each for cell, each in getattr(names, key).items()) for key in Resources.model_fields
    }
    return Resources(**used | {"lut": used["lut"] + used["lutram"]})
