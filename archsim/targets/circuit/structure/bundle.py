"""The first training pass. Rows arrive class by class, and each class's sum leaves in windows."""

from dataclasses import dataclass

from archsim.targets.circuit.structure.pipeline import Stage
from archsim.targets.circuit.structure.ram import Ram

TRAIN_TAG_BITS = 2
"""A training row's tag has two flags, which mark the first and the last row of its class."""

WRITES_IN_FLIGHT = 8
"""The most words that a read-modify-write loop has read and not yet written back."""


@dataclass(frozen=True)
class Bundle(Stage):
    """Adds up the encoded rows of each class."""

    name = "bundle"
    window: int
    windows: int
    query_bits: int
    sum_bits: int

    @property
    def per_beat(self) -> dict[str, int]:
        return {"dimensions": self.window}

    @property
    def memories(self) -> dict[str, Ram]:
        return {"sums": Ram(self.windows, self.window * self.sum_bits, loaded=False, written=True)}
