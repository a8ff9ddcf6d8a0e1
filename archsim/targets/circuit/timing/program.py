"""A description of what each stage does and in which order, as data for the engine. It is not specific to HDC.

Stages communicate only through queues of tokens. A channel is two queues: its data, and the credits for its free slots.
Each queue has one stage that takes from it, so no outcome depends on the order of events within a cycle.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

CREDIT = ":credit"


class Scope(NamedTuple):
    """The part of a pipeline's state that a piece of program reads or changes."""

    stages: tuple[str, ...]
    queues: tuple[str, ...]
    takers: tuple[str | None, ...]
    """For each queue, the stage that takes from it, if that happens within this piece."""


@dataclass(frozen=True)
class Step:
    """A stage works for `lead` cycles, waits for a token from each of `takes`, then works for `cycles`."""

    stage: str
    cycles: int = 1
    takes: tuple[str, ...] = ()
    puts: tuple[tuple[str, int], ...] = ()
    """The queues that get a token, each with the cycles from the end of the wait until the token can be taken."""
    lead: int = 0
    work: tuple[str, ...] = ()
    """The names of other activities that, like the stage itself, are counted in each of `cycles`."""

    @cached_property
    def scope(self) -> Scope:
        takers = dict.fromkeys(queue for queue, _ in self.puts) | dict.fromkeys(self.takes, self.stage)
        return Scope((self.stage,), tuple(takers), tuple(takers.values()))


@dataclass(frozen=True, eq=False)
class Order:
    """A long list of indices, shared by every design that replays it."""

    indices: Sequence[int]


@dataclass(frozen=True, eq=False)
class Block:
    """Runs its parts in sequence `repeat` times, or in the given `order`.

    Each stage runs its own steps as early as it can, so the parts of a block overlap in time. A step may wait only for
    earlier steps, or for other steps in the same block if that block contains only steps.
    """

    parts: tuple["Step | Block", ...]
    repeat: int = 1
    order: Order | None = None

    @cached_property
    def scope(self) -> Scope:
        stages = dict.fromkeys(stage for part in self.parts for stage in part.scope.stages)
        takers: dict[str, str | None] = {}
        for part in self.parts:
            for queue, taker in zip(part.scope.queues, part.scope.takers, strict=True):
                takers[queue] = taker or takers.get(queue)
        return Scope(tuple(stages), tuple(takers), tuple(takers.values()))


Node = Step | Block


def block(*parts: Node | None, repeat: int = 1) -> Block:
    """Return a block of the parts that are not None."""
    return Block(tuple(part for part in parts if part is not None), repeat)


def steps(node: Node, stage: str) -> Iterator[Step]:
    """Yield one stage's steps in order."""
    if stage not in node.scope.stages:
        return
    if isinstance(node, Step):
        yield node
        return
    for _ in range(node.repeat):
        for index in node.order.indices if node.order else range(len(node.parts)):
            yield from steps(node.parts[index], stage)


def activity(node: Node) -> Counter[str]:
    """Count each stage's busy cycles, the cycles of each further activity, and the tokens put into each queue."""
    counts: Counter[str] = Counter()

    def add(node: Node, times: int) -> None:
        if isinstance(node, Step):
            counts[node.stage] += times * (node.lead + node.cycles)
            for name in node.work:
                counts[name] += times * node.cycles
            for queue, _ in node.puts:
                counts[queue] += times
            return
        for index, part in enumerate(node.parts):
            if runs := times * node.repeat * (node.order.indices.count(index) if node.order else 1):
                add(part, runs)

    add(node, 1)
    return counts
