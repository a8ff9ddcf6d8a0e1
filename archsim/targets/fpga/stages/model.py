"""The cost model of one stage."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from archsim.arith import index_bits
from archsim.schema.trace import HostStep
from archsim.targets.circuit.structure.pipeline import ByStage, Stage
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.fpga.cells import Cells, registers
from archsim.targets.fpga.mapper import Mapper


@dataclass(frozen=True)
class StageModel:
    """The primitives and the latency of one stage."""

    parts: Mapping[str, Cells]
    """The primitives, by the activity in which they work.

    An activity is a stage's busy cycles, a FIFO's transfers, or an entry of a step's `work`.
    """
    latency: int
    """The cycles from an active cycle until the next stage can read what it sent."""
    write_latency: int = 0
    """The cycles from an active cycle until the word that it changes can be read again."""
    waits_for: tuple[str, ...] = ()
    """The stages that cannot work while this one does. This is used only to rank designs."""
    host_steps: tuple[HostStep, ...] = ()
    """The steps that the host must run to prepare this stage."""
    note: str = ""


MODELS: ByStage[Callable[[Any, Mapper], StageModel]] = ByStage("costs")


class Delays:
    """A stage's shift registers: one for each signal, as long as the signal's latest use needs."""

    def __init__(self, cells: Mapper) -> None:
        self._cells = cells
        self._bits: defaultdict[str, int] = defaultdict(int)
        self._copies = 0

    def use(self, signal: str, bits: int, cycles: int) -> None:
        self._bits[signal] = max(self._bits[signal], bits * cycles)

    def sum_ports(self, at: int, lanes: int, restarts: bool = True) -> None:
        """Add the flags that reach the accumulators of `lanes` lanes, `at` cycles after the active cycle."""
        self.use("fire", 1, at)
        self.use("first", restarts, at)
        self._copies += (1 + restarts) * (self._cells.copies(1, lanes) - 1)

    def read(self, ram: Ram, address: str, at: int) -> Cells:
        """Return a memory's cells, and delay its `address` so that the word arrives after `at` cycles."""
        asked_at = at - self._cells.read_cycles(ram)
        self.use(address, ram.address_bits, asked_at)
        self.use("fire", self._cells.in_block_ram(ram), asked_at)
        return self._cells.memory(ram)

    @property
    def cells(self) -> Cells:
        return registers(sum(self._bits.values()) + self._copies)


def load_decoder(stage: Stage, cells: Mapper) -> Cells:
    memories = stage.memories
    return cells.gate(index_bits(len(memories)) + 1) * sum(ram.on_the_bus(cells.fabric) for ram in memories.values())
