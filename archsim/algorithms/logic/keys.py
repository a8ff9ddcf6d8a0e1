"""The `algorithm` keys of `lookhd-logic`."""

import math
from typing import Literal, Self

from pydantic import Field, model_validator

from archsim.plugin.learning import InputKeys
from archsim.plugin.values import MAX_DIM, ceil_div, index_bits

MOST_ADDRESS_BITS = 8
_READERS = 5
"""How many places of chunks read each quantizer, on average, if `quantizers` is left out."""
_FEW_FEATURES, _MANY_FEATURES, _MOST_NOISE = 16, 512, 1.2


class LogicKeys(InputKeys):
    family: Literal["lookhd-logic"] = "lookhd-logic"
    levels: int = Field(2, ge=2, le=16)
    chunk: int = Field(6, ge=1, le=MOST_ADDRESS_BITS)
    """The levels that address one table."""
    class_chunks: int = Field(12, ge=1, le=1024)
    """The chunks that each class keeps."""
    table_bits: int = Field(2, ge=1, le=8)
    """The width of a table's row."""
    quantizers: int | None = Field(None, ge=1, le=16_384)
    """The most that all the chunks share. None follows the number of chunks."""
    epochs: int = Field(40, ge=1, le=1000)
    epoch_rows: int = Field(0, ge=0, le=100_000)
    """The fewest rows in an epoch."""
    batch: int = Field(128, ge=1, le=MAX_DIM)
    learning_rate: float = Field(0.03, gt=0, le=1)
    teaching: float = Field(0.7, ge=0, le=1)
    """The weight of a larger network's answers in what is learned, beside that of the labels."""
    noise: float | None = Field(None, ge=0, le=4)
    """How far training moves a row, in units of the spread within a class. None follows the number of features."""

    @model_validator(mode="after")
    def _tables_are_small(self) -> Self:
        if (bits := self.chunk * index_bits(self.levels)) > MOST_ADDRESS_BITS:
            raise ValueError(
                f"{self.chunk} features of {self.levels} levels make an address of {bits} bits, and the limit is "
                f"{MOST_ADDRESS_BITS}; lower algorithm.chunk or algorithm.levels"
            )
        return self

    def most_quantizers(self, classes: int) -> int:
        """A task of few classes gets at least as many as half of one class's places."""
        places = self.class_chunks * self.chunk
        return self.quantizers or max(ceil_div(classes * places, _READERS), ceil_div(places, 2), self.chunk)

    def steps(self, rows: int) -> int:
        return self.epochs * ceil_div(max(rows, self.epoch_rows), self.batch)

    def noise_for(self, features: int) -> float:
        """Many features say much the same and bear much noise. Among few, it would blur the classes."""
        plenty = math.log(features / _FEW_FEATURES) / math.log(_MANY_FEATURES / _FEW_FEATURES)
        return min(max(plenty, 0.0), 1.0) * _MOST_NOISE if self.noise is None else self.noise
