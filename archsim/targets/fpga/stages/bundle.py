"""The model of the first training pass. Times are in cycles after the stage's active cycle."""

from archsim.targets.circuit.structure.bundle import Bundle
from archsim.targets.fpga.cells import Cells, logic, registers
from archsim.targets.fpga.mapper import Mapper
from archsim.targets.fpga.stages.model import MODELS, StageModel


@MODELS.of(Bundle)
def bundle(stage: Bundle, cells: Mapper) -> StageModel:
    sums = stage.memories["sums"]
    read_at = max(1, cells.read_cycles(sums))
    lane = registers(stage.query_bits * read_at) + cells.as_adder(logic(stage.sum_bits))
    control = cells.counter(stage.windows) + registers((sums.address_bits + 2) * (read_at + 1) + read_at)
    beat = lane * stage.window + cells.memory(sums) + control + Cells(lut=3)
    return StageModel({stage.name: beat}, latency=read_at + 2, write_latency=read_at + 2)
