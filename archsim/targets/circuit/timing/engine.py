"""The SimPy engine: each stage is a process, which waits for tokens in queues."""

import itertools
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Mapping
from dataclasses import dataclass, field

import simpy

from archsim.targets.circuit.timing.program import CREDIT, Node, Step, steps

Observer = Callable[[Step, int], None]
"""A callback that receives every step, and the cycle at which its wait ended."""


@dataclass
class State:
    clocks: dict[str, int]
    """The cycle from which each stage is free."""
    queues: dict[str, tuple[int, ...]]
    """The cycle from which each token can be taken."""
    blocked: Counter[str] = field(default_factory=Counter)
    """The number of cycles for which each stage had its data but no credit."""

    @classmethod
    def empty(cls, program: Node, depths: Mapping[str, int]) -> "State":
        queues: dict[str, tuple[int, ...]] = dict.fromkeys(program.scope.queues, ())
        queues |= {name + CREDIT: (0,) * depth for name, depth in depths.items()}
        return cls(dict.fromkeys(program.scope.stages, 0), queues)


def run(
    program: Node,
    state: State,
    *,
    pauses: Mapping[str, Iterable[int]] | None = None,
    observer: Observer | None = None,
) -> None:
    """Run every event of `program`, and update `state`.

    `pauses` lists cycles to add to each step's `lead`, by stage.
    """
    env = simpy.Environment()
    queues = {queue: deque(state.queues[queue]) for queue in program.scope.queues}
    # For each empty queue, the event that its consumer is waiting for. A queue has only one consuming stage.
    awaited: dict[str, simpy.Event] = {}

    def stage(name: str) -> Generator[simpy.Event, None, None]:
        delays = itertools.chain((pauses or {}).get(name, ()), itertools.repeat(0))
        for step, pause in zip(steps(program, name), delays, strict=False):
            start = fed = state.clocks[name] + step.lead + pause
            for queue in step.takes:
                if not queues[queue]:
                    awaited[queue] = env.event()
                    yield awaited[queue]
                # A token is queued when the work that produces it starts. Its stamp is the cycle in which it becomes
                # available.
                stamp = queues[queue].popleft()
                start = max(start, stamp)
                fed = fed if queue.endswith(CREDIT) else max(fed, stamp)
            if start != env.now:
                yield env.timeout(start - env.now)
            for queue, delay in step.puts:
                queues[queue].append(start + delay)
                if queue in awaited:
                    awaited.pop(queue).succeed()
            state.blocked[name] += start - fed
            state.clocks[name] = start + step.cycles
            if observer:
                observer(step, start)

    processes = {name: env.process(stage(name)) for name in program.scope.stages}
    env.run()
    if stuck := [name for name, process in processes.items() if process.is_alive]:
        raise RuntimeError(f"the pipeline is deadlocked in {', '.join(stuck)}")
    state.queues |= {queue: tuple(tokens) for queue, tokens in queues.items()}
