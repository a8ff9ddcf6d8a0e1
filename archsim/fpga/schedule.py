"""The program of a phase: which steps each stage takes for the rows of a trace."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from archsim.design.fold import Fold
from archsim.design.pipeline import Dram, Input, Output, Pipeline, Stage
from archsim.design.rows import Fetch, Gather, Walk
from archsim.design.search import Search, Update
from archsim.design.train import Bundle, Count, Weigh
from archsim.fpga.cells import mapper
from archsim.fpga.ports import Ports
from archsim.fpga.program import CREDIT, Block, Node, Order, Step, block
from archsim.fpga.stages import model_of
from archsim.fpga.stages.model import StageModel
from archsim.schema.trace import Trace

Puts = tuple[tuple[str, int], ...]
Piece = Callable[[bool, bool], Node]
"""Makes one of a run of like pieces, given whether it is the first and whether the last."""

Consumer = Callable[[bool, bool], tuple[Step, ...]]
"""The steps that take one window of a row, given whether it is the first and whether the last."""

_OPENS, _WRONG, _COMMITS = 1, 2, 4


@dataclass(frozen=True)
class Schedule:
    program: Node
    first: Node
    """Up to the first result, from which the latency follows."""


def schedule(pipeline: Pipeline, ports: Ports, trace: Trace) -> Schedule:
    steps = _Steps(pipeline, ports)
    if pipeline.phase == "inference":
        query = steps.folded() if pipeline.find(Fold) else block(steps.searched(opens=False), steps.output)
        return Schedule(block(query, repeat=trace.queries), query)
    if pipeline.phase == "retrain":
        searches = steps.searched(opens=False), steps.searched(opens=True)
        rows = tuple(
            block(searches[kind & _OPENS], steps.updated(bool(kind & _WRONG), bool(kind & _COMMITS)))
            for kind in range(8)
        )
        return Schedule(Block(rows, order=_row_kinds(trace)), rows[_OPENS])
    if pipeline.find(Bundle):
        classes = [_run(rows, steps.bundled) for rows in trace.class_rows]
    else:
        entries = weighed_counters(pipeline[Count], trace)
        classes = [
            block(_run(rows, steps.counted), steps.weighed(count))
            for rows, count in zip(trace.class_rows, entries, strict=True)
        ]
    return Schedule(block(*classes), classes[0])


def batch_ends(trace: Trace) -> NDArray[np.bool_]:
    """For each place in an epoch, whether its row is the last of a batch."""
    place = np.arange(trace.updates.shape[1])
    return np.asarray((place % trace.batch == trace.batch - 1) | (place == place[-1]))


@lru_cache(maxsize=2)
def _row_kinds(trace: Trace) -> Order:
    ends = batch_ends(trace)
    kinds = _OPENS * np.roll(ends, 1) + _COMMITS * ends + _WRONG * trace.updates
    return Order(kinds.ravel().tolist())


def weighed_counters(count: Count, trace: Trace) -> list[int]:
    """For each class, the counters that weighing visits: all, or those of the lane that touched the most."""
    lookup = count.lookup
    if not count.sparse or trace.occupancy is None:
        return [count.counters.depth] * len(trace.class_rows)
    touched = np.ones((len(trace.class_rows), lookup.groups * lookup.lanes), np.int64)
    touched[:, : trace.occupancy.shape[1]] = trace.occupancy
    return list(touched.reshape(-1, lookup.groups, lookup.lanes).sum(axis=1).max(axis=1).tolist())


def _run(count: int, piece: Piece) -> Node:
    if count == 1:
        return piece(True, True)
    middle = block(piece(False, False), repeat=count - 2) if count > 2 else None
    return block(piece(True, False), middle, piece(False, True))


def _burst(
    stage: Stage, beats: int, takes: tuple[str, ...], puts: Puts, claims: tuple[str, ...], sends: Puts
) -> tuple[Step, ...]:
    """Beats of which only the first (`takes`, `puts`) and the last (`claims`, `sends`) meet a queue."""
    if beats == 1:
        return (Step(stage.name, 1, takes + claims, puts + sends),)
    if not claims and not sends:
        return (Step(stage.name, beats, takes, puts),)
    return Step(stage.name, beats - 1, takes, puts), Step(stage.name, 1, claims, sends)


def _free(channel: str, delay: int = 1) -> Puts:
    return ((channel + CREDIT, delay),)


def _claim(channel: str) -> tuple[str, ...]:
    return (channel + CREDIT,)


class _Steps:
    """The pieces of one pipeline's program. Like pieces are one object, which the fast-forward relies on."""

    def __init__(self, pipeline: Pipeline, ports: Ports) -> None:
        self._pipeline, self._ports = pipeline, ports
        wait = ports.stream_interval(pipeline[Output].bits) - 1
        self.output = Step(Output.name, 1, ("results",), _free("results"), lead=wait)
        self._gathers = [stage for stage in pipeline.stages if isinstance(stage, Gather)]
        self._walks = [stage for stage in pipeline.stages if isinstance(stage, Walk)]
        self._row = self._gathered()
        self.bundled = lru_cache(self._bundled)
        self.counted = lru_cache(self._counted)
        self.weighed = lru_cache(self._weighed)
        self.updated = lru_cache(self._updated)

    def _model(self, stage: Stage) -> StageModel:
        return model_of(stage, mapper(self._pipeline.fabric))

    def _send(self, stage: Stage, channel: str) -> Puts:
        return ((channel, self._model(stage).latency),)

    def _gather(self, stage: Gather, first: bool, last: bool) -> Step:
        takes = (stage.takes, *_claim(stage.sends) * first)
        return Step(stage.name, 1, takes, _free(stage.takes) + self._send(stage, stage.sends) * last)

    def _input(self) -> Step:
        stage = self._pipeline[Input]
        return Step(
            stage.name, 1, _claim(stage.sends), ((stage.sends, 1),), self._ports.stream_interval(stage.bits) - 1
        )

    def _gathered(self) -> Node | None:
        """A row, up to the register from which the last stage that walks it takes it."""
        if not self._gathers:
            return None
        gather, *later = self._gathers
        row = _run(gather.beats, lambda first, last: block(self._input(), self._gather(gather, first, last)))
        if not later:
            return row
        return block(row, self._walked(self._walks[0], lambda first, last: (self._gather(later[0], first, last),)))

    def _encoded(self, windows: int, consume: Consumer) -> Node:
        if not self._walks:
            return _run(windows, lambda first, last: block(self._input(), *consume(first, last)))
        return block(self._row, self._walked(self._walks[-1], consume))

    def _walked(self, stage: Walk, consume: Consumer) -> Node:
        """A row, window by window, each followed by the steps that consume it."""

        def window(first: bool, last: bool) -> Node:
            if stage.streamed:
                beats = _run(stage.groups, lambda start, end: self._streamed(stage, first and start, end))
                return block(beats, block(*consume(first, last)))
            takes, puts = (stage.takes,) * first, _free(stage.takes) * first
            steps = _burst(stage, stage.groups, takes, puts, _claim(stage.sends), self._send(stage, stage.sends))
            return block(*steps, *consume(first, last))

        return _run(stage.windows, window)

    def _streamed(self, reader: Walk, starts_row: bool, ends_window: bool) -> Node:
        fetch, turn = self._pipeline[Fetch], self._ports.dram_interval(self._pipeline[Dram].bits)
        sends = self._send(fetch, "requests") + self._send(fetch, "pending") * bool(fetch.pending_bits)
        pending = bool(fetch.pending_bits)
        return block(
            Step(
                fetch.name,
                takes=(reader.takes,) * starts_row + _claim("requests") + _claim("words") + _claim("pending") * pending,
                puts=_free(reader.takes) * starts_row + sends,
            ),
            Step(Dram.name, turn, ("requests",), (*_free("requests"), ("words", turn + self._ports.dram_latency))),
            Step(
                reader.name,
                takes=("words", *("pending",) * pending, *_claim(reader.sends) * ends_window),
                puts=_free("words") + _free("pending") * pending + self._send(reader, reader.sends) * ends_window,
            ),
        )

    def folded(self) -> Node:
        return self._encoded(1, lambda _first, _last: (self.output,))

    def searched(self, opens: bool) -> Node:
        """A row up to its scores. One that `opens` a batch waits for the last batch's updates."""
        stage = self._pipeline[Search]

        def consume(first: bool, last: bool) -> tuple[Step, ...]:
            takes = (
                "windows",
                *_claim("verdicts") * (first and stage.retrains),
                *_claim("batch") * (first and opens),
            )
            claims = _claim("results") * (last and not stage.retrains)
            sends = self._send(stage, "verdicts" if stage.retrains else "results") * last
            return _burst(stage, stage.last_slices if last else stage.slices, takes, _free("windows"), claims, sends)

        return self._encoded(stage.windows, consume)

    def _updated(self, wrong: bool, commits: bool) -> Node:
        stage = self._pipeline[Update]
        takes = ("verdicts", *_claim("results"))
        if not (wrong or commits):
            return block(Step(stage.name, 1, takes, _free("verdicts") + self._send(stage, "results")), self.output)
        beats, written = stage.search.beats, self._model(stage).write_latency
        puts = _free("verdicts", beats) + self._send(stage, "results") + _free("pass", written)
        puts += _free("batch", beats - 1 + written) * commits
        return block(Step(stage.name, beats, takes + _claim("pass"), puts, work=("updating",)), self.output)

    def _bundled(self, _first: bool, last: bool) -> Node:
        stage = self._pipeline[Bundle]
        takes = ("windows", *_claim("writes"), *_claim("results") * last)
        puts = _free("windows") + _free("writes", self._model(stage).write_latency)
        puts += self._send(stage, "results") * last
        steps = (Step(stage.name, 1, takes, puts), *(self.output,) * last)
        return self._encoded(stage.windows, lambda _first, _last: steps)

    def _counted(self, first_row: bool, last_row: bool) -> Node:
        stage = self._pipeline[Count]

        def beat(first: bool, last: bool) -> Node:
            takes = ("rows",) * first + _claim("writes") + _claim("counted") * (first and first_row)
            puts = _free("rows") * first + _free("writes", self._model(stage).write_latency)
            return Step(stage.name, 1, takes, puts + self._send(stage, "counted") * (last and last_row))

        return block(self._row, _run(stage.lookup.groups, beat))

    def _weighed(self, entries: int) -> Node:
        stage = self._pipeline[Weigh]

        def window(first: bool, last: bool) -> Node:
            sends = self._send(stage, "results") + _free("counted", self._model(stage).write_latency) * last
            return block(*_burst(stage, entries, ("counted",) * first, (), _claim("results"), sends), self.output)

        return _run(stage.count.lookup.windows, window)
