"""Converts the loop counts of a library's routines to its cycles and memory on one core."""

import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from typing import Any

from archsim.schema.trace import Trace
from archsim.targets.processor.code import front_end
from archsim.targets.processor.routine import HELPERS, Routine
from archsim.targets.processor.work import Programs, word_bytes

SCALING_CYCLES = {"cortex-m4": 51, "cortex-m0plus": 88}
"""The emulated cycles to scale one value that is given as an integer (reports/firmware.md, "Scaling")."""


@dataclass(frozen=True)
class Footprint:
    """The cost of `NAME_classify_scaled`.

    Cycles exclude wait states, flash holds the code and the tables, and RAM includes one input row.
    """

    cycles: int
    flash_bytes: int
    ram_bytes: int


@dataclass(frozen=True)
class Core:
    """The cycles and bytes of each named stretch of the generated code on one core."""

    cycles: Mapping[str, float]
    code_bytes: Mapping[str, float] | None = None
    """The size of each stretch, or None if code is a negligible part of the memory."""
    own_scale: float = 1
    """This core's cycles per Cortex-M4 cycle, for code outside the named stretches."""

    def cycles_of(self, routine: Routine) -> float:
        named = sum(self.cycles[name] * turns for name, turns in routine.turns.items() if turns)
        return named + self.own_scale * routine.own_cycles

    def footprint(self, routines: Sequence[Routine]) -> Footprint:
        sizes = self.code_bytes
        code = sum(sizes[name] * copies for name, copies in pieces(routines).items()) if sizes else 0
        return Footprint(
            round(sum(map(self.cycles_of, routines))),
            round(code) + sum(routine.own_code_bytes + routine.table_bytes for routine in routines),
            sum(routine.ram_bytes for routine in routines),
        )


@cache
def core(name: str) -> Core:
    tables = tomllib.loads((resources.files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))
    for key in tables.keys() & {"cycles", "code_bytes"}:
        tables[key] = dict.fromkeys(HELPERS, 0.0) | tables[key]
    return Core(**tables)


def pieces(routines: Sequence[Routine]) -> Counter[str]:
    found = Counter({name: 1 for routine in routines for name in routine.shared})
    found.update({name for routine in routines for name in HELPERS if routine.turns.get(name)})
    for routine in routines:
        found.update(routine.pieces)
    return +found


def library(programs: Programs, trace: Trace, point: Mapping[str, Any], input_bits: int) -> tuple[Routine, ...] | None:
    """Return the algorithm's routines, preceded by feature extraction and followed by the choice of the best score."""
    if (own := programs.routines(trace, point)) is None:
        return None
    row = trace.features * word_bytes(input_bits)
    if trace.front:
        row = trace.front.window * len(trace.front.channels) * front_end.SAMPLE_BYTES
    classes = len(trace.class_rows)
    turns, code = {"entry.call": 1, "entry.class": classes - 1}, {"entry.call": 1, "entry.loop": classes > 2}
    if trace.threshold is not None:
        # Keeping the second best takes a further comparison for each class.
        turns["entry.class"] += classes // 2
        code["entry.loop"] += 2
    best = Routine(own[-1].name, turns, code | {"entry.front": trace.front is not None}, ram_bytes=row)
    return (*([front_end.routine(trace.front)] if trace.front else []), *own, best)
