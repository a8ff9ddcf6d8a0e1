"""Running the Yosys script of an ASIC, and reading its netlist and cell counts."""

import json
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from archsim.errors import InputError
from archsim.liberty.reading import digest
from archsim.schema.asic import Asic
from archsim.schema.library import Library
from archsim.schema.result import AsicResources
from archsim.targets.circuit.rtl.verilog import Verilog
from archsim.targets.circuit.structure.pipeline import Pipeline
from archsim.targets.cosim import tools
from archsim.targets.cosim.mapping.scripts import scripts


@dataclass(frozen=True)
class Mapped:
    netlist: str
    total: AsicResources
    stages: dict[str, AsicResources]
    """The resources of each stage, including the FIFOs that it owns."""
    cells: dict[str, Counter[str]]
    """Each stage's count of every library cell, without the clock gates of the stage and its FIFOs."""


def liberty_files(platform: Asic) -> list[Path]:
    """Return the files of `platform.liberty`, or else find the platform's source files under ARCHSIM_DATA."""
    if platform.liberty:
        paths = list(map(Path, platform.liberty))
        if platform.library.digest not in (None, digest(paths)):
            raise InputError(
                f"the Liberty files of {platform.name} have changed since its values were derived; "
                "derive them again with --set platform.liberty"
            )
        return paths
    names = [name.removesuffix(".gz") for name in platform.library.files]
    if not names:
        raise InputError(f"Yosys needs the Liberty files of {platform.name}; name them in platform.liberty")
    found: dict[str, Path] = {}
    if data := os.environ.get("ARCHSIM_DATA"):
        folder = Path(data, "liberty").expanduser().absolute()
        forms = ((name, folder / (name + ending)) for name in names for ending in ("", ".gz"))
        found = {name: path for name, path in forms if path.is_file()}
    if missing := [name for name in names if name not in found]:
        raise InputError(
            f"Yosys needs the Liberty files of {platform.name}; put {', '.join(missing)}, plain or gzipped, "
            "in liberty/ within the folder that ARCHSIM_DATA names, or set platform.liberty"
        )
    return list(found.values())


def mapped(pipeline: Pipeline, design: Verilog, platform: Asic) -> Mapped:
    script = scripts(design, platform, platform.clock_mhz, liberty_files(platform))["synth.tcl"]
    with tools.scratch() as folder:
        (folder / f"{design.top}.v").write_text(design.text, encoding="utf-8")
        (folder / "synth.tcl").write_text(script, encoding="utf-8")
        tools.call([tools.require("yosys"), "-q", "-c", "synth.tcl"], folder)
        counted = json.loads((folder / "cells.json").read_text(encoding="utf-8"))
        netlist = (folder / "netlist.v").read_text(encoding="utf-8")
    modules = {name.removeprefix("\\"): each for name, each in counted["modules"].items()}
    owner = owners(pipeline)
    cells: dict[str, Counter[str]] = {name: Counter() for name in owner.values()}
    areas, whole = dict.fromkeys(cells, 0.0), counted["design"]["area"]
    for label, module in design.parts.items():
        cells[owner[label]].update(modules.get(module, {}).get("num_cells_by_type", {}))
        areas[owner[label]] += modules.get(module, {}).get("area", 0)
    # The top level's only cells are clock gates, one for each part that has registers.
    gate_um2 = (whole - sum(areas.values())) / len(design.gated)
    for label in design.gated:
        areas[owner[label]] += gate_um2
    stages = {name: _resources(cells[name], areas[name], platform.library) for name in cells}
    return Mapped(netlist, _resources(sum(cells.values(), Counter()), whole, platform.library), stages, cells)


def owners(pipeline: Pipeline) -> dict[str, str]:
    """Map each top-level instance to the stage under which it is reported."""
    stages = {stage.name: stage.name for stage in pipeline.stages}
    return stages | {f"{channel.name}_channel": channel.owner for channel in pipeline.channels}


def _resources(cells: Counter[str], area_um2: float, library: Library) -> AsicResources:
    return AsicResources(
        area_mm2=area_um2 * 1e-6,
        sram_mm2=sum(cells[macro.cell] * macro.area_um2 for macro in library.macros) * 1e-6,
        ff=cells[library.flip_flop.cells[0]],
        macros=sum(cells[macro.cell] for macro in library.macros),
    )
