"""The plans of the hyperdimensional classifiers: which kernels run, on which batches, in which order."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from archsim.learning.datapath import Datapath
from archsim.learning.learner import Learner
from archsim.schema.base import Phase
from archsim.schema.trace import Trace
from archsim.targets.processor import memory
from archsim.targets.processor.code.search import Search
from archsim.targets.processor.encoders import EncoderKernels
from archsim.targets.processor.routine import Routine
from archsim.targets.processor.work import LABEL_BYTES, Access, Batch, Kernel, Plan, Programs, Stream, sizes, word_bytes

_KEEP_BATCH = 256
"""The batch size for encoding when the encodings are kept. Encoding does not depend on the order of the rows."""


@dataclass(frozen=True)
class HdcPrograms(Programs):
    """The programs of an HDC classifier. A subclass gives the encoder's kernels, and the rest is shared."""

    algorithm: Learner

    @abstractmethod
    def encoder(self, trace: Trace, path: Datapath, point: Mapping[str, Any]) -> EncoderKernels: ...

    def datapath(self, trace: Trace) -> Datapath:
        return self.algorithm.datapath(trace.features, len(trace.class_rows))

    def search(self, trace: Trace, point: Mapping[str, Any]) -> Search:
        """Return the search routine of the generated C."""
        return Search(self.datapath(trace))

    def learning(self, trace: Trace, point: Mapping[str, Any]) -> tuple[Routine, Routine]:
        return self.search(trace, point).learning()

    def variants(self, phase: Phase) -> list[dict[str, Any]]:
        if phase == "retrain":
            return [{"encodings": choice} for choice in ("recompute", "keep")]
        return [{"trainer": "bundle"} if phase == "train" else {}]

    def is_batched(self, phase: Phase) -> bool:
        return phase != "retrain"

    def plan(self, phase: Phase, trace: Trace, point: Mapping[str, Any]) -> Plan:
        path = self.datapath(trace)
        planner = Planner(self.encoder(trace, path, point), path, trace, self.algorithm.input_bits)
        if phase == "retrain":
            return planner.retrain(point["encodings"] == "keep")
        return planner.infer(point["batch"]) if phase == "inference" else planner.bundled(point["batch"])


class Planner:
    def __init__(self, encoder: EncoderKernels, path: Datapath, trace: Trace, input_bits: int) -> None:
        self._encoder, self._path, self._trace = encoder, path, trace
        self.row_bytes = trace.features * word_bytes(input_bits)
        self._query_bytes = memory.query_bytes(path)
        self._sum_bytes = path.classes * path.dim * memory.SUM_BYTES

    def infer(self, batch: int) -> Plan:
        stream = self.fed(
            self._trace.queries,
            batch,
            lambda rows: (*self._encoder.kernels(rows), memory.search(self._path, rows)),
            LABEL_BYTES,
        )
        constants = self._encoder.constant_bytes + memory.model_bytes(self._path)
        return Plan((stream,), (stream[0][0],), constants, batch * (self.row_bytes + self._query_bytes))

    def bundled(self, batch: int) -> Plan:
        stream = self.fed(
            self._trace.items("train"),
            batch,
            lambda rows: (*self._encoder.kernels(rows), memory.bundle(self._path, rows)),
        )
        return self.first_pass([stream], batch * (self.row_bytes + self._query_bytes))

    def first_pass(self, streams: list[Stream], working_bytes: float) -> Plan:
        streams.append(((Batch(download=self._sum_bytes), 1),))
        constants, variables = self._encoder.constant_bytes, working_bytes + self._sum_bytes
        return Plan(tuple(streams), (streams[0][0][0],), constants, variables, host_steps=self._trace.host_steps)

    def retrain(self, keep: bool) -> Plan:
        """Return the plan of retraining. Each batch needs the previous batch's updates, so batches never overlap."""
        path, rows = self._path, self._trace.updates.shape[1]
        kept_bytes = rows * self._query_bytes * keep

        def ahead(size: int) -> tuple[Kernel, ...]:
            if not keep:
                return ()
            *early, last = self._encoder.kernels(size)
            return (*early, last.fused({}, Access(size * self._query_bytes, kept_bytes)))

        def step(size: int, wrong: int) -> Batch:
            search = memory.search(path, size)
            if keep:
                search = search.fused({}, Access(size * self._query_bytes, kept_bytes, self._query_bytes))
            return Batch((*(() if keep else self._encoder.kernels(size)), search, memory.update(path, wrong)))

        prepared = self.fed(rows, _KEEP_BATCH, ahead)
        steps = tuple((step(*kind), times) for kind, times in _batch_kinds(self._trace).items())
        returned = ((Batch(download=memory.model_bytes(path)), 1),)
        batch = min(rows, self._trace.batch)
        working = max(batch, min(rows, _KEEP_BATCH) * keep) * self.row_bytes + batch * self._query_bytes
        return Plan(
            (prepared, steps, returned),
            (Batch(ahead(batch), batch * self.row_bytes), step(batch, int(self._trace.updates[0, :batch].sum()))),
            self._encoder.constant_bytes,
            working + kept_bytes + memory.model_bytes(path) + memory.master_bytes(path),
            staged_bytes=rows * self.row_bytes * (not keep),
        )

    def fed(self, rows: int, batch: int, kernels: Callable[[int], tuple[Kernel, ...]], answer: int = 0) -> Stream:
        """Return a stream that uploads and runs `rows` in batches, and downloads `answer` bytes per row."""
        return tuple(
            (Batch(kernels(size), size * self.row_bytes, size * answer), times) for size, times in sizes(rows, batch)
        )


@lru_cache(maxsize=2)
def _batch_kinds(trace: Trace) -> Counter[tuple[int, int]]:
    """Count the batches of retraining by their size and their number of updates."""
    kinds, start = Counter[tuple[int, int]](), 0
    for size, times in sizes(trace.updates.shape[1], trace.batch):
        for epoch in trace.updates:
            counts = np.bincount(epoch[start : start + size * times].reshape(times, size).sum(axis=1))
            kinds.update({(size, int(wrong)): int(counts[wrong]) for wrong in np.flatnonzero(counts)})
        start += size * times
    return kinds
