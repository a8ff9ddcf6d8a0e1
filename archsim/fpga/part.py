"""What a platform's part has and lacks, for every kind of design."""

from collections.abc import Iterator

from archsim.errors import InputError
from archsim.pipeline.fabrics import claimant, fabric_of, stand_in
from archsim.schema.base import PHASES, Phase
from archsim.schema.config import Config
from archsim.schema.fabric import Fabric
from archsim.schema.platform import MAX_CLOCK_MHZ, Fpga


def device(config: Config) -> Fpga:
    assert isinstance(config.platform, Fpga)
    return config.platform


def fabric(config: Config) -> Fabric:
    return fabric_of(device(config).part, device(config).fabric)


def check(config: Config) -> None:
    """Refuse an unknown fabric, and a clock that no FPGA has."""
    fabric(config)
    for table in (config.hardware, *map(config.hardware.of, PHASES)):
        if (table.clock_mhz or 0) > MAX_CLOCK_MHZ:
            raise InputError(f"hardware.clock_mhz cannot be {table.clock_mhz:g}: an FPGA's is {MAX_CLOCK_MHZ} at most")


def no_dram(config: Config, key: str, value: object) -> InputError:
    return InputError(f"hardware.{key}={value} needs DRAM, and the platform {config.platform.name} has no [dram]")


def notes(platform: Fpga, phase: Phase) -> Iterator[str]:
    if platform.fabric is None and claimant(platform.part) is None:
        nearest = stand_in(platform.part)
        yield f"the part {platform.part} is of no known family, so it is costed with platform.fabric={nearest}"
    if platform.dram is None and phase != "inference":
        yield f"{platform.name} has no [dram], so training rows come from outside, and fetching them is not costed"
