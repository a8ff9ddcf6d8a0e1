"""The summary of a verification, which starts with the verdict."""

from archsim.cli import console
from archsim.reporting.tables import RESOURCE_NAMES
from archsim.reporting.units import count
from archsim.schema.result import AsicResources
from archsim.schema.units import si
from archsim.schema.verification import CodeCheck, PhaseCheck, StageCounts, Verification

_ASIC_NAMES = {"area_mm2": "area in µm²", "ff": "flip-flops", "macros": "SRAM macros"}
_COUNTS = {
    "items": "rows",
    "model_cycles": "model cycles",
    "rtl_cycles": "RTL cycles",
    "transfers": "transfers",
    "cycle_mismatches": "wrong cycles",
    "values": "values",
    "value_mismatches": "wrong values",
}


def show(outcome: Verification) -> None:
    if isinstance(code := outcome.phases.get("inference"), CodeCheck):
        _show_code(code)
    else:
        _show_rtl(outcome, {name: check for name, check in outcome.phases.items() if isinstance(check, PhaseCheck)})


def _show_code(check: CodeCheck) -> None:
    verdict = "agree in all" if check.ok else f"DISAGREE in {count(check.value_mismatches)} of"
    console.paragraph(f"The model and the C {verdict} {count(check.values)} values ({', '.join(check.targets)}).")
    if check.first_mismatch:
        console.paragraph(f"The first mismatch is on {check.first_mismatch}")
    if check.cycles_by_function:
        rows = {
            "cycles": (check.model_cycles, check.emulated_cycles),
            "flash bytes": (check.model_flash_bytes, check.flash_bytes),
            "RAM bytes": (check.model_ram_bytes, check.ram_bytes),
        }
        console.say()
        console.table(
            ["per scaled row", "model", "compiled"],
            [[name, *(f"{number:,}" for number in pair)] for name, pair in rows.items()],
        )
        console.say()
        spent = ", ".join(f"{name} {count(cycles)}" for name, cycles in check.cycles_by_function.items())
        console.paragraph(f"The stack takes another {check.stack_bytes} bytes. Cycles by function: {spent}.")
    for note in check.notes:
        console.paragraph(note)


def _show_rtl(outcome: Verification, phases: dict[str, PhaseCheck]) -> None:
    if outcome.ok:
        verdict = "agree in every value and cycle"
    elif all(check.runs_as_modelled for check in phases.values()):
        verdict = "agree in every value and cycle, but DISAGREE in resources"
    else:
        verdict = "DISAGREE"
    console.paragraph(f"The model and the RTL {verdict} ({outcome.simulator}).")
    # Inference comes first, because only its mismatch can be traced back to the encoder.
    for name, check in sorted(phases.items(), key=lambda item: item[0] != "inference"):
        if mismatch := check.first_mismatch:
            console.paragraph(
                f"{name}: first mismatch in stage {mismatch.stage} at cycle {mismatch.cycle}: {mismatch.message}"
            )
        for miscount in check.resource_mismatches:
            console.paragraph(f"{name}: {miscount}")
    console.say()
    console.table(
        ["phase", *_COUNTS.values()],
        [[name, *(count(getattr(check, field)) for field in _COUNTS)] for name, check in phases.items()],
    )
    for name, check in phases.items():
        _resources(name, check)
        _power(name, check)


def _resources(name: str, check: PhaseCheck) -> None:
    if not (check.stage_resources and check.model_resources and check.synth_resources):
        return
    stages = check.stage_resources | {"total": StageCounts(model=check.model_resources, synth=check.synth_resources)}
    names = _ASIC_NAMES if isinstance(check.model_resources, AsicResources) else RESOURCE_NAMES
    console.say()
    console.table(
        [f"{name}: model / Yosys", *names.values()],
        [[stage, *(_pair(counts, key) for key in names)] for stage, counts in stages.items()],
    )
    if (beside := check.synth_beside_dsps) and beside.ff:
        console.paragraph(
            f"Yosys's counts include {count(beside.lut)} LUTs and {count(beside.ff)} flip-flops for the DSPs' own "
            "accumulators and registers, which it cannot pack into this family's DSP."
        )
    if check.logic_delay_s:
        console.say(f"Longest logic delay, without routing: {si(check.logic_delay_s, 's')}")


def _power(name: str, check: PhaseCheck) -> None:
    if not check.power:
        return
    sides = check.power.model, check.power.netlist
    rows = [
        [kind, *(si(side.energy_breakdown_j[kind] / check.items, "J") for side in sides)]
        for kind in sides[0].energy_breakdown_j
    ]
    console.say()
    console.table(
        [f"{name}: dynamic energy per row", "model", "from toggles"],
        [*rows, ["as power", *(si(side.power_w, "W") for side in sides)]],
    )


def _pair(counts: StageCounts, key: str) -> str:
    values = getattr(counts.model, key), getattr(counts.synth, key)
    return " / ".join(count(round(value * 1e6) if key == "area_mm2" else value) for value in values)
