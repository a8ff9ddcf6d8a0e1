"""Adding Vivado's numbers to a result, next to the model's estimates."""

import math
from collections.abc import Iterator
from pathlib import Path

from archsim.errors import InputError, nearest
from archsim.schema.base import PHASES, Phase
from archsim.schema.result import PhaseResult, Resources, Result, Routing, VivadoReport, VivadoSource
from archsim.targets.circuit.structure.fabrics import fabric_of
from archsim.targets.vivado import folder as folders
from archsim.targets.vivado.figures import Power, Timing
from archsim.targets.vivado.folder import ReportSet, phase_of
from archsim.targets.vivado.header import Part

_OFF_CHIP = ("dram", "board", "input")


def with_reports(result: Result, folder: Path, phase: str | None = None) -> Result:
    """Return `result` with the values of the Vivado reports in `folder`.

    `phase` defaults to the phase of the top module if `archsim rtl` named it, and otherwise to inference.
    """
    platform = result.config["platform"]
    is_fpga = platform["kind"] == "fpga"
    if not is_fpga or not fabric_of(platform["part"], platform.get("fabric")).yosys.command.startswith("synth_xilinx"):
        raise InputError(f"{platform['name']} is not a Xilinx FPGA, so Vivado's reports do not apply to this run")
    found = folders.read(folder, platform["part"], phase or "inference")
    name, modelled = _phase(result, phase or phase_of(found.top) or "inference")
    if phase_of(found.top) not in (None, name):
        raise InputError(f"{folder} holds no report of the phase {name}, only of {found.top}; change --phase")
    assert modelled.resources is not None
    figures = {kind: report.figures for kind, report in found.reports.items()}
    used, timing, power = map(figures.get, folders.KINDS)
    timing = timing if isinstance(timing, Timing) else None
    clock = timing.clocks[0] if timing and timing.clocks else None
    differs = list(_differences(found, platform["part"], name))
    notes = [*(note for _, note in differs), *_remarks(found, timing, modelled), *found.notes]
    if isinstance(power, Power) and power.processor_w:
        notes.append(f"Of Vivado's power, {power.processor_w:g} W is the Zynq's processor, which the model leaves out.")
    on_chip_j = sum(joules for kind, joules in modelled.energy_breakdown_j.items() if kind not in _OFF_CHIP)
    routed = Routing(
        phase=name,
        clock_mhz=clock.mhz if clock else None,
        fmax_mhz=clock.fmax_mhz if clock else None,
        model_fmax_mhz=modelled.fmax_mhz,
        timing_met=timing.met if timing else None,
        resources=used if isinstance(used, Resources) else None,
        model_resources=modelled.resources,
        power_w=power.total_w if isinstance(power, Power) else None,
        model_power_w=on_chip_j / modelled.time_s if modelled.time_s else None,
        vivado=VivadoSource(
            top=found.top,
            part=found.part.spelled,
            reports={kind: VivadoReport(file=r.name, stage=r.header.stage) for kind, r in found.reports.items()},
            differs=[what for what, _ in differs],
            notes=notes,
        ),
    )
    return result.model_copy(update={"routed": routed, "notes": [*result.notes, *notes]})


def _phase(result: Result, wanted: str) -> tuple[Phase, PhaseResult]:
    ran = {name: phase for name in PHASES if (phase := result.phases.get(name)) and phase.resources}
    for name, phase in ran.items():
        if name == wanted:
            return name, phase
    raise InputError(f"this design has no phase {wanted!r} for Vivado's reports; {nearest(wanted, list(ran))}")


def _differences(found: ReportSet, part: str, phase: Phase) -> Iterator[tuple[str, str]]:
    if not found.part.agrees(Part(part)):
        yield "part", f"Vivado's part is {found.part.spelled}, but the run's part is {part}."
    if phase_of(found.top) is None:
        own = f"archsim_{phase}"
        yield "top module", f"Vivado's top module is {found.top}, not one such as {own}, so it is a different design."


def _remarks(found: ReportSet, timing: Timing | None, modelled: PhaseResult) -> Iterator[str]:
    if phase_of(found.top) and found.top.endswith("_axi"):
        yield "Vivado's numbers include the AXI wrapper, but the model's estimates do not."
    if timing is None:
        return
    if not timing.clocks:
        yield "Vivado's timing report has no timed paths, because the design has no clock constraint."
        return
    clock, own_mhz = timing.clocks[0], modelled.hardware.get("clock_mhz")
    if len(timing.clocks) > 1:
        yield f"Of Vivado's {len(timing.clocks)} clocks, the one shown is {clock.name}, which has the most endpoints."
    if own_mhz and not math.isclose(clock.mhz, own_mhz, rel_tol=0.005):
        yield f"Vivado's clock is {clock.mhz:.4g} MHz, but the run's clock is {own_mhz:g} MHz."
