"""Deciding which of the `hardware` keys that were set apply to each phase."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from archsim.schema.base import Phase
from archsim.schema.hardware import Refusal, unused
from archsim.targets.circuit.structure.family import Family
from archsim.targets.fpga import part
from archsim.targets.setup import Setup

_EVERYWHERE = ("window", "encode_window", "input_lanes", "fifo_depth", "broadcast", "memories", "clock_mhz")


@dataclass(frozen=True)
class Pins:
    """The fixed keys of a phase, and the structures that they still allow."""

    variants: list[dict[str, Any]]
    values: dict[str, Any]
    """The keys that apply to the phase."""


def pin(setup: Setup, family: Family, without: tuple[str, ...] = ()) -> Pins:
    """Fix the user's keys and then the preset's, skipping any that does not apply or contradicts an earlier one."""
    variants = _offered(setup, family, without)
    if not part.device(setup).dram:
        variants = [variant for variant in variants if not family.needs_dram(variant)]
    values: dict[str, Any] = {}
    structural = list(dict.fromkeys(key for variant in variants for key in variant))
    for given in (setup.hardware.holding(family.phase), setup.preset_keys(family.phase)):
        for key in (*structural, *(key for key in given if key not in structural)):
            if key not in given or key in values or key in without:
                continue
            having = [variant for variant in variants if _has(family, variant, key, given[key], structural)]
            if having:
                variants = [variant for variant in variants if variant in having or key in family.ignores(variant)]
                values[key] = given[key]
    return Pins(variants, values)


def _offered(setup: Setup, family: Family, without: tuple[str, ...] = ()) -> list[dict[str, Any]]:
    """Return the structures that may be chosen automatically, and those that the user has asked for by name."""
    asked = {key: value for key, value in setup.hardware.holding(family.phase).items() if key not in without}
    return [variant for variant in family.variants() if family.unasked(variant) or variant.items() <= asked.items()]


def _has(family: Family, variant: Mapping[str, Any], key: str, value: Any, structural: list[str]) -> bool:
    if key in structural or key in family.ignores(variant):
        return bool(variant.get(key) == value)
    if key == "model":
        return bool(value == "stored") and family.phase == "inference"
    extents = family.extents(variant)
    if key in _EVERYWHERE or key not in extents:
        return key in _EVERYWHERE
    # Surplus lanes are removed later, but a structure with a single port cannot have two lanes.
    most = max(family.extents(other).get(key, 0) for other in family.variants())
    return bool(value <= extents[key]) or extents[key] == most


def refusals(setup: Setup, families: Mapping[Phase, Family]) -> Iterator[Refusal]:
    """Reject the user's keys that need DRAM on a platform without any, and those that would have no effect."""
    if not part.device(setup).dram:
        for family in families.values():
            yield from _needing_dram(setup, family)
    held = {phase: pin(setup, family).values for phase, family in families.items()}
    for phase, key, value in setup.hardware.unheld(held):
        whose = f"{setup.algorithm.name}'s {phase} phase" if phase else setup.algorithm.name
        yield unused(phase, key, value, f"{whose} with the other keys given")


def _needing_dram(setup: Setup, family: Family) -> Iterator[Refusal]:
    variants, own = _offered(setup, family), setup.hardware.of(family.phase).given()
    for key, value in setup.hardware.holding(family.phase).items():
        having = [variant for variant in variants if variant.get(key) == value]
        if having and all(map(family.needs_dram, having)):
            yield part.no_dram(setup, family.phase if key in own else None, key, value)
