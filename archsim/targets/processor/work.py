"""Describes the work of a phase in terms that apply to any processor."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from archsim.schema.base import Phase
from archsim.schema.processor import Arithmetic
from archsim.schema.trace import HostStep, Trace
from archsim.targets.processor.routine import Routine

_ADDS: dict[int, Arithmetic] = {1: "add8", 2: "add16", 4: "add32"}
_MACS: dict[int, Arithmetic] = {1: "mac8", 2: "mac16", 4: "mac32"}
_MAX_SPLIT = 32
"""The most threads that share a long sum. It is also the fewest terms that each of them adds."""

LABEL_BYTES = 2

Operations = Mapping[Arithmetic, float]


@dataclass(frozen=True)
class Access:
    """A read or write of `moved` bytes in an array of `footprint` bytes."""

    moved: float
    footprint: float = math.inf
    """The size of the array. It is infinite for a stream, which no cache can serve."""
    piece: float | None = None
    """The bytes at each scattered address, or None if the addresses are sequential."""


@dataclass(frozen=True)
class Kernel:
    """One call of a compute kernel."""

    name: str
    operations: Operations
    accesses: tuple[Access, ...]
    threads: float
    """The number of independent pieces of work."""
    results: float = 0
    """The number of elements that a matrix product outputs."""
    cycles: float | None = None
    """The core's cycles, if the code is known. They then include the operations and the loads."""

    def fused(self, operations: Operations, *accesses: Access) -> "Kernel":
        """Return this kernel with more operations and accesses fused into it."""
        return replace(self, operations=total(self.operations, operations), accesses=self.accesses + accesses)


@dataclass(frozen=True)
class Batch:
    """A sequence of kernels. A GPU with its own memory first receives `upload` bytes, and then returns `download`."""

    kernels: tuple[Kernel, ...] = ()
    upload: float = 0
    download: float = 0


Stream = tuple[tuple[Batch, int], ...]
"""A sequence of batches, each with a repeat count. The transfers of one batch overlap the kernels of another."""


@dataclass(frozen=True)
class Plan:
    """The work of one phase. Each stream ends before the next starts."""

    streams: tuple[Stream, ...]
    first: tuple[Batch, ...]
    """The steps that the first batch of rows goes through, from which the latency follows."""
    constant_bytes: float
    variable_bytes: float
    staged_bytes: float = 0
    """The bytes of the rows that a GPU keeps in its memory, so that they cross the link only once."""
    host_steps: tuple[HostStep, ...] = ()


def word_bytes(bits: int) -> int:
    """Return the bytes of the narrowest machine integer that holds `bits`."""
    return 1 << max(0, (bits - 1).bit_length() - 3)


def packed_bytes(bits: int) -> float:
    """Return the bytes per stored weight. Weights of up to 4 bits share a byte."""
    return (1 << (bits - 1).bit_length()) / 8


def adds(bits: int, count: float) -> Operations:
    size = word_bytes(bits)
    return {_ADDS[min(size, 4)]: count * max(1, size // 4)}


def macs(bits: int, count: float) -> Operations:
    """Return `count` multiply-adds whose wider operand has `bits` bits."""
    return {_MACS[min(word_bytes(bits), 4)]: count}


def unpacking(bits: int, count: float) -> Operations:
    """Return the operations that unpack weights which share a byte: one shift and one mask per weight."""
    return adds(8, 2 * count) if packed_bytes(bits) < 1 else {}


def total(*parts: Operations) -> Operations:
    counts: Counter[Arithmetic] = Counter()
    for part in parts:
        counts.update(part)
    return counts


def whole(size: float) -> Access:
    """Return one pass over an array that is reused, and therefore stays in any cache that can hold it."""
    return Access(size, size)


def product(name: str, results: int, depth: int, operations: Operations, accesses: Iterable[Access]) -> Kernel:
    """Return the kernel of a matrix product, blocked so that each operand is fetched once."""
    split = min(_MAX_SPLIT, max(1, depth // _MAX_SPLIT))
    return Kernel(name, operations, tuple(accesses), results * split, results)


def sizes(rows: int, batch: int) -> list[tuple[int, int]]:
    """Split `rows` into batches, and return each batch size with its count."""
    full, rest = divmod(rows, batch)
    return [(size, times) for size, times in ((batch, full), (rest, 1)) if size and times]


class Programs(ABC):
    """The variants in which a processor can run one algorithm.

    A variant is a dict of the hardware keys that select it.
    """

    def notes(self, trace: Trace) -> list[str]:
        """Return notes on the assumptions that affect the cost estimate."""
        return []

    def variants(self, phase: Phase) -> list[dict[str, Any]]:
        return [{}]

    def unasked(self, variant: Mapping[str, Any]) -> bool:
        """Whether the variant may be chosen when the user has not named it."""
        return True

    def is_batched(self, phase: Phase) -> bool:
        """Whether `hardware.batch` applies. If the order of the rows matters, the algorithm sets the batch size."""
        return phase == "inference"

    def routines(self, trace: Trace, point: Mapping[str, Any]) -> tuple[Routine, ...] | None:
        """Return the routines that the algorithm's C runs per row of inference, or None if it has no C."""
        return None

    def learning(self, trace: Trace, point: Mapping[str, Any]) -> tuple[Routine, Routine] | None:
        """Return the routines for a misclassified row and for the end of its batch, or None if the C cannot learn."""
        return None

    @abstractmethod
    def plan(self, phase: Phase, trace: Trace, point: Mapping[str, Any]) -> Plan:
        """Return the plan of a phase. `point` is a variant, with its `batch` if the phase is batched."""
