"""The primitives of the UART that `archsim build` puts around a pipeline."""

from archsim.fpga.cells import Cells, Mapper, logic, registers
from archsim.pipeline.serial import Serial

_CONTROL = Cells(lut=60, ff=28, paired=20)
"""The flags of the receiver, the sender, the commands and the reset. Read off Yosys."""


def model(link: Serial, cells: Mapper) -> Cells:
    counts = (
        link.bit_cycles,
        link.bit_cycles,
        10,
        10,
        link.word_bytes,
        link.row_words,
        link.load_bytes,
        link.answer_bytes,
    )
    held = registers(8 * (1 + max(link.word_bytes, link.load_bytes))) + logic(8 * link.answer_bytes)
    return sum(map(cells.counter, counts), _CONTROL + held)
