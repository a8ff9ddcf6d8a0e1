"""Counts of actions as CSV, and as an input file of Accelergy."""

import itertools
import re
from collections.abc import Iterator, Mapping
from typing import Any

from archsim.reporting import tables
from archsim.schema.result import PhaseResult
from archsim.targets.fpga.actions import Component

_ACCELERGY_VERSION = 0.4
_CLASSES = {
    "sram": "SRAM",
    "block_ram": "SRAM",
    "flip_flops": "regfile",
    "distributed_ram": "regfile",
    "queue": "regfile",
    "constants": "ROM",
    "dram": "DRAM",
    "adder": "intadder",
    "multiplier": "intmultiplier",
}
"""Accelergy's customary class for each kind of component. Any other kind is used as the name of its class."""


def csv(phases: Mapping[str, tuple[PhaseResult, list[Component]]]) -> str:
    return tables.to_csv(
        [
            {
                "phase": name,
                "stage": component.stage,
                "component": component.name,
                "kind": component.kind,
                "instances": component.instances,
                "words": component.words,
                "bits": component.bits,
                "other_bits": component.other_bits,
                "action": action,
                "count": count,
                "items": phase.items,
                "cycles": phase.cycles,
            }
            for name, (phase, components) in phases.items()
            for component in components
            for action, count in component.actions.items()
        ]
    )


def accelergy(name: str, phase: PhaseResult, components: list[Component]) -> str:
    """Return a file with the `architecture` and `action_counts`. Identical components are merged into one entry."""
    assert phase.cycles is not None
    cycles, period_s = phase.cycles, 1e-6 / phase.hardware["clock_mhz"]
    lines = [f"# The phase {name}: {phase.items} items in {cycles} cycles. Each count is a total over all items."]
    for section in ("architecture", "action_counts"):
        lines += [f"{section}:", f"  version: {_ACCELERGY_VERSION}", "  subtree:", f"    - name: {name}"]
        if section == "architecture":
            lines += ["      attributes:", f"        global_cycle_seconds: {period_s:.6e}"]
            lines.append('        technology: "unknown"  # Enter the technology that your plug-ins expect.')
        lines.append("      subtree:")
        for stage, own in itertools.groupby(components, key=lambda component: component.stage):
            lines += [f"        - name: {_word(stage)}", "          local:"]
            for component in own:
                lines.append(f"            - name: {_word(component.name)}")
                entry = _described(component) if section == "architecture" else _counted(component, cycles)
                lines += (f"              {line}" for line in entry)
    return "\n".join(lines) + "\n"


def _described(component: Component) -> Iterator[str]:
    attributes: dict[str, Any] = {"width": component.bits, "datawidth": component.bits, "depth": component.words}
    if component.other_bits:
        attributes |= {"width_a": component.bits, "width_b": component.other_bits}
    attributes["copies"] = component.instances
    yield f"class: {_CLASSES.get(component.kind, component.kind)}"
    yield f"required_actions: [{', '.join(component.actions)}, leak]"
    yield f"attributes: {{{', '.join(f'{key}: {value}' for key, value in attributes.items() if value)}}}"


def _counted(component: Component, cycles: int) -> Iterator[str]:
    yield "action_counts:"
    for action, count in (component.actions | {"leak": cycles * component.instances}).items():
        yield f"  - {{name: {action}, counts: {count}}}"


def _word(name: str) -> str:
    """Quote a name for Accelergy, replacing the dots, brackets and braces that a plug-in's names may contain."""
    return '"' + re.sub(r"[^A-Za-z0-9_]", "_", name) + '"'
