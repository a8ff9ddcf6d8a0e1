"""A pipeline's activity in closed form, which ranks designs without building their programs.

Reported results count the program's steps instead. A test checks that the two agree.
"""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from archsim.schema.trace import Trace
from archsim.targets.circuit.structure.bundle import Bundle
from archsim.targets.circuit.structure.pipeline import ByStage, Dram, Input, Output, Pipeline
from archsim.targets.circuit.structure.rows import Fetch, Gather, Walk
from archsim.targets.circuit.structure.search import Search, Update
from archsim.targets.fpga.ports import Ports
from archsim.targets.fpga.schedule import batch_ends

TALLIES: ByStage[Callable[[Any, Trace], dict[str, int]]] = ByStage("costs")
"""Functions that count the activity of an algorithm's own stage, if it differs from a plain `Walk` or `Gather`."""


def tally(pipeline: Pipeline, ports: Ports, trace: Trace) -> Counter[str]:
    """Return the same counts as `program.activity`, but with `commits` in place of the credits."""
    rows, classes = trace.items(pipeline.phase), len(trace.class_rows)
    counts = {"results": rows}
    for stage in pipeline.stages:
        match stage:
            case _ if own := TALLIES.get(stage):
                counts |= own(stage, trace)
            case Gather():
                counts[stage.name] = counts[stage.takes] = rows * stage.beats
                counts[stage.sends] = rows
            case Walk():
                counts[stage.name] = beats = rows * stage.windows * stage.groups
                counts[stage.sends] = rows * stage.windows
                if stage.streamed:
                    counts |= dict.fromkeys((Fetch.name, "requests", "words"), beats)
                    counts["pending"] = beats if pipeline[Fetch].pending_bits else 0
                    counts[Dram.name] = beats * ports.dram_interval(pipeline[Dram].bits)
            case Search():
                counts |= {stage.name: rows * stage.beats, "windows": rows * stage.windows}
            case Update():
                commits, passes = _passes(trace)
                counts |= {"verdicts": rows, "commits": commits, "updating": passes * stage.search.beats}
                counts[stage.name] = counts["updating"] + rows - passes
            case Bundle():
                counts |= {stage.name: rows * stage.windows, "results": classes * stage.windows}
    source = pipeline[Input]
    counts[Input.name] = counts[source.sends] * ports.input_interval(source.bits)
    counts[Output.name] = counts["results"] * ports.stream_interval(pipeline[Output].bits)
    return Counter(counts)


@lru_cache(maxsize=2)
def _passes(trace: Trace) -> tuple[int, int]:
    """Count the rows that end a batch, and all rows for which `update` passes over the model."""
    commits = batch_ends(trace)
    return len(trace.updates) * int(commits.sum()), int(np.count_nonzero(trace.updates | commits))
