"""A design: stages joined by channels."""

from dataclasses import dataclass
from typing import ClassVar, TypeVar

from archsim.arith import index_bits
from archsim.design.ram import Ram
from archsim.schema.base import Phase
from archsim.schema.fabric import Fabric


@dataclass(frozen=True)
class Stage:
    name: ClassVar[str]

    @property
    def memories(self) -> dict[str, Ram]:
        return {}


@dataclass(frozen=True)
class Channel:
    """A queue with credits: the sender claims a slot before it starts the work that will fill it.

    A channel of no width carries no data of its own. It guards a register or a memory that two
    stages share, or a memory word that is still being written.
    """

    name: str
    owner: str
    """The stage under which its resources are reported."""
    depth: int
    width: int = 0
    guard: bool = False
    """Whether it has only credits, which its sender gets back when something is finished."""


@dataclass(frozen=True)
class Input(Stage):
    """The stream of rows."""

    name = "input"
    bits: int
    tag_bits: int = 0
    sends: str = "features"


@dataclass(frozen=True)
class Output(Stage):
    """The stream of results."""

    name = "output"
    bits: int


@dataclass(frozen=True)
class Dram(Stage):
    """The board's memory, which answers reads in order."""

    name = "dram"
    words: int
    bits: int

    @property
    def address_bits(self) -> int:
        return index_bits(self.words)


READS_IN_FLIGHT = 64

S = TypeVar("S", bound=Stage)


@dataclass(frozen=True)
class Pipeline:
    phase: Phase
    stages: tuple[Stage, ...]
    channels: tuple[Channel, ...]
    fabric: Fabric

    def find(self, kind: type[S]) -> S | None:
        return next((stage for stage in self.stages if type(stage) is kind), None)

    def __getitem__(self, kind: type[S]) -> S:
        stage = self.find(kind)
        if stage is None:
            raise KeyError(kind.name)
        return stage
