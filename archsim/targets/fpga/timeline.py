"""What each stage does in each cycle of a range. The program outside the range is fast-forwarded."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from archsim.schema.base import Phase
from archsim.targets.circuit.timing import engine, forward
from archsim.targets.circuit.timing.engine import State
from archsim.targets.circuit.timing.program import Block, Node, Order, Step, activity
from archsim.targets.fpga.costing import Design


class Span(NamedTuple):
    state: str
    """One of the four states that `StageResult` counts."""
    start: int
    stop: int
    query: int | None = None
    """The index of the query that a busy stage of inference is working on."""


@dataclass(frozen=True)
class Timeline:
    phase: Phase
    clock_mhz: float
    cycles: range
    stages: dict[str, list[Span]]
    """The spans of each stage, which cover `cycles` in order and without gaps."""


def record(design: Design, cycles: range) -> Timeline:
    """Record each stage's states over `cycles`, which must lie within the phase."""
    recorder = _Recorder(design, cycles)
    recorder.visit(design.schedule.program)
    for stage, clock in recorder.state.clocks.items():
        recorder.add(stage, Span("idle", clock, cycles.stop))
    return Timeline(design.pipeline.phase, design.ports.clock_mhz, cycles, recorder.spans)


class _Recorder:
    def __init__(self, design: Design, cycles: range) -> None:
        self.state = design.empty(design.schedule.program)
        self.spans: dict[str, list[Span]] = {stage.name: [] for stage in design.pipeline.stages}
        self._cycles = cycles
        self._per_query = activity(design.schedule.first) if design.pipeline.phase == "inference" else Counter()
        self._busy: Counter[str] = Counter()

    def visit(self, node: Node) -> None:
        """Run a piece, splitting it until each part lies wholly outside the range or is small enough to record."""
        clocks, stop = self.state.clocks, self._cycles.stop
        if min(clocks.values()) >= stop or not node.scope.stages:
            return
        if all(clocks[stage] >= stop for stage in node.scope.stages):
            # A stage that is still within the range may be waiting for this piece's tokens.
            forward.run(node, self.state)
        elif self._skipped(node):
            self._busy += activity(node)
        elif pieces := _pieces(node):
            for piece in pieces:
                self.visit(piece)
        else:
            self._watch(node)

    def _skipped(self, node: Node) -> bool:
        def early(state: State) -> bool:
            return all(state.clocks[stage] < self._cycles.start for stage in node.scope.stages)

        if not early(self.state):
            return False
        trial = State(dict(self.state.clocks), dict(self.state.queues))
        forward.run(node, trial)
        if early(trial):
            self.state = trial
        return self.state is trial

    def _watch(self, node: Node) -> None:
        free, stalls = dict(self.state.clocks), self.state.blocked
        stalls.clear()

        def observe(step: Step, start: int) -> None:
            stage = step.stage
            query = self._busy[stage] // self._per_query[stage] if self._per_query[stage] else None
            waits, fed = free[stage] + step.lead, start - stalls.pop(stage)
            self.add(stage, Span("busy", free[stage], waits, query))
            self.add(stage, Span("starved", waits, fed))
            self.add(stage, Span("blocked", fed, start))
            self.add(stage, Span("busy", start, start + step.cycles, query))
            self._busy[stage] += step.lead + step.cycles
            free[stage] = start + step.cycles

        engine.run(node, self.state, observer=observe)

    def add(self, stage: str, span: Span) -> None:
        """Add a span, clipped to the range and merged with the previous span if they match."""
        spans, start, stop = self.spans[stage], max(span.start, self._cycles.start), min(span.stop, self._cycles.stop)
        if start >= stop:
            return
        if spans and (spans[-1].state, spans[-1].query) == (span.state, span.query):
            start = spans.pop().start
        spans.append(Span(span.state, start, stop, span.query))


def _pieces(node: Node) -> tuple[Node, ...]:
    """Split `node` into consecutive parts. Adjacent steps may wait for each other, so they stay together."""
    if isinstance(node, Step):
        return ()
    if node.order is not None:
        indices, half = node.order.indices, len(node.order.indices) // 2
        if not half:
            return (node.parts[indices[0]],)
        return replace(node, order=Order(indices[:half])), replace(node, order=Order(indices[half:]))
    if node.repeat > 1:
        return Block(node.parts, node.repeat // 2), Block(node.parts, node.repeat - node.repeat // 2)
    return node.parts if node.repeat and any(isinstance(part, Block) for part in node.parts) else ()
