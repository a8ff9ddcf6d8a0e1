"""Factors that express each synthesized building block in a library's simplest cells. All libraries share them.

`python -m benchmarks.asic fit` fits them to designs that Yosys mapped and OpenSTA measured. reports/asic.md tests them
on other designs.
"""

from typing import NamedTuple

CHECKED_FF = 170_000
"""The approximate number of flip-flops in the largest checked design. A larger design gets a note."""


class Area(NamedTuple):
    """The area of each block, in NAND gates unless another cell is named."""

    truth: float
    """An output of a truth table of n inputs takes 2**n / n times this."""
    adder: float
    """The area of one bit of an adder, in XOR gates."""
    comparator: float
    mux: float
    """The area of one bit of a two-input multiplexer."""
    product: float
    """The area of a multiplier per pair of operand bits, in XOR gates."""
    read: float
    """The area that a read port adds per bit of a flip-flop memory."""
    constant: float
    """A table of n constant bits takes n / log2(n) times this."""
    variety: float
    """Trained values are not random: b bits of them differ as much as b ** variety random ones."""
    stage: float
    channel: float
    """The area of a FIFO's control logic, whatever its size. `stage` is the same for a stage."""
    buffers: float
    """The area of the buffers after each flip-flop, in inverters."""
    inverters: float
    """The extra inverters per flip-flop, if the library's flip-flop has an inverted output."""


class Toggles(NamedTuple):
    """How often the output of each cell in a block toggles per active cycle."""

    flip_flop: float
    shifting: float
    """The toggles of a shift register's flip-flop, per difference between adjacent bits of the row."""
    logic: float
    adder: float
    product: float
    read: float
    constant: float


class Delay(NamedTuple):
    """Logic delays between flip-flops. The unit is the mean delay of a NAND and an XOR gate with a fan-out of four."""

    control: float
    """The delay of the handshake in the smallest design."""
    fanout: float
    """The handshake's extra delay per doubling of the widest stage's flip-flops."""
    adder: float
    """The delay per doubling of an adder's bit width. `choice` and `product` are per doubling too."""
    choice: float
    product: float
    read: float
    """The delay per doubling of the bits in a table of constants or a flip-flop memory."""


class Factors(NamedTuple):
    area: Area
    toggles: Toggles
    delay: Delay


FITTED = Factors(
    Area(
        truth=1.38,
        adder=3.98,
        comparator=3.15,
        mux=1.22,
        product=3.2,
        read=1.7,
        constant=2.09,
        variety=0.757,
        stage=58.4,
        channel=30.0,
        buffers=0.259,
        inverters=0.35,
    ),
    Toggles(flip_flop=0.104, shifting=0.62, logic=0.365, adder=1.01, product=0.389, read=0.538, constant=0.205),
    Delay(control=7.52, fanout=0.141, adder=2.0, choice=2.57, product=3.5, read=0.6),
)
