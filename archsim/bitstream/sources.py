"""What goes into a bitstream: the preloaded pipeline, its UART, its clock and its pins."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from archsim import templates
from archsim.bitstream import flow
from archsim.bitstream.families import FAMILIES, Clock, Family, clock
from archsim.cosim.case import Case
from archsim.errors import InputError
from archsim.hdl.circuit import Images, Library, unit
from archsim.hdl.serial import serial
from archsim.hdl.verilog import of_unit
from archsim.pipeline.fabrics import fabric_of
from archsim.pipeline.serial import LOAD, Serial
from archsim.schema.platform import Board, Fpga

_BAUDS = (3_000_000, 2_000_000, 1_000_000, 500_000, 250_000, 115_200, 57_600, 38_400, 19_200, 9_600, 4_800, 1_200)
_USUAL_BAUD = 115_200
_FEWEST_BIT_CYCLES = 8
_TOLERANCE = 0.02
"""By how much the design's bit may differ from the host's."""


def render(template: str, **values: Any) -> str:
    """No text of a user's goes in, but for names that have been checked to be plain."""
    return templates.environment("archsim.bitstream").get_template(f"{template}.j2").render(values)


def target(platform: Fpga) -> tuple[Family, Board]:
    family = FAMILIES.get(fabric_of(platform.part, platform.fabric).name)
    if family is None:
        raise InputError(f"no open tool routes {platform.name}; `archsim rtl` writes the design for the vendor's tools")
    if platform.board is None:
        raise InputError(f"{platform.name} has no [board] with its pins; `archsim show icebreaker` has an example")
    return family, platform.board


@dataclass(frozen=True, eq=False)
class Sources:
    name: str
    family: Family
    board: Board
    clock: Clock
    baud: int
    link: Serial
    images: Images

    @classmethod
    def of(cls, case: Case, name: str) -> "Sources":
        family, board = target(platform := case.design.platform)
        made = clock(family, board.oscillator_mhz, case.design.ports.clock_mhz)
        uart = platform.inputs.get("uart")
        baud = _baud(made.mhz * 1e6, round(uart.bandwidth_gb_s * 1e10) if uart else _USUAL_BAUD)
        return cls(name, family, board, made, baud, Serial(case.pipeline, round(made.mhz * 1e6 / baud)), case.images)

    def files(self) -> dict[str, str]:
        board, family = self.board, self.family
        design = of_unit(unit(serial, self.link), "serial", Library(self.link.pipeline.fabric, self.images, self.name))
        pins = {"oscillator": board.oscillator_pin, "rx": board.rx_pin, "tx": board.tx_pin}
        return {
            flow.SOURCE: design.text + render("board.v", name=self.name, clock=self.clock, family=family.name),
            family.pins_file: render(family.pins_file, pins=pins, oscillator_mhz=board.oscillator_mhz),
        }

    def model(self) -> bytes:
        """What a host sends to fill the memories anew."""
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


def _baud(hertz: float, most: int) -> int:
    for baud in (baud for baud in _BAUDS if baud <= most):
        if (cycles := hertz / baud) >= _FEWEST_BIT_CYCLES and abs(round(cycles) / cycles - 1) < _TOLERANCE:
            return baud
    raise InputError(f"a UART cannot run at {most:,} baud or less from a clock of {hertz / 1e6:g} MHz")
