"""The sources of a bitstream: the preloaded pipeline, its UART, its clock and its pins."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from archsim import templates
from archsim.errors import InputError
from archsim.schema.device import RUNNING
from archsim.schema.platform import Board, Fpga
from archsim.targets.bitstream import flow
from archsim.targets.bitstream.boards import recognised
from archsim.targets.bitstream.families import FAMILIES, Family
from archsim.targets.circuit.rtl.circuit import Images, Library, unit
from archsim.targets.circuit.rtl.serial import serial
from archsim.targets.circuit.rtl.verilog import of_unit
from archsim.targets.circuit.structure.fabrics import fabric_of
from archsim.targets.circuit.structure.pipeline import Dram
from archsim.targets.circuit.structure.serial import LOAD, Serial
from archsim.targets.cosim.case import Case
from archsim.targets.fpga.board import UART, Clock
from archsim.targets.fpga.serial import Line
from archsim.targets.setup import Setup


def render(template: str, **values: Any) -> str:
    """Render a template. Nothing is escaped, because the only user text is names that were already validated."""
    return templates.environment("archsim.targets.bitstream").get_template(f"{template}.j2").render(values)


def target(platform: Fpga) -> tuple[Family, Board]:
    family = FAMILIES.get(fabric_of(platform.part, platform.fabric).name)
    if family is None:
        raise InputError(
            f"archsim builds bitstreams only for iCE40 and ECP5 parts, not for {platform.name}; "
            "use `archsim rtl` to export the design for the vendor's tools"
        )
    if platform.board is None:
        raise InputError(f"{platform.name} has no [board] with its pins; `archsim show icebreaker` has an example")
    return family, platform.board


def check_as_costed(setup: Setup) -> None:
    """Reject a design that was estimated with an input link or an idle mode that a bitstream does not have."""
    if UART not in setup.platform.inputs:
        raise InputError(f"{setup.platform.name} has no [inputs.uart]; `archsim show icebreaker` has an example")
    costed = {"input": setup.input, "idle": setup.usage.idle or RUNNING}
    built = {key: value for key, value in (("input", UART), ("idle", RUNNING)) if costed[key] != value}
    if built:
        asked = " and ".join(f"usage.{key}={costed[key]}" for key in built)
        settings = " ".join(f"--set usage.{key}={value}" for key, value in built.items())
        raise InputError(
            f"this design is estimated with {asked}, but a bitstream has a UART and keeps its clock running; "
            f"add {settings} to build it"
        )


@dataclass(frozen=True, eq=False)
class Sources:
    name: str
    family: Family
    board: Board
    clock: Clock
    line: Line
    images: Images

    @classmethod
    def of(cls, case: Case, name: str) -> "Sources":
        """Return the sources for a case, with the clock and the baud rate that its estimates assume."""
        design = case.design
        assert design.terms.uart and design.line, "the design is costed behind its UART"
        if design.pipeline.find(Dram):
            raise InputError(
                "this design streams from DRAM, but a bitstream has no DRAM port; remove [dram] from the platform file"
            )
        family, board = target(design.ports.fpga)
        return cls(name, family, board, design.terms.uart.clock(design.ports.clock_mhz), design.line, case.images)

    @property
    def link(self) -> Serial:
        return self.line.link

    def files(self) -> dict[str, str]:
        board, family, known = self.board, self.family, recognised(self.board)
        design = of_unit(unit(serial, self.link), "serial", Library(self.link.pipeline.fabric, self.images, self.name))
        pins = {"oscillator": board.oscillator_pin, "rx": board.rx_pin, "tx": board.tx_pin}
        top = render("board.v", name=self.name, clock=self.clock, family=family.name, known=known)
        return {
            flow.SOURCE: design.text + top,
            family.pins_file: render(family.pins_file, pins=pins, oscillator_mhz=board.oscillator_mhz, known=known),
        }

    def model(self) -> bytes:
        """Return the UART commands that reload the memories, without their CRCs."""
        return b"".join(bytes([LOAD]) + write.to_bytes(self.link.load_bytes, "little") for write in self._writes())

    def _writes(self) -> Iterator[int]:
        widths, fabric = self.link.load_fields, self.link.pipeline.fabric
        for number, stage in enumerate(self.link.pipeline.stages):
            for index, (name, ram) in enumerate(stage.memories.items()):
                for address, word in enumerate(self.images[stage.name, name] if ram.loaded else ()):
                    for bank in range(ram.banks(fabric)):
                        data, write = (word >> bank * widths["data"]) % 2 ** widths["data"], 0
                        for value, bits in zip(
                            (number, index, bank, address, data), reversed(widths.values()), strict=True
                        ):
                            write = write << bits | value
                        yield write
