"""Battery cells, and the converters between a cell and the parts that it supplies."""

from typing import Literal, NamedTuple

JOULES_PER_WH = 3600
YEAR_S = 365.25 * 86_400

ConverterKind = Literal["direct", "ldo", "buck", "boost"]


class Cell(NamedTuple):
    title: str
    joules: float
    volts: float
    steady_a: float | None = None
    """The highest continuous current."""
    peak_a: float | None = None
    """The highest pulse current."""
    yearly_loss: float = 0
    """The share of its energy that self-discharge takes in a year."""

    @property
    def self_discharge_w(self) -> float:
        return self.joules * self.yearly_loss / YEAR_S


CELLS = {
    # 235 mAh at 3 V, 3 mA continuous and 15 mA in pulses (encyc.org/wiki/CR2032). The self-discharge is assumed.
    "cr2032": Cell("a CR2032", 0.235 * 3 * JOULES_PER_WH, 3, 0.003, 0.015, 0.01),
    # Alkaline: 2,900 mAh at 1.5 V and 25 mA, and half that at 500 mA (lygte-info.dk's comparison of AA cells).
    # The limit in pulses and the self-discharge are assumed.
    "aa": Cell("an AA cell", 2.9 * 1.5 * JOULES_PER_WH, 1.5, 0.5, 1.0, 0.03),
}


class Converter(NamedTuple):
    title: str
    efficiency: float | None
    """The share of the input power that reaches the part. It is None if the cell supplies the same current as the part
    draws.
    """
    quiescent_a: float


CONVERTERS: dict[ConverterKind, Converter] = {
    "direct": Converter("a direct connection", None, 0),
    # TI's TPS7A02 takes 25 nA, and its TPS62840 60 nA (weak: from notes that quote their data sheets). The efficiency
    # is assumed. It gives 81% for 1 µA from 3.6 V to 1.8 V, where the same notes quote 80%.
    "ldo": Converter("an LDO", None, 25e-9),
    "buck": Converter("a buck converter", 0.9, 60e-9),
    # These values are assumed, for a converter that starts from a single alkaline cell.
    "boost": Converter("a boost converter", 0.85, 1e-6),
}
