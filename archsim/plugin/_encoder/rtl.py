"""The circuit of a plug-in's stage, built from the plug-in's logic for its steps."""

from typing import Any

import numpy as np
from amaranth.hdl import Cat, Const, Mux, Shape, Value
from numpy.typing import NDArray

from archsim.plugin._encoder.description import Step, Table
from archsim.plugin._encoder.stages import Encode, Scan, Sum
from archsim.plugin.rtl import (
    CIRCUITS,
    LAYOUTS,
    Bits,
    Circuit,
    Contents,
    Memories,
    Timed,
    Walker,
    Words,
    accumulate,
    broadcast,
    cut,
    fit,
    pack,
    split,
    tree,
    unit,
)
from archsim.plugin.values import InputError


class _Register:
    def __init__(self, c: Circuit) -> None:
        self._c = c
        self.cycles = 0

    def __call__(self, *values: Bits) -> Bits:
        self.cycles += 1
        later = tuple(map(self._c.register, values))
        return later[0] if len(later) == 1 else later


def _step(c: Circuit, stage: Encode, name: str, given: Any, result_bits: int, features: int = 1) -> None:
    """Build one copy of the step `term` or `finish`. A `per_feature` table holds the entries of `features` features."""
    step, logic, tables = getattr(stage.described, name), getattr(stage.circuit(), name), {}
    for key, table in step.tables.items():
        entries = table.entries * (features if table.per_feature else 1)
        tables[key] = split(c.input(f"table_{key}", entries * table.bits), table.bits)
    register = _Register(c)
    result = fit(Value.cast(logic(given, tables, register)), result_bits)
    if register.cycles != step.cycles:
        raise InputError(
            f"the circuit's {name} calls register {register.cycles} time{'' if register.cycles == 1 else 's'}, "
            f"but its Step has cycles={step.cycles}; make the two equal"
        )
    c.output("result", result, register.cycles)


def _finish(c: Circuit, stage: Encode, shape: Shape) -> None:
    _step(c, stage, "finish", c.input("value", shape), stage.query_bits)


def _table_ports(c: Circuit, stage: Encode, step: Step) -> dict[str, Bits]:
    """Return the ports for one dimension's share of each table that the step reads."""
    return {
        f"table_{name}": c.input(f"table_{name}", stage.dimension_bits(table)) for name, table in step.tables.items()
    }


def _element(c: Circuit, stage: Encode, state: Bits, updated_at: int) -> None:
    """Turn a dimension's sum or state into its element. The zero-width outputs say when inputs are needed."""
    tables = _table_ports(c, stage, stage.described.finish)
    element = c.place(unit(_finish, stage, state.shape()), value=state, **tables)["result"]
    finished_at = updated_at + 1 + element.at
    c.output("element", c.register(Mux(c.input("clear"), 0, element.bits.as_unsigned())), finished_at + 1)
    c.output("updated", Const(0, 0), updated_at)
    c.output("finished", Const(0, 0), finished_at)


class _Beat:
    """What the dimensions of a window share: the walk through the row, and the memories."""

    def __init__(self, c: Circuit, stage: Encode) -> None:
        self._c, self._stage = c, stage
        self.walker = Walker(c, stage)
        self._memories = Memories(c, stage, self.walker.beats.fire)
        self.read_at = max([1, *map(self._memories.cycles, stage.memories)])
        group, self._tag = self.walker.held()
        self.features = broadcast(c, group.bits, self.read_at - group.at, stage.reach + stage.window)
        """A copy of the features for each dimension whose terms are computed."""
        per_feature = any(table.per_feature for table in stage.tables.values())
        self._place = self.walker.beat() if per_feature else None

    def tables(self, step: Step, at: int, dimensions: int) -> list[dict[str, Bits]]:
        """Return each dimension's share of the step's tables, `at` cycles after the active cycle."""
        shares = {}
        for name, table in step.tables.items():
            word = self._memories.word(name, self._place if table.per_feature else self.walker.window.value, at)
            shares[f"table_{name}"] = split(word, self._stage.dimension_bits(table))
        return [{name: parts[index] for name, parts in shares.items()} for index in range(dimensions)]

    def send(self, dimension: Any, inputs: list[dict[str, Bits]], start: int) -> None:
        """Place a `dimension` for each of `inputs`, which arrive in cycle `start`, and send the window."""
        c, stage = self._c, self._stage
        times = {name: start + at for name, at in c.times(dimension).items()}
        tables = self.tables(stage.described.finish, times["updated"] + 1, stage.window)
        control = self.walker.accumulators(times["updated"], stage.window)
        live = stage.dim - (stage.windows - 1) * stage.window
        elements = []
        for index, own in enumerate(inputs):
            clear = 0 if index < live else c.delay(self.walker.window.last, times["finished"])
            elements.append(c.place(dimension, clear=clear, **own, **tables[index], **control[index])["element"].bits)
        self.walker.send(Cat(elements), self._tag, times["element"])


def _sum_term(c: Circuit, stage: Sum) -> None:
    _step(c, stage, "term", c.input("value", stage.feature_bits), stage.described.term_bits)


def _sum_dimension(c: Circuit, stage: Sum) -> None:
    described, term = stage.described, unit(_sum_term, stage)
    words = _table_ports(c, stage, described.term)
    shares = {
        f"table_{name}": split(words[f"table_{name}"], table.entries * table.bits)
        for name, table in described.term.tables.items()
        if table.per_feature
    }
    terms = []
    for lane, feature in enumerate(split(c.input("features", stage.group_bits), stage.feature_bits)):
        tables = words | {name: parts[lane] for name, parts in shares.items()}
        bits = c.place(term, value=feature, **tables)["result"].bits
        if lane >= stage.lanes - stage.padded_lanes:
            bits = Mux(c.input("padding"), 0, bits.as_unsigned())
        terms.append(bits.as_signed() if described.signed else bits.as_unsigned())
    terms_at = c.times(term)["result"]
    c.output("terms", Const(0, 0), terms_at)
    added = tree(c, terms, stage.total_bits)
    _element(c, stage, accumulate(c, added.bits, Shape(stage.total_bits, described.signed)), terms_at + added.at)


@CIRCUITS.of(Sum)
def encode(c: Circuit, stage: Sum) -> None:
    beat, dimension = _Beat(c, stage), unit(_sum_dimension, stage)
    shared = {}
    if stage.padded_lanes:
        shared["padding"] = c.delay(beat.walker.group.last, beat.read_at + c.times(dimension)["terms"])
    tables = beat.tables(stage.described.term, beat.read_at, stage.window)
    inputs = [own | shared | {"features": bits} for own, bits in zip(tables, beat.features, strict=True)]
    beat.send(dimension, inputs, beat.read_at)


def _scan_term(c: Circuit, stage: Scan) -> None:
    features = split(c.input("features", stage.group_bits), stage.feature_bits)
    _step(c, stage, "term", features, stage.described.term_bits, stage.lanes)


def _scan_dimension(c: Circuit, stage: Scan) -> None:
    described = stage.described
    terms = split(c.input("terms", (1 + stage.reach) * described.term_bits), described.term_bits)
    state = c.state(described.state_bits, reset=False)
    before = c.wire(Mux(c.input("first"), 0, state))
    c.set(state, stage.circuit().update(before, terms, c.input("index", range(stage.groups))), c.input("valid"))
    _element(c, stage, state, 0)


@CIRCUITS.of(Scan)
def scan(c: Circuit, stage: Scan) -> None:
    beat, term = _Beat(c, stage), unit(_scan_term, stage)
    tables = beat.tables(stage.described.term, beat.read_at, stage.reach + stage.window)
    terms: list[Timed] = [
        c.place(term, features=bits, **own)["result"] for own, bits in zip(tables, beat.features, strict=True)
    ]
    terms_at = beat.read_at + terms[0].at
    index = c.delay(beat.walker.group.value, terms_at)
    inputs = []
    for lowest in range(stage.window):
        own_first = reversed(terms[lowest : lowest + stage.reach + 1])
        inputs.append({"terms": Cat(each.bits for each in own_first), "index": index})
    beat.send(unit(_scan_dimension, stage), inputs, terms_at)


@LAYOUTS.of(Encode)
def _words(stage: Encode, contents: Contents) -> Words:
    given = stage.circuit().contents(contents.encoder)
    return {name: _laid_out(stage, name, table, given.get(name)) for name, table in stage.tables.items()}


def _laid_out(stage: Encode, name: str, table: Table, values: NDArray[Any] | None) -> list[int]:
    """Return a table's memory words. A word is ordered by dimension, then by feature, then by entry."""
    shape = (stage.features, table.entries, stage.dim) if table.per_feature else (table.entries, stage.dim)
    if values is None or values.shape != shape:
        raise InputError(f"the circuit's contents must give the table {name} as an array of shape {shape}")
    low, high = int(values.min()), int(values.max())
    if low < -(2 ** (table.bits - 1)) or high >= 2 ** (table.bits - 1 if low < 0 else table.bits):
        raise InputError(f"the table {name} holds {low} to {high}, which does not fit its {table.bits} bits")
    # `dims` lists the dimensions in each window's word. Those below 0 wrap around, and those past the last hold zeros.
    dims = np.arange(stage.window - stage.dimensions(name), stage.window) + stage.window * np.c_[: stage.windows]
    by_window = np.where(dims < stage.dim, values[..., dims % stage.dim], values.dtype.type(0))
    if not table.per_feature:
        return pack(by_window.transpose(1, 2, 0), table.bits)
    beats = cut(by_window, stage.lanes, axis=0).transpose(3, 0, 4, 1, 2)
    return pack(beats.reshape(stage.windows * stage.groups, -1), table.bits)
