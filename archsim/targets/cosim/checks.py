"""Running a test case, and optionally synthesis, to check one phase."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from archsim.errors import InputError, nearest
from archsim.schema.asic import Asic
from archsim.schema.verification import PhaseCheck, StageCounts
from archsim.targets.circuit.rtl.verilog import Verilog
from archsim.targets.cosim import pysim, queries, synth, tools, verilator
from archsim.targets.cosim.agreement import compare
from archsim.targets.cosim.case import Case
from archsim.targets.cosim.mapping import flow
from archsim.targets.fpga import inventory

SIMULATORS = ("verilator", "amaranth")
_EXACT = {"dsp": "DSPs", "bram36": "blocks of RAM", "macros": "SRAM macros"}
"""The resources that the model counts exactly. LUTs, flip-flops and areas are estimates."""


def pick_simulator(name: str | None) -> str:
    if name is None:
        return "verilator" if tools.find("verilator") and tools.find("make") else "amaranth"
    if name not in SIMULATORS:
        raise InputError(f"unknown simulator {name!r}; {nearest(name, SIMULATORS)}")
    if name == "verilator":
        tools.require_verilator()
    return name


def check(case: Case, simulator: str, *, synthesize: bool = False, vcd: Path | None = None) -> PhaseCheck:
    module = case.verilog() if simulator == "verilator" or synthesize else None
    log = verilator.run(case, module, vcd) if module and simulator == "verilator" else pysim.run(case, vcd)
    checked = compare(case, log)
    if checked.first_mismatch and not checked.cycle_mismatches:
        cause = queries.first_wrong_element(case, checked.first_mismatch.cycle)
        checked = checked.model_copy(update={"first_mismatch": cause or checked.first_mismatch})
    if not (module and synthesize):
        return checked
    if isinstance(case.design.platform, Asic):
        return _with_areas(checked, case, module, case.design.platform)
    counted = synth.synthesize(case.pipeline, module)
    # Yosys counts LUTs. Only a placer packs them into logic cells with the flip-flops.
    unpacked = replace(case.pipeline, fabric=case.pipeline.fabric.model_copy(update={"unpaired_share": 0}))
    by_stage = inventory.by_stage(unpacked)
    stages = {name: StageCounts(model=ours, synth=counted.stages[name]) for name, ours in by_stage.items()}
    total = StageCounts(model=replace(case.design, pipeline=unpacked).resources, synth=counted.total)
    return checked.model_copy(
        update={
            "model_resources": total.model,
            "synth_resources": total.synth,
            "stage_resources": stages,
            "synth_beside_dsps": counted.beside_dsps,
            "logic_delay_s": counted.logic_delay_s,
            "resource_mismatches": list(_miscounted(stages | {"the whole design": total})),
        }
    )


def _with_areas(checked: PhaseCheck, case: Case, module: Verilog, platform: Asic) -> PhaseCheck:
    mapped = flow.mapped(case.pipeline, module, platform)
    stages = {name: StageCounts(model=ours, synth=mapped.stages[name]) for name, ours in case.design.by_stage.items()}
    total = StageCounts(model=case.design.resources, synth=mapped.total)
    return checked.model_copy(
        update={
            "model_resources": total.model,
            "synth_resources": total.synth,
            "stage_resources": stages,
            "resource_mismatches": list(_miscounted(stages | {"the whole design": total})),
        }
    )


def _miscounted(parts: Mapping[str, StageCounts]) -> Iterator[str]:
    for part, counts in parts.items():
        for key, name in ((key, name) for key, name in _EXACT.items() if hasattr(counts.model, key)):
            ours, theirs = getattr(counts.model, key), getattr(counts.synth, key)
            if ours != theirs:
                yield f"{name} in {part}: the model counts {ours:g}, and Yosys {theirs:g}"
