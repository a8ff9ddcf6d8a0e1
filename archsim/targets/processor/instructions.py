"""Checks that a user's platform file, which is often an edited copy, is estimated with the right instruction set."""

from collections.abc import Iterator

from archsim import catalog
from archsim.schema.processor import MICROCONTROLLERS, Cpu, Processor, named_m0


def mismatch(device: Processor) -> str | None:
    """Return an error message if the file names a Cortex-M0+ but has another `core`, and otherwise None."""
    if isinstance(device, Cpu) and device.core != "cortex-m0plus":
        for key, text in (("name", device.name), ("description", device.description)):
            if found := named_m0(text):
                return (
                    f"platform.{key} says {found}, which is a Cortex-M0 or M0+, but platform.core is "
                    f"{device.core or 'not set'}; set platform.core=cortex-m0plus, or correct the {key}"
                )
    return None


def notes(device: Processor) -> Iterator[str]:
    if not (isinstance(device, Cpu) and device.memory.read_only):
        return
    if device.core is None:
        yield (
            f"{device.name} has no platform.core, so it is estimated as tuned code on its platform.lanes, and the "
            f"generated C may take several times as long; set platform.core to {' or '.join(MICROCONTROLLERS)}"
        )
    elif device.core in MICROCONTROLLERS and device.name not in catalog.entries("platform"):
        yield f"{device.name} is estimated as a {MICROCONTROLLERS[device.core]}, which is its platform.core"
    if capped := [kind for kind, peak in device.lanes if peak > getattr(device.usable_lanes, kind)]:
        yield f"a Cortex-M0+ cannot reach platform.lanes for {', '.join(capped)}, so the core's peak rates are used"
