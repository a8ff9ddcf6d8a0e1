"""The values with which a plug-in describes its encoder's work and hardware."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from numpy.typing import NDArray

NAME = r"[a-z][a-z0-9_]*"
"""The pattern of a table's name, which becomes part of identifiers in Verilog and in C."""


@dataclass(frozen=True, kw_only=True)
class Work:
    """What a processor does to encode one row."""

    adds: int = 0
    """The additions, and operations of the same cost, such as a comparison or a change of sign."""
    multiply_adds: int = 0
    bits: int = 8
    """The bit width of the operands."""
    table_bytes: int
    """The bytes that the encoder stores."""
    read_bytes: int | None = None
    """The bytes of the tables that one row reads, counting repeats. By default, a row reads all of them once."""
    c_cycles: int | None = None
    """The cycles of the encoder's C on a Cortex-M4, as `verify` counts them. The default is 6 per operation."""
    ram_bytes: int = 0
    """The bytes of the static arrays that the C uses, apart from the query."""


@dataclass(frozen=True, kw_only=True, eq=False)
class CEncoder:
    """An encoder in C99. archsim writes the rest of the library around it."""

    text: str
    """The C source. It must define `static void encode_row(const feature_t *features)`.

    That function sets `query[0]` to `query[DIM - 1]`. `features` has `FEATURES` unsigned integers of `input_bits`.
    Start any other name that you define with `encoder_`.
    """
    tables: Mapping[str, Any] = field(default_factory=dict)
    """Arrays of integers. The table `ids` is flattened row by row, and the C reads it as `READ(encoder_ids[i])`."""


@dataclass(frozen=True, kw_only=True)
class Table:
    """A memory that holds `entries` values of `bits` for each dimension.

    For example, 16 binary level vectors are `Table(entries=16)`, and a binary vector for each feature is
    `Table(per_feature=True)`.
    """

    entries: int = 1
    bits: int = 1
    per_feature: bool = False


@dataclass(frozen=True, kw_only=True)
class Step:
    """One copy of a piece of logic: the cycles from its inputs to its output, and the resources that it uses."""

    cycles: int
    lut: float = 0
    ff: int = 0
    dsp: int = 0
    tables: Mapping[str, Table] = field(default_factory=dict)
    """The memories that the step reads, by name. archsim builds them and estimates their cost."""

    def __hash__(self) -> int:
        return hash((self.cycles, self.lut, self.ff, self.dsp, *self.tables.items()))


@dataclass(frozen=True, kw_only=True)
class EncoderStage:
    """An encoder on an FPGA. Each dimension of the query is `finish(sum of term(feature))`, over a row's features.

    archsim chooses how many dimensions and features to work on at once. It adds the adder trees, the memories and
    the control.
    """

    term: Step
    term_bits: int
    finish: Step
    signed: bool = False
    """Whether a term is in two's complement."""
    levels: int | None = None
    """If given, a quantizer comes first, and `term` gets a feature's level in place of its value.

    The encoder must then have the field `edges`: `levels - 1` ascending integers. A value's level is the number of
    edges that it exceeds.
    """


@dataclass(frozen=True, kw_only=True)
class ScanStage:
    """An encoder on an FPGA that is not a sum. Each dimension keeps a state while it steps through the row.

    Each active cycle takes the next `stride` features, computes a `term` of them for each dimension, and updates each
    state with the terms. The state starts at 0, and the query's element is `finish(state)` after the last cycle.
    """

    stride: int
    """The features per active cycle. It must divide the number of features."""
    term: Step
    term_bits: int
    reach: int = 0
    """How many lower dimensions an update also takes terms from, which lets it rotate a vector."""
    state_bits: int
    update_lut: float
    """The LUTs of one dimension's update, which takes one cycle."""
    finish: Step
    levels: int | None = None
    """The number of levels of a quantizer that comes first, if there is one, as in `EncoderStage`."""


Tables = Mapping[str, list[Any]]
"""For each of a step's tables, its entries for this dimension and feature, as unsigned Amaranth values."""

Register = Callable[..., Any]
"""A pipeline register: `a, b = register(a, b)` gives the values one cycle later.

Every value that is still needed must pass through each call.
"""


class EncoderCircuit(Protocol):
    """The logic of an `EncoderStage`, as Amaranth expressions."""

    def contents(self, encoder: Any) -> Mapping[str, NDArray[Any]]:
        """Return each table's integers, as entries x D. A table that is `per_feature` is features x entries x D."""

    def term(self, feature: Any, tables: Tables, register: Register) -> Any:
        """Return what one feature adds to one dimension."""

    def finish(self, total: Any, tables: Tables, register: Register) -> Any:
        """Return one element of the query, in two's complement. A one-bit element is 1 for -1, and 0 for +1."""


class ScanCircuit(Protocol):
    """The logic of a `ScanStage`, as Amaranth expressions. All the values that its methods receive are unsigned."""

    def contents(self, encoder: Any) -> Mapping[str, NDArray[Any]]:
        """Return each table's integers, as `EncoderCircuit.contents` does."""

    def term(self, features: list[Any], tables: Tables, register: Register) -> Any:
        """Return one dimension's term for one cycle's features.

        A `per_feature` table has the entries of each of those features in turn.
        """

    def update(self, state: Any, terms: list[Any], index: Any) -> Any:
        """Return the next state of dimension d. `terms[k]` is of dimension (d - k) mod D; `index` counts the cycles."""

    def finish(self, state: Any, tables: Tables, register: Register) -> Any:
        """Return one element of the query, as `EncoderCircuit.finish` does."""
