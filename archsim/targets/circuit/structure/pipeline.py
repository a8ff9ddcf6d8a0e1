"""The structure of a design: stages that are connected by FIFOs."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Generic, TypeVar, cast

from archsim.arith import index_bits
from archsim.schema.base import Phase
from archsim.schema.fabric import Fabric, FpgaFabric
from archsim.targets.circuit.structure import broadcast
from archsim.targets.circuit.structure.ram import Ram


@dataclass(frozen=True)
class Stage:
    name: ClassVar[str]

    @property
    def per_beat(self) -> dict[str, int]:
        """What the stage handles per active cycle, such as 4 `features` by 16 `dimensions`. Reports show it."""
        return {}

    @property
    def memories(self) -> dict[str, Ram]:
        return {}


@dataclass(frozen=True)
class Channel:
    """A FIFO with credits. The sender claims a slot before it starts the work that will fill the slot.

    A FIFO of zero width carries no data. It guards a register or a memory that two stages share, or a memory word that
    is still being written.
    """

    name: str
    owner: str
    """The stage under which its resources are reported."""
    depth: int
    width: int = 0
    guard: bool = False
    """Whether it has only credits and no words. The sender gets a credit back when the guarded work is finished."""
    relays: bool = False
    """Whether a slot can be claimed in the cycle in which it is freed, so that one slot passes a word per cycle."""


@dataclass(frozen=True)
class Input(Stage):
    """The stream of rows."""

    name = "input"
    bits: int
    tag_bits: int = 0
    sends: str = "features"

    @property
    def per_beat(self) -> dict[str, int]:
        return {"bits": self.bits}


@dataclass(frozen=True)
class Output(Stage):
    """The stream of results."""

    name = "output"
    bits: int

    @property
    def per_beat(self) -> dict[str, int]:
        return {"bits": self.bits}


@dataclass(frozen=True)
class Dram(Stage):
    """The board's memory, which answers reads in order."""

    name = "dram"
    words: int
    bits: int

    @property
    def per_beat(self) -> dict[str, int]:
        return {"bits": self.bits}

    @property
    def address_bits(self) -> int:
        return index_bits(self.words)


READS_IN_FLIGHT = 64

S = TypeVar("S", bound=Stage)
F = TypeVar("F")
G = TypeVar("G")


@dataclass(frozen=True)
class Pipeline:
    phase: Phase
    stages: tuple[Stage, ...]
    channels: tuple[Channel, ...]
    fabric: Fabric

    @property
    def family(self) -> FpgaFabric:
        """The fabric of a design that is known to be for an FPGA."""
        assert isinstance(self.fabric, FpgaFabric)
        return self.fabric

    def registered(self) -> "Pipeline":
        """Return this pipeline with its broadcasts registered."""
        return replace(self, fabric=broadcast.registered(self.fabric))

    def find(self, kind: type[S]) -> S | None:
        return next((stage for stage in self.stages if type(stage) is kind), None)

    @property
    def last(self) -> Stage:
        """The stage that sends the results."""
        return self.stages[-2]

    def __getitem__(self, kind: type[S]) -> S:
        stage = self.find(kind)
        if stage is None:
            raise KeyError(kind.name)
        return stage


class ByStage(Generic[F]):
    """A table with a function for each kind of stage. A subclass that has no entry uses its parent's.

    `@MODELS.of(Search)` above a function registers it, and `MODELS[stage]` finds it. An algorithm keeps its stages in
    `stages.py`, their models in `costs` and their circuits in `rtl`. A table imports only the module that it needs,
    `costs` or `rtl`, when it first meets one of the algorithm's stages. So the RTL never has to import the model that
    it checks, nor the reverse.
    """

    def __init__(self, module: str) -> None:
        self._module = module
        self._entered: dict[type, F] = {}
        self._found: dict[type, F | None] = {}

    def of(self, *kinds: type[Stage]) -> Callable[[G], G]:
        def enter(function: G) -> G:
            self._entered |= dict.fromkeys(kinds, cast(F, function))
            return function

        return enter

    def get(self, stage: Stage) -> F | None:
        if (kind := type(stage)) not in self._found:
            if kind.__module__.endswith(".stages"):
                importlib.import_module(kind.__module__.removesuffix("stages") + self._module)
            self._found[kind] = next((self._entered[each] for each in kind.__mro__ if each in self._entered), None)
        return self._found[kind]

    def __getitem__(self, stage: Stage) -> F:
        if (function := self.get(stage)) is None:
            raise KeyError(type(stage).__name__)
        return function
