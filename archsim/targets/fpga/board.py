"""The clocks and baud rates that a Lattice board can generate, which the estimates of its designs use."""

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from archsim.errors import InputError
from archsim.schema.platform import Fpga
from archsim.targets.circuit.structure.fabrics import fabric_of
from archsim.targets.setup import Setup

UART = "uart"
"""The name of the input link that a bitstream has."""

_BAUDS = (3_000_000, 2_000_000, 1_000_000, 500_000, 250_000, 115_200, 57_600, 38_400, 19_200, 9_600, 4_800, 1_200)
_FEWEST_BIT_CYCLES = 8
_BIT_TOLERANCE = 0.02
"""The fraction by which the design's bit time may differ from the host's."""
_ROUNDING = 1 + 1e-9


class Clock(NamedTuple):
    """How the design's clock is made from the board's oscillator."""

    mhz: float
    halvings: int = 0
    pll: Mapping[str, int] | None = None
    """The PLL's parameters, if one is needed."""


def _ice40_plls(mhz: float) -> Iterator[Clock]:
    """Yield the clocks of an iCE40's PLL, within the limits of YosysHQ/icestorm's icepll.

    The reference is not divided, because it must be at least 10 MHz.
    """
    bands = sum(mhz >= edge for edge in (17, 26, 44, 66, 101)) + 1
    for feedback in (count for count in range(1, 129) if 10 <= mhz <= 133 and 533 <= mhz * count <= 1066):
        for shift in (shift for shift in range(1, 7) if 16 <= mhz * feedback / 2**shift <= 275):
            keys = {"DIVR": 0, "DIVF": feedback - 1, "DIVQ": shift, "FILTER_RANGE": bands}
            yield Clock(mhz * feedback / 2**shift, pll=keys)


def _ecp5_plls(mhz: float) -> Iterator[Clock]:
    """Yield the clocks of an ECP5's PLL.

    The phase detector runs at 10 to 400 MHz, and the PLL's oscillator at 400 to 800 MHz.

    These are the data sheet's limits, as antonblanchard/microwatt quotes them in its pull request 337. YosysHQ's ecppll
    lets the detector go down to 3.125 MHz, and a PLL whose detector is too slow may never report a lock.
    """
    divisors = [count for count in range(1, 129) if 10 <= mhz / count <= 400]
    for divisor in divisors:
        for feedback in (count for count in range(1, 81) if mhz / divisor * count <= 400):
            made = mhz / divisor * feedback
            yield Clock(made, pll=_ecp5_loop(divisor, feedback, round(600 / made)))
    # The first output is fed back, so it is a multiple of the detector's rate. The second output gives the frequencies
    # in between.
    for divisor in divisors:
        for first in (count for count in range(1, 129) if 400 <= mhz / divisor * count <= 800):
            own_mhz = mhz / divisor * first
            for second in (count for count in range(1, 129) if 10 <= own_mhz / count <= 400):
                keys = _ecp5_loop(divisor, 1, first) | {"CLKOS_DIV": second, "CLKOS_CPHASE": second // 2}
                yield Clock(own_mhz / second, pll=keys)


def _ecp5_loop(divisor: int, feedback: int, output: int) -> dict[str, int]:
    return {"CLKI_DIV": divisor, "CLKFB_DIV": feedback, "CLKOP_DIV": output, "CLKOP_CPHASE": output // 2}


_PLLS: dict[str, Callable[[float], Iterator[Clock]]] = {"ice40": _ice40_plls, "ecp5": _ecp5_plls}


@lru_cache(maxsize=8)
def clocks(family: str, oscillator_mhz: float) -> list[Clock]:
    """Return every clock that the board can generate. Halved clocks come first, as they need no PLL power."""
    halved = [Clock(oscillator_mhz / 2**halvings, halvings) for halvings in range(8)]
    return [*halved, *_PLLS[family](oscillator_mhz)]


@lru_cache(maxsize=256)
def clock(family: str, oscillator_mhz: float, wanted_mhz: float) -> Clock:
    """Return the fastest clock that the board can generate without exceeding `wanted_mhz`."""
    made = clocks(family, oscillator_mhz)
    if slower := [each for each in made if each.mhz <= wanted_mhz * _ROUNDING]:
        return max(slower, key=lambda each: round(each.mhz, 6))
    slowest_mhz = min(each.mhz for each in made)
    raise InputError(
        f"the board cannot make a clock as slow as {wanted_mhz:g} MHz; raise hardware.clock_mhz to {slowest_mhz:g}"
    )


class Uart(NamedTuple):
    """The board of a design whose rows arrive over the UART that `archsim build` adds."""

    family: str
    oscillator_mhz: float
    highest_baud: int

    @classmethod
    def of(cls, setup: Setup) -> "Uart | None":
        """Return the setup's UART, or None if it uses another link or archsim cannot build for its platform."""
        platform = setup.platform
        if not isinstance(platform, Fpga) or platform.board is None or setup.input != UART:
            return None
        family = fabric_of(platform.part, platform.fabric).name
        if family not in _PLLS:
            return None
        # A byte takes ten bits on the line.
        return cls(family, platform.board.oscillator_mhz, round(platform.inputs[UART].bandwidth_gb_s * 1e10))

    def clock(self, wanted_mhz: float) -> Clock:
        return clock(self.family, self.oscillator_mhz, wanted_mhz)

    def baud(self, clock_mhz: float) -> int:
        """Return the fastest standard baud rate that the clock allows."""
        for baud in (baud for baud in _BAUDS if baud <= self.highest_baud):
            cycles = clock_mhz * 1e6 / baud
            if cycles >= _FEWEST_BIT_CYCLES and abs(round(cycles) / cycles - 1) < _BIT_TOLERANCE:
                return baud
        raise InputError(
            f"a UART cannot run at {self.highest_baud:,} baud or less from a clock of {clock_mhz:g} MHz; "
            "raise hardware.clock_mhz or the bandwidth of [inputs.uart]"
        )
