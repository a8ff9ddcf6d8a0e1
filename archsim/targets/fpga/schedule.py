"""The program of a phase: which steps each stage takes for the rows of a trace."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from archsim.schema.trace import Trace
from archsim.targets.circuit.structure.bundle import Bundle
from archsim.targets.circuit.structure.pipeline import ByStage, Dram, Input, Output, Pipeline, Stage
from archsim.targets.circuit.structure.rows import Fetch, Gather, Walk
from archsim.targets.circuit.structure.search import Search, Update
from archsim.targets.circuit.timing.program import CREDIT, Block, Node, Order, Step, block
from archsim.targets.fpga.mapper import mapper
from archsim.targets.fpga.ports import Ports
from archsim.targets.fpga.stages import model_of
from archsim.targets.fpga.stages.model import StageModel

Puts = tuple[tuple[str, int], ...]
Piece = Callable[[bool, bool], Node]
"""A function that builds one of a sequence of similar pieces, given flags for the first and the last piece."""

Consumer = Callable[[bool, bool], tuple[Step, ...]]
"""A function that returns the steps that consume one window of a row, given flags for the first and last window."""

_OPENS, _WRONG, _COMMITS = 1, 2, 4


@dataclass(frozen=True)
class Schedule:
    program: Node
    first: Node
    """The program up to the first result, which gives the latency."""


CLASS_PROGRAMS: ByStage[Callable[[Any, "Steps", Trace], list[Node]]] = ByStage("costs")
"""For a stage that ends the first pass, the function that returns the program of each class."""


@CLASS_PROGRAMS.of(Bundle)
def _bundled_classes(_stage: Bundle, steps: "Steps", trace: Trace) -> list[Node]:
    return [run_of(rows, steps.bundled) for rows in trace.class_rows]


def schedule(pipeline: Pipeline, ports: Ports, trace: Trace, row_gap: int = 0) -> Schedule:
    """Build a phase's program. `row_gap` is the cycles in which the input carries other data before each row."""
    steps = Steps(pipeline, ports, row_gap)
    if pipeline.phase == "inference":
        query = block(steps.searched(opens=False), steps.output) if pipeline.find(Search) else steps.decided()
        return Schedule(block(query, repeat=trace.queries), query)
    if pipeline.phase == "retrain":
        searches = steps.searched(opens=False), steps.searched(opens=True)
        rows = tuple(
            block(searches[kind & _OPENS], steps.updated(bool(kind & _WRONG), bool(kind & _COMMITS)))
            for kind in range(8)
        )
        return Schedule(Block(rows, order=_row_kinds(trace)), rows[_OPENS])
    classes = CLASS_PROGRAMS[pipeline.last](pipeline.last, steps, trace)
    return Schedule(block(*classes), classes[0])


def batch_ends(trace: Trace) -> NDArray[np.bool_]:
    """Return, for each position in an epoch, whether that row ends a batch."""
    place = np.arange(trace.updates.shape[1])
    return np.asarray((place % trace.batch == trace.batch - 1) | (place == place[-1]))


@lru_cache(maxsize=2)
def _row_kinds(trace: Trace) -> Order:
    ends = batch_ends(trace)
    kinds = _OPENS * np.roll(ends, 1) + _COMMITS * ends + _WRONG * trace.updates
    return Order(kinds.astype(np.uint8).tobytes())


def run_of(count: int, piece: Piece) -> Node:
    """Return `count` pieces in sequence. The first and the last may differ from the others."""
    if count == 1:
        return piece(True, True)
    middle = block(piece(False, False), repeat=count - 2) if count > 2 else None
    return block(piece(True, False), middle, piece(False, True))


def burst(
    stage: Stage, beats: int, takes: tuple[str, ...], puts: Puts, claims: tuple[str, ...], sends: Puts
) -> tuple[Step, ...]:
    """Return the steps for `beats` active cycles, of which only the first and the last use a queue.

    The first cycle has `takes` and `puts`, and the last has `claims` and `sends`.
    """
    if beats == 1:
        return (Step(stage.name, 1, takes + claims, puts + sends),)
    if not claims and not sends:
        return (Step(stage.name, beats, takes, puts),)
    return Step(stage.name, beats - 1, takes, puts), Step(stage.name, 1, claims, sends)


def free(channel: str, delay: int = 1) -> Puts:
    """Return the put that gives a FIFO slot back to its sender."""
    return ((channel + CREDIT, delay),)


def claim(channel: str) -> tuple[str, ...]:
    """Return the take that waits for a free FIFO slot and reserves it."""
    return (channel + CREDIT,)


class Steps:
    """Builds the pieces of one pipeline's program. Equal pieces are one object, which the fast-forward relies on."""

    def __init__(self, pipeline: Pipeline, ports: Ports, row_gap: int = 0) -> None:
        self._pipeline, self._ports, self._row_gap = pipeline, ports, row_gap
        wait = ports.stream_interval(pipeline[Output].bits) - 1
        self.output = Step(Output.name, 1, ("results",), free("results"), lead=wait)
        self._gathers = [stage for stage in pipeline.stages if isinstance(stage, Gather)]
        self._walks = [stage for stage in pipeline.stages if isinstance(stage, Walk)]
        self._relays = {channel.name for channel in pipeline.channels if channel.relays}
        self.row = self._gathered()
        self.bundled = lru_cache(self._bundled)
        self.updated = lru_cache(self._updated)

    def model(self, stage: Stage) -> StageModel:
        return model_of(stage, mapper(self._pipeline.fabric))

    def send(self, stage: Stage, channel: str) -> Puts:
        return ((channel, self.model(stage).latency),)

    def _gather(self, stage: Gather, first: bool, last: bool) -> Step:
        takes = (stage.takes, *claim(stage.sends) * first)
        freed = free(stage.takes, 0 if stage.takes in self._relays else 1)
        return Step(stage.name, 1, takes, freed + self.send(stage, stage.sends) * last)

    def _input(self, first: bool) -> Step:
        stage = self._pipeline[Input]
        lead = self._ports.input_interval(stage.bits) - 1 + (self._row_gap if first else 0)
        return Step(stage.name, 1, claim(stage.sends), ((stage.sends, 1),), lead)

    def _gathered(self) -> Node | None:
        """Return the program that gathers a row into the register that the last `Walk` reads, if there is one."""
        if not self._gathers:
            return None
        gather = self._gathers[0]
        row = run_of(gather.beats, lambda first, last: block(self._input(first), *self._taken(gather, first, last)))
        for walk in self._walks:
            if regather := self._gathering(walk.sends):
                row = block(row, self._walked(walk, partial(self._taken, regather)))
        return row

    def _gathering(self, channel: str) -> Gather | None:
        return next((stage for stage in self._gathers if stage.takes == channel), None)

    def _taken(self, stage: Gather, first: bool, last: bool) -> tuple[Step, ...]:
        """Return the steps of one active cycle. After the `last` cycle, add the steps of any next gathering stage."""
        later = self._gathering(stage.sends) if last else None
        return self._gather(stage, first, last), *(self._taken(later, True, True) if later else ())

    def _encoded(self, windows: int, consume: Consumer) -> Node:
        if not self._walks:
            return run_of(windows, lambda first, last: block(self._input(first), *consume(first, last)))
        return block(self.row, self._walked(self._walks[-1], consume))

    def _walked(self, stage: Walk, consume: Consumer) -> Node:
        """Return the program that steps through a row. Each window is followed by the steps that consume it."""

        def window(first: bool, last: bool) -> Node:
            if stage.streamed:
                beats = run_of(stage.groups, lambda start, end: self._streamed(stage, first and start, end))
                return block(beats, block(*consume(first, last)))
            takes, puts = (stage.takes,) * first, free(stage.takes) * first
            steps = burst(stage, stage.groups, takes, puts, claim(stage.sends), self.send(stage, stage.sends))
            return block(*steps, *consume(first, last))

        return run_of(stage.windows, window)

    def _streamed(self, reader: Walk, starts_row: bool, ends_window: bool) -> Node:
        fetch, turn = self._pipeline[Fetch], self._ports.dram_interval(self._pipeline[Dram].bits)
        sends = self.send(fetch, "requests") + self.send(fetch, "pending") * bool(fetch.pending_bits)
        pending = bool(fetch.pending_bits)
        return block(
            Step(
                fetch.name,
                takes=(reader.takes,) * starts_row + claim("requests") + claim("words") + claim("pending") * pending,
                puts=free(reader.takes) * starts_row + sends,
            ),
            Step(Dram.name, turn, ("requests",), (*free("requests"), ("words", turn + self._ports.dram_latency))),
            Step(
                reader.name,
                takes=("words", *("pending",) * pending, *claim(reader.sends) * ends_window),
                puts=free("words") + free("pending") * pending + self.send(reader, reader.sends) * ends_window,
            ),
        )

    def decided(self) -> Node:
        """Return the program of a query whose last stage gives the result without a search."""
        if isinstance(self._pipeline.last, Gather):
            return block(self.row, self.output)
        return self._encoded(1, lambda _first, _last: (self.output,))

    def searched(self, opens: bool) -> Node:
        """Return the program of a row up to its scores. A row that `opens` a batch waits for earlier updates."""
        stage = self._pipeline[Search]

        def consume(first: bool, last: bool) -> tuple[Step, ...]:
            takes = (
                "windows",
                *claim("verdicts") * (first and stage.retrains),
                *claim("batch") * (first and opens),
            )
            claims = claim("results") * (last and not stage.retrains)
            sends = self.send(stage, "verdicts" if stage.retrains else "results") * last
            return burst(stage, stage.last_slices if last else stage.slices, takes, free("windows"), claims, sends)

        return self._encoded(stage.windows, consume)

    def _updated(self, wrong: bool, commits: bool) -> Node:
        stage = self._pipeline[Update]
        takes = ("verdicts", *claim("results"))
        if not (wrong or commits):
            return block(Step(stage.name, 1, takes, free("verdicts") + self.send(stage, "results")), self.output)
        beats, written = stage.search.beats, self.model(stage).write_latency
        puts = free("verdicts", beats) + self.send(stage, "results") + free("pass", written)
        puts += free("batch", beats - 1 + written) * commits
        return block(Step(stage.name, beats, takes + claim("pass"), puts, work=("updating",)), self.output)

    def _bundled(self, _first: bool, last: bool) -> Node:
        stage = self._pipeline[Bundle]
        takes = ("windows", *claim("writes"), *claim("results") * last)
        puts = free("windows") + free("writes", self.model(stage).write_latency)
        puts += self.send(stage, "results") * last
        steps = (Step(stage.name, 1, takes, puts), *(self.output,) * last)
        return self._encoded(stage.windows, lambda _first, _last: steps)
