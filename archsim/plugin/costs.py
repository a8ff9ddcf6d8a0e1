"""The cycles and primitives of a stage. docs/reference/plugins.md describes each name.

A function under `@MODELS.of(MyStage)` gives a `StageModel`. It must not import `archsim.plugin.rtl`, which checks it.
"""

from archsim.targets.circuit.timing.program import Node, Step, block
from archsim.targets.fpga.accesses import ACCESSES, Accesses
from archsim.targets.fpga.cells import Cells, logic, registers
from archsim.targets.fpga.mapper import Mapper
from archsim.targets.fpga.schedule import CLASS_PROGRAMS, Steps, burst, claim, free, run_of
from archsim.targets.fpga.stages.answer import answering, judging, two_best
from archsim.targets.fpga.stages.model import MODELS, Delays, StageModel, load_decoder
from archsim.targets.fpga.stages.rows import accumulating, beat_counter, held_row, sending, walk
from archsim.targets.fpga.tally import TALLIES
from archsim.targets.search.fpga.array.backend import TRAINED_ON_ARRAY
from archsim.targets.search.fpga.selection import Backend

__all__ = [
    "ACCESSES",
    "CLASS_PROGRAMS",
    "MODELS",
    "TALLIES",
    "TRAINED_ON_ARRAY",
    "Accesses",
    "Backend",
    "Cells",
    "Delays",
    "Mapper",
    "Node",
    "StageModel",
    "Step",
    "Steps",
    "accumulating",
    "answering",
    "beat_counter",
    "block",
    "burst",
    "claim",
    "free",
    "held_row",
    "judging",
    "load_decoder",
    "logic",
    "registers",
    "run_of",
    "sending",
    "two_best",
    "walk",
]
