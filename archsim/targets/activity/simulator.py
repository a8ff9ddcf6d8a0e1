"""A cycle-based netlist simulator. Nets have no delay, so it does not see glitches within a cycle.

Yosys has a simulator too, but on a small iCE40 design it runs about 90 cycles per second, against about 50,000 here.
CXXRTL and Verilator need a C++ compiler, which pip does not install.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from archsim.compiled import compiled
from archsim.errors import InputError
from archsim.targets.activity.netlist import Netlist

Array = NDArray[Any]


class _Logic(NamedTuple):
    """The truth tables, in topological order."""

    value: Array
    """The value of each net."""
    first_reader: Array
    """Where each net's entries in `reader` and `bit` start."""
    reader: Array
    bit: Array
    given: Array
    """The current inputs of each table."""
    stale: Array
    start: Array
    """Where each table's entries in `entry` start."""
    entry: Array
    output: Array


class Simulator:
    """Simulates a netlist. Call `set` for inputs, `get` for outputs and `tick` for a clock edge."""

    def __init__(self, netlist: Netlist) -> None:
        self.netlist = netlist
        self._ports = {name: netlist.joined[nets] for name, nets in netlist.ports.items()}
        self._logic, self._registers, self._writes = _arrays(netlist)
        self._given: dict[str, int] = {}
        self._settled = False
        self.count([], [])

    def count(self, nets: Sequence[int] | Array, groups: Sequence[Array]) -> None:
        """Start counting the toggles of `nets`, their cycles at 1, and the cycles in which each group changes."""
        self._settle()
        self.cycles = 0
        self.toggles, self.high = np.zeros((2, len(self._logic.value)), np.int64)
        self.changes = np.zeros(len(groups), np.int64)
        members = np.array([(group, net) for group, each in enumerate(groups) for net in each], np.int64)
        self._watched = np.union1d(np.asarray(nets, np.int64), members.reshape(-1, 2)[:, 1]), members.reshape(-1, 2)
        self._before = self._logic.value.copy()

    def set(self, port: str, word: int) -> None:
        if self._given.get(port, 0) != word:
            nets, self._given[port], self._settled = self._ports[port], word, False
            packed = np.frombuffer((word % 2 ** len(nets)).to_bytes(len(nets) // 8 + 1, "little"), np.uint8)
            _assign(self._logic, nets, np.unpackbits(packed, bitorder="little"))

    def get(self, port: str) -> int:
        self._settle()
        return int.from_bytes(np.packbits(self._logic.value[self._ports[port]], bitorder="little").tobytes(), "little")

    def tick(self, *, counted: bool = True) -> None:
        self._settle()
        if counted:
            _count(self._logic.value, self._before, *self._watched, self.toggles, self.high, self.changes)
        _clock(self._logic, self._registers, self._writes)
        self.cycles, self._settled = self.cycles + counted, False

    def _settle(self) -> None:
        if not self._settled:
            _evaluate(self._logic)
            self._settled = True


def _arrays(netlist: Netlist) -> tuple[_Logic, Array, Array]:
    found: dict[str, list[Array]] = {key: [] for key in ("net", "arity", "output", "entry", "register", "write")}
    tables = 0
    for gates, bases in netlist.placed:
        base, count = np.array(bases)[:, None], len(gates.tables)
        found["net"].append(base + np.array([net for inputs, *_ in gates.tables for net in inputs], int))
        found["arity"].append(np.tile(np.array([len(inputs) for inputs, *_ in gates.tables], int), len(bases)))
        found["output"].append(base + np.array([output for _, output, _ in gates.tables], int))
        entries = np.concatenate([np.zeros(0, np.uint8), *(values for *_, values in gates.tables)])
        found["entry"].append(np.tile(entries.astype(np.uint8), len(bases)))
        found["register"].append((base * [1, 1, 0])[:, None] + np.array(gates.registers, int).reshape(-1, 3))
        first = tables + count * np.arange(len(bases))[:, None]
        found["write"].append(
            np.hstack([base, base, first, first])[:, None] + np.array(gates.writes, int).reshape(-1, 4)
        )
        tables += count * len(bases)
    net, arity, output, entry, register, write = (np.concatenate([a.ravel() for a in each]) for each in found.values())
    joined, register, write = netlist.joined, register.reshape(-1, 3), write.reshape(-1, 4)
    net, output, nets = joined[net], joined[output], int(joined.max()) + 1

    reader = np.repeat(np.arange(tables), arity)
    bit = 1 << np.arange(len(net)) - (np.cumsum(arity) - arity)[reader]
    by_net = np.argsort(net, kind="stable")
    first_reader = np.searchsorted(net[by_net], np.arange(nets + 1))
    order = _ordered(first_reader, reader[by_net], output)
    if len(order) < tables:
        raise InputError("toggles cannot be counted in a netlist whose logic has a loop; leave out --power")
    rank, sizes = np.argsort(order), 1 << arity
    logic = _Logic(
        np.zeros(nets, np.uint8),
        first_reader.astype(np.int32),
        rank[reader[by_net]].astype(np.int32),
        bit[by_net].astype(np.int32),
        np.zeros(tables, np.int32),
        (np.arange(tables + -tables % 8) < tables).astype(np.uint8),
        (np.cumsum(sizes) - sizes)[order],
        entry,
        output[order],
    )
    ones = np.append(joined[register[register[:, 2] == 1, 1]], joined[1])
    _assign(logic, ones, np.ones(len(ones), np.uint8))
    return logic, joined[register[:, :2]].T.copy(), np.hstack([joined[write[:, :2]], rank[write[:, 2:]]])


@compiled
def _ordered(first_reader: Array, reader: Array, output: Array) -> Array:
    waiting = np.zeros(len(output), np.int64)
    for net in output:
        for at in range(first_reader[net], first_reader[net + 1]):
            waiting[reader[at]] += 1
    order, done, known = np.empty_like(waiting), 0, 0
    for table in range(len(output)):
        if not waiting[table]:
            order[known], known = table, known + 1
    while done < known:
        net, done = output[order[done]], done + 1
        for at in range(first_reader[net], first_reader[net + 1]):
            waiting[reader[at]] -= 1
            if not waiting[reader[at]]:
                order[known], known = reader[at], known + 1
    return order[:known]


@compiled
def _assign(logic: _Logic, nets: Array, bits: Array) -> None:
    value, first_reader, reader, bit, given, stale = logic[:6]
    for place in range(len(nets)):
        net = nets[place]
        if value[net] != bits[place]:
            value[net] = bits[place]
            for at in range(first_reader[net], first_reader[net + 1]):
                given[reader[at]] ^= bit[at]
                stale[reader[at]] = 1


@compiled
def _evaluate(logic: _Logic) -> None:
    """Evaluate the stale tables. Most tables are unchanged in most cycles, so they are skipped eight at a time."""
    value, first_reader, reader, bit, given, stale, start, entry, output = logic
    eights = stale.view(np.uint64)
    for eight in range(len(eights)):
        if eights[eight]:
            for table in range(8 * eight, 8 * eight + 8):
                if stale[table]:
                    stale[table], net = 0, output[table]
                    if value[net] != entry[start[table] + given[table]]:
                        value[net] ^= 1
                        for at in range(first_reader[net], first_reader[net + 1]):
                            given[reader[at]] ^= bit[at]
                            stale[reader[at]] = 1


@compiled
def _clock(logic: _Logic, registers: Array, writes: Array) -> None:
    value, given, stale, start, entry = logic.value, logic.given, logic.stale, logic.start, logic.entry
    for at in range(len(writes)):
        if value[writes[at, 0]]:
            entry[start[writes[at, 3]] + given[writes[at, 2]]] = value[writes[at, 1]]
            stale[writes[at, 3]] = 1
    _assign(logic, registers[1], value[registers[0]])


@compiled
def _count(
    value: Array, before: Array, nets: Array, members: Array, toggles: Array, high: Array, changes: Array
) -> None:
    counted = -1
    for at in range(len(members)):
        if members[at, 0] != counted and value[members[at, 1]] != before[members[at, 1]]:
            counted = members[at, 0]
            changes[counted] += 1
    for net in nets:
        toggles[net] += value[net] ^ before[net]
        high[net] += value[net]
        before[net] = value[net]
