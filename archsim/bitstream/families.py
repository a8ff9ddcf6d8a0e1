"""What differs between the Lattice families on the way to a bitstream."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from archsim.errors import InputError
from archsim.schema.platform import Board


class Clock(NamedTuple):
    """How the design's clock is made from the board's oscillator."""

    mhz: float
    halvings: int = 0
    pll: Mapping[str, int] | None = None
    """The PLL's parameters, if one is needed."""


@dataclass(frozen=True)
class Family:
    name: str
    """As in `nextpnr-NAME`."""
    pins_file: str
    router_options: Callable[[Board], list[str]]
    packer: tuple[str, ...]
    """The program and its options. The routed design and the bitstream follow them."""
    suffix: str
    plls: Callable[[float], Iterator[Clock]]
    """Every clock that the PLL can make from an oscillator."""
    counts: Callable[[Mapping[str, int]], dict[str, int]]
    """archsim's resources, from nextpnr's count of each kind of cell."""


def _ice40_plls(mhz: float) -> Iterator[Clock]:
    """The limits are those of YosysHQ/icestorm's icepll. The reference is not divided, as it must be 10 MHz or more."""
    bands = sum(mhz >= edge for edge in (17, 26, 44, 66, 101)) + 1
    for feedback in (count for count in range(1, 129) if 10 <= mhz <= 133 and 533 <= mhz * count <= 1066):
        for shift in (shift for shift in range(1, 7) if 16 <= mhz * feedback / 2**shift <= 275):
            keys = {"DIVR": 0, "DIVF": feedback - 1, "DIVQ": shift, "FILTER_RANGE": bands}
            yield Clock(mhz * feedback / 2**shift, pll=keys)


def _ecp5_plls(mhz: float) -> Iterator[Clock]:
    """The limits are those of YosysHQ/prjtrellis's ecppll, with the PLL's own oscillator near 600 MHz."""
    for divisor in (count for count in range(1, 129) if 3.125 <= mhz / count <= 400):
        for feedback in (count for count in range(1, 81) if 10 <= mhz / divisor * count <= 400):
            made = mhz / divisor * feedback
            output = round(600 / made)
            keys = {"CLKI_DIV": divisor, "CLKFB_DIV": feedback, "CLKOP_DIV": output, "CLKOP_CPHASE": output // 2}
            yield Clock(made, pll=keys)


def _ecp5_counts(cells: Mapping[str, int]) -> dict[str, int]:
    """A distributed RAM takes four LUTs, and a write port that stands in the place of two more."""
    rams = cells["TRELLIS_RAMW"]
    counts = {"lut": cells["TRELLIS_COMB"], "lutram": 6 * rams, "ff": cells["TRELLIS_FF"]}
    return counts | {"dsp": cells["MULT18X18D"], "bram36": cells["DP16KD"]}


FAMILIES = {
    "ice40": Family(
        "ice40",
        "pins.pcf",
        lambda board: [f"--{board.device}", "--package", board.package, "--pcf", "pins.pcf", "--asc", "routed.txt"],
        ("icepack",),
        "bin",
        _ice40_plls,
        lambda cells: {
            "lut": cells["ICESTORM_LC"],
            "dsp": cells.get("ICESTORM_DSP", 0),
            "bram36": cells["ICESTORM_RAM"],
        },
    ),
    "ecp5": Family(
        "ecp5",
        "pins.lpf",
        lambda board: [
            *(f"--{board.device}", "--package", board.package, "--speed", str(board.speed or 6)),
            *("--lpf", "pins.lpf", "--textcfg", "routed.txt"),
        ],
        ("ecppack", "--compress"),
        "bit",
        _ecp5_plls,
        _ecp5_counts,
    ),
}


def clock(family: Family, oscillator_mhz: float, wanted_mhz: float) -> Clock:
    """The fastest that can be made without exceeding `wanted_mhz`. Halving takes less power than a PLL."""
    halved = [Clock(oscillator_mhz / 2**halvings, halvings) for halvings in range(8)]
    if slower := [each for each in (*halved, *family.plls(oscillator_mhz)) if each.mhz <= wanted_mhz * (1 + 1e-9)]:
        return max(slower, key=lambda each: round(each.mhz, 6))
    raise InputError(f"the board cannot make a clock as slow as {wanted_mhz:g} MHz; its slowest is {halved[-1].mhz:g}")
