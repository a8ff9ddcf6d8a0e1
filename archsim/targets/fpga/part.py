"""The features of a platform's device that do not depend on the design."""

from collections.abc import Iterator

from archsim.schema.base import Phase
from archsim.schema.fabric import Fabric
from archsim.schema.hardware import Refusal, dotted_key, unused
from archsim.schema.platform import MAX_CLOCK_MHZ, Fpga, Silicon
from archsim.targets.circuit.structure import standard_cells
from archsim.targets.circuit.structure.fabrics import claimant, fabric_of, stand_in
from archsim.targets.setup import Setup


def device(setup: Setup) -> Silicon:
    assert isinstance(setup.platform, Silicon)
    return setup.platform


def fabric(setup: Setup, phase: Phase = "inference") -> Fabric:
    platform = device(setup)
    if isinstance(platform, Fpga):
        return fabric_of(platform.part, platform.fabric)
    memories = (setup.preset_keys(phase) | setup.hardware.holding(phase)).get("memories", "smallest")
    learns = phase != "inference" or setup.usage.learning == "device"
    return standard_cells.fabric_of(platform.library, memories, learns)


def refusals(setup: Setup) -> Iterator[Refusal]:
    """Reject keys that belong to the other kind of chip, and a clock that is too fast for any FPGA."""
    is_fpga = isinstance(setup.platform, Fpga)
    for phase, key, value in setup.hardware.entries():
        if key == ("memories" if is_fpga else "broadcast"):
            yield unused(phase, key, value, "an FPGA" if is_fpga else "an ASIC, where synthesis buffers the broadcasts")
        if key == "clock_mhz" and is_fpga and value > MAX_CLOCK_MHZ:
            reason = f"hardware.clock_mhz cannot be {value:g}: an FPGA's clock is at most {MAX_CLOCK_MHZ} MHz"
            yield Refusal(dotted_key(phase, key), reason)


def no_dram(setup: Setup, phase: Phase | None, key: str, value: object) -> Refusal:
    reason = f"hardware.{key}={value} needs DRAM, and the platform {setup.platform.name} has no [dram]"
    return Refusal(dotted_key(phase, key), reason)


def notes(platform: Silicon, phase: Phase) -> Iterator[str]:
    if isinstance(platform, Fpga) and platform.fabric is None and claimant(platform.part) is None:
        nearest = stand_in(platform.part)
        yield f"the part {platform.part} belongs to no known family, so it is estimated with platform.fabric={nearest}"
    if platform.dram is None and phase != "inference":
        yield "the platform has no [dram], so fetching the training rows from outside is not counted"
