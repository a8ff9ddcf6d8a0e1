"""An exact fast-forward: SimPy runs each piece of a program once for each state in which it starts.

A piece's outcome depends only on the differences between the times within its scope. Back-pressure bounds these
differences, so states recur, and a cached outcome can be reused at a later time.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from archsim.targets.circuit.timing import engine
from archsim.targets.circuit.timing.engine import State
from archsim.targets.circuit.timing.program import Block, Node, Order, Scope, Step

View = tuple[tuple[int, ...], tuple[tuple[int, ...], ...]]
"""A scope's clocks and tokens, counted from its earliest clock."""


class Move(NamedTuple):
    after: View
    cycles: int
    """The number of cycles by which the earliest clock has advanced."""
    blocked: dict[str, int]


class _Times(NamedTuple):
    """A `State` in which each queue's tokens are relative to a base time, so that shifting them is cheap."""

    clocks: dict[str, int]
    queues: dict[str, tuple[int, tuple[int, ...]]]
    blocked: dict[str, int]

    @classmethod
    def of(cls, state: State) -> "_Times":
        return cls(state.clocks, {queue: (0, tokens) for queue, tokens in state.queues.items()}, state.blocked)

    def tokens(self) -> dict[str, tuple[int, ...]]:
        return {queue: _shifted(tokens, base, None) for queue, (base, tokens) in self.queues.items()}


def run(program: Node, state: State) -> None:
    """Update `state` to the same clocks and stalls that `engine.run` would give."""
    _Forward().advance(program, times := _Times.of(state))
    state.queues = times.tokens()


class _Forward:
    def __init__(self) -> None:
        self._moves: dict[tuple[Node, View], Move] = {}
        self._rounds: dict[tuple[Block, View], Move] = {}

    def advance(self, node: Node, state: _Times) -> None:
        origin, view = _view(node.scope, state)
        move = self._known(node, view)
        _place(node.scope, move.after, origin + move.cycles, state)
        for stage, count in move.blocked.items():
            state.blocked[stage] = state.blocked.get(stage, 0) + count

    def _known(self, node: Node, view: View) -> Move:
        if (move := self._moves.get((node, view))) is None:
            move = self._moves[node, view] = self._move(node, view)
        return move

    def _move(self, node: Node, view: View) -> Move:
        if isinstance(node, Step):
            return self._once(node.scope, (node,), view)
        if node.order:
            return self._replay(node, node.order, view)
        return self._once(node.scope, node.parts, view) if node.repeat == 1 else self._repeat(node, view)

    def _once(self, scope: Scope, parts: tuple[Node, ...], view: View) -> Move:
        if all(isinstance(part, Step) for part in parts):
            return _run_steps(scope, parts, view)
        if len(parts) == 1 and parts[0].scope == scope:
            return self._known(parts[0], view)
        state = _entered(scope, view)
        for part in parts:
            self.advance(part, state)
        return _moved(scope, state)

    def _repeat(self, node: Block, view: View) -> Move:
        """Run a repeated block until a state recurs, and then extrapolate the cycle of states."""
        seen: dict[View, int] = {}
        moves: list[Move] = []
        while len(moves) < node.repeat and view not in seen:
            seen[view] = len(moves)
            if (move := self._rounds.get((node, view))) is None:
                move = self._rounds[node, view] = self._once(node.scope, node.parts, view)
            moves.append(move)
            view = move.after
        times = [1] * len(moves)
        if len(moves) < node.repeat:
            loop = seen[view]
            laps, rest = divmod(node.repeat - len(moves), len(moves) - loop)
            times[loop:] = [1 + laps + (index < rest) for index in range(len(moves) - loop)]
            view = moves[loop + rest - 1].after if rest else view
        return _total(view, zip(moves, times, strict=True))

    def _replay(self, node: Block, order: Order, view: View) -> Move:
        """Run a block's parts in the given order, caching the outcome of each pair of state and part in a table."""
        width, views, rows = len(node.parts), [view], {view: 0}
        following, times = [-1] * width, [0] * width
        moves: dict[int, Move] = {}
        row = 0
        for index in order.indices:
            cell = row + index
            if (row := following[cell]) < 0:
                move = moves[cell] = self._once(node.scope, (node.parts[index],), views[cell // width])
                if move.after not in rows:
                    rows[move.after] = len(following)
                    views.append(move.after)
                    following += [-1] * width
                    times += [0] * width
                row = following[cell] = rows[move.after]
            times[cell] += 1
        return _total(views[row // width], ((move, times[cell]) for cell, move in moves.items()))


@lru_cache(maxsize=16384)
def _run_steps(scope: Scope, steps: tuple[Node, ...], view: View) -> Move:
    """Run steps in SimPy. Steps compare by value, so designs with a stage in common share the cached outcome."""
    clocks, tokens = view
    state = State(dict(zip(scope.stages, clocks, strict=True)), dict(zip(scope.queues, tokens, strict=True)))
    engine.run(_together(steps), state)
    state.blocked = +state.blocked
    return _moved(scope, _Times.of(state))


@lru_cache(maxsize=1024)
def _together(steps: tuple[Node, ...]) -> Block:
    """Return a cached block of these steps, so that its scope is computed once for all starting states."""
    return Block(steps)


def _entered(scope: Scope, view: View) -> _Times:
    _place(scope, view, 0, state := _Times({}, {}, {}))
    return state


def _moved(scope: Scope, state: _Times) -> Move:
    cycles, after = _view(scope, state)
    return Move(after, cycles, state.blocked)


def _total(after: View, moves: Iterable[tuple[Move, int]]) -> Move:
    cycles, blocked = 0, dict[str, int]()
    for move, times in moves:
        cycles += move.cycles * times
        for stage, count in move.blocked.items():
            blocked[stage] = blocked.get(stage, 0) + count * times
    return Move(after, cycles, blocked)


def _view(scope: Scope, state: _Times) -> tuple[int, View]:
    clocks = [state.clocks[stage] for stage in scope.stages]
    origin = min(clocks, default=0)
    queues = []
    for queue, taker in zip(scope.queues, scope.takers, strict=True):
        base, tokens = state.queues[queue]
        # A token that arrives before its stage is free has the same effect however early it arrives.
        queues.append(tokens and _shifted(tokens, base - origin, state.clocks[taker] - origin if taker else None))
    return origin, (tuple([clock - origin for clock in clocks]), tuple(queues))


@lru_cache(maxsize=65536)
def _shifted(tokens: tuple[int, ...], by: int, earliest: int | None) -> tuple[int, ...]:
    return tuple([stamp + by if earliest is None or stamp + by > earliest else earliest for stamp in tokens])


def _place(scope: Scope, view: View, origin: int, state: _Times) -> None:
    for stage, clock in zip(scope.stages, view[0], strict=True):
        state.clocks[stage] = clock + origin
    for queue, tokens in zip(scope.queues, view[1], strict=True):
        state.queues[queue] = origin, tokens
