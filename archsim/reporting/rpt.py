"""The utilization report, in the layout that Vivado users know."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.metadata import version
from typing import Any

from archsim.errors import InputError, nearest
from archsim.reporting import asic, blocks
from archsim.reporting.routed import caption, cells
from archsim.reporting.tables import RESOURCE_NAMES, circuit_phases, hardware_keys, too_slow
from archsim.reporting.text import one_line
from archsim.schema.base import Phase
from archsim.schema.fabric import FpgaFabric
from archsim.schema.result import AnyResources, AsicResources, PhaseResult, Resources, Result
from archsim.targets.circuit.structure.fabrics import fabric_of

_SITE_COLUMNS = ("Site Type", "Used", "Fixed", "Available", "Util%")
_SIZING_KEYS = (
    *("dim", "levels", "chunk", "classes_per_vector", "fold_bits", "projection", "projection_bits", "factored"),
    *("hidden", "hidden_layers", "input_bits", "model_bits"),
)
_RULE = "-" * 90


def utilization(result: Result, only: str | None = None) -> str:
    """Return a utilization report for each phase, or for the phase `only`.

    Inference comes last, because parsers of Vivado's reports keep the last table of each name.
    """
    phases = sorted(circuit_phases(result), key=lambda phase: phase[0] == "inference")
    names = [name for name, *_ in phases]
    if only is not None and only not in names:
        raise InputError(f"this design has no phase {only!r}; {nearest(only, names)}")
    return "\n".join(line for phase in phases if only in (None, phase[0]) for line in _phase(result, *phase))


def _phase(result: Result, name: Phase, phase: PhaseResult, used: AnyResources) -> Iterator[str]:
    algorithm, platform = result.config["algorithm"], result.config["platform"]
    header = {
        "Tool Version": f"archsim {version('archsim')}",
        "Design": f"{algorithm['name']} on {result.config['workload']['name']}, {name}",
        "Algorithm": " ".join(f"{key}={algorithm[key]}" for key in _SIZING_KEYS if algorithm.get(key) is not None),
        "Hardware": " ".join(f"{key}={value}" for key, value in hardware_keys(result, phase).items()),
        "Device": f"{platform.get('part') or platform['library']['name']} ({platform['name']})",
        "Design State": "Estimated; " + ("fits" if phase.fits else "DOES NOT FIT"),
    }
    lead = "This is archsim's estimate from its inventory of primitives, not a Vivado report."
    if isinstance(used, AsicResources):
        lead = "This is archsim's estimate from its inventory of standard cells, not a report of synthesis."
    routed = result.routed if result.routed and result.routed.phase == name else None
    if routed and routed.vivado:
        lead += " Only the last section comes from Vivado."
    if routed and routed.resources and not routed.vivado:
        lead, used = (
            "The totals are nextpnr's, with the UART. The values by stage are archsim's estimates.",
            routed.resources,
        )
        header["Design State"] = "Routed; timing " + ("met" if routed.timing_met else "NOT MET")
        header["Clock"] = f"{routed.clock_mhz:g} MHz, of {routed.fmax_mhz:.1f} at most"
    elif phase.fmax_mhz and phase.fmax_range_mhz:
        low, high = phase.fmax_range_mhz
        limit = f"the estimated limit is {phase.fmax_mhz:.0f} MHz ({low:.0f} to {high:.0f})"
        header["Clock"] = f"{phase.hardware['clock_mhz']:g} MHz; {limit}"
    if failing := too_slow(result, name):
        header["Design State"] += f"; {failing.upper()}"
    yield lead
    yield _RULE
    yield from (f"| {key:<12} : {' '.join(value.split())}" for key, value in header.items())
    yield from (_RULE, "", "Utilization Design Information", "", "Table of Contents", "-" * 17)
    if isinstance(used, AsicResources):
        sections = _asic_sections(result, phase, used)
    else:
        sections = _sections(phase, used, platform["budget"], fabric_of(platform["part"], platform.get("fabric")))
    if routed and routed.vivado:
        columns, *rows = cells(result, routed, thousands="")
        remarks = (f"* {one_line(text)}" for text in (caption(routed), *routed.vivado.notes))
        sections["Vivado Beside the Model"] = [*_table(("Quantity", *columns[1:]), rows), *remarks]
    titles = [f"{number}. {title}" for number, title in enumerate(sections, 1)]
    yield from (*titles, "")
    for title, lines in zip(titles, sections.values(), strict=True):
        yield from (title, "-" * len(title), "", *lines, "")
    yield from (f"* {line}" for line in blocks.controllers(result))
    yield from (f"* {violation.message}" for violation in result.violations if violation.phase == name)
    yield ""


def _sections(phase: PhaseResult, used: Resources, budget: dict[str, Any], fabric: FpgaFabric) -> dict[str, list[str]]:
    def site(label: str, count: float, available: float) -> tuple[str, ...]:
        share = f"{100 * count / available:.2f}" if available else ""
        return label, _number(count), "0", _number(available), share

    names, tiles = fabric.report, fabric.block_ram.tiles_per_block
    logic = [
        site(names.luts, used.lut, budget["lut"]),
        site(names.registers, used.ff, budget["ff"]),
    ]
    columns = dict(RESOURCE_NAMES) | ({"bram36": names.blocks} if tiles == 1 else {})
    if fabric.lutram:
        logic.insert(1, site("  LUT as Logic", used.lut - used.lutram, budget["lut"]))
        logic.insert(2, site("  LUT as Memory", used.lutram, budget["lutram"]))
    else:
        del columns["lutram"]
    memory = [site(names.blocks, used.bram36, budget["bram36"])]
    memory.append(site(f"  {names.tiles}", tiles * used.bram36, tiles * budget["bram36"]))
    stages = [("(top)", *_counts(used, columns))]
    stages += [(f"  {stage.name}", *_counts(stage.resources, columns)) for stage in phase.stages or ()]
    return {
        names.logic_section: _table(_SITE_COLUMNS, logic),
        names.memory_section: _table(_SITE_COLUMNS, memory),
        names.dsp_section: _table(_SITE_COLUMNS, [site("DSPs", used.dsp, budget["dsp"])]),
        "Utilization by Stage": [
            *_table(("Instance", *columns.values()), stages),
            "* Not modelled: I/O, clocking, carry chains and wide multiplexers.",
        ],
    }


def _asic_sections(result: Result, phase: PhaseResult, used: AsicResources) -> dict[str, list[str]]:
    def values(resources: AnyResources | None, leakage_w: float | None, energy_j: float) -> list[str]:
        own = asic.used(resources)
        spent = f"{(leakage_w or 0) * 1e6:.4f}", f"{energy_j / phase.items * 1e12:.2f}"
        return [f"{own.area_mm2:.6f}", f"{own.sram_mm2:.6f}", str(own.ff), str(own.macros), *spent]

    die_mm2 = result.config["platform"]["budget"]["area_mm2"]
    areas = {
        "Total": used.area_mm2,
        "  Standard cells": used.area_mm2 - used.sram_mm2,
        "  SRAM macros": used.sram_mm2,
        "With the allowance for layout": phase.layout_mm2 or 0,
    }
    rows = [(label, f"{mm2:.6f}", _number(die_mm2), f"{100 * mm2 / die_mm2:.2f}") for label, mm2 in areas.items()]
    memories = [asic.memory_cells(memory, str) for memory in phase.memories or ()]
    stages = [("(top)", *values(used, phase.leakage_w, sum(stage.energy_j for stage in phase.stages or ())))]
    stages += [
        (f"  {stage.name}", *values(stage.resources, stage.leakage_w, stage.energy_j)) for stage in phase.stages or ()
    ]
    columns = "Instance", "Area (mm2)", "SRAM (mm2)", "Flip-flops", "Macros", "Leakage (uW)", "Dynamic (pJ per row)"
    return {
        "Area": [
            *_table(("Kind", "Used (mm2)", "Available", "Util%"), rows),
            "* The total is expected between {:.6f} and {:.6f} mm2.".format(*phase.area_range_mm2 or ()),
            "* The available area is the limit that platform.budget.area_mm2 sets.",
        ],
        "Memory": _table([name.capitalize() for name in asic.MEMORY_COLUMNS], memories) if memories else ["None."],
        "Utilization by Stage": [*_table(columns, stages), *(f"* {line}" for line in asic.included(result))],
    }


def _counts(resources: AnyResources | None, keys: Iterable[str]) -> list[str]:
    return [_number(getattr(resources, key)) if resources else "unknown" for key in keys]


def _number(value: float) -> str:
    return str(value).removesuffix(".0")


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(columns, *rows, strict=True)]

    def line(row: Sequence[str], aligns: str) -> str:
        padded = (f"{cell:{align}{width}}" for cell, align, width in zip(row, aligns, widths, strict=True))
        return "| " + " | ".join(padded) + " |"

    rule = "+" + "+".join("-" * (width + 2) for width in widths) + "+"
    body = [line(row, "<" + ">" * (len(columns) - 1)) for row in rows]
    return [rule, line(columns, "^" * len(columns)), rule, *body, rule]
