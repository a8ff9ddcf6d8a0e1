"""Details of known boards that their `[board]` table lacks: further pins, and how to program them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from archsim.schema.platform import Board


@dataclass(frozen=True)
class Known:
    loader: str = "YOUR_BOARD"
    """The board's name in openFPGALoader."""
    loads_sram: bool = True
    """Whether the loader can configure the FPGA without writing the flash."""
    port: str = "/dev/ttyUSB0"
    driven_high: Mapping[str, str] = field(default_factory=dict)
    """The pins that are driven high, by port name. `pulled_up` has the same form."""
    pulled_up: Mapping[str, str] = field(default_factory=dict)


_KNOWN = {
    # The iCEBreaker. Its programmer can write only the flash (openFPGALoader's manual, "Lattice notes").
    ("sg48", "35", "6", "9"): Known("ice40_generic", loads_sram=False, port="/dev/ttyUSB1"),
    # The ULX3S (emard/ulx3s: doc/MANUAL.md and doc/constraints). Its ESP32 needs GPIO0 high. That pin is L2 up to
    # version 3.1.4 of the board, and F1 from 3.1.6. F1 is only pulled up, because on the earlier boards it enables the
    # ESP32.
    ("cabga381", "G2", "M1", "L4"): Known(
        "ulx3s", driven_high={"wifi_gpio0": "L2"}, pulled_up={"wifi_gpio0_v316": "F1"}
    ),
}


def recognised(board: Board) -> Known:
    """Identify a board by its pins, which survive in a saved config and in a renamed platform file."""
    return _KNOWN.get((board.package.lower(), board.oscillator_pin, board.rx_pin, board.tx_pin), Known())
