"""The logic of the imported encoders. In hardware a bit of 1 stands for -1, so binding is an exclusive or."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from amaranth.hdl import Cat, Const
from numpy.typing import NDArray

Tables = Mapping[str, list[Any]]
Register = Callable[..., Any]
"""These repeat the types of `archsim.plugin`, which this module must not import because it loads the timing model."""


@dataclass(frozen=True)
class RecordCircuit:
    features: int
    tie: int | None
    query_bits: int

    def contents(self, encoder: Any) -> dict[str, NDArray[Any]]:
        return {"levels": encoder.levels < 0, "keys": encoder.keys[:, None] < 0}

    def term(self, feature: Any, tables: Tables, register: Register) -> Any:
        """Return 1 if the feature's product is -1."""
        return register(Cat(tables["levels"]).bit_select(feature, 1) ^ tables["keys"][0])

    def finish(self, total: Any, tables: Tables, register: Register) -> Any:
        """Return the query element, given the number of products that are -1."""
        if self.tie is None:
            return register((self.features - (total << 1))[: self.query_bits])
        half = self.features // 2
        if self.query_bits == 2:
            return register(Cat(total != half, total > half))
        is_tie_negative = self.tie == -1 and self.features % 2 == 0
        return register(total >= half if is_tie_negative else total > half)


@dataclass(frozen=True)
class SinusoidCircuit:
    phase_bits: int
    angle_bits: int
    sines: tuple[int, ...]
    """For each angle, its sine plus the amplitude. Empty if only signs are kept."""

    def contents(self, encoder: Any) -> dict[str, NDArray[Any]]:
        return {"weights": encoder.weights[:, None], "biases": encoder.biases[None], "offsets": encoder.offsets[None]}

    def term(self, feature: Any, tables: Tables, register: Register) -> Any:
        return register(feature * tables["weights"][0].as_signed())

    def finish(self, total: Any, tables: Tables, register: Register) -> Any:
        # A signed sum that is narrower than a phase is sign-extended to the phase's width.
        phase = total + tables["biases"][0]
        angle, offset = register(phase[self.phase_bits - self.angle_bits : self.phase_bits], tables["offsets"][0])
        if not self.sines:
            return register(angle > offset)
        sine, offset = register(Cat(self._truth_table(bit).bit_select(angle, 1) for bit in range(len(offset))), offset)
        return register(sine - offset)

    def _truth_table(self, bit: int) -> Const:
        return Const(sum((sine >> bit & 1) << angle for angle, sine in enumerate(self.sines)), len(self.sines))
