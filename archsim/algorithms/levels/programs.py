"""The ways in which a processor runs baseline HDC and LookHD."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from archsim.algorithms.levels import kernels
from archsim.algorithms.levels.code import EncoderCode, FoldedCode
from archsim.algorithms.levels.kernels import FoldedTable, Levels
from archsim.algorithms.levels.keys import LevelKeys, LookHDKeys
from archsim.plugin.c import Routine, Search
from archsim.plugin.programs import LABEL_BYTES, Batch, HdcPrograms, Plan, Planner, Stream
from archsim.plugin.values import Datapath, HostStep, Phase, Trace


@dataclass(frozen=True)
class LevelPrograms(HdcPrograms):
    algorithm: LevelKeys

    def variants(self, phase: Phase) -> list[dict[str, Any]]:
        has_table = isinstance(self.algorithm, LookHDKeys)
        names = ["direct", "table"] if has_table else ["direct"]
        if phase == "inference":
            # With `fold_bits`, the rounded table is the model, so no other encoder gives the same answers.
            names = ["folded"] if self.algorithm.fold_bits else [*names, "folded"]
        encoders, shared = [{"encoder": name} for name in names], super().variants(phase)
        if phase != "train":
            return [encoder | variant for encoder in encoders for variant in shared]
        variants = [variant | encoder for variant in shared for encoder in encoders]
        if has_table:
            variants += [{"trainer": trainer, "encoder": "table"} for trainer in ("counters", "sparse-counters")]
        return variants

    def unasked(self, variant: Mapping[str, Any]) -> bool:
        return bool(variant["encoder"] != "folded")

    def encoder(self, trace: Trace, path: Datapath, point: Mapping[str, Any]) -> Levels:
        return Levels(self.algorithm, path, trace.features, point["encoder"] == "table")

    def code(self, trace: Trace, point: Mapping[str, Any]) -> EncoderCode | FoldedCode:
        path = self.datapath(trace)
        if point["encoder"] == "folded":
            return FoldedCode(self.algorithm, path, trace.features)
        return EncoderCode(self.algorithm, path, trace.features, point["encoder"] == "table")

    def search(self, trace: Trace, point: Mapping[str, Any]) -> Search:
        code = self.code(trace, point)
        assert isinstance(code, EncoderCode)
        return code.search

    def routines(self, trace: Trace, point: Mapping[str, Any]) -> tuple[Routine, ...]:
        code = self.code(trace, point)
        return (code.routine(),) if isinstance(code, FoldedCode) else (code.routine(), code.search.routine())

    def plan(self, phase: Phase, trace: Trace, point: Mapping[str, Any]) -> Plan:
        if point["encoder"] != "folded" and point.get("trainer", "bundle") == "bundle":
            return super().plan(phase, trace, point)
        levels = self.encoder(trace, self.datapath(trace), point)
        planner = Planner(levels, levels.path, trace, self.algorithm.input_bits)
        if phase == "inference":
            return _folded(planner, FoldedTable(levels), trace, point["batch"])
        return _counted(planner, levels, trace, point["batch"], point["trainer"] == "sparse-counters")


def _folded(planner: Planner, table: FoldedTable, trace: Trace, batch: int) -> Plan:
    stream = planner.fed(trace.queries, batch, lambda rows: (table.kernel(rows),), LABEL_BYTES)
    folding = HostStep("fold the model", 2 * table.entries * table.levels.path.dim)
    return Plan((stream,), (stream[0][0],), table.constant_bytes, batch * planner.row_bytes, host_steps=(folding,))


def _counted(planner: Planner, levels: Levels, trace: Trace, batch: int, sparse: bool) -> Plan:
    """Return the plan of training with counters. The classes are trained in turn, so they share one set of counters."""
    assert trace.occupancy is not None
    largest = max(trace.class_rows)
    occupied = trace.occupancy.sum(axis=1).tolist() if sparse else [None] * len(trace.class_rows)
    streams: list[Stream] = []
    for rows, entries in zip(trace.class_rows, occupied, strict=True):
        streams.append(planner.fed(rows, batch, lambda rows: (kernels.count(levels, largest, rows),)))
        streams.append(((Batch((kernels.weigh(levels, largest, entries),)), 1),))
    return planner.first_pass(streams, min(batch, largest) * planner.row_bytes + kernels.counter_bytes(levels, largest))
