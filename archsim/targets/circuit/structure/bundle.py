"""The first training pass. Rows arrive class by class, and each class's sum leaves in windows."""

from dataclasses import dataclass

from archsim.targets.circuit.structure.pipeline import Stage
from archsim.targets.circuit.structure.ram import Ram

TRAIN_TAG_BITS = 2
"""A training row says whether it is its class's first, and whether its last."""

WRITES_IN_FLIGHT = 8
"""The most words that a read-modify-write loop has read and not yet written back."""


@dataclass(frozen=True)
class Bundle(Stage):
    """Adds encoded rows."""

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
