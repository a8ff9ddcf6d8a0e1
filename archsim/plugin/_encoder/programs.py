"""A plug-in's encoder on a processor, derived from the description of its work."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from archsim.plugin._encoder.description import Work
from archsim.plugin.algorithm import Offers
from archsim.plugin.c import Routine, Search
from archsim.plugin.programs import (
    Access,
    EncoderKernels,
    HdcPrograms,
    Kernel,
    adds,
    macs,
    query_bytes,
    total,
    whole,
    word_bytes,
)
from archsim.plugin.values import Datapath, Trace

_CYCLES_PER_OPERATION = 6
"""An assumption for plain C, in which an operation comes with its loads, its store and its share of a loop."""
_CYCLES_PER_ELEMENT = 7
"""The cycles per element of the loop that adds up the query: a load, an add, a count and a branch."""
_CODE_BYTES = 250
"""The assumed size of the encoder's code, which is a few small loops."""


class Described(Protocol):
    """What these programs need of an `EncoderAlgorithm`."""

    @property
    def dim(self) -> int: ...

    @property
    def input_bits(self) -> int: ...

    def work(self, features: int) -> Work | None: ...

    def datapath(self, features: int, classes: int) -> Datapath: ...

    def offers(self) -> Offers: ...


def work_of(algorithm: Described, features: int) -> Work:
    """Return the algorithm's own `work`, or else the work of a product with a matrix."""
    weights = features * algorithm.dim
    return algorithm.work(features) or Work(multiply_adds=weights, bits=algorithm.input_bits, table_bytes=weights)


def _read_bytes(work: Work) -> int:
    return work.table_bytes if work.read_bytes is None else work.read_bytes


@dataclass(frozen=True)
class _Kernels(EncoderKernels):
    work: Work
    row_bytes: int
    path: Datapath

    @property
    def constant_bytes(self) -> float:
        return self.work.table_bytes

    def kernels(self, rows: int) -> tuple[Kernel, ...]:
        work = self.work
        operations = total(adds(work.bits, rows * work.adds), macs(work.bits, rows * work.multiply_adds))
        tables, queries = Access(rows * _read_bytes(work), work.table_bytes), whole(rows * query_bytes(self.path))
        return (Kernel("encode", operations, (Access(rows * self.row_bytes), tables, queries), rows * self.path.dim),)


@dataclass(frozen=True)
class EncoderPrograms(HdcPrograms):
    for_channels: Callable[[int | None], Described]

    def datapath(self, trace: Trace) -> Datapath:
        return self.for_channels(trace.channels).datapath(trace.features, len(trace.class_rows))

    def encoder(self, trace: Trace, path: Datapath, point: Mapping[str, Any]) -> EncoderKernels:
        row_bytes = trace.features * word_bytes(self.algorithm.input_bits)
        return _Kernels(work_of(self.for_channels(trace.channels), trace.features), row_bytes, path)

    def search(self, trace: Trace, point: Mapping[str, Any]) -> Search:
        path = self.datapath(trace)
        return Search(path, working_bits=max(2, path.query_bits))

    def routines(self, trace: Trace, point: Mapping[str, Any]) -> tuple[Routine, ...] | None:
        algorithm = self.for_channels(trace.channels)
        if not algorithm.offers().c:
            return None
        work = work_of(algorithm, trace.features)
        cycles = work.c_cycles or _CYCLES_PER_OPERATION * (work.adds + work.multiply_adds)
        encode = Routine(
            "encode",
            turns={},
            table_bytes=work.table_bytes,
            ram_bytes=work.ram_bytes,
            read_bytes=_read_bytes(work),
            own_cycles=cycles + _CYCLES_PER_ELEMENT * algorithm.dim,
            own_code_bytes=_CODE_BYTES,
        )
        return encode, self.search(trace, point).routine()

    def notes(self, trace: Trace) -> list[str]:
        algorithm, name = self.for_channels(trace.channels), self.algorithm.name
        work = algorithm.work(trace.features)
        if work is None:
            return [f"without `work`, the encoder of {name} is assumed to multiply by a features x D matrix"]
        if algorithm.offers().c and work.c_cycles is None:
            rate = f"{_CYCLES_PER_OPERATION} cycles per operation"
            return [f"without `c_cycles` in its `work`, the C of {name} is assumed to take {rate}"]
        return []
