"""The reads and writes of memories that are not accessed exactly once in each active cycle."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from archsim.schema.trace import Trace
from archsim.targets.circuit.structure.pipeline import ByStage
from archsim.targets.circuit.structure.ram import Ram
from archsim.targets.circuit.structure.search import Search, Update
from archsim.targets.fpga.schedule import batch_ends


class Accesses(NamedTuple):
    """The total reads and writes of `copies` identical memories over a whole phase."""

    ram: Ram
    copies: int
    reads: int
    writes: int


ACCESSES: ByStage[Callable[[Any, Mapping[str, int], Trace], dict[str, Accesses]]] = ByStage("costs")
"""Functions that return a stage's accesses by memory name, given the phase's activity.

A memory that they omit is read once per active cycle, and also written if the datapath writes it.
"""


@ACCESSES.of(Search)
def _search(stage: Search, activity: Mapping[str, int], trace: Trace) -> dict[str, Accesses]:
    """Return the accesses of the model's memory. In retraining, it is written once at the end of each batch."""
    batches = stage.retrains and len(trace.updates) * int(batch_ends(trace).sum())
    return {"model": Accesses(stage.memories["model"], 1, activity[stage.name], batches * stage.beats)}


@ACCESSES.of(Update)
def _update(stage: Update, activity: Mapping[str, int], _trace: Trace) -> dict[str, Accesses]:
    """Return the accesses of the query memory. Each query is stored during its search, and read only in an update."""
    return {"queries": Accesses(stage.memories["queries"], 1, activity["updating"], activity[Search.name])}
