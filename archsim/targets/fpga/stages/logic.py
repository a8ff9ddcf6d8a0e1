"""The costs of a classifier that is compiled into logic. Times are in cycles after a row's last word."""

from collections import Counter
from functools import lru_cache

from archsim.schema.fabric import AsicFabric
from archsim.targets.circuit.structure.logic.netlist import ONE, Adder, Gate, Netlist
from archsim.targets.circuit.structure.logic.stage import Logic
from archsim.targets.fpga.cells import Cells, registers
from archsim.targets.fpga.mapper import Mapper
from archsim.targets.fpga.stages.answer import answering
from archsim.targets.fpga.stages.model import MODELS, StageModel


@MODELS.of(Logic)
def compiled(stage: Logic, cells: Mapper) -> StageModel:
    """Model the stage. The row register shifts in every active cycle, and the rest works once per row."""
    netlist, word_bits = stage.netlist(cells.fabric), stage.lanes * stage.input_bits
    delay, earlier = cells.registered * (stage.beats > 1), (stage.beats - 1) * word_bits
    beat = Cells(lut=1, ff=earlier, shifting=earlier) + cells.counter(stage.beats) + cells.enables(earlier)
    beat += registers(delay * word_bits) + Cells(lut=3) * (stage.beats > 1)
    best, best_after = answering(cells, stage.classes, stage.sum_bits, stage.doubts, constant=True)
    done_at = delay + netlist.depth + best_after
    row = _netlist(netlist, cells) + best + registers(done_at)
    note = "the model is compiled into logic, so a new model needs a new "
    note += "chip" if isinstance(cells.fabric, AsicFabric) else "bitstream"
    return StageModel({stage.name: beat, stage.sends: row}, latency=done_at + 1, note=note)


@lru_cache(maxsize=8)
def _netlist(netlist: Netlist, cells: Mapper) -> Cells:
    adders = [node for node in netlist.nodes if isinstance(node, Adder)]
    gates = Counter(len(node.inputs) for node in netlist.nodes if isinstance(node, Gate))
    total = sum((cells.truth_table(*each) for each in gates.items()), registers(_delays(netlist)))
    for adder in adders:
        places = len(adder.inputs) // 2
        total += cells.tree(2, places, len(adder.outputs))
    inverted = {bit for adder in adders for bit in adder.inputs if bit > ONE and bit & 1}
    return total + Cells(lut=len(inverted) * cells.fabric.carry.operand_luts_per_bit)


def _delays(netlist: Netlist) -> int:
    """Count the delay registers. Each signal has one chain, as long as its latest reader needs."""
    readers = [(netlist.cycle(node.outputs[0]) - 1, node.inputs) for node in netlist.nodes]
    readers += [(netlist.depth, score) for score in netlist.scores]
    waits: dict[int, int] = {}
    for cycle, bits in readers:
        for bit in (bit & ~1 for bit in bits if bit > ONE):
            waits[bit] = max(waits.get(bit, 0), cycle - netlist.cycle(bit))
    return sum(waits.values())
