"""The `algorithm` keys of `lookhd-logic`."""

import math
from typing import Literal, Self

from pydantic import Field, model_validator

from archsim.plugin.learning import InputKeys
from archsim.plugin.values import MAX_DIM, ceil_div, index_bits

MOST_ADDRESS_BITS = 8
_READERS = 5
"""The mean number of chunk inputs that read each quantizer, if `quantizers` is not set."""
_FEW_FEATURES, _MANY_FEATURES, _MOST_NOISE = 16, 512, 1.2


class LogicKeys(InputKeys):
    """A few small tables for each class, which an FPGA holds as logic."""

    family: Literal["lookhd-logic"] = "lookhd-logic"
    """Selects the classifier that is trained to be compiled into logic."""
    levels: int = Field(2, ge=2, le=16)
    """The number of levels of a quantizer."""
    chunk: int = Field(6, ge=1, le=MOST_ADDRESS_BITS)
    """The number of quantizers whose levels address one table. Their levels may take up to 8 bits in all."""
    class_chunks: int = Field(12, ge=1, le=1024)
    """The number of chunks for each class. Change this key first to trade LUTs against accuracy."""
    table_bits: int = Field(2, ge=1, le=8)
    """The bit width of a table's row."""
    quantizers: int | None = Field(None, ge=1, le=16_384)
    """The largest number of quantizers, which all the chunks share.

    If it is not set, it is a fifth of all the chunks' inputs, and at least half of the inputs of one class's chunks.
    """
    epochs: int = Field(40, ge=1, le=1000)
    """The length of training, in passes over the training rows. The stages of training share it."""
    epoch_rows: int = Field(0, ge=0, le=100_000)
    """The smallest number of rows in an epoch. A smaller training set is sampled repeatedly to reach it."""
    batch: int = Field(128, ge=1, le=MAX_DIM)
    """The number of rows in each step of gradient descent."""
    learning_rate: float = Field(0.03, gt=0, le=1)
    """The peak step size of gradient descent."""
    teaching: float = Field(0.7, ge=0, le=1)
    """The weight of the teacher network's answers in the training targets, beside that of the labels.

    At 0, no teacher is trained.
    """
    noise: float | None = Field(None, ge=0, le=4)
    """How far training perturbs each row, as a multiple of the spread within a class.

    If it is not set, it rises from 0 at 16 features to 1.2 at 512 features. Try 0.3 for images.
    """

    @model_validator(mode="after")
    def _tables_are_small(self) -> Self:
        if (bits := self.chunk * index_bits(self.levels)) > MOST_ADDRESS_BITS:
            raise ValueError(
                f"{self.chunk} features of {self.levels} levels make an address of {bits} bits, but the limit is "
                f"{MOST_ADDRESS_BITS}; lower algorithm.chunk or algorithm.levels"
            )
        return self

    def most_quantizers(self, classes: int) -> int:
        """Return the limit on quantizers. With few classes, it is at least half the inputs of one class's chunks."""
        places = self.class_chunks * self.chunk
        return self.quantizers or max(ceil_div(classes * places, _READERS), ceil_div(places, 2), self.chunk)

    def steps(self, rows: int) -> int:
        return self.epochs * ceil_div(max(rows, self.epoch_rows), self.batch)

    def noise_for(self, features: int) -> float:
        """Return the training noise for this number of features.

        Many features are redundant and tolerate much noise. With few features, noise would blur the classes.
        """
        plenty = math.log(features / _FEW_FEATURES) / math.log(_MANY_FEATURES / _FEW_FEATURES)
        return min(max(plenty, 0.0), 1.0) * _MOST_NOISE if self.noise is None else self.noise
